"""`causeline requests`: shows what a course asks for, and keeps the user's answer."""

import argparse
import os
import sys
from pathlib import Path

from causeline.cli.arguments import add_language_option, given_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.settings import course_file_of, resolve_for
from causeline.cli.terminal import warn
from causeline.config.settings.answers import users_answers
from causeline.explain.catalogue import phrase

SUMMARY = "Show what a course file asks you to allow, and give or change your answer."
_STATES = {True: "allowed", False: "refused", None: "unanswered"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Your editor uses the same answer. Without an option, nothing is changed."
    parser.add_argument(
        "path", nargs="?", type=given_path, default=Path(), metavar="PATH", help="a course's file or folder"
    )
    answers = parser.add_mutually_exclusive_group()
    answers.add_argument("--allow", action="store_true", help="allow what the course asks for now")
    answers.add_argument("--refuse", action="store_true", help="refuse it, and don't be asked again")
    answers.add_argument("--forget", action="store_true", help="take back your answer, to be asked again")
    add_language_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if not os.path.exists(arguments.path):  # noqa: PTH110 - Path.exists raises where it may not look.
        return _fail(f"There is no file or folder named '{arguments.path}'.")
    course_file = course_file_of(arguments.path)
    resolved = resolve_for(arguments, course_file, encoding=sys.stdout.encoding or "utf-8")
    request, answer, language = resolved.request, resolved.answer, resolved.settings.language
    answers = users_answers()
    try:
        if course_file and (arguments.forget or arguments.refuse):
            # Also where nothing is asked for just now, so that no earlier yes can come back.
            answers.forget(course_file)
            answer = None
        if request and (arguments.allow or arguments.refuse):
            answers.keep(request, allowed=(answer := arguments.allow))
    except OSError as error:
        return _fail(
            phrase("request.not-saved", language, place=str(answers.place), reason=str(error.strerror))
        )
    if problem := resolved.settings.problem or resolved.course_problem:
        return _fail(problem)
    if not request:
        print(phrase("request.nothing" if course_file else "request.no-course", language))
        return ExitCode.CLEAN
    print(request.heading(language), *(f"- {line}" for line in request.lines(language)), sep="\n")
    print(phrase(f"request.{_STATES[answer]}", language))
    return ExitCode.CLEAN


def _fail(reason: str) -> int:
    warn(reason)
    return ExitCode.COULD_NOT_CHECK
