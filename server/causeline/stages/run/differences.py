"""How a wrong answer differs from the expected one, leaving out what the test's comparison forgives."""

from decimal import Decimal
from itertools import zip_longest

from causeline.config.course import CourseTest
from causeline.config.course.comparison import Comparison, differing_parts, is_number, output_lines
from causeline.core import Fact, Note
from causeline.sandbox import Outcome
from causeline.stages.run.course_tests import mismatch_in


def differences(test: CourseTest, outcome: Outcome) -> list[Note]:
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
