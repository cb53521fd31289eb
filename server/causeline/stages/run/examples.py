"""What a student expects of their program, as a test, and how they may have meant it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import isclose

from causeline.config.course import CourseTest
from causeline.config.course.comparison import is_number
from causeline.config.examples import Example
from causeline.core import Note
from causeline.sandbox import Run
from causeline.source.program import Program
from causeline.source.queries import block_of, is_call_of
from causeline.stages.run.attempt import FoundTest
from causeline.stages.run.failure import OwnInput


def test_of(example: Example, program: Program) -> CourseTest:
    """Return an example as a test, in which prompts don't count as output."""
    if not example.has_expectation and not example.call:
        return OwnInput(stdin=example.stdin, arguments=example.arguments, code="")
    prompts = (each for each in _printed_prompts(program) if _text_of(each) not in (example.stdout or ""))
    silent = tuple(line for each in prompts for line in range(each.lineno, (each.end_lineno or 0) + 1))
    ours = {"imported": bool(example.call), "prompts": False, "silent_lines": silent, "example": example.key}
    return FoundTest.model_validate(dict(example) | ours)


def _printed_prompts(program: Program) -> Iterator[ast.Call]:
    """Yield each `print` of a question that the next statement reads the answer to."""
    for call in (each for each in program.nodes(ast.Call) if is_call_of(each, "print") and _text_of(each)):
        statement = program.scopes.statement_of(call)
        block = block_of(program.scopes, statement)
        following = next((after for each, after in pairwise(block) if each is statement), None)
        reads = ast.walk(following) if isinstance(following, ast.Assign | ast.AugAssign | ast.Expr) else ()
        is_asked = any(
            isinstance(each, ast.Call) and is_call_of(each, "input") and not each.args for each in reads
        )
        is_fixed = all(isinstance(each, ast.Constant) for each in call.args)
        is_open = any(each.arg == "end" for each in call.keywords) or _text_of(call).endswith(
            tuple(":?>：？")
        )
        # A lone `input()` only waits, after what may well be the answer.
        is_waiting = isinstance(following, ast.Expr) and is_call_of(following.value, "input")
        if is_asked and not is_waiting and (is_fixed or is_open):
            yield call


def _text_of(call: ast.Call) -> str:
    """Return the text that a call's last argument ends with, if that is written out."""
    last = call.args[-1] if call.args else None
    last = last.values[-1] if isinstance(last, ast.JoinedStr) and last.values else last
    return last.value.strip() if isinstance(last, ast.Constant) and isinstance(last.value, str) else ""


def misunderstandings(test: CourseTest, run: Run) -> Iterator[Note]:
    """Yield notes for a wrong answer that has a usual reason, in the example or in the program."""
    outcome, expected = run.outcome, test.stdout or ""
    if test.call and expected and (outcome.returned or "").strip("'") == expected.strip():
        yield Note("example.returned", {"returned": outcome.returned or ""})
    program = Program.of(run.job.document)
    asked = (
        _text_of(each) for each in (program.nodes(ast.Call) if program else ()) if is_call_of(each, "input")
    )
    if prompt := next((each for each in asked if each in expected and each not in outcome.stdout), None):
        yield Note("example.prompt", {"prompt": prompt})
    for pair in pairwise(test.stdin.split()):
        joined = "".join(pair)
        is_sum = all(map(is_number, pair)) and f"{sum(map(float, pair)):g}" in expected
        if is_sum and joined in outcome.stdout and joined not in expected:
            yield Note("example.side-by-side", {"joined": joined})
            break
    with suppress(ValueError):
        wanted = float(test.returns or expected)
        got = float((outcome.returned or "") if test.returns else outcome.stdout)
        if wanted != got and isclose(wanted, got):
            yield Note("example.rounding")
