"""Tries a question's model answer, and takes for each test the reading that it passes."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from causeline import Settings
from causeline.config.course import CourseTest
from causeline.core import Document, RunLevel, Verdict, counted
from causeline.instructor.authoring import write_new_files
from causeline.instructor.authoring.programs import Trial, try_program
from causeline.instructor.moodle.conversion import Choices, Converted


@dataclass(frozen=True)
class Tried:
    """A question as it is imported. `trial` is None if there is no answer or no test, or nothing may run."""

    converted: Converted
    trial: Trial | None

    @property
    def has_failed(self) -> bool:
        return bool(self.trial and self.trial.has_failed)


def tried(converted: Converted, choices: Choices, settings: Settings) -> Tried:
    tests = list(converted.assignment.tests)
    if settings.run is RunLevel.NEVER or not converted.answer or not tests:
        return Tried(_with_tests(converted, tests, choices), None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_new_files(folder, converted.files)

        def trial_on(*some: CourseTest) -> Trial:
            assignment = converted.assignment.model_copy(update={"tests": some})
            return try_program(Document(converted.answer), assignment, folder, settings)

        trial = trial_on(*tests)
        for index in (int(each.name) - 1 for each in trial.tests(Verdict.FAILED)):
            passed = (each for each in converted.readings[index] if trial_on(each).has_passed)
            tests[index] = next(passed, tests[index])
        fitted = _with_tests(converted, tests, choices)
        if (kept := fitted.assignment.tests) == converted.assignment.tests:
            return Tried(fitted, trial)
        return Tried(fitted, trial_on(*kept) if kept else None)


def _with_tests(converted: Converted, tests: list[CourseTest], choices: Choices) -> Converted:
    """Return the question with these tests, less any that turned out to need a hidden one's code."""
    # Another reading has not inherited from the assignment, as the first has.
    limit = {"time_limit": converted.assignment.time_limit}
    kept = tuple(each.model_copy(update=limit) for each in tests if choices.hidden_tests or not each.hidden)
    lost = len(tests) - len(kept)
    notes = [f"Left out {counted(lost, 'test')} that can only run after a hidden one."] * bool(lost)
    assignment = converted.assignment.model_copy(update={"tests": kept})
    return replace(converted, assignment=assignment, notes=(*converted.notes, *notes))
