"""Checks a student's files in a folder of their own, as a class report does.

A program there can read neither the course file nor a solution. Its findings come from the visible tests
alone, so no explanation can quote a hidden one, and the hidden tests are run afterwards.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from causeline.cli.files import find_files
from causeline.cli.outcome import Checked, Outcome, Refused, check_file
from causeline.cli.terminal import warn
from causeline.config.course import Assignment, Course, load_course
from causeline.config.course.on_disk import with_folders_opened
from causeline.config.settings.resolver import Resolved
from causeline.core import Stage, TestResult, UnavailableError, Verdict
from causeline.explain.catalogue import phrase
from causeline.instructor.pack import without_hidden_tests
from causeline.instructor.pack.hidden import hidden_files, with_only
from causeline.instructor.report.course_data import CourseData, references
from causeline.instructor.report.matching import match_path
from causeline.instructor.report.planning import Task, plan, portable
from causeline.instructor.report.submissions import Submission
from causeline.instructor.report.unpacking import File, unpack
from causeline.instructor.report.workdir import scratch_folder, workdir


def outcomes_apart(given: Sequence[Path], course_file: Path, resolved: Resolved) -> list[Outcome]:
    """Return the outcome of each of the student's files in the paths `given`."""
    missing = [Refused(each, "There is no such file or folder.") for each in given if not each.exists()]
    present = [each for each in given if each.exists()]
    targets = [*find_files(present), *missing]
    try:
        course = load_course(course_file, with_files=True)
        files = [each for each in targets if isinstance(each, Path)]
        outcomes = list(_outcomes(files, present, course_file, course, resolved)) if files else []
    except UnavailableError as error:
        # The reason may quote a hidden test, so it is kept out of what students get.
        warn(str(error))
        return [Refused(given[0], "The course's tests can't be used. Please tell your instructor.")]
    runs = (each.diagnosis.run for each in outcomes if isinstance(each, Checked))
    if (
        outcomes
        and course.assignments
        and not resolved.settings.exam
        and not any(run and run.assignment for run in runs)
    ):
        names = ", ".join(each.files[0] for each in course.assignments)
        # Or work under a wrong name would pass, with no test run.
        reason = phrase("feedback.no-assignment", resolved.settings.language, files=names)
        outcomes.append(Refused(given[0], reason))
    outcomes += (each for each in targets if isinstance(each, Refused))
    return outcomes or [Refused(given[0], "There are only the course's own files here.")]


def _outcomes(
    files: Sequence[Path], given: Sequence[Path], course_file: Path, course: Course, resolved: Resolved
) -> Iterator[Outcome]:
    top = course_file.parent.resolve()
    source = Path(os.path.commonpath([e.resolve() if e.is_dir() else e.resolve().parent for e in given]))
    source = top if source.is_relative_to(top) else source
    hidden = hidden_files(course, top)
    private = hidden.tests | hidden.needs | hidden.folders
    ignored = private | references(course, course_file) | ({top} - {source})
    wanted = {path.resolve(): path for path in files}
    with scratch_folder() as scratch:
        found = unpack(source, scratch / "files", ignored | {scratch})
        submission = Submission("", files=tuple(each for each in found if isinstance(each, File)))

        def tasks(course: Course, store: str, private: frozenset[Path]) -> dict[File, Task]:
            data = CourseData(course, course_file, scratch / store, private)
            planned = plan(submission, course.assignments, None, data) if submission.files else ()
            return {each.files.program: each for each in planned if isinstance(each, Task)}

        shown = tasks(without_hidden_tests(course), "shown", private)
        whole = tasks(course, "whole", frozenset())
        for file, task in shown.items():
            if not (path := wanted.pop(source.joinpath(*file.parts), None)):
                continue
            outcome = replace(_check(task, task.assignment, top, scratch, resolved), path=path)
            if isinstance(outcome, Checked) and file in whole and not resolved.settings.exam:
                outcome = replace(outcome, hidden_tests=_hidden(whole[file], top, scratch, resolved))
            yield outcome
    for real, path in wanted.items():
        is_courses = not ignored.isdisjoint((real, *real.parents))
        if not is_courses and match_path(path.parts, course.assignments).assignment:
            yield Refused(path, "This file is a link, or can't be read.")


def _check(
    task: Task, assignment: Assignment | None, top: Path, scratch: Path, resolved: Resolved
) -> Outcome:
    with workdir(task.files, scratch) as place:
        settings = place.settings_for(assignment and portable(assignment, top), resolved.settings)
        return check_file(place.program, replace(resolved, settings=settings))


def _hidden(task: Task, top: Path, scratch: Path, resolved: Resolved) -> tuple[TestResult, ...]:
    assignment = task.assignment and with_only(_numbered(task.assignment, top), is_hidden=True)
    if not assignment or not assignment.tests:
        return ()
    plain = resolved.settings.model_copy(update={"stages": frozenset({Stage.SYNTAX, Stage.RUN})})
    outcome = _check(task, assignment, top, scratch, replace(resolved, settings=plain))
    run = outcome.diagnosis.run if isinstance(outcome, Checked) else None
    left = (
        TestResult(name=t.name or str(n), verdict=Verdict.NOT_RUN) for n, t in enumerate(assignment.tests, 1)
    )
    return run.tests if run and run.tests else tuple(left)


def _numbered(assignment: Assignment, top: Path) -> Assignment:
    """Name each unnamed test by its number among all the tests, as a class report does."""
    tests = (
        test if test.name or test.file else test.model_copy(update={"name": str(number)})
        for number, test in enumerate(with_folders_opened(assignment.tests, top), 1)
    )
    return assignment.model_copy(update={"tests": tuple(tests)})
