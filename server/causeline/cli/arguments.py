"""Arguments that several commands take."""

import argparse
import math
import os
from pathlib import Path

from causeline.core import Depth, Language, RunLevel, printable


def add_run_option(parser: argparse.ArgumentParser, usual: str = "safe") -> None:
    parser.add_argument(
        "--run",
        choices=[level.value for level in RunLevel],
        help="which programs to run: none, those that need only the standard library, or all "
        f"(default: {usual})",
    )


def add_python_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        type=_program,
        metavar="PATH",
        help="the Python that runs the programs and decides what is valid syntax (default: Causeline's own)",
    )


def add_language_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        type=str.lower,
        choices=[language.value for language in Language],
        help="the language of the explanations (default: the course's, else the system's)",
    )


def add_explanation_options(parser: argparse.ArgumentParser) -> None:
    add_language_option(parser)
    parser.add_argument(
        "--depth",
        choices=[depth.value for depth in Depth],
        help="how much to give away, up to what the course allows (default: the course's, else explain)",
    )
    add_trial_option(parser)


def add_trial_option(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--trial-seconds",
        type=_seconds,
        metavar="N",
        help="about how long to try small edits in search of a cause; 0 tries none (default: 2)",
    )
    either.add_argument(
        "--no-trials",
        action="store_const",
        const=0.0,
        dest="trial_seconds",
        help="try no edits: much quicker on many files, but some cause lines are then only a guess",
    )


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=_count, metavar="N", help="how many cores to use (default: all)")


def given_path(text: str) -> Path:
    # Path("") is the working directory, which an unset shell variable doesn't mean.
    if not text:
        raise argparse.ArgumentTypeError("a path is empty")
    return Path(text)


def existing_folder(text: str) -> Path:
    if not os.path.isdir(text):  # noqa: PTH112 - Path.is_dir raises where it may not look.
        raise argparse.ArgumentTypeError(f"there is no folder named '{printable(text)}'")
    return Path(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise argparse.ArgumentTypeError(f"'{printable(text)}' is not a number of seconds, 0 or more")
    return seconds


def _program(text: str) -> Path:
    path = given_path(text)
    # Path drops a leading "./", and a bare name would be looked for on PATH.
    return path.absolute() if len(path.parts) == 1 and text != path.name else path


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 60:
        raise argparse.ArgumentTypeError(f"'{printable(text)}' is not a whole number from 1 to 60")
    return int(text)
