"""The course that an instructor's command is to work on."""

import argparse
import os
from pathlib import Path

from causeline.cli.arguments import given_path
from causeline.course import COURSE_FILE, CourseError, find_course_file


def add_course_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        type=given_path,
        default=Path(),
        metavar="PATH",
        help="a course file, or a folder under one (default: the current folder)",
    )


def course_file_for(given: Path) -> Path:
    path = Path(os.path.abspath(given))  # noqa: PTH100 - Path.absolute keeps `..`.
    if not path.exists():
        raise CourseError(f"There is no file or folder named '{given}'.")
    if path.suffix.lower() == ".toml" and not path.is_dir():
        return path
    if found := find_course_file(path / COURSE_FILE if path.is_dir() else path):
        return found
    raise CourseError(f"There is no {COURSE_FILE} in {path} or above it. `causeline course init` writes one.")
