"""Turning a failed run into a mistake, from what can be seen without tracing it."""

from itertools import zip_longest

from causeline.course import CourseTest
from causeline.document import Document, Span
from causeline.mistake import Fact, Mistake, Note
from causeline.run.course_tests import output_lines
from causeline.run.failure import ENDLESS, Failure
from causeline.run.guarded import Crash, Frame, Outcome
from causeline.run.misfits import misfit

_MOST_ANSWERS_SHOWN = 8


def describe(failure: Failure, document: Document) -> Mistake:
    outcome = failure.run.outcome
    places = [frame_span(frame, document) for frame in outcome.frames]
    place = places[-1] if places else document.line_span(_answering_line(failure, document))
    notes = [*_circumstances(failure)]
    if outcome.crash:
        rule, (variant, facts) = "crash", _crash_facts(failure, outcome.crash)
    elif outcome.ending in ENDLESS:
        rule, variant, facts = "endless-run", outcome.ending.value, {}
    else:
        assert failure.test
        rule, variant, facts = "wrong-answer", "", {"number": failure.number}
        notes += _differences(failure.test, outcome)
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
    )
    is_outside = rule == "wrong-answer" or variant == "in-test"
    return (is_outside and misfit(mistake, outcome.crash, document)) or mistake


def frame_span(frame: Frame, document: Document) -> Span:
    if frame.column is None or frame.end_column is None:
        return document.line_span(frame.line)
    span = document.byte_span(frame.line, frame.column, frame.end_line, frame.end_column)
    # A loop's own failure is placed on its whole body.
    is_block = span.end_line > span.line and document.lines[span.line - 1].split("#")[0].rstrip().endswith(
        ":"
    )
    return document.line_span(frame.line) if is_block or span.column == span.end_column else span


def _crash_facts(failure: Failure, crash: Crash) -> tuple[str, dict[str, Fact]]:
    # The sentence that quotes it has its own full stop.
    said = crash.message.partition("\n")[0].rstrip(". ")
    facts: dict[str, Fact] = {"exception": crash.exception, "said": said}
    if crash.exception == "EOFError" and failure.test:
        return "no-more-input", facts | {"count": len(failure.test.stdin.splitlines())}
    if crash.exception == "NotImplementedError" and crash.frames:
        return "not-written", facts | {"function": crash.frames[-1].function}
    if not crash.frames:
        return "in-test", facts
    return ("" if crash.message else "silent"), facts


def _answering_line(failure: Failure, document: Document) -> int:
    """Where the wrong answer was given, or failing that where the test enters the student's code."""
    outcome, test = failure.run.outcome, failure.test
    if test and test.returns is not None and not outcome.returned_matches and outcome.seen.returned_from:
        return outcome.seen.returned_from
    if test and test.stdout is not None and outcome.seen.printed:
        index = first_difference(output_lines(test.stdout), output_lines(outcome.stdout))
        start = sum(len(line) + 1 for line in outcome.stdout.split("\n")[:index])
        lines = [line for line, length in outcome.seen.printed if line and length > start]
        if line := next(iter(lines), 0) or outcome.seen.printed[-1][0]:
            return line
    called = ((test and (test.call or test.code)) or "").partition("(")[0].strip()
    numbered = list(enumerate(document.lines, 1))
    definitions = (number for number, text in numbered if called and text.startswith(f"def {called}("))
    last = max(
        outcome.seen.lines, default=max((number for number, text in numbered if text.strip()), default=1)
    )
    return next(definitions, last)


def first_difference(expected: list[str], given: list[str]) -> int:
    pairs = enumerate(zip_longest(expected, given))
    return next((index for index, (wanted, got) in pairs if wanted != got), len(expected))


def _circumstances(failure: Failure) -> list[Note]:
    """The call and the input that show the failure."""
    job, test = failure.run.job, failure.test
    if test is None:
        typed = [part for line, text in failure.run.outcome.seen.typed if line for part in text.split("\n")]
        notes = [Note("run.guessed-call", {"call": job.call})] if job.call else []
        return notes + ([Note("run.guessed-input", {"input": _listed(typed)})] if typed else [])
    facts: dict[str, Fact] = {"number": failure.number}
    notes = []
    if code := test.call or test.code:
        notes.append(Note("run.test-runs", facts | {"code": " ⏎ ".join(code.strip().split("\n"))}))
    if test.stdin:
        notes.append(Note("run.test-types", facts | {"input": _listed(test.stdin.splitlines())}))
    return notes or [Note("run.test-has-no-input", facts)]


def _listed(lines: list[str]) -> str:
    return " ⏎ ".join(lines[:_MOST_ANSWERS_SHOWN]) + (" ⏎ …" if len(lines) > _MOST_ANSWERS_SHOWN else "")


def _differences(test: CourseTest, outcome: Outcome) -> list[Note]:
    if test.returns is not None and not outcome.returned_matches:
        facts: dict[str, Fact] = {"expected": test.returns.strip(), "got": outcome.returned or "None"}
        is_printed = facts["got"] == "None" and outcome.stdout.strip()
        return [Note("run.wrong-value", facts), *([Note("run.printed-not-returned")] if is_printed else [])]
    expected, given = output_lines(test.stdout or ""), output_lines(outcome.stdout)
    index = first_difference(expected, given)
    facts = {"line": index + 1}
    if index >= len(given):
        return [
            Note(
                "run.output-ends" if given else "run.no-output",
                facts | {"expected": _visible(expected[index])},
            )
        ]
    if index >= len(expected):
        return [Note("run.extra-output", facts | {"got": _visible(given[index])})]
    wanted, got = expected[index], given[index]
    position = first_difference(list(wanted), list(got))
    # A long line is shown from just before the difference.
    start = max(position - 30, 0) if max(len(wanted), len(got)) > 70 else 0
    shown = {
        name: "…" * bool(start) + _visible(text[start:])
        for name, text in (("expected", wanted), ("got", got))
    }
    key = "run.wrong-output" if max(len(expected), len(given)) == 1 else "run.wrong-output-line"
    return [Note(key, facts | shown), _nature_of_difference(wanted, got, position)]


def _nature_of_difference(wanted: str, got: str, position: int) -> Note:
    facts: dict[str, Fact] = {"position": position + 1}
    if "".join(wanted.split()) == "".join(got.split()):
        return Note(
            "run.spaces-differ",
            facts | {"expected": _visible(wanted, spaces=True), "got": _visible(got, spaces=True)},
        )
    if wanted.casefold() == got.casefold():
        return Note("run.case-differs", facts)
    characters = wanted[position : position + 1], got[position : position + 1]
    if all(characters) and characters[0].isascii() != characters[1].isascii():
        codes = (f"{_visible(character)} (U+{ord(character):04X})" for character in characters)
        return Note("run.lookalike-differs", facts | dict(zip(("expected", "got"), codes, strict=True)))
    return Note("run.first-difference", facts)


def _visible(text: str, *, spaces: bool = False) -> str:
    spelt = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return (spelt.replace(" ", "·") if spaces else spelt) or "⏎"
