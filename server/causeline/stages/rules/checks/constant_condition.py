"""A test gives the same answer whatever its variables hold, as `x != "y" or x != "n"` does."""

import ast
from collections.abc import Iterator

from causeline.core import Fact, Label, Line, Mistake, Term
from causeline.source.inference.comparisons import is_demonstration
from causeline.source.inference.counters import answer_in_loops
from causeline.source.inference.formulas import written_value
from causeline.source.inference.values import VARIES
from causeline.source.program import Program
from causeline.source.queries import called, is_test, only_value

RULE = "constant-condition"
_Test = ast.BoolOp | ast.Compare

IS_GENERAL = True


def check(program: Program) -> Iterator[Mistake]:
    conditions, explained = program.flow.conditions, set[ast.AST]()
    # Inner tests come first, and explain those around them.
    for node in reversed([each for each in program.scopes.placed if isinstance(each, _Test)]):
        if node in explained or (answer := conditions.fixed_answer(node)) is None:
            continue
        if not is_demonstration(program.scopes, node) and (told := _reason(program, node)):
            explained.update(program.scopes.ancestors(node))
            variant, facts = told
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, variant, answer=_said(answer), **facts)
    for comparison in program.nodes(ast.Compare):
        yield from list(_out_of_range(program, comparison)) or _never_in_loop(program, comparison)
    for test in program.flow.conditions.premises:
        if _is_quoted_test(test):
            yield program.mistake(RULE, Label.LOGIC_ERROR, test, None, "text")


def _reason(program: Program, node: _Test) -> tuple[str, dict[str, Fact]] | None:
    """Return the variant and facts for a test with one answer, or None if it is harmless or on purpose."""
    if isinstance(node, ast.BoolOp):
        if any(program.flow.conditions.fixed_answer(part) is not None for part in node.values):
            return ("", {}) if is_test(program.scopes, node) and not _has_nan_test(node) else None
        return "or" if isinstance(node.op, ast.Or) else "and", {}
    if len(node.ops) > 1:
        return None if program.flow.conditions.fixed_answer(node) else ("chain", {})
    left, right = node.left, node.comparators[0]
    if ast.dump(left) == ast.dump(right):
        return None if _may_test_for_nan(program, node) else ("itself", {"value": program.code(left)})
    # As a part of a longer test, `len(x) >= 0` only states the obvious.
    if isinstance(program.parent[node], ast.BoolOp) and not isinstance(node.ops[0], ast.Eq):
        return None
    value = left if written_value(program.scopes, left) is VARIES else right
    if isinstance(value, ast.BinOp):
        return "remainder", {"value": program.code(value), "divisor": program.code(value.right)}
    return "length", {"value": program.code(value)}


def _out_of_range(program: Program, test: ast.Compare) -> Iterator[Mistake]:
    """Yield the mistake of a number that a counter or a roll of the dice never equals.

    A bound that it never reaches, as in `i > 99`, is a precaution.
    """
    match test:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], [ast.Constant(int(number))]):
            numbers = _range_of(program, left)
            if numbers and number not in numbers and not is_demonstration(program.scopes, test):
                facts = {"value": program.code(left), "least": str(numbers[0]), "greatest": str(numbers[-1])}
                said = _said(isinstance(op, ast.NotEq))
                yield program.mistake(RULE, Label.LOGIC_ERROR, test, None, "range", answer=said, **facts)


def _never_in_loop(program: Program, test: ast.Compare) -> Iterator[Mistake]:
    """Yield the mistake of an `if` that the loops around it keep false, unless it only leaves them."""
    branch = program.parent[test]
    if isinstance(branch, ast.BoolOp) and isinstance(branch.op, ast.And):
        branch = program.parent[branch]
    if not isinstance(branch, ast.If) or isinstance(
        branch.body[-1], ast.Break | ast.Continue | ast.Raise | ast.Pass
    ):
        return
    settled = answer_in_loops(program.scopes, test)
    if settled and not settled[0] and not branch.orelse:
        loop = settled[1]
        facts = {"counter": program.code(loop.target), "numbers": program.code(loop.iter)}
        yield program.mistake(
            RULE,
            Label.LOGIC_ERROR,
            test,
            None,
            "loop",
            answer=_said(False),
            loop_line=Line(loop.lineno),
            **facts,
        )


def _range_of(program: Program, node: ast.expr) -> range | None:
    """Return the values of a loop's counter or a random whole number, if its limits are written out."""
    variable = program.scopes.variable.get(node)
    binding = program.parent[variable.bindings[0]] if variable and len(variable.bindings) == 1 else None
    source = binding.iter if isinstance(binding, ast.For) else only_value(program.scopes, node) or node
    makers = ("range",) if isinstance(binding, ast.For) else ("randint", "randrange")
    match source:
        case ast.Call(args=[ast.Constant(int(stop))]) if called(source) in makers:
            return range(stop)
        case ast.Call(args=[ast.Constant(int(start)), ast.Constant(int(stop))]) if called(source) in makers:
            # NumPy's `randint` leaves its upper limit out, so the limits would be told wrongly.
            is_closed = called(source) == "randint"
            return (
                None
                if is_closed and "numpy" in program.external.libraries
                else range(start, stop + is_closed)
            )
    return None


def _said(answer: bool) -> Term:
    return Term("answer.true" if answer else "answer.false")


def _has_nan_test(node: ast.BoolOp) -> bool:
    comparisons = (part for part in ast.walk(node) if isinstance(part, ast.Compare))
    return any(ast.dump(each.left) == ast.dump(each.comparators[0]) for each in comparisons)


def _may_test_for_nan(program: Program, node: ast.Compare) -> bool:
    if not isinstance(node.ops[0], ast.Eq | ast.NotEq) or program.flow.value_of(node.left).kind is str:
        return False
    is_idiom = isinstance(node.ops[0], ast.NotEq) and not isinstance(node.left, ast.Subscript)
    is_in_table = not isinstance(program.parent[node], ast.stmt) and not is_test(program.scopes, node)
    return (
        is_idiom
        or is_in_table
        or not {"nan", "numpy", "pandas"}.isdisjoint({*program.scopes.words, *program.external.libraries})
    )


def _is_quoted_test(test: ast.expr) -> bool:
    """Whether the whole test is a text. `if "__main__":` works as meant when the file is run."""
    return (
        isinstance(test, ast.Constant)
        and isinstance(test.value, str)
        and test.value not in ("", "True")
        and "__main__" not in test.value
    )
