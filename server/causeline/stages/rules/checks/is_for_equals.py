"""`is` compares texts, numbers or lists, where `==` was meant."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Certainty, Label, Mistake
from causeline.source.inference.comparisons import is_demonstration
from causeline.source.inference.formulas import written_value
from causeline.source.inference.values import VARIES, Origin, Trait, Value
from causeline.source.program import Program
from causeline.source.queries import called_method, is_call_of

# CPython keeps one object for each of these, so `is` happens to work.
_SHARED_NUMBERS = range(-5, 257)
_TEXT_MAKERS = ("lower", "upper", "title", "capitalize", "casefold", "split")


def check(program: Program) -> Iterator[Mistake]:
    for test in program.nodes(ast.Compare):
        if not isinstance(test.ops[0], ast.Is | ast.IsNot) or is_demonstration(program.scopes, test):
            continue
        left, right = test.left, test.comparators[0]
        if certainty := _certainty(program, left, right) or _certainty(program, right, left):
            used, wanted = ("is", "==") if isinstance(test.ops[0], ast.Is) else ("is not", "!=")
            facts = {"left": program.code(left), "right": program.code(right), "used": used, "wanted": wanted}
            yield replace(
                program.mistake("is-for-equals", Label.LOGIC_ERROR, test, **facts), certainty=certainty
            )


def _certainty(program: Program, node: ast.expr, other: ast.expr) -> Certainty | None:
    """Return how surely it is wrong to compare `node` with `other` by identity, or None if it isn't."""
    value, written = program.flow.value_of(node), written_value(program.scopes, other)
    if isinstance(other, ast.List | ast.Dict | ast.Set | ast.JoinedStr) or getattr(other, "elts", None):
        return Certainty.LIKELY
    if is_call_of(other, "sorted", "list", "set", "dict") and isinstance(node, ast.Call | ast.Name):
        return Certainty.LIKELY
    if isinstance(written, bool):
        return None
    # CPython keeps one object for each ordinary character, too.
    if value.marked(Trait.CHARACTER) and (isinstance(written, str) or _is_a_plain_value(program, other)):
        return Certainty.POSSIBLE
    if written is not VARIES and not isinstance(other, ast.Name):
        is_shared = written == "" or (isinstance(written, int) and written in _SHARED_NUMBERS)
        # Equal constants in one file are one object, too.
        happens_to_work = value.is_constant or (is_shared and value.kind is not float)
        return Certainty.POSSIBLE if happens_to_work else Certainty.LIKELY
    if _is_newly_made(value) and _is_a_plain_value(program, other):
        return Certainty.LIKELY
    return (
        Certainty.LIKELY
        if _is_computed(node) and _is_a_plain_value(program, other, or_unknown=True)
        else None
    )


def _is_newly_made(value: Value) -> bool:
    return value.origin is Origin.TYPED_IN or (
        value.kind in (int, float, str) and isinstance(value.source, ast.Call | ast.BinOp | ast.AugAssign)
    )


def _is_computed(node: ast.expr) -> bool:
    """Whether the expression makes a new object, as a slice, a sum or `lower()` does."""
    return (
        called_method(node) in _TEXT_MAKERS
        or isinstance(node, ast.BinOp)
        or (isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice))
    )


def _is_a_plain_value(program: Program, node: ast.expr, *, or_unknown: bool = False) -> bool:
    if isinstance(node, ast.Constant):
        return False
    kind = program.flow.value_of(node).kind
    return kind in (int, float, str) or (or_unknown and kind in (None, list, tuple))
