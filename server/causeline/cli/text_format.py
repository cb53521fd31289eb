"""`--format text`: findings for a person to read.

Everything reaches rich as `Text`, never as a string, so nothing in a student's file counts as markup.
"""

import os
import re
import sys
from collections.abc import Iterator
from typing import TextIO

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from causeline.cli.excerpt import excerpt, showable
from causeline.cli.outcome import Checked, Outcome, Tally
from causeline.cli.terminal import warn
from causeline.core import (
    Certainty,
    Finding,
    Label,
    Language,
    Note,
    Piece,
    RunStatus,
    RunSummary,
    TestResult,
    Verdict,
    Words,
    printable,
)
from causeline.explain import say
from causeline.explain.catalogue import phrase
from causeline.explain.places import file_and_line, path_beside, real_place
from causeline.explain.presentation import kind_title

_WIDEST = 100
_INDENT = "  "
_MOST_LISTED = 5
_VERDICT_STYLES = {Verdict.FAILED: "red", Verdict.NOT_RUN: "yellow", Verdict.SKIPPED: "dim"}
_OPENING, _CLOSING = "（“《", "，。、；：？！）”》"
_CHINESE = "\u4e00-\u9fff"
# One Chinese character or one other word, with the punctuation that must stay on its line.
_UNIT = re.compile(rf"[{_OPENING}]*(?:[{_CHINESE}]|[^\s{_CHINESE}{_OPENING}{_CLOSING}]+)[{_CLOSING}]*\s*|.")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1, which here means that errors were found.
        raise BrokenPipeError


class TextReport:
    def __init__(self, language: Language, stream: TextIO | None = None) -> None:
        self._language, is_terminal = language, (stream or sys.stdout).isatty()
        is_plain = not is_terminal or bool(os.environ.get("NO_COLOR"))
        self._console = _Console(file=stream, color_system=None if is_plain else "auto", soft_wrap=True)
        self._width = min(self._console.width, _WIDEST) if is_terminal else _WIDEST
        self._encoding = self._console.encoding

    def note(self, text: str) -> None:
        warn(text)

    def show(self, outcome: Outcome) -> None:
        if not isinstance(outcome, Checked):
            return
        self.show_findings(outcome)
        if remark := about_the_run(outcome, self._language):
            tests = list(self._tests(outcome))
            lines = iter([Text(showable(f"{outcome.path}: {remark}", self._encoding)), *tests])
            self._console.print(Text("\n").join(lines), end="\n\n" if outcome.findings or tests else "\n")

    def show_findings(self, checked: Checked) -> None:
        explained: set[Words] = set()
        for finding in sorted(checked.findings, key=_reading_order):
            meaning = finding.explanation.meaning
            lines = self._finding(checked, finding, with_meaning=meaning not in explained)
            self._console.print(Text("\n").join(lines), end="\n\n")
            explained.add(meaning)

    def summarise(self, tally: Tally) -> None:
        sentences = [
            Text(showable(text, self._encoding), style) for text, style in summary(tally, self._language)
        ]
        if sentences:
            self._console.print(Text(phrase("summary.between", self._language)).join(sentences))

    def aside(self, heading: str, words: Words | None = None) -> None:
        """Print something that is no finding of ours, such as an LLM's suggestion."""
        style = "bold magenta" if words else "dim"
        lines = [Text(showable(line, self._encoding), style) for line in heading.split("\n")]
        self._console.print(Text("\n").join([Text(), *lines, *(self._paragraph(words) if words else ())]))

    def _finding(self, checked: Checked, finding: Finding, *, with_meaning: bool) -> Iterator[Text]:
        style, language = _style(finding), self._language
        effect = real_place(finding.effect, checked.document)
        path = path_beside(effect.document, checked.document) if finding.effect.inside else checked.path
        place = phrase("excerpt.place", language, place=file_and_line(str(path), effect, language))
        kind = kind_title(finding, language)
        yield Text.assemble((showable(kind, self._encoding), style), showable(place, self._encoding))
        yield from self._paragraph(finding.explanation.headline, "bold")
        yield Text()
        yield from excerpt(
            checked.document,
            finding,
            style=style,
            width=self._width,
            encoding=self._encoding,
            language=language,
        )
        if with_meaning:
            yield Text()
            yield from self._paragraph(finding.explanation.meaning, "dim")
        if finding.explanation.details:
            yield Text()
        for words in finding.explanation.details:
            yield from self._paragraph(words)

    def _tests(self, checked: Checked) -> Iterator[Text]:
        """Yield the first few tests of each verdict but a pass. Numbers alone would tell nothing."""
        run, language = checked.diagnosis.run, self._language
        results = run.tests if run and not checked.are_tests_repeats else ()
        tests = [test for test in results if not test.name.isdecimal()]
        for verdict, style in _VERDICT_STYLES.items():
            alike = [test for test in tests if test.verdict is verdict]
            title = Text(showable(phrase(f"tests.{verdict}", language), self._encoding), style)
            entries = [_entry(test, checked, language) for test in alike[:_MOST_LISTED]]
            if more := alike[_MOST_LISTED:]:
                entries.append(Words((Piece(phrase("tests.more", language, count=len(more))),)))
            for entry in entries:
                first, *rest = wrapped(title + self._text(entry), self._width - 2 * len(_INDENT))
                yield Text.assemble(_INDENT, first)
                yield from (Text.assemble(2 * _INDENT, line) for line in rest)

    def _text(self, words: Words, style: str = "") -> Text:
        text = Text(style=style)
        for piece in words.pieces:
            shown = showable(piece.text, self._encoding)
            text.append(f"`{shown}`" if piece.is_code else shown, "cyan" if piece.is_code else None)
        return text

    def _paragraph(self, words: Words, style: str = "") -> Iterator[Text]:
        for line in wrapped(self._text(words, style), self._width - len(_INDENT)):
            yield Text.assemble(_INDENT, line)


def _entry(test: TestResult, checked: Checked, language: Language) -> Words:
    """Return a test's name, and why it failed unless a finding has just told that."""
    name = Piece(printable(test.name), is_code=True)
    told = (
        words for each in checked.findings for words in (each.explanation.headline, *each.explanation.story)
    )
    if not test.details or any(name in words.pieces or f"“{test.name}”" in str(words) for words in told):
        return Words((name,))
    between = Piece(phrase("summary.between", language))
    details = [piece for words in test.details for piece in (between, *words.pieces)]
    return Words((name, Piece(phrase("tests.before-details", language)), *details[1:]))


def summary(tally: Tally, language: Language) -> Iterator[tuple[str, str]]:
    """Yield each sentence of the summary, with its style."""
    files = _count(tally.checked, "file", language)
    if tally.errors:
        key = "summary.found-in-some" if tally.files_with_errors < tally.checked else "summary.found"
        errors = _count(tally.errors, "error", language)
        yield phrase(key, language, errors=errors, some=tally.files_with_errors, files=files), "bold"
    elif whole := tally.checked - tally.partly_checked:
        files = _count(whole, "file", language)
        doubts = (tally.partly_checked, tally.in_exam, tally.not_run_in_full, tally.failing_tests)
        style = "bold" if any(doubts) else "bold green"
        yield (
            phrase(f"summary.found-{'no-syntax' if tally.in_exam else 'none'}", language, files=files),
            style,
        )
    if tally.possible:
        yield _count(tally.possible, "possible", language), ""
    if tally.not_run_in_full:
        yield _count(tally.not_run_in_full, "not-run", language), ""
    if tally.partly_checked:
        some = _count(tally.partly_checked, "file", language)
        yield phrase("summary.partly-checked", language, files=some), ""
    if tally.refused and tally.checked:
        yield phrase("summary.refused", language, count=tally.refused), ""


def about_the_run(checked: Checked, language: Language) -> str | None:
    """Return a remark on the run, unless the user chose the level, or a note or a syntax error says why."""
    run = checked.diagnosis.run
    if not run or (checked.diagnosis.label.is_compile_error and run.status is not RunStatus.EXAM):
        return None
    between, has_own_tests = phrase("summary.between", language), bool(run.tests) and run.assignment is None
    match run.status:
        case RunStatus.RAN if run.tests_total and run.assignment is not None:
            tests, words = _count(run.tests_total, "test", language), str(run.words)
            passed = phrase(
                "summary.passed", language, passed=run.tests_passed, tests=tests, assignment=run.assignment
            )
            is_all_said = run.is_complete or words == _passes(run, language)
            return passed if is_all_said else passed + between + words
        case RunStatus.NOT_WRITTEN if any(
            str(each.explanation.headline) == str(run.words) for each in checked.findings
        ):
            return None
        case RunStatus.RAN if checked.are_tests_repeats and run.is_complete:
            return None
        case RunStatus.RAN if has_own_tests or checked.has_gap:
            pass
        case RunStatus.RAN | RunStatus.NOT_ALLOWED | RunStatus.UNAVAILABLE:
            return None
        case RunStatus.NEEDS_LIBRARY:
            needs = phrase("summary.needs-library", language, subject=run.subject)
            return _passes(run, language) + between + needs if has_own_tests and run.has_results else needs
    return str(run.words)


def _passes(run: RunSummary, language: Language) -> str:
    return str(say(Note("status.tests", {"passed": run.tests_passed, "total": run.tests_total}), language))


def _reading_order(finding: Finding) -> tuple[int, int]:
    """Sort syntax errors from the top, as Python's first may be the file's last, then the rest as ranked."""
    return (0, finding.effect.line) if finding.label.is_compile_error else (1, 0)


def _style(finding: Finding) -> str:
    if finding.certainty is Certainty.POSSIBLE:
        return "bold blue"
    is_guess = finding.label is Label.LOGIC_ERROR and finding.certainty is not Certainty.PROVEN
    return "bold yellow" if is_guess else "bold red"


def _count(number: int, noun: str, language: Language) -> str:
    return phrase(f"{'one' if number == 1 else 'several'}.{noun}", language, count=number)


def wrapped(text: Text, width: int) -> Iterator[Text]:
    for line in text.divide(_breaks(text.plain, max(width, 2))):
        line.rstrip()
        yield line


def _breaks(text: str, width: int) -> Iterator[int]:
    start = used = 0
    for unit in _UNIT.findall(text):
        for part in chop_cells(unit, width) if cell_len(unit.rstrip()) > width else [unit]:
            if used and part.strip() and used + cell_len(part.rstrip()) > width:
                yield start
                used = 0
            start += len(part)
            used += cell_len(part)
