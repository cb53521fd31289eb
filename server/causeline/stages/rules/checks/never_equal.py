"""Two values are compared whose kinds are never equal, such as a list and a number."""

import ast
from collections.abc import Iterator, Mapping

from causeline.core import Label, Mistake, Term
from causeline.source.inference.comparisons import Comparison, Side, has_a_twin
from causeline.source.inference.values import Origin, kind_term
from causeline.source.program import Program
from causeline.source.queries import is_call_of

RULE = "never-equal"
_FAMILIES: Mapping[type | None, str] = {
    **dict.fromkeys((bool, int, float), "number"),
    **{kind: kind.__name__ for kind in (str, list, tuple, set, dict, range, map)},
}
_KIND_NAMES = ("int", "float", "str", "bool", "list", "tuple", "dict", "set")

IS_GENERAL = True


def check(program: Program) -> Iterator[Mistake]:
    for comparison in program.flow.comparisons:
        if not comparison.is_partial and (mistake := _mismatch(program, comparison)):
            yield mistake


def _mismatch(program: Program, comparison: Comparison) -> Mistake | None:
    first, second = comparison.subject, comparison.other
    if variant := _special_variant(program, first, second):
        return _mistake(program, comparison, variant)
    families = _FAMILIES.get(first.kind), _FAMILIES.get(second.kind)
    if None in families or families[0] == families[1] or any(value.is_constant for value in first.values):
        return None
    if not (_is_always_of_its_kind(program, first) and _is_always_of_its_kind(program, second)):
        return None
    # Beside a test that can be true, as in `x == "" or x == []`, this one is only a precaution.
    if comparison.is_plain and _is_one_of_several_kinds(program, comparison):
        return None
    if not comparison.is_plain and any(
        other.test is comparison.test and _FAMILIES.get(other.other.kind) == families[0]
        for other in program.flow.comparisons
    ):
        return None
    if has_a_twin(program.scopes, comparison, str(second.values[0].constant)) and first.kind is str:
        return None
    first_kind, second_kind = kind_term(first.values[0]), kind_term(second.values[0])
    return _mistake(program, comparison, "", first_kind=first_kind, second_kind=second_kind)


def _mistake(program: Program, comparison: Comparison, variant: str, **kinds: Term) -> Mistake:
    first, second = comparison.subject.quoted(program.code), comparison.other.quoted(program.code)
    return program.mistake(
        RULE, Label.LOGIC_ERROR, comparison.test, None, variant, first=first, second=second, **kinds
    )


def _special_variant(program: Program, first: Side, second: Side) -> str:
    def is_builtin_call(node: ast.expr, name: str) -> bool:
        return (
            isinstance(node, ast.Call) and is_call_of(node, name) and node.func not in program.scopes.variable
        )

    if is_builtin_call(first.node, "type") and isinstance(second.node, ast.Constant) and second.kind is str:
        return "type-as-text"
    if is_builtin_call(first.node, "reversed"):
        return "reversed"
    names_a_kind = second.kind is type and second.values[0].builtin in _KIND_NAMES
    is_own = first.kind in _FAMILIES and _is_always_of_its_kind(program, first)
    return "kind" if names_a_kind and is_own and not first.values[0].is_constant else ""


def _is_always_of_its_kind(program: Program, side: Side) -> bool:
    """Whether the kind is the function's own doing, and not just what its callers happen to pass in."""
    frame = program.scopes.frame_of(side.node)
    return all(
        value.origin is Origin.TYPED_IN
        or (value.source in program.scopes.scope_of and program.scopes.frame_of(value.source) is frame)
        for value in side.values
    )


def _is_one_of_several_kinds(program: Program, comparison: Comparison) -> bool:
    whole, subject = program.parent[comparison.test], ast.dump(comparison.subject.node)
    return isinstance(whole, ast.BoolOp) and any(
        ast.dump(part.left) == subject
        and isinstance(other := part.comparators[0], ast.Constant | ast.List | ast.Tuple)
        and type(getattr(other, "value", other))
        is not type(getattr(comparison.other.node, "value", comparison.other.node))
        for part in whole.values
        if isinstance(part, ast.Compare)
    )
