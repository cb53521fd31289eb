"""What a failed test got, and how that differs from what it expects, read off the test's notes."""

import re
from collections import Counter
from collections.abc import Sequence

from causeline.core import Note, Piece, Words, printable
from causeline.explain.catalogue import words_from
from causeline.source.literals import literal_in

_LONGEST = 60
_KEPT = 300
_BY_NOTE = {
    "run.printed-not-returned": "printed",
    "run.no-output": "silent",
    "run.no-output-to-match": "silent",
    "run.output-ends": "too-little",
    "run.extra-output": "too-much",
    "run.spaces-differ": "spelling",
    "run.case-differs": "spelling",
    "check.not-raised": "not-raised",
    "check.returns-instead": "not-raised",
}
_RESULTS = {
    "run.wrong-value": "gives `{got}`, not `{expected}`",
    "run.wrong-output": "prints `{got}`, not `{expected}`",
    "run.wrong-output-line": "prints `{got}` on line {line}, not `{expected}`",
    "run.no-output": "prints nothing",
    "run.no-output-to-match": "prints nothing",
    "run.output-ends": "ends its output before `{expected}`",
    "run.extra-output": "also prints `{got}`",
    "run.no-match": "prints `{got}`",
    "check.values": "finds that `{values}` is false",
    "check.not-raised": "raises no `{exception}`",
    "check.returns-instead": "gives `{got}`, and raises no `{exception}`",
}
_GIVEN = {
    "run.test-runs": "`{code}`",
    "run.test-types": "input `{input}`",
    "check.arguments": "`{arguments}`",
}


def worded(template: str, **facts: object) -> Words:
    """Fill a text in which backticks mark code. Those in the facts are mere text."""
    return words_from(template, {name: printable(str(fact)) for name, fact in facts.items()})


def shortened(words: Words) -> Words:
    """Return the words with long code cut short. Cut only once names are hidden, or half of one may stay."""
    return Words(
        tuple(
            Piece(f"{piece.text[: _LONGEST - 1]}…", True)
            if piece.is_code and piece.text[_LONGEST:]
            else piece
            for piece in words.pieces
        )
    )


def given_in(notes: Sequence[Note]) -> Words:
    """Return the test's call or input, or no words for a test that only has a name."""
    return _first(notes, _GIVEN)


def result_in(notes: Sequence[Note]) -> Words:
    """Return a phrase such as "gives `8`, not `15`", or no words for a run that gave no answer."""
    return _first(notes, _RESULTS)


def _first(notes: Sequence[Note], templates: dict[str, str]) -> Words:
    for note in (each for each in notes if each.key in templates):
        return worded(templates[note.key], **{name: str(fact)[:_KEPT] for name, fact in note.facts.items()})
    return Words(())


def symptom_in(notes: Sequence[Note]) -> str:
    """Return a key of the `symptoms` in titles.toml, or "" if the answer is just another one."""
    if named := next((_BY_NOTE[note.key] for note in notes if note.key in _BY_NOTE), None):
        return named
    for note in notes:
        if note.key.startswith(("run.wrong-value", "run.wrong-output")):
            expected, got = str(note.facts["expected"]), str(note.facts["got"])
            return _difference(expected, got, is_returned=note.key == "run.wrong-value")
    return ""


def _difference(expected: str, got: str, *, is_returned: bool) -> str:
    if got == "None" and is_returned:
        return "none"
    wanted, given = literal_in(expected), literal_in(got)
    wanted_items, given_items = _items(expected), _items(got)
    if wanted == given != Ellipsis or (wanted_items and wanted_items == given_items):
        return "form"
    if type(wanted) is int and type(given) is int:
        # 0 for 1 is more likely a wrong start or base case.
        return "by-one" if abs(wanted - given) == 1 and wanted * given else ""
    kinds = {type(wanted), type(given)}
    if is_returned and len(kinds) > 1 and kinds != {int, float} and Ellipsis not in (wanted, given):
        return "kind"
    is_cut_short = any(mark in expected + got for mark in ("…", "..."))
    if is_cut_short or not (isinstance(wanted, list | tuple | set | dict) or wanted_items[1:]):
        return ""
    lacking, extra = (
        Counter(wanted_items) - Counter(given_items),
        Counter(given_items) - Counter(wanted_items),
    )
    return "" if lacking and extra else "items-missing" if lacking else "items-extra" if extra else "order"


def _items(text: str) -> list[str]:
    return re.findall(r"-?\w+(?:\.\d+)?", text)
