"""`x == "a" or "b"`, read as in English, where Python tests `"b"` on its own."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.comparisons import is_demonstration
from causeline.source.inference.formulas import written_value
from causeline.source.inference.values import VARIES
from causeline.source.program import Program
from causeline.source.queries import is_call_of, is_test, only_value

RULE = "or-constant"


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.BoolOp):
        word = "or" if isinstance(node.op, ast.Or) else "and"
        if found := _lone_part(program, node):
            lone, value = found
            is_true = bool(_constant(program, lone))
            variant = {("or", True): "", ("and", True): "and", ("or", False): "false"}.get((word, is_true))
            if variant is not None:
                facts = {"value": program.code(value), "lone": program.code(lone)}
                yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, variant, **facts)
        elif other := _lone_variable(program, node):
            facts = {"value": program.code(other), "lone": program.code(node.values[-1])}
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, "variable", **facts)
        elif _is_a_list_of_choices(program, node):
            kept = program.code(node.values[0 if word == "or" else -1])
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, "bracketed", kept=kept, word=word)


def _lone_part(program: Program, node: ast.BoolOp) -> tuple[ast.expr, ast.expr] | None:
    """Return a constant that stands alone beside a comparison, and what it was to be compared with."""
    comparison = next((part for part in node.values if isinstance(part, ast.Compare)), None)
    if not comparison:
        return None
    lone = next((part for part in node.values if _constant(program, part) is not VARIES), None)
    if not lone or not _is_used_for_its_truth(program, node, comparison, lone):
        return None
    left, right = comparison.left, comparison.comparators[-1]
    is_searched = isinstance(comparison.ops[0], ast.In | ast.NotIn) and isinstance(left, ast.Constant)
    value, compared = (right, left) if is_searched or isinstance(left, ast.Constant) else (left, right)
    # A variable may be a switch, unless it is of a kind with what the comparison names.
    kinds = [isinstance(each, str) for each in (_constant(program, lone), _constant(program, compared))]
    if isinstance(lone, ast.Name) and (
        _constant(program, compared) is VARIES
        or kinds[0] != kinds[1]
        or _constant(program, lone) in (0, 1, "")
    ):
        return None
    return lone, value


def _lone_variable(program: Program, node: ast.BoolOp) -> ast.expr | None:
    """Return the `x` of `x == y or z`, if `z` holds a text or a number like `y`, and is no switch."""
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [right]), *_, ast.Name() as lone]):
            variable = program.scopes.variable.get(lone)
        case _:
            return None
    if not variable or isinstance(right, ast.Constant) or not is_test(program.scopes, node):
        return None
    given = (getattr(program.parent[each], "value", None) for each in variable.bindings)
    if any(isinstance(value, ast.Constant) and not value.value for value in given):
        return None
    if any(read is not lone and is_test(program.scopes, read) for read in variable.reads):
        return None
    kind, compared = program.flow.value_of(lone).kind, program.flow.value_of(right).kind
    if kind is None:  # What is calculated with is no truth value.
        uses = (program.parent[read] for read in variable.reads)
        is_a_value = any(isinstance(use, ast.BinOp) or is_call_of(use, "range") for use in uses)
        return left if is_a_value and isinstance(right, ast.Name) else None
    is_alike = kind in (str, int, float) and compared in (kind, None)
    return left if is_alike else None


def _is_used_for_its_truth(
    program: Program, node: ast.BoolOp, comparison: ast.Compare, lone: ast.expr
) -> bool:
    if is_test(program.scopes, node):
        return True
    # `n > 1 and "s" or ""` is an old way to choose between two values.
    if isinstance(node.op, ast.And) or is_demonstration(program.scopes, node):
        return False
    compared = _constant(program, comparison.comparators[0])
    return type(compared) is type(_constant(program, lone)) or isinstance(
        program.parent[node], ast.comprehension
    )


def _is_a_list_of_choices(program: Program, node: ast.BoolOp) -> bool:
    """Whether the node is the `("a" or "b")` of `x == ("a" or "b")`."""
    if not isinstance(program.parent[node], ast.Compare) or is_demonstration(program.scopes, node):
        return False
    values = [written_value(program.scopes, part) for part in node.values]
    return all(value and value is not VARIES for value in values)


def _constant(program: Program, node: ast.expr) -> object:
    """Return the text or number that a node always stands for, or VARIES. True and False are switches."""
    value = written_value(program.scopes, only_value(program.scopes, node) or node)
    return VARIES if isinstance(value, bool) else value
