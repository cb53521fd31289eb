"""Tests for programs that come with a question and a reference, as PyMETA's do, made of just those two."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from bench.benchmark import Benchmark
from bench.scoring.generated import reference_session
from causeline import Assignment, Settings
from causeline.config.course import CourseTest
from causeline.instructor.testgen import generate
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


def with_generated_tests(benchmark: Benchmark, settings: Settings) -> Benchmark:
    """Return the benchmark with tests generated once for each question, from no student's code or label."""
    asked = dict.fromkeys(
        (case.question, case.reference) for case in benchmark.cases if case.reference.strip()
    )
    if not asked:
        return benchmark
    assignments = {pair: _assignment(*pair, settings) for pair in asked}
    cases = [
        replace(case, assignment=assignments.get((case.question, case.reference))) for case in benchmark.cases
    ]
    note = (
        "With tests, Causeline sees what the published models saw, and runs it: the tests are generated from "
        f"the question and the reference. {sum(case.assignment is not None for case in cases):,} of "
        f"{len(cases):,} programs got tests, and the others are rehearsed."
    )
    return replace(benchmark, cases=cases, notes=[*benchmark.notes, note])


def _assignment(question: str, reference: str, settings: Settings) -> Assignment | None:
    bare = Assignment(name="Exercise", files=("*.py",))
    if not (session := reference_session(reference, bare, settings)):
        return None
    examples = tuple(samples(question, session))[:_MOST_EXAMPLES]
    generated = generate(session, bare.model_copy(update={"tests": examples})).tests
    tests = (*examples, *(each.test for each in generated))
    return bare.model_copy(update={"tests": tests}) if tests else None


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
