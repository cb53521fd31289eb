"""`--format text`: findings for a person to read.

Everything reaches rich as `Text`, never as a string, so nothing in a student's file counts as markup.
"""

import os
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from causeline import Certainty, Diagnosis, Finding, Label, RunStatus, Words
from causeline.cli.excerpt import excerpt, showable
from causeline.cli.outcome import Checked, Outcome, Tally

_WIDEST = 100
_INDENT = "  "


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1, which here means that errors were found.
        raise BrokenPipeError


class TextReport:
    def __init__(self) -> None:
        is_plain = not sys.stdout.isatty() or bool(os.environ.get("NO_COLOR"))
        self._console = _Console(color_system=None if is_plain else "auto", soft_wrap=True)
        self._width = min(self._console.width, _WIDEST) if sys.stdout.isatty() else _WIDEST
        self._encoding = self._console.encoding

    def show(self, outcome: Outcome) -> None:
        if not isinstance(outcome, Checked):
            return
        explained: set[Label] = set()
        for finding in sorted(outcome.diagnosis.findings, key=_reading_order):
            lines = self._finding(outcome, finding, with_meaning=finding.label not in explained)
            self._console.print(Text("\n").join(lines), end="\n\n")
            explained.add(finding.label)
        if remark := _about_the_run(outcome.diagnosis):
            line = Text(showable(f"{outcome.path}: {remark}", self._encoding))
            self._console.print(line, end="\n\n" if outcome.diagnosis.findings else "\n")

    def summarise(self, tally: Tally) -> None:
        sentences = []
        if tally.errors:
            share = f"{tally.files_with_errors} of " if tally.files_with_errors < tally.checked else ""
            found = f"Found {_count(tally.errors, 'error')} in {share}{_count(tally.checked, 'file')}."
            sentences.append(Text(found, "bold"))
        elif tally.checked:
            style = "bold" if tally.partly_checked else "bold green"
            sentences.append(Text(f"Found no errors in {_count(tally.checked, 'file')}.", style))
        if tally.possible:
            verb = "is" if tally.possible == 1 else "are"
            sentences.append(Text(f"{_count(tally.possible, 'possible problem')} {verb} worth a look."))
        if tally.partly_checked:
            sentences.append(Text(f"{_count(tally.partly_checked, 'file')} could be checked only in part."))
        if tally.refused and tally.checked:
            sentences.append(Text(f"{tally.refused} more could not be checked."))
        if sentences:
            self._console.print(Text(" ").join(sentences))

    def _finding(self, checked: Checked, finding: Finding, *, with_meaning: bool) -> Iterator[Text]:
        style = _style(finding)
        hedge = "" if finding.certainty is Certainty.PROVEN else f"{finding.certainty.capitalize()} "
        place = f"{showable(str(checked.path), self._encoding)}:{finding.effect.line}"
        yield Text.assemble((f"{hedge}{finding.label}", style), f" in {place}")
        yield from self._paragraph(finding.explanation.headline, "bold")
        yield Text()
        yield from excerpt(checked.document, finding, style=style, width=self._width, encoding=self._encoding)
        if with_meaning:
            yield Text()
            yield from self._paragraph(finding.explanation.meaning, "dim")
        if finding.explanation.details:
            yield Text()
        for words in finding.explanation.details:
            yield from self._paragraph(words)

    def _paragraph(self, words: Words, style: str = "") -> Iterator[Text]:
        text = Text(style=style)
        for piece in words.pieces:
            shown = showable(piece.text, self._encoding)
            text.append(f"`{shown}`" if piece.is_code else shown, "cyan" if piece.is_code else None)
        for line in text.wrap(self._console, self._width - len(_INDENT)):
            line.rstrip()
            yield Text.assemble(_INDENT, line)


def _about_the_run(diagnosis: Diagnosis) -> str | None:
    """Nothing where there is no news: the user chose the level, or a note or a syntax error is the reason."""
    run = diagnosis.run
    if not run or diagnosis.label.is_compile_error:
        return None
    match run.status:
        case RunStatus.RAN if run.tests_total:
            return f"Passed {run.tests_passed} of {_count(run.tests_total, 'test')} for {run.assignment}."
        case RunStatus.RAN | RunStatus.NOT_ALLOWED | RunStatus.UNAVAILABLE:
            return None
        case RunStatus.NEEDS_LIBRARY:
            return f"Not run, because it needs `{run.subject}`. To run it, add `--run always`."
    return str(run.words)


def _reading_order(finding: Finding) -> tuple[int, int]:
    """Syntax errors from the top, since Python's first may be the file's last. Then the rest, as ranked."""
    return (0, finding.effect.line) if finding.label.is_compile_error else (1, 0)


def _style(finding: Finding) -> str:
    if finding.certainty is Certainty.POSSIBLE:
        return "bold blue"
    is_guess = finding.label is Label.LOGIC_ERROR and finding.certainty is not Certainty.PROVEN
    return "bold yellow" if is_guess else "bold red"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
