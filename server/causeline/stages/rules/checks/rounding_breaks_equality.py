"""Two decimal numbers that are equal on paper are compared with `==`, and differ by rounding alone."""

import ast
import math
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_call_of, is_division
from causeline.stages.rules.runs import Runs

_ROUNDING = 1e-12

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    has_fractions = any(isinstance(node.value, float) for node in program.nodes(ast.Constant)) or (
        "sqrt" in program.scopes.words or any(map(is_division, program.nodes(ast.BinOp, ast.AugAssign)))
    )
    tests = [test for test in program.nodes(ast.Compare) if has_fractions and _may_round(program, test)]
    if not (replay := runs.replay_reaching(tests)):
        return
    for test in tests:
        for result in replay.trace.history(test):
            sides = [each.value for each in replay.trace.operands(test, result)]
            if len(sides) == 2 and {"float"} <= {side.kind for side in sides} <= {"float", "int"}:
                left, right = (side.text for side in sides)
                if "…" not in left + right and _differ_by_rounding(float(left), float(right)):
                    facts = {"left": left, "right": right, "result": result.value.text}
                    yield replay.shows(
                        program.mistake("rounding-breaks-equality", Label.LOGIC_ERROR, test, **facts)
                    )
                    break


def _may_round(program: Program, test: ast.Compare) -> bool:
    """Whether an equality may be of decimals, and decides something. A loop's test is `endless-loop`'s."""
    if len(test.ops) > 1 or not isinstance(test.ops[0], ast.Eq | ast.NotEq):
        return False
    sides = (test.left, test.comparators[0])
    is_whole = any(
        is_call_of(side, "len") or isinstance(getattr(side, "op", None), ast.Mod) for side in sides
    )
    kinds = {program.flow.value_of(side).kind for side in sides}
    statement = program.scopes.statement_of(test)
    is_only_shown = isinstance(statement, ast.Expr) and not any(
        map(program.scopes.variable.get, ast.walk(test))
    )
    may_be_decimal = kinds <= {None, int, float} and kinds != {int}
    return may_be_decimal and not (is_whole or is_only_shown or isinstance(statement, ast.While))


def _differ_by_rounding(left: float, right: float) -> bool:
    """Whether two numbers are all but equal, and one is short. Two long ones are a method converging."""
    is_short = any(round(number, 6) == number and abs(number) < 10**9 for number in (left, right))
    is_close = math.isclose(left, right, rel_tol=_ROUNDING) or 1e-18 < abs(left - right) < _ROUNDING / 100
    return left != right and is_close and is_short
