"""`--format gradescope`: a results.json with explanations and each test's status, but no score."""

import json
from collections.abc import Iterator, Sequence

from causeline.cli.feedback import located
from causeline.cli.outcome import Checked, Outcome, Refused, Tally
from causeline.cli.text_format import about_the_run, summary
from causeline.core import Finding, Language, TestResult, Verdict, printable
from causeline.explain.catalogue import phrase
from causeline.explain.places import file_and_line
from causeline.explain.presentation import cause_role, kind_title

# As anything else, Gradescope would take a student's text for markup.
_FORMATS = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")


class GradescopeReport:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._paragraphs: list[str] = []
        self._tests: list[dict[str, str]] = []

    def note(self, text: str) -> None:
        self._paragraphs.append(printable(text))

    def show(self, outcome: Outcome) -> None:
        if isinstance(outcome, Refused):
            return
        self._paragraphs += ("\n".join(self._finding(each, outcome)) for each in outcome.findings)
        if remark := about_the_run(outcome, self._language):
            self.note(f"{outcome.path.name}: {remark}")
        if not (run := outcome.diagnosis.run) or run.assignment is None:
            return
        if run.tests_total and not run.tests:
            words = str(run.words)
            self._tests.append(_entry(run.assignment, Verdict.NOT_RUN, [words], "visible"))
        self._add(run.assignment, run.tests, "test", "visible")
        self._add(run.assignment, outcome.hidden_tests, "hidden-test", "hidden")

    def summarise(self, tally: Tally) -> None:
        sentences = [text for text, _ in summary(tally, self._language)]
        if any(each["visibility"] == "hidden" for each in self._tests):
            sentences.append(phrase("feedback.has-hidden", self._language))
        self.note(phrase("summary.between", self._language).join(sentences))
        print(json.dumps({"output": "\n\n".join(self._paragraphs).strip(), **_FORMATS, "tests": self._tests}))

    def _add(self, assignment: str, tests: Sequence[TestResult], key: str, visibility: str) -> None:
        for test in (each for each in tests if each.verdict is not Verdict.SKIPPED):
            name = (
                phrase(f"feedback.{key}", self._language, name=test.name)
                if test.name.isdecimal()
                else test.name
            )
            is_run = test.verdict is not Verdict.NOT_RUN
            details = list(map(str, test.details)) if is_run else [phrase("feedback.not-run", self._language)]
            self._tests.append(_entry(f"{assignment}: {name}", test.verdict, details, visibility))

    def _finding(self, finding: Finding, checked: Checked) -> Iterator[str]:
        language, marks = self._language, {}
        for span, role in ((finding.cause, cause_role(finding)), (finding.effect, "effect")):
            path, place = located(span, checked)
            where = file_and_line(path.name, place, language)
            code = place.document.lines[place.span.line - 1].strip()
            marks[where] = f"  {where}  {code}  <- {phrase(f'excerpt.{role}', language)}"
        yield kind_title(finding, language) + phrase("excerpt.place", language, place=where)
        yield str(finding.explanation.headline)
        yield from map(printable, marks.values())
        yield from map(str, finding.explanation.details)


def _entry(name: str, verdict: Verdict, lines: Sequence[str], visibility: str) -> dict[str, str]:
    status = "passed" if verdict is Verdict.PASSED else "failed"
    return {"name": printable(name), "status": status, "output": "\n".join(lines), "visibility": visibility}
