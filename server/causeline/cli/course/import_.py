"""`causeline course import`: makes a course folder from a Moodle CodeRunner export."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from causeline import Settings
from causeline.cli.arguments import add_python_option, add_run_option, given_path
from causeline.cli.course.options import instructors_settings
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.core import RunLevel, UnavailableError, counted
from causeline.instructor.authoring import write_new_files
from causeline.instructor.authoring.programs import failure_report

if TYPE_CHECKING:
    from causeline.instructor.moodle.trying import Tried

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
    for flag, like in (("--like-python3", "python3"), ("--like-python3-w-input", "python3_w_input")):
        meaning = f"import this question type of your site's as if it were {like}; may be repeated"
        parser.add_argument(flag, action="append", default=[], metavar="TYPE", help=meaning)
    add_run_option(parser)
    add_python_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from causeline.instructor.moodle.conversion import Choices
    from causeline.instructor.moodle.export import read_questions
    from causeline.instructor.moodle.importing import import_questions

    settings = instructors_settings(arguments)
    choices = Choices(
        answers=arguments.with_answers,
        hidden_tests=arguments.with_hidden_tests,
        templates=arguments.with_templates,
        python3_types=arguments.like_python3,
        echoing_types=arguments.like_python3_w_input,
    )
    result = import_questions(read_questions(arguments.export), choices, settings)
    left_out = [f"Left out '{e.name}': {e.reason}. {result.advice[e.name]}".rstrip() for e in result.left_out]
    if not result.questions:
        say(*left_out)
        raise UnavailableError(f"Nothing was written: {arguments.export} has no question that can be used.")
    write_new_files(arguments.out, result.files())

    for each in result.questions:
        say(*_description(each, result.advice[each.converted.assignment.name], settings))
    failures = sum(each.has_failed for each in result.questions)
    total = counted(len(result.questions) + len(left_out), "question")
    say(*(["", *left_out] if left_out else ()), "")
    say(f"Imported {len(result.questions)} of {total} into {arguments.out}.")
    warnings = _on_handing_out(arguments)
    if failures:
        warnings.insert(
            0, f"The model answer fails for {failures} of them. Mend those before students get them."
        )
    say(*(warnings or ["The model answers and hidden tests are not in it, so it can go to students."]))
    return ExitCode.ERRORS if left_out or failures else ExitCode.CLEAN


def _description(question: "Tried", advice: str, settings: Settings) -> Iterator[str]:
    converted, trial = question.converted, question.trial
    assignment = converted.assignment
    hidden = f", {converted.hidden_left_out} hidden left out" if converted.hidden_left_out else ""
    yield f"{assignment.name}: {assignment.starter}, {counted(len(assignment.tests), 'test')}{hidden}"
    yield from (f"  {note}" for note in converted.notes)
    if trial and trial.has_failed:
        yield "  The model answer FAILS."
        yield from (f"    {line}" for line in (*failure_report(trial), advice) if line)
    elif trial and trial.obstacle is not None:
        yield f"  The model answer can't be tried. {trial.obstacle}"
    elif trial:
        yield "  The model answer passes."
    elif settings.run is not RunLevel.NEVER and assignment.tests:
        yield "  It has no model answer to try the tests on."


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
    return warnings
