"""An operation on a kind of value that doesn't support it, such as joining text to a number with `+`."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Fact, Mistake
from causeline.source.inference.calls import ArgumentError
from causeline.source.inference.sample_values import is_uncallable
from causeline.source.inference.values import NUMBER_KINDS, kind_term
from causeline.source.inference.visits import Visit, operands_of
from causeline.source.program import Program
from causeline.source.queries import called
from causeline.stages.rules.habits import lacks_comma_after

IS_GENERAL = True
_WRONG_COUNT_MESSAGE = re.compile(r"takes|expected (at |\d)")
_ITEMS_MESSAGE = re.compile(r"not supported between|unhashable|unsupported operand|sequence item|element #")
_PRINT_OPTIONS = {"sep", "end", "file", "flush", None}


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        if isinstance(visit.error, ArgumentError):
            continue
        if item := lacks_comma_after(program.scopes, visit.node):
            yield program.crash("wrong-kind", visit, item, "missing-comma", value=program.code(item))
            continue
        facts: dict[str, Fact] = {}
        operands = operands_of(visit)
        for place, (node, value) in (("first", operands[0]), ("last", operands[-1])):
            facts |= {place: program.code(node), f"{place}_kind": kind_term(value)}
        yield program.crash("wrong-kind", visit, None, _variant(visit), **facts)


def is_about_items(action: ast.AST, message: str) -> bool:
    """Whether a call such as `sorted(people)` failed on the items of its one argument."""
    return (
        isinstance(action, ast.Call)
        and len(action.args) == 1
        and bool(_ITEMS_MESSAGE.search(message))
        and (called(action) in ("sorted", "min", "max", "sum", "set", "dict", "join"))
    )


def _variant(visit: Visit) -> str:
    first, last = visit.operands[0], visit.operands[-1]
    kinds = {first.kind, last.kind}
    mixes_text_and_number = str in kinds and not kinds.isdisjoint(NUMBER_KINDS)
    match visit.action:
        case ast.BinOp(op=ast.Add()) | ast.AugAssign(op=ast.Add()) if mixes_text_and_number:
            return "text-plus-number"
        case ast.BinOp(op=ast.Add()) | ast.AugAssign(op=ast.Add()) if kinds in ({set}, {dict}):
            return "plus-unordered"
        case ast.BinOp(op=ast.Add()) if list in kinds and not kinds.isdisjoint((*NUMBER_KINDS, str)):
            return "list-plus-item"
        case ast.BinOp(op=ast.BitXor()):
            return "caret"
        case ast.BinOp() | ast.AugAssign():
            return ""
        case ast.UnaryOp():
            return "sign"
        case ast.In() | ast.NotIn():
            return "membership"
        case ast.cmpop():
            return "comparison"
        case ast.Call() if is_uncallable(first):
            return "call-collection" if first.kind in (list, tuple, str, dict) else "call"
        case ast.Call() if first.builtin == "input":
            return "input"
        case ast.Call(keywords=given) if first.builtin == "print" and {k.arg for k in given} - _PRINT_OPTIONS:
            return "print"
        case ast.Call() if is_about_items(visit.action, str(visit.error)):
            return "items"
        case ast.Call(args=[_], keywords=[]) if not _WRONG_COUNT_MESSAGE.search(str(visit.error)):
            return "argument"
        case ast.Call():
            return "arguments"
        case ast.Subscript(_, index, context):
            if first.kind not in (list, tuple, str, dict, range):
                return "index-function" if first.builtin or first.definition else "index"
            if isinstance(index, ast.Slice) and "assign an iterable" in str(visit.error):
                return "slice"
            is_change = not isinstance(context, ast.Load) and first.kind in (str, tuple, range)
            return "unchangeable" if is_change else "key" if first.kind is dict else "position"
        case ast.For() | ast.comprehension():
            return "loop-number" if first.kind is int else "loop"
    return "unpack"
