"""Saying each thing once, where a module, its importer and its test file all report it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from causeline.cli.outcome import Checked, Outcome
from causeline.core import Certainty, Finding
from causeline.explain.places import FileLine, Identity, file_line

_Test = tuple[FileLine, str]


class Repeats:
    """Marks the findings and tests that are already shown for another file. The surest is kept."""

    def __init__(self) -> None:
        self._mistakes: dict[FileLine, list[tuple[Identity, int, Path]]] = {}
        self._tests: set[_Test] = set()

    def marked(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        files = [each for each in outcomes if isinstance(each, Checked)]
        found = sorted(((each, file) for file in files for each in file.diagnosis.findings), key=_rank)
        repeats = {id(finding) for finding, file in found if not self._is_new(finding, file)}
        # A module has the tests of all its test files, so it goes before them.
        by_tests = sorted(
            files,
            key=lambda file: (
                -len(_tests(file)),
                all(id(each) in repeats for each in file.diagnosis.findings),
            ),
        )
        told = {id(file) for file in by_tests if not self._has_new_tests(file)}
        faulty = {
            file_line(span, file.document)[0]
            for finding, file in found
            for span in (finding.cause, finding.effect)
            if span.inside and finding.certainty is not Certainty.POSSIBLE
        }

        def mark(file: Checked) -> Checked:
            return replace(
                file,
                repeats=tuple(each for each in file.diagnosis.findings if id(each) in repeats),
                are_tests_repeats=id(file) in told,
                is_blamed_by_another=file_line(file.document.line_span(1), file.document)[0] in faulty,
            )

        return [mark(each) if isinstance(each, Checked) else each for each in outcomes]

    def _is_new(self, finding: Finding, file: Checked) -> bool:
        identity = Identity.of(finding, file.document)
        lines = {identity.cause, identity.effect}
        for line in lines:
            for other, doubt, path in self._mistakes.get(line, ()):
                if path != file.path and other.matches(identity) and doubt <= _doubt(finding):
                    return False
        for line in lines:
            self._mistakes.setdefault(line, []).append((identity, _doubt(finding), file.path))
        return True

    def _has_new_tests(self, file: Checked) -> bool:
        tests, run = _tests(file), file.diagnosis.run
        is_new = not run or not tests or len(tests) < len(run.tests) or not tests <= self._tests
        self._tests |= tests
        return is_new


def _doubt(finding: Finding) -> int:
    return list(Certainty).index(finding.certainty)


def _rank(found: tuple[Finding, Checked]) -> tuple[int, bool, bool]:
    """Sort the surest first, and then the one from the file that has to be changed."""
    finding, _ = found
    return _doubt(finding), finding.is_cause_a_guess, bool(finding.cause.inside)


def _tests(file: Checked) -> set[_Test]:
    """Return the student's own tests that are written in Python. No other kind is shared between files."""
    run = file.diagnosis.run
    tests = run.tests if run and run.assignment is None else ()
    return {(file_line(each.place, file.document), each.name) for each in tests if each.place}
