"""`causeline course import`: makes a course folder from a Moodle CodeRunner export."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from causeline import Settings
from causeline.cli.arguments import add_python_option, add_run_option, given_path
from causeline.cli.course.options import instructors_settings
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.core import Document, RunLevel, UnavailableError, counted
from causeline.instructor.authoring import write_new_files
from causeline.instructor.authoring.programs import failure_report, try_program

if TYPE_CHECKING:
    from causeline.instructor.moodle.conversion import Converted

SUMMARY = "Make a course from a Moodle XML export of CodeRunner questions."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each model answer is tried on the imported tests. Exits with 0 if all went well, 1 if a question "
        "is left out or its model answer fails, and 2 if nothing is written."
    )
    parser.add_argument("export", type=given_path, metavar="FILE", help="the export, such as quiz.xml")
    parser.add_argument("--out", required=True, type=given_path, metavar="DIR", help="the folder to write")
    for flag, meaning in (
        ("--with-answers", "write the model answers too, into DIR/solutions"),
        ("--with-hidden-tests", "import the hidden tests too; whoever has DIR can read them"),
        ("--with-templates", "import the code of custom templates too; whoever has DIR can read it"),
    ):
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument(
        "--like-python3",
        action="append",
        default=[],
        metavar="TYPE",
        help="import this question type of your site's as if it were python3; may be repeated",
    )
    add_run_option(parser)
    add_python_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from causeline.instructor.moodle import import_questions
    from causeline.instructor.moodle.conversion import Choices
    from causeline.instructor.moodle.export import read_questions

    settings = instructors_settings(arguments)
    choices = Choices(
        answers=arguments.with_answers,
        hidden_tests=arguments.with_hidden_tests,
        templates=arguments.with_templates,
        python3_types=arguments.like_python3,
    )
    result = import_questions(read_questions(arguments.export), choices)
    left_out = [f"Left out '{each.name}': {each.reason}." for each in result.left_out]
    if not result.converted:
        say(*left_out)
        raise UnavailableError(f"Nothing was written: {arguments.export} has no question that can be used.")
    write_new_files(arguments.out, result.files())

    failures = sum(not _describe(each, arguments.out, settings) for each in result.converted)
    total = counted(len(result.converted) + len(left_out), "question")
    say(*(["", *left_out] if left_out else ()), "")
    say(f"Imported {len(result.converted)} of {total} into {arguments.out}.")
    if failures:
        say(f"The model answer fails for {failures} of them. Mend those tests before students get them.")
    say(*_on_handing_out(arguments))
    return ExitCode.ERRORS if left_out or failures else ExitCode.CLEAN


def _describe(converted: "Converted", folder: Path, settings: Settings) -> bool:
    """Print what was imported, try its model answer, and return False if that fails."""
    assignment = converted.assignment
    hidden = f", {converted.hidden_left_out} hidden left out" if converted.hidden_left_out else ""
    say(f"{assignment.name}: {assignment.starter}, {counted(len(assignment.tests), 'test')}{hidden}")
    say(*(f"  {note}" for note in converted.notes))
    if settings.run is RunLevel.NEVER or not assignment.tests:
        return True
    if not converted.answer:
        say("  It has no model answer to try the tests on.")
        return True
    trial = try_program(Document(converted.answer), assignment, folder, settings)
    if trial.has_failed:
        say("  The model answer FAILS.", *(f"    {line}" for line in failure_report(trial)))
    elif trial.obstacle is not None:
        say(f"  The model answer can't be tried. {trial.obstacle}")
    else:
        say("  The model answer passes.")
    return not trial.has_failed


def _on_handing_out(arguments: argparse.Namespace) -> list[str]:
    warnings = []
    if arguments.with_answers:
        warnings.append(f"{arguments.out / 'solutions'} has the model answers: keep it from students.")
    if arguments.with_hidden_tests:
        warnings.append(
            "The course file has the hidden tests, which anyone who gets it can read. "
            "`causeline course build` leaves them out."
        )
    if arguments.with_templates:
        warnings.append("The course file has the templates' code, which anyone who gets it can read.")
    if arguments.export.resolve().is_relative_to(arguments.out.resolve()):
        warnings.append(f"{arguments.export} has answers and hidden tests: move it out of that folder.")
    return warnings or ["The model answers and hidden tests are not in it, so it can go to students."]
