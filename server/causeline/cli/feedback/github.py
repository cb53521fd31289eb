"""`--format github`: workflow commands, which GitHub Actions shows on the lines that they are about.

Every line that holds a student's text is a command of ours, since the runner obeys `##[` anywhere in another.
"""

import os
from pathlib import Path

from causeline.cli.feedback import line_in_words, located
from causeline.cli.outcome import Checked, Outcome, Refused, Tally
from causeline.cli.text_format import about_the_run, summary
from causeline.core import Certainty, Finding, Language, Span, Verdict, printable
from causeline.explain.catalogue import phrase
from causeline.explain.presentation import cause_role, kind_title, name_of_error

_IN_A_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A", "\r": "%0D"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class GitHubReport:
    def __init__(self, language: Language) -> None:
        self._language = language

    def note(self, text: str) -> None:
        _command("warning", [text], title="Causeline")

    def show(self, outcome: Outcome) -> None:
        if isinstance(outcome, Refused):
            return
        for finding in outcome.findings:
            self._annotate(finding, outcome)
        if remark := about_the_run(outcome, self._language):
            _command("notice", [remark], file=_from_the_top(outcome.path), title="Causeline")
        if failed := sum(each.verdict is Verdict.FAILED for each in outcome.hidden_tests):
            words = phrase(
                "feedback.hidden-failed", self._language, failed=failed, total=len(outcome.hidden_tests)
            )
            _command("error", [words], file=_from_the_top(outcome.path), title="Causeline")

    def summarise(self, tally: Tally) -> None:
        if tally.errors or not tally.failing_hidden_tests:
            print(
                phrase("summary.between", self._language).join(t for t, _ in summary(tally, self._language))
            )

    def _annotate(self, finding: Finding, checked: Checked) -> None:
        level = "warning" if finding.certainty is Certainty.POSSIBLE else "error"
        title, effect = kind_title(finding, self._language), _place(finding.effect, checked)
        where = line_in_words(finding.effect, checked, self._language)
        # A notebook's lines are not those of its file.
        title += "" if "line" in effect else phrase("excerpt.place", self._language, place=where)
        _command(level, finding.message.split("\n"), **effect, title=title)
        cause = _place(finding.cause, checked)
        if "line" in cause and (cause["file"], cause["line"]) != (effect["file"], effect.get("line")):
            role = "guess" if cause_role(finding) == "guess" else finding.certainty
            words = phrase(f"causes.{role}", self._language, label=name_of_error(finding), line=where)
            _command("notice", [str(finding.explanation.headline)], **cause, title=words)


def _place(span: Span, checked: Checked) -> dict[str, object]:
    path, place = located(span, checked)
    span, file = place.span, {"file": _from_the_top(path)}
    if place.document.is_notebook:
        return {**file}
    # GitHub takes columns only within one line, and counts the last one in.
    columns = {"col": span.column + 1, "endColumn": max(span.end_column, span.column + 1)}
    return {
        **file,
        "line": span.line,
        "endLine": span.end_line,
        **(columns if span.line == span.end_line else {}),
    }


def _from_the_top(path: Path) -> str:
    """Return the path from the top of the repository, whatever the step's working directory."""
    top, real = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), path.parent.resolve() / path.name
    return (real.relative_to(top) if real.is_relative_to(top) else path).as_posix()


def _command(level: str, lines: list[str], **properties: object) -> None:
    written = ",".join(f"{k}={printable(str(v)).translate(_IN_A_PROPERTY)}" for k, v in properties.items())
    message = "\n".join(map(printable, lines)).translate(_IN_A_MESSAGE)
    print(f"::{level} {written}::{message}", flush=True)
