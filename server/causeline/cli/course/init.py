"""`causeline course init`: writes a working course to start from."""

import argparse
import re
from pathlib import Path

from causeline.cli.course.options import add_optional_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.config.course import COURSE_FILE
from causeline.instructor.authoring import example_files, write_new_files

SUMMARY = "Write a small working course, with comments, to start from."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "No file is ever replaced."
    add_optional_path(parser, "folder", "DIR", "default: the current folder")


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.folder
    write_new_files(folder, example_files())
    is_here = folder == Path()
    say(
        f"Wrote a course with two assignments in {'this folder' if is_here else folder}:",
        f"  {COURSE_FILE}           the assignments and their tests",
        "  average.py, largest.py   what students start from",
        "  solutions/               your solutions, which students don't get",
        "",
        "Next:" if is_here else f"Next, after `cd {_as_argument(folder)}`:",
        "  causeline check average.py   shows what a student sees",
        f"  edit {COURSE_FILE}          to put in your own assignments",
        "  causeline course check       runs your solutions against the tests",
    )
    return ExitCode.CLEAN


def _as_argument(path: Path) -> str:
    """Return the path as it would be typed in a shell. Double quotes work in all, Windows' too."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'
