"""`causeline course build`: generates tests from the references, and writes the students' pack."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from causeline import Assignment, Settings
from causeline.cli.arguments import add_python_option, add_run_option, given_path
from causeline.cli.course.approval import Proposal, approved, listed_values, numbers, show
from causeline.cli.course.options import add_course_argument, course_file_for, instructors_settings
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.config.course import COURSE_FILE, Course, CourseError, CourseTest, load_course
from causeline.config.course.paths import named_file
from causeline.core import Document, counted
from causeline.instructor.authoring import write_new_files
from causeline.instructor.authoring.coverage import lines_reached
from causeline.instructor.authoring.programs import (
    Trial,
    failure_report,
    read_program,
    try_program,
    with_all_files,
)
from causeline.instructor.pack import students_course_file, without_hidden_tests
from causeline.instructor.pack.contents import gather
from causeline.instructor.pack.hidden import hidden_files
from causeline.instructor.pack.secrecy import Secrets
from causeline.instructor.places import students_place
from causeline.instructor.testgen import Generation, generate
from causeline.pipeline import session_for

SUMMARY = "Generate more tests from your solutions, and write the folder that students get."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if the pack is written, 1 if you decline it, and 2 if it can't be built."
    add_course_argument(parser)
    add = parser.add_argument
    add("--out", type=given_path, required=True, metavar="DIR", help="a new or empty folder for the pack")
    add("--yes", action="store_true", help="accept the generated tests without being asked")
    add("--drop", type=numbers, default=frozenset(), metavar="N,N", help="leave out these generated tests")
    add(
        "--include",
        action="append",
        default=[],
        metavar="GLOB",
        help="more files for students, relative to the course file; may be repeated",
    )
    add_run_option(parser)
    add_python_option(parser)


def run(arguments: argparse.Namespace) -> int:
    try:
        return _build(arguments)
    except OSError as error:
        raise CourseError(
            f"Nothing was written: {error.filename} can't be used: {error.strerror}."
        ) from error


def _build(arguments: argparse.Namespace) -> int:
    course_file, out = course_file_for(arguments.path), arguments.out
    whole, folder = load_course(course_file, with_files=True), course_file.parent
    # Nor are hidden tests examples for the generator, or a reason for a file to go into the pack.
    course = without_hidden_tests(whole)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise CourseError(
            f"Nothing was written: {out} is not an empty folder, and students would get what is in it. "
            "Name a new folder."
        )
    settings = instructors_settings(arguments)
    references = {
        each.reference: read_program("reference", each.reference, folder)
        for each in course.assignments
        if each.reference
    }
    secrets = Secrets(
        folder,
        {named_file(name, folder): document.source for name, document in references.items()},
        frozenset(students_place(each, folder).parent for each in course.assignments),
        hidden_files(whole, folder),
    )
    # Whatever can stop the build comes before the instructor is asked to read anything.
    contents = gather(course, course_file, secrets, arguments.include)
    students_course_file(course, course_file, secrets, contents.files)
    proposals = _propose(course, whole, folder, references, contents.files, settings)
    kept = approved(proposals, arguments.drop, is_agreed=arguments.yes)
    if kept is None:
        say("Nothing was written.")
        return ExitCode.ERRORS
    built = course.model_copy(update={"assignments": kept})
    files = {**contents.files, COURSE_FILE: students_course_file(built, course_file, secrets, contents.files)}
    write_new_files(out, files)
    tests, own, written = (
        [t for each in one.assignments for t in each.tests] for one in (built, course, whole)
    )
    say(f"Wrote the students' pack to {out}, with {_amount(tests)} ({len(tests) - len(own)} generated):")
    say(*(f"  {name}" for name in sorted(files)))
    say(*(f"Left out {name}: it {why}." for name, why in contents.left_out.items()))
    if hidden := [test for test in written if test.hidden]:
        say(f"Left out {_amount(hidden, 'hidden ')}.")
    return ExitCode.CLEAN


def _amount(tests: Sequence[CourseTest], adjective: str = "") -> str:
    """Return words such as "1 test file and 3 tests"."""
    kinds = Counter("test file" if each.file else "test folder" if each.folder else "test" for each in tests)
    amounts = (counted(kinds[kind], adjective + kind) for kind in sorted(kinds, reverse=True))
    return " and ".join(amounts) or counted(0, "test")


def _propose(
    course: Course,
    whole: Course,
    folder: Path,
    references: Mapping[str, Document],
    files: Mapping[str, bytes],
    settings: Settings,
) -> list[Proposal]:
    """Generate and show tests. The references run among the pack's files, so no test needs any other."""
    proposals: list[Proposal] = []
    with tempfile.TemporaryDirectory() as name:
        pack = Path(name).resolve()
        write_new_files(pack, files)
        for assignment in course.assignments:
            if assignment.reference:
                _check_reference(references[assignment.reference], assignment, course, folder, pack, settings)
        for assignment, written in zip(course.assignments, whole.assignments, strict=True):
            generation, source, reached = Generation(obstacle="It has no `reference`."), "", frozenset[int]()
            if assignment.reference:
                reference = replace(references[assignment.reference], path=students_place(assignment, pack))
                chosen = {"assignment": assignment, "course_file": None, "root": pack}
                generation = generate(session_for(reference, settings.model_copy(update=chosen)), assignment)
                _check_positions(assignment, generation)
                generation = _without_twins(generation, written)
                source = reference.source
                reached = lines_reached(
                    references[assignment.reference], assignment, pack, settings, with_all_files(course)
                )
            first = 1 + sum(len(each.generation.tests) for each in proposals)
            proposals.append(Proposal(assignment, generation, first, source, reached))
            _check_starter(proposals[-1].without(()), course, folder, pack, settings)
            show(proposals[-1])
    return proposals


def _without_twins(generation: Generation, written: Assignment) -> Generation:
    """Drop the generated tests that happen to have a hidden test's input, and so would give it away."""

    def given(test: CourseTest) -> list[str]:
        return ["".join((test.call or "").split()), *test.stdin.split()]

    hidden = [given(test) for test in written.tests if test.hidden]
    return replace(generation, tests=tuple(t for t in generation.tests if given(t.test) not in hidden))


def _check_reference(
    reference: Document, assignment: Assignment, course: Course, folder: Path, pack: Path, settings: Settings
) -> None:
    home = students_place(assignment, pack).parent
    if home.resolve().is_relative_to(pack):
        home.mkdir(parents=True, exist_ok=True)
    trial = try_program(reference, assignment, pack, settings, with_all_files(course))
    if trial.has_passed:
        return
    subject = f"Nothing was written: the reference {assignment.reference}"
    at_home = try_program(reference, assignment, folder, settings, with_all_files(course))
    if at_home.has_passed:
        raise CourseError(
            f"{subject} needs a file that is not in the pack. If students may have it, add --include NAME, "
            f"or list it under `data` in the course file. {_why(trial)}"
        )
    raise CourseError(f"{subject} {'fails' if at_home.has_failed else 'was not checked'}. {_why(at_home)}")


def _why(trial: Trial) -> str:
    return " ".join(failure_report(trial)) if trial.has_failed else trial.obstacle or ""


def _check_positions(assignment: Assignment, generation: Generation) -> None:
    for position in assignment.generate.values:
        kind = generation.values[position - 1] if position <= len(generation.values) else ""
        if generation.values and "number" not in kind and "count" not in kind:
            raise CourseError(
                f"Nothing was written: `values` of '{assignment.name}' has a range for value {position}, "
                f"which is no number. The values are: {listed_values(generation)}."
            )


def _check_starter(
    assignment: Assignment, course: Course, folder: Path, pack: Path, settings: Settings
) -> None:
    if assignment.starter and assignment.tests:
        starter = read_program("starter", assignment.starter, folder)
        if try_program(starter, assignment, pack, settings, with_all_files(course)).has_passed:
            raise CourseError(
                f"Nothing was written: the starter {assignment.starter} passes every test, so it seems to "
                "hold a solution. Take the solution out, or add a test that it fails."
            )
