"""`causeline report`: what a whole class gets wrong, as a web page and a spreadsheet."""

import argparse
from pathlib import Path

from causeline.cli.arguments import (
    add_jobs_option,
    add_language_option,
    add_python_option,
    add_run_option,
    add_trial_option,
    given_path,
)
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import warn
from causeline.core import UnavailableError, printable

SUMMARY = "Check a class's submissions, and write a report of what it gets wrong."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if the report was written, whatever it found, and 2 if not."
    parser.add_argument(
        "submissions",
        type=given_path,
        metavar="SUBMISSIONS",
        help="a zip or a folder, as Moodle or Canvas downloads it or with a folder for each student; "
        "or a Moodle quiz's responses as a .csv file",
    )
    parser.add_argument(
        "--out", type=given_path, required=True, metavar="DIR", help="where report.html and report.csv go"
    )
    parser.add_argument(
        "--course",
        type=given_path,
        metavar="FILE",
        help="the course file with the tests (default: none, so programs are tried on guessed input)",
    )
    parser.add_argument(
        "--assignment",
        metavar="NAME",
        help="the assignment that everyone handed in, under whatever file name",
    )
    parser.add_argument(
        "--question",
        type=_question,
        action="append",
        default=[],
        metavar="N=NAME",
        help="the assignment that a quiz's question N is, where that can't be told; repeatable",
    )
    parser.add_argument(
        "--data",
        type=_existing,
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder that programs may read, instead of the course's data; repeatable",
    )
    parser.add_argument(
        "--hide-names", action="store_true", help="number the students, and leave out comments"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a report that is already in DIR")
    add_run_option(parser, usual="all, if the system confines them")
    parser.add_argument(
        "--run-unconfined",
        action="store_true",
        help="run the programs even if this system can't confine them; one written to do harm then can",
    )
    add_jobs_option(parser)
    add_python_option(parser)
    add_language_option(parser)
    add_trial_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from causeline.cli.report.steps import make_report

    try:
        make_report(arguments)
    except UnavailableError as error:
        warn(f"No report was made. {error}")
        return ExitCode.COULD_NOT_CHECK
    return ExitCode.CLEAN


def _question(text: str) -> tuple[int, str]:
    number, _, name = text.partition("=")
    if not number.strip().isdecimal() or not name.strip():
        raise argparse.ArgumentTypeError(f"'{printable(text)}' is not like 2=Average")
    return int(number), name


def _existing(text: str) -> Path:
    if not (path := given_path(text)).exists():
        raise argparse.ArgumentTypeError(f"there is no file or folder named '{printable(text)}'")
    return path
