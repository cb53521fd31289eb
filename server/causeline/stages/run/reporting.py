"""Turns failed runs into candidates, from what can be seen without tracing them."""

import shlex
from collections.abc import Iterator

from causeline.config.course import CourseTest
from causeline.core import Certainty, Document, Fact, Mistake, Note, Span, Verdict
from causeline.core.candidate import Candidate, FailedRun
from causeline.core.mistake import (
    CLASSIC_EXERCISE,
    CRASH,
    ENDLESS_RUN,
    SEEN_ONLY,
    UNUSABLE_RESULT,
    WRONG_ANSWER,
)
from causeline.sandbox import Crash, Ending, Frame, Phase, Run, Session
from causeline.source.program import Program
from causeline.source.queries import lines_at_work
from causeline.stages.rules.runs import as_typed, guess_notes
from causeline.stages.run.attempt import Attempt, FoundTest, example_of, has_raised, mismatch_in, suite_of
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.course_tests import watched
from causeline.stages.run.differences import differences
from causeline.stages.run.examples import misunderstandings
from causeline.stages.run.failure import ENDLESS, Failure, OwnInput
from causeline.stages.run.observing import Observations
from causeline.stages.run.own_runs import USES_CHANCE
from causeline.stages.run.signature_mismatch import signature_mismatch

ON_IMPORT = "imported-without-input"


def candidates_in(
    observed: Observations, session: Session, program: Program, document: Document
) -> list[Candidate]:
    """Return a candidate for each failed run."""
    failures = list(observed.failures)
    # To place a wrong answer takes another run, so that is spent only on the one that can be shown.
    standing = [each for each in failures if not each.doubt]
    is_tested = bool(standing) and not isinstance(standing[0].test, ClassicCheck)
    if is_tested and all(each.run.outcome.ending is Ending.FINISHED for each in standing):
        failures[failures.index(standing[0])] = watched(session, standing[0])
    return [
        Candidate(describe(each, document), _evidence(index, each, program))
        for index, each in enumerate(failures)
    ]


def _evidence(index: int, failure: Failure, program: Program) -> FailedRun:
    outcome = failure.run.outcome
    return FailedRun(
        index=index,
        line=failure.run.line,
        function=outcome.frames[-1].function if outcome.frames else None,
        is_wrong_answer=outcome.ending is Ending.FINISHED,
        is_endless=outcome.ending in ENDLESS,
        doubt=failure.doubt,
        crashes_skipped=failure.crashes_skipped,
        clues=failure.clues,
        classic_lines=failure.test.lines if isinstance(failure.test, ClassicCheck) else frozenset(),
        tested_lines=_tested_lines(failure.run, program),
    )


def _tested_lines(run: Run, program: Program) -> frozenset[int]:
    is_asserted = run.outcome.crash and run.outcome.crash.exception == "AssertionError"
    if not (run.job.suite or run.job.call or is_asserted):
        return frozenset()
    lines = lines_at_work(program.scopes, run.outcome.seen.lines)
    return frozenset(line for line in lines if not run.job.is_test(line))


def details_of(attempt: Attempt) -> tuple[Note, ...]:
    """Return why a test failed, for the list of all tests."""
    outcome, test = attempt.run.outcome, attempt.test
    if attempt.verdict is not Verdict.FAILED:
        return ()
    notes = (
        [] if suite_of(test) else _circumstances(Failure(attempt.run, Certainty.PROVEN, test, attempt.number))
    )
    if outcome.crash and not has_raised(test, outcome):
        return (*notes, Note("check.stops", {"exception": str(outcome.crash).partition("\n")[0]}))
    return (
        *notes,
        *([Note("check.never-ends")] if outcome.ending in ENDLESS else differences(test, outcome)),
    )


def describe(failure: Failure, document: Document) -> Mistake:
    """Return the mistake that a failed run shows: where it failed and on what input, but not why."""
    outcome = failure.run.outcome
    places = [frame_span(frame, document) for frame in outcome.frames]
    place = places[-1] if places else document.line_span(_answering_line(failure, document))
    notes, cause, test = [*_circumstances(failure)], place, failure.test
    if outcome.failed_check and outcome.failed_check.line:
        place = document.line_span(outcome.failed_check.line)
    if outcome.crash and test and is_in_a_test(failure.run) and outcome.seen.returned_from:
        rule, (_, facts) = UNUSABLE_RESULT, _crash_facts(failure, outcome.crash)
        variant, cause = "", document.line_span(outcome.seen.returned_from)
    elif outcome.crash:
        rule, (variant, facts) = CRASH, _crash_facts(failure, outcome.crash)
        if variant == ON_IMPORT:
            top_level = (each for each in reversed(outcome.frames) if each.function == "<module>")
            cause = frame_span(next(top_level, outcome.frames[-1]), document)
    elif outcome.ending in ENDLESS:
        rule, variant, facts = ENDLESS_RUN, outcome.ending.value, {}
        if outcome.ending is Ending.OUT_OF_TIME and test and test.time_limit and not suite_of(test):
            variant, facts = "over-limit", {"seconds": f"{test.time_limit:g}"}
    elif isinstance(failure.test, ClassicCheck):
        rule, variant, facts = CLASSIC_EXERCISE, "", failure.test.facts
    else:
        assert failure.test
        rule, variant, facts = WRONG_ANSWER, "", {"number": _title(failure)}
        if suite := suite_of(test):
            variant, facts = "doctest" if suite.runner == "doctest" else "named", {"name": failure.test.name}
        elif example_of(test):
            variant, facts = "expected", {}
        notes += differences(failure.test, outcome)
        notes += misunderstandings(failure.test, failure.run) if example_of(test) else []
    mistake = Mistake(
        rule=rule,
        variant=variant,
        label=failure.label,
        certainty=failure.certainty,
        cause=cause,
        effect=place,
        is_cause_a_guess=cause != place and variant != ON_IMPORT,
        facts=facts,
        notes=tuple(notes),
        calls=tuple(places[:-1]),
        exception=str(outcome.crash) if outcome.crash else None,
        hint=failure.test.hint if failure.test and not failure.is_general else "",
    )
    is_outside = rule == WRONG_ANSWER or variant == "in-test" or (outcome.crash and is_in_a_test(failure.run))
    return (is_outside and signature_mismatch(mistake, failure.run, document)) or mistake


def is_in_a_test(run: Run) -> bool:
    """Whether a run stopped on a line of a test."""
    return run.line is not None and run.job.is_test(run.line)


def _title(failure: Failure) -> Fact:
    """Return what follows the word "test": its number, or else its name."""
    return f"“{failure.test.name}”" if failure.test and failure.test.name else failure.number


def frame_span(frame: Frame, document: Document) -> Span:
    if frame.column is None or frame.end_column is None:
        return document.line_span(frame.line)
    span = document.byte_span(frame.line, frame.column, frame.end_line, frame.end_column)
    # A loop's own failure is placed on its whole body.
    first_line = document.lines[span.line - 1].split("#")[0].rstrip()
    is_block = span.end_line > span.line and first_line.endswith(":")
    return document.line_span(frame.line) if is_block or span.column == span.end_column else span


def _crash_facts(failure: Failure, crash: Crash) -> tuple[str, dict[str, Fact]]:
    # The sentence that quotes it has its own full stop.
    said = crash.message.partition("\n")[0].rstrip(". ")
    facts: dict[str, Fact] = {"exception": crash.exception, "said": said}
    if crash.exception == "EOFError" and failure.run.job.suite and crash.frames:
        return "tested-without-input" if crash.phase is Phase.TEST else ON_IMPORT, facts
    if crash.exception == "EOFError" and failure.test:
        variant = "no-more-own-input" if failure.is_own_input or example_of(failure.test) else "no-more-input"
        if not failure.test.stdin and not failure.is_own_input:
            return "no-own-input" if example_of(failure.test) else "no-input", facts
        return variant, facts | {"count": len(failure.test.stdin.splitlines())}
    if crash.exception == "NotImplementedError" and crash.frames:
        return "not-written", facts | {"function": crash.frames[-1].function}
    if not crash.frames:
        return "in-test", facts
    return ("" if crash.message else "silent"), facts


def _answering_line(failure: Failure, document: Document) -> int:
    """Return the line that gave the wrong answer, or else where the test enters the student's code."""
    outcome, test = failure.run.outcome, failure.test
    if isinstance(test, ClassicCheck):
        return outcome.seen.returned_from or min(test.lines)
    is_value_wrong = test and ((test.returns is not None and not outcome.returned_matches) or test.raises)
    if (is_value_wrong or outcome.failed_check) and outcome.seen.returned_from:
        return outcome.seen.returned_from
    if isinstance(test, FoundTest) and test.suite and outcome.crash and test.line:
        return test.line
    if test and test.stdout is not None and outcome.seen.printed:
        mismatch = mismatch_in(test, outcome)
        index = mismatch.index if mismatch else outcome.stdout.rstrip().count("\n")
        start = sum(len(line) + 1 for line in outcome.stdout.split("\n")[:index])
        lines = [line for line, length in outcome.seen.printed if line and length > start]
        if line := next(iter(lines), 0) or outcome.seen.printed[-1][0]:
            return line
    called = ((test and (test.call or test.code)) or "").partition("(")[0].strip()
    numbered = list(enumerate(document.lines, 1))
    definitions = (number for number, text in numbered if called and text.startswith(f"def {called}("))
    tested = [number for number, text in numbered if text.strip() and not failure.run.job.is_test(number)]
    ran = [line for line in outcome.seen.lines if not failure.run.job.is_test(line)]
    own = [[line for line in lines if not document.is_elsewhere(line)] for lines in (ran, tested)]
    return next(definitions, max(own[0] or ran or own[1] or tested, default=1))


def _circumstances(failure: Failure) -> list[Note]:
    """Return notes on the call and the input that show the failure."""
    test = failure.test
    if test is None:
        return guess_notes(failure.run)
    if isinstance(test, ClassicCheck):
        return test.notes(failure.run.outcome)
    if isinstance(test, OwnInput):
        return list(_of_own_input(test, failure))
    if example_of(test):
        return list(_of_example(test, failure.run))
    if suite_of(test):
        is_named = failure.run.outcome.ending is Ending.FINISHED
        key = "check.in-test" if failure.run.job.suite and failure.run.job.suite.only else "check.in-file"
        return [] if is_named else [Note(key, {"name": test.name})]
    facts: dict[str, Fact] = {"number": _title(failure)}
    notes = []
    if test.arguments:
        notes.append(Note("check.arguments", facts | {"arguments": shlex.join(test.arguments)}))
    if code := test.call or test.code:
        notes.append(Note("run.test-runs", facts | {"code": " ⏎ ".join(code.strip().split("\n"))}))
    if test.stdin:
        notes.append(Note("run.test-types", facts | {"input": as_typed(test.stdin.splitlines())}))
    notes = notes or [Note("run.test-has-no-input", facts)]
    is_other_error = test.raises and failure.run.outcome.crash and not has_raised(test, failure.run.outcome)
    return (
        [*notes, Note("check.other-exception", {"exception": test.raises or ""})] if is_other_error else notes
    )


def _of_own_input(test: OwnInput, failure: Failure) -> Iterator[Note]:
    if test.was_seen:
        yield Note("own.seen" if failure.is_repeatable else SEEN_ONLY)
    if test.arguments:
        yield Note("own.arguments", {"arguments": shlex.join(test.arguments)})
    if test.stdin == "\n":
        yield Note("run.own-input-empty")
    elif test.stdin:
        yield Note("run.own-input", {"input": as_typed(test.stdin.splitlines())})
    if test.may_differ and failure.is_repeatable:
        yield Note("own.by-chance")


def _of_example(test: CourseTest, run: Run) -> Iterator[Note]:
    if test.arguments:
        yield Note("example.arguments", {"arguments": shlex.join(test.arguments)})
    if test.stdin:
        yield Note("example.types", {"input": as_typed(test.stdin.splitlines())})
    if test.call:
        yield Note("example.calls", {"call": test.call.strip()})
    if not (test.arguments or test.stdin or test.call):
        yield Note("example.runs")
    if run.outcome.ending is Ending.FINISHED and USES_CHANCE.search(run.job.source):
        yield Note("example.by-chance")
