"""How a wrong answer differs from the expected one, leaving out what the test's comparison forgives."""

from decimal import Decimal
from itertools import zip_longest
from textwrap import wrap

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, differing_parts, is_number, output_lines
from causeline.core import Fact, Line, Note
from causeline.sandbox import FailedCheck, Outcome
from causeline.stages.run.attempt import mismatch_in

_LONGEST_MESSAGE_LINE = 150
_MOST_MESSAGE_LINES = 8


def differences(test: CourseTest, outcome: Outcome) -> list[Note]:
    if outcome.failed_check:
        return _failed_check(test, outcome.failed_check, outcome.stdout)
    if test.raises and mismatch_in(test, outcome) is None:
        wanted_error = {"exception": test.raises, "got": outcome.returned or ""}
        return [Note("check.returns-instead" if outcome.returned else "check.not-raised", wanted_error)]
    if test.returns is not None and not outcome.returned_matches:
        return _wrong_value(test, outcome)
    given = output_lines(outcome.stdout)
    if not (mismatch := mismatch_in(test, outcome)):
        facts: dict[str, Fact] = {"pattern": _visible((test.stdout or "").rstrip())}
        if not given:
            return [Note("run.no-output-to-match", facts)]
        return [Note("run.no-match", facts | {"got": " ⏎ ".join(given)})]
    wanted, got, facts = mismatch.wanted, mismatch.got, {"line": mismatch.index + 1}
    if got is None:
        key = "run.output-ends" if given else "run.no-output"
        return [Note(key, facts | {"expected": _visible(wanted or "")})]
    if wanted is None:
        return [Note("run.extra-output", facts | {"got": _visible(got)})]
    is_exact = test.comparison is Comparison.EXACT
    parts = None if is_exact else differing_parts(wanted, got, test.comparison, test.margin)
    position = first_difference(list(wanted), list(got))
    # A long line is shown from just before the difference.
    start = max(position - 30, 0) if max(len(wanted), len(got)) > 70 else 0
    shown = {
        name: "…" * bool(start) + _visible(text[start:])
        for name, text in (("expected", wanted), ("got", got))
    }
    is_one_line = max(len(output_lines(test.stdout or "")), len(given)) == 1
    return [
        Note("run.wrong-output" if is_one_line else "run.wrong-output-line", facts | shown),
        *(_wrong_part(test, *parts) if parts else [_nature_of_difference(wanted, got, position)]),
    ]


def _failed_check(test: CourseTest, check: FailedCheck, printed: str) -> list[Note]:
    notes = []
    if check.line and check.code:
        notes.append(Note("check.on-line", {"line": Line(check.line), "code": check.code}))
    elif check.code and check.code not in (test.code or ""):
        notes.append(Note("check.code", {"code": check.code}))
    if check.expected is not None and check.got is not None:
        notes += _compared(check.expected, check.got, is_output=check.is_output)
        notes += [Note("run.printed-not-returned")] if check.got == "None" and printed.strip() else []
    elif check.raises:
        notes.append(Note("check.not-raised", {"exception": check.raises}))
    elif check.values:
        notes.append(Note("check.values", {"values": check.values}))
    elif check.said:
        notes.append(Note("check.runner-says", {"said": check.said}))
    elif check.has_exited:
        notes.append(Note("check.exited"))
    pieces = [piece for line in check.message.split("\n") for piece in wrap(line, _LONGEST_MESSAGE_LINE)]
    keys = ("check.message", *["check.more-message"] * (_MOST_MESSAGE_LINES - 1))
    return notes + [Note(key, {"message": piece}) for key, piece in zip(keys, pieces, strict=False)]


def _compared(expected: str, got: str, *, is_output: bool) -> list[Note]:
    wanted, given = (text.replace("\n", " ⏎ ") for text in (expected, got))
    position = first_difference(list(wanted), list(given))
    # A long value is shown from just before the difference.
    start = max(position - 40, 0) if max(len(wanted), len(given)) > 140 else 0
    facts = {"expected": "…" * bool(start) + wanted[start:], "got": "…" * bool(start) + given[start:]}
    if not wanted or not given:
        return [Note("check.shows-nothing" if wanted else "check.expects-nothing", facts)]
    notes = [Note("run.wrong-value", facts)]
    if wanted != given and "".join(wanted.split()) == "".join(given.split()):
        notes.append(_nature_of_difference(wanted, given, position))
    elif is_output and wanted != given and wanted.strip("'\"") == given.strip("'\""):
        notes.append(Note("check.quotes-differ"))
    return notes


def _wrong_value(test: CourseTest, outcome: Outcome) -> list[Note]:
    expected, got = (test.returns or "").strip(), outcome.returned or "None"
    notes = [Note("run.wrong-value", {"expected": expected, "got": got})]
    if got == "None" and outcome.stdout.strip():
        notes.append(Note("run.printed-not-returned"))
    elif test.margin and "." in expected + got and any(map(str.isdigit, got)):
        notes.append(_tolerance(test))
    return notes


def _wrong_part(test: CourseTest, wanted: str, got: str) -> list[Note]:
    key = "run.part-differs" if wanted and got else "run.part-missing" if wanted else "run.part-extra"
    notes = [Note(key, {"expected": _visible(wanted), "got": _visible(got)})]
    if test.comparison is Comparison.LOOSE:
        return [*notes, Note("run.compared-loosely")]
    return [*notes, _tolerance(test)] if test.margin and is_number(wanted) and is_number(got) else notes


def _tolerance(test: CourseTest) -> Note:
    return Note("run.tolerance", {"tolerance": f"{Decimal(repr(test.margin)).normalize():f}"})


def first_difference(expected: list[str], given: list[str]) -> int:
    pairs = enumerate(zip_longest(expected, given))
    return next((index for index, (wanted, got) in pairs if wanted != got), len(expected))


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
