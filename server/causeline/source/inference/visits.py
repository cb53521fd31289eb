"""`Visit`: the record of one name read or one operation, which is what the rules examine."""

import ast
from collections.abc import Set
from dataclasses import dataclass

from causeline.core import Label
from causeline.source.inference.faults import Fault
from causeline.source.inference.values import Value


@dataclass(frozen=True)
class Context:
    """The calls, conditions and handlers under which a visit happens."""

    calls: tuple[ast.Call, ...] = ()
    is_conditional: bool = False
    """Whether some test or loop since the start of the program decides if the place is reached."""
    handlers: frozenset[str] = frozenset()
    """The names of the exceptions that would be caught there."""


@dataclass(frozen=True)
class Visit:
    """One name read or one operation, with its operands and its result or error.

    `action` is usually `node`. For a comparison it is the operator, and for an iterable it is the loop.
    """

    node: ast.AST
    action: ast.AST
    operands: tuple[Value, ...]
    value: Value
    error: Exception | None
    context: Context

    @property
    def is_caught(self) -> bool:
        return self.is_caught_by(self.context.handlers)

    def is_caught_by(self, handlers: Set[str]) -> bool:
        if isinstance(self.error, Fault) and self.error.exception in handlers:
            return True
        raised = self.error.kind if isinstance(self.error, Fault) else type(self.error)
        return any(kind.__name__ in handlers for kind in raised.__mro__)

    @property
    def label(self) -> Label:
        """The label of the visit's error."""
        if isinstance(self.error, Fault):
            return Label.of_exception(self.error.exception)
        is_type_error = isinstance(self.error, TypeError)
        return Label.TYPE_ERROR if is_type_error else Label.of_exception(type(self.error).__name__)


def operand_nodes(visit: Visit) -> list[ast.AST]:
    """Return the expressions that gave a visit's operands, in the same order. A call's callee is first."""
    match visit.node:
        case _ if isinstance(visit.action, ast.For | ast.comprehension):
            return [visit.node]
        case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
            return [left, right]
        case ast.Compare(left=first, comparators=rest, ops=ops):
            position = ops.index(visit.action) if isinstance(visit.action, ast.cmpop) else 0
            return list[ast.AST]([first, *rest][position : position + 2])
        case ast.Call(func=callee, args=arguments):
            return [callee, *arguments]
        case ast.Subscript(value=collection, slice=index):
            return [collection, index]
        case ast.UnaryOp(operand=only) | ast.Attribute(value=only):
            return [only]
    return [visit.node]


def operands_of(visit: Visit) -> list[tuple[ast.AST, Value]]:
    return list(zip(operand_nodes(visit), visit.operands, strict=False))
