"""Which errors a block of code could raise, to hold against what its `except` names."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType

from causeline.source.inference import Flow
from causeline.source.inference.builtin_calls import library_result_kind
from causeline.source.inference.sample_values import is_known
from causeline.source.inference.values import NUMBER_KINDS, Origin, Value
from causeline.source.inference.visits import Visit
from causeline.source.scopes import walk_frame

LIKELY_ERRORS = (ValueError, ZeroDivisionError, IndexError, KeyError, FileNotFoundError)
_LONGEST_FOLLOWED = 20
_MOST_VISITS = 8
_HARMLESS = frozenset(
    {"print", "input", "len", "str", "abs", "round", "sum", "range", "list", "sorted", "append", "get"}
    | {"strip", "lower", "upper", "title", "split", "read", "readline", "readlines", "write", "close"}
)
_Operation = ast.BinOp | ast.AugAssign | ast.Subscript | ast.Call | ast.Compare | ast.For
_Opaque = ast.Raise | ast.Try | ast.Import | ast.ImportFrom | ast.Await


@dataclass
class Risks:
    likely: list[tuple[type[Exception], ast.AST]] = field(default_factory=list)
    """The errors that ordinary values or input would bring about, each with its operation."""
    possible: set[type[Exception]] = field(default_factory=set)
    """Every error that can't be ruled out. Code that isn't understood adds `Exception` itself."""


def risks_in(flow: Flow, block: Sequence[ast.stmt]) -> Risks:
    """Return the risks of a block, and of the student's short functions that it calls directly."""
    risks = Risks()
    called = [
        visit.operands[0].definition
        for node in walk_frame(*block)
        if isinstance(node, ast.Call)
        for visit in flow.visits_of.get(node, ())[:1]
        if visit.operands[0].kind is FunctionType
    ]
    followed = [each for each in dict.fromkeys(called) if each and _is_short(each)]
    for node in walk_frame(*block, *(statement for function in followed for statement in function.body)):
        if isinstance(node, _Opaque):
            risks.possible.add(Exception)
        elif isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            risks.possible.add(ValueError)
        for visit in flow.visits_of.get(node, ())[:_MOST_VISITS]:
            if visit.operands and visit.operands[0].definition in followed:
                continue
            if isinstance(node, ast.Call) and library_result_kind(flow.scopes, node.func):
                are_numbers = all(value.kind in NUMBER_KINDS for value in visit.operands[1:])
                risks.possible.add(ValueError if are_numbers else Exception)
                continue
            for error, is_likely in _risks_of(visit):
                risks.possible.add(error)
                if is_likely:
                    risks.likely.append((error, node))
    return risks


def _is_short(function: ast.stmt) -> bool:
    return (function.end_lineno or 0) - function.lineno < _LONGEST_FOLLOWED


def _risks_of(visit: Visit) -> Iterator[tuple[type[Exception], bool]]:
    """Yield each error that an operation could raise, with whether it is a likely one."""
    node, operands = visit.action, visit.operands
    if visit.error:
        yield type(visit.error), type(visit.error) in LIKELY_ERRORS
    is_shown = isinstance(node, ast.Call) and operands[0].builtin in ("print", "input", "str")
    if isinstance(visit.node, _Operation) and not is_shown and not all(map(is_known, operands)):
        yield TypeError, False
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if isinstance(op, ast.Div | ast.FloorDiv | ast.Mod):
            if not operands[1].is_constant or isinstance(getattr(node, "right", None), ast.Name):
                is_number = operands[0].kind is not str and not operands[1].is_constant
                yield ZeroDivisionError, is_number
        case ast.Subscript(slice=index) if not isinstance(index, ast.Slice):
            yield from _risks_of_lookup(*operands, is_stored=isinstance(node.ctx, ast.Store))
        case ast.Attribute() if not is_known(operands[0]):
            yield AttributeError, False
        case ast.Call(func=callee):
            name = operands[0].builtin or (callee.attr if isinstance(callee, ast.Attribute) else "")
            yield from _risks_of_call(node, name, operands)


def _risks_of_lookup(
    collection: Value, index: Value, *, is_stored: bool
) -> Iterator[tuple[type[Exception], bool]]:
    is_exact = (
        index.is_constant and collection.contents is not None and collection.contents.literal is not None
    )
    if collection.kind is dict:
        yield KeyError, not is_stored and not is_exact
    elif collection.kind in (list, tuple, str):
        yield IndexError, not is_exact
    else:
        yield LookupError, False


def _risks_of_call(
    node: ast.Call, name: str, operands: Sequence[Value]
) -> Iterator[tuple[type[Exception], bool]]:
    callee, *given = operands
    if name in ("int", "float"):
        is_text = any(
            value.origin is Origin.TYPED_IN or (value.kind is str and not value.is_constant)
            for value in given
        )
        yield ValueError, is_text or any(value.kind is None for value in given)
    elif name == "open":
        modes = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")]
        yield FileNotFoundError, all(getattr(mode, "value", None) in ("r", "rb") for mode in modes)
    elif name in ("index", "remove") and callee.receiver and callee.receiver.kind in (list, str, tuple):
        yield ValueError, True
    elif name == "pop" and callee.receiver and callee.receiver.kind in (list, dict):
        yield IndexError if callee.receiver.kind is list else KeyError, len(given) < 2
    elif name not in _HARMLESS:
        yield Exception, False
