"""Turns failed runs into candidates, from what can be seen without tracing them."""

from causeline.core import Document, Fact, Mistake, Note, Span
from causeline.core.candidate import Candidate, FailedRun
from causeline.core.mistake import CLASSIC_EXERCISE, CRASH, ENDLESS_RUN, WRONG_ANSWER
from causeline.sandbox import Crash, Ending, Frame, Session
from causeline.stages.rules.runs import as_typed, guess_notes
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.course_tests import mismatch_in, watched
from causeline.stages.run.differences import differences
from causeline.stages.run.failure import ENDLESS, Failure, counts_at
from causeline.stages.run.observing import Observations
from causeline.stages.run.signature_mismatch import signature_mismatch


def candidates_in(observed: Observations, session: Session, document: Document) -> list[Candidate]:
    """Return a candidate for each failed run."""
    failures = list(observed.failures)
    # To place a wrong answer takes another run, so that is spent only on the one that can be shown.
    is_tested = bool(failures) and not isinstance(failures[0].test, ClassicCheck)
    if is_tested and all(each.run.outcome.ending is Ending.FINISHED and not each.doubt for each in failures):
        failures[0] = watched(session, failures[0])
    return [
        Candidate(describe(each, document), _evidence(index, each, observed))
        for index, each in enumerate(failures)
    ]


def _evidence(index: int, failure: Failure, observed: Observations) -> FailedRun:
    outcome = failure.run.outcome
    reaching, failing = counts_at(failure.run.line, observed.runs)
    return FailedRun(
        index=index,
        line=failure.run.line,
        function=outcome.frames[-1].function if outcome.frames else None,
        is_wrong_answer=outcome.ending is Ending.FINISHED,
        is_endless=outcome.ending in ENDLESS,
        doubt=failure.doubt,
        crashes_skipped=failure.crashes_skipped,
        runs_reaching=reaching,
        runs_failing=failing,
        classic_lines=failure.test.lines if isinstance(failure.test, ClassicCheck) else frozenset(),
    )


def describe(failure: Failure, document: Document) -> Mistake:
    """Return the mistake that a failed run shows: where it failed and on what input, but not why."""
    outcome = failure.run.outcome
    places = [frame_span(frame, document) for frame in outcome.frames]
    place = places[-1] if places else document.line_span(_answering_line(failure, document))
    notes = [*_circumstances(failure)]
    if outcome.crash:
        rule, (variant, facts) = CRASH, _crash_facts(failure, outcome.crash)
    elif outcome.ending in ENDLESS:
        rule, variant, facts = ENDLESS_RUN, outcome.ending.value, {}
        if outcome.ending is Ending.OUT_OF_TIME and failure.test and failure.test.time_limit:
            variant, facts = "over-limit", {"seconds": f"{failure.test.time_limit:g}"}
    elif isinstance(failure.test, ClassicCheck):
        rule, variant, facts = CLASSIC_EXERCISE, "", failure.test.facts
    else:
        assert failure.test
        rule, variant, facts = WRONG_ANSWER, "", {"number": failure.number}
        notes += differences(failure.test, outcome)
    mistake = Mistake(
        rule=rule,
        variant=variant,
        label=failure.label,
        certainty=failure.certainty,
        cause=place,
        effect=place,
        facts=facts,
        notes=tuple(notes),
        calls=tuple(places[:-1]),
        exception=str(outcome.crash) if outcome.crash else None,
        hint=failure.test.hint if failure.test and not failure.is_general else "",
    )
    is_outside = rule == WRONG_ANSWER or variant == "in-test"
    return (is_outside and signature_mismatch(mistake, outcome.crash, document)) or mistake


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
    if crash.exception == "EOFError" and failure.test:
        variant = "no-more-own-input" if failure.is_own_input else "no-more-input"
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
    if test and test.returns is not None and not outcome.returned_matches and outcome.seen.returned_from:
        return outcome.seen.returned_from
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
    last_written = max((number for number, text in numbered if text.strip()), default=1)
    return next(definitions, max(outcome.seen.lines, default=last_written))


def _circumstances(failure: Failure) -> list[Note]:
    """Return notes on the call and the input that show the failure."""
    test = failure.test
    if test is None:
        return guess_notes(failure.run)
    if isinstance(test, ClassicCheck):
        return test.notes(failure.run.outcome)
    if failure.is_own_input:
        listed = as_typed(test.stdin.splitlines())
        return [Note("run.own-input", {"input": listed}) if listed else Note("run.own-input-empty")]
    facts: dict[str, Fact] = {"number": failure.number}
    notes = []
    if code := test.call or test.code:
        notes.append(Note("run.test-runs", facts | {"code": " ⏎ ".join(code.strip().split("\n"))}))
    if test.stdin:
        notes.append(Note("run.test-types", facts | {"input": as_typed(test.stdin.splitlines())}))
    return notes or [Note("run.test-has-no-input", facts)]
