"""Comparisons and time limits: which answers pass, and what a student is told of one that doesn't."""

import pytest

from causeline import Assignment, CourseTest, Depth, Document, Label, Settings, Stage, diagnose
from causeline.core.errors import UnavailableError
from causeline.pipeline.grading import run_assignment
from causeline.sandbox import Ending, Outcome
from causeline.stages.run.attempt import passes


def task(*tests, **fields):
    return Assignment(name="Task", files=["*.py"], tests=tests, **fields)


def against(code, assignment, **settings):
    stages = {Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}
    return diagnose(Document(code), Settings(assignment=assignment, stages=stages, **settings))


@pytest.mark.parametrize(
    ("fields", "expected", "printed", "is_right"),
    [
        ({}, "Total: 5", "total: 5", False),
        ({"compare": "loose"}, "Total: 5\nBye", "\n TOTAL:\t 5\n\nbye\n", True),
        ({"compare": "loose"}, "1 2", "12", False),
        ({"compare": "loose"}, "a\nb", "a b", False),
        ({"compare": "numbers"}, "x=0.3, y=2", "x=0.30000000000000004, y=2.0", True),
        ({"compare": "numbers"}, "0.00001", "1e-05", True),
        ({"compare": "numbers"}, "0.0", "-0.0", True),
        ({"compare": "numbers"}, "x=1", "y=1", False),
        ({"compare": "numbers"}, "1", "-1", False),
        ({"compare": "numbers"}, "1", "nan", False),
        ({"compare": "numbers"}, "1 2", "1", False),
        ({"compare": "numbers"}, "1" + "0" * 40, "1" + "0" * 39 + "1", False),
        ({"compare": "numbers"}, "1", "9" * 1_000_001, False),
        ({"tolerance": 0.01}, "It is 0.3.", "It is 0.31.", True),
        ({"tolerance": 0.01}, "1000", "1000.02", False),
        ({"tolerance": 0.01, "compare": "exact"}, "0.3", "0.30", False),
        ({"compare": "regex"}, "^mean.*\\b1\\.50*$\n", "Hello\nmean:\n1.500\nBye\n", True),
        ({"compare": "regex"}, "^1$", "11", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_output_is_judged_by_the_comparison(fields, expected, printed, is_right):
    own, handed_down = (
        CourseTest(stdout=expected, **fields),
        task(CourseTest(stdout=expected), **fields).tests[0],
    )

    assert [passes(test, Outcome(Ending.FINISHED, printed)) for test in (own, handed_down)] == [is_right] * 2


def test_a_tests_own_comparison_wins():
    assignment = task({"stdout": "a"}, {"stdout": "a", "compare": "exact"}, compare="loose")

    assert [each.has_passed for each in run_assignment(assignment, Document("print('A')"))] == [True, False]


def test_nothing_is_run_at_the_level_never():
    with pytest.raises(UnavailableError, match="switched off"):
        run_assignment(task({"stdout": "a"}), Document("print('a')"), Settings(run="never"))


def test_the_tolerance_applies_to_floats_anywhere_in_a_returned_value():
    cases = [
        ("0.31", "0.3", True),
        ("{'a': [(0.1 + 0.2, 'x')]}", "{'a': [(0.3, 'x')]}", True),
        ("2.001", "2", True),
        ("0.32", "0.3", False),
        ("(0.3,)", "[0.3]", False),
        ("[0.3, 1]", "[0.3]", False),
        ("'0.3'", "0.3", False),
        ("0.001", "False", False),
        ("float('nan')", "0.3", False),
    ]
    assignment = task(*({"call": call, "returns": returns} for call, returns, _ in cases), tolerance=0.01)

    assert [each.has_passed for each in run_assignment(assignment, Document(""))] == [c[2] for c in cases]


@pytest.mark.parametrize(
    ("compare", "expected", "line", "phrase"),
    [
        ("loose", "sum  1.0\nmean 3", 3, "Line 3 of the output should be `mean 3`, but is `Mean 2.5`."),
        ("loose", "sum 1.0\nmean 3", 3, "`2.5` in place of `3`.\nCapital letters and extra spaces don't"),
        ("loose", "sum 1.0 kg\nmean 2.5", 1, "The line ends where `kg` should come."),
        ("numbers", "Sum 1\n\nMean 2.4", 3, "`2.5` in place of `2.4`.\nA number may be off by 0.000001 at"),
        ("regex", r"Mean \d$", 3, r"pattern `Mean \d$`, but the program prints `Sum 1.0 ⏎  ⏎ Mean 2.5`."),
    ],
)
def test_the_difference_shown_is_one_that_counts(compare, expected, line, phrase):
    code = "print('Sum', 1.0)\nprint()\nprint('Mean', 2.5)\n"
    [finding] = against(code, task({"stdout": expected}, compare=compare), trial_seconds=0).findings

    assert finding.effect.line == line
    assert phrase in finding.message


@pytest.mark.parametrize(
    ("compare", "expected"), [("loose", "TOTAL  6"), ("numbers", "Total 6.0"), ("regex", r"l\s6$")]
)
def test_a_trial_edit_need_only_satisfy_the_comparison(compare, expected):
    code = "total = 0\nfor n in range(1, int(input())):\n    total += n\nprint('Total', total)\n"
    assignment = task({"stdin": "3\n", "stdout": expected}, compare=compare)
    [finding] = against(code, assignment, depth=Depth.FIX, trial_seconds=20).findings

    assert (finding.cause.line, finding.is_cause_a_guess) == (2, False)


def test_a_catastrophic_pattern_is_given_up_and_blames_nobody():
    diagnosis = against("print('a' * 60 + '!')", task({"stdout": "^(a|aa)+$", "compare": "regex"}))

    assert (diagnosis.label, diagnosis.findings) == (Label.NO_ERROR, ())
    assert "takes too long" in diagnosis.notices[0]


def test_a_time_limit_stops_a_slow_program_and_is_named():
    code = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    assignment = task({"call": "fib(60)", "returns": "1548008755920"}, time_limit=0.2)
    [finding] = against(code, assignment, trial_seconds=0).findings

    assert finding.message.startswith("The program doesn't finish within the time limit of 0.2 s.")


def test_each_test_runs_under_its_own_time_limit():
    assignment = task({"code": "pass"}, {"code": "pass", "time_limit": 5}, time_limit=1)

    assert [each.run.job.limits.seconds for each in run_assignment(assignment, Document(""))] == [1, 5]
