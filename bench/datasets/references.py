"""Tests for programs that come with a reference, made of just that and a question or an example."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.benchmark import Benchmark, Case, without_tests
from bench.scoring.generated import all_tests, reference_session
from bench.workers import mapped
from causeline import Assignment, Settings
from causeline.config.course import CourseTest
from causeline.sandbox.session import Session
from causeline.stages.run.attempt import passes
from causeline.stages.run.course_tests import run_test

_MOST_EXAMPLES = 3
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|pre|li|tr|td|h[1-6])>", re.IGNORECASE)


def _heading(chinese: str, english: str) -> str:
    words = rf"(?:样例|示例)?{chinese}(?:样例|示例)?|(?:sample |example )?{english}(?: example)?"
    return rf"[【\[]?(?:{words}) ?#?[0-9]?(?:[】\]][:：]?|[:：]|[ \t]*$)"


_INPUT, _OUTPUT = _heading("输入", "input"), _heading("输出", "output")
_SAMPLE = re.compile(
    rf"{_INPUT}((?:(?!{_INPUT}).)+?){_OUTPUT}(?=(.*))", re.IGNORECASE | re.DOTALL | re.MULTILINE
)


def with_generated_tests(benchmark: Benchmark, settings: Settings, jobs: int = 1) -> Benchmark:
    """Return the benchmark with tests generated once for each problem, from no student's code or label."""
    asked = {_problem(case): case for case in benchmark.cases if case.reference.strip()}
    if not asked:
        return benchmark
    made = mapped(partial(_assignment, settings), asked.values(), jobs=jobs)
    assignments = dict(zip(asked, made, strict=True))
    cases = [
        replace(case, assignment=assignments.get(_problem(case)) or without_tests(case.assignment))
        for case in benchmark.cases
    ]
    tested = sum(bool(case.assignment and case.assignment.tests) for case in cases)
    how = (
        "Each problem's first test is given, and the other tests are generated from it and the reference."
        if benchmark.has_tests
        else "With tests, Causeline sees what the published models saw, and runs it: the tests are generated "
        "from the question and the reference."
    )
    note = f"{how} {tested:,} of {len(cases):,} programs got tests, and the others are rehearsed."
    return replace(benchmark, cases=cases, notes=[*benchmark.notes, note])


def _problem(case: Case) -> tuple[str, str, str]:
    """Return all that a case's tests are made from, as a key."""
    return case.question, case.reference, case.assignment.model_dump_json() if case.assignment else ""


def _assignment(settings: Settings, case: Case) -> Assignment | None:
    given = case.assignment or Assignment(name="Exercise", files=("*.py",))
    if not (session := reference_session(case.reference, given, settings)):
        return None
    examples = given.tests or tuple(samples(case.question, session))[:_MOST_EXAMPLES]
    tests = all_tests(session, given.model_copy(update={"tests": examples}))
    return given.model_copy(update={"tests": tests}) if tests else None


def samples(question: str, session: Session) -> Iterator[CourseTest]:
    """Yield the question's sample inputs as tests, where the reference prints what the question shows."""
    text = html.unescape(_TAG.sub("", _BREAK.sub("\n", question))).replace("\xa0", " ").replace("\r", "")
    for given, rest in _SAMPLE.findall(text):
        stdin = "".join(f"{line.strip()}\n" for line in given.split("\n") if line.strip())
        test = CourseTest(stdin=stdin, stdout="")
        outcome = run_test(session, test).outcome
        test, words = test.model_copy(update={"stdout": outcome.stdout}), outcome.stdout.split()
        if words and rest.split()[: len(words)] == words and passes(test, outcome):
            yield test
