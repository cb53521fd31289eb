"""The record that a walk through a program leaves."""

import ast
from dataclasses import dataclass

from causeline.flow.values import Value
from causeline.taxonomy import Label


@dataclass(frozen=True)
class Context:
    """How the walk came to a place."""

    calls: tuple[ast.Call, ...] = ()
    is_conditional: bool = False
    """Some test or loop since the start of the program decides whether it is reached."""
    handlers: frozenset[str] = frozenset()
    """The exceptions that would be caught there."""


@dataclass(frozen=True)
class Visit:
    """One name read or one operation done. `action` is the node itself, or what a statement does with it."""

    node: ast.AST
    action: ast.AST
    operands: tuple[Value, ...]
    value: Value
    error: Exception | None
    context: Context

    @property
    def is_caught(self) -> bool:
        return any(kind.__name__ in self.context.handlers for kind in type(self.error).__mro__)

    @property
    def label(self) -> Label:
        """Of the error."""
        return (
            Label.TYPE_ERROR
            if isinstance(self.error, TypeError)
            else Label.of_exception(type(self.error).__name__)
        )
