"""Finds the course file and the settings for an instructor's command."""

import argparse
import os
from pathlib import Path

from causeline import Depth, Language, Settings
from causeline.cli.arguments import given_path
from causeline.cli.settings import remarks_on, resolve_for
from causeline.cli.terminal import say
from causeline.config.course import COURSE_FILE, CourseError, find_course_file
from causeline.sandbox import find_interpreter


def add_optional_path(parser: argparse.ArgumentParser, name: str, metavar: str | None, meaning: str) -> None:
    """Add a positional argument whose default is the current folder."""
    parser.add_argument(name, nargs="?", type=given_path, default=Path(), metavar=metavar, help=meaning)


def add_course_argument(parser: argparse.ArgumentParser) -> None:
    meaning = "a course file, or a folder under one (default: the current folder)"
    add_optional_path(parser, "path", "PATH", meaning)


def course_file_for(given: Path) -> Path:
    path = Path(os.path.abspath(given))  # noqa: PTH100 - Path.absolute keeps `..`.
    if not path.exists():
        raise CourseError(f"There is no file or folder named '{given}'.")
    if path.suffix.lower() == ".toml" and not path.is_dir():
        return path
    if found := find_course_file(path / COURSE_FILE if path.is_dir() else path):
        return found
    raise CourseError(f"There is no {COURSE_FILE} in {path} or above it. `causeline course init` writes one.")


def instructors_settings(arguments: argparse.Namespace) -> Settings:
    """Resolve the options, the user's file and the machine's policy. A course's limits are for students."""
    resolved = resolve_for(arguments, course_file=None)
    say(*remarks_on(arguments, resolved))
    find_interpreter(resolved.settings.python)
    # Explanations stand among the command's own words, which are English.
    return resolved.settings.model_copy(update={"language": Language.ENGLISH, "depth": Depth.EXPLAIN})
