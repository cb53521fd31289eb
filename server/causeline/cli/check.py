"""`causeline check`: diagnoses files and folders."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from causeline import Settings
from causeline.cli.exit_code import ExitCode
from causeline.cli.files import find_files
from causeline.cli.json_format import as_json
from causeline.cli.outcome import Checked, Outcome, Refused, Tally, check_file
from causeline.words import printable

SUMMARY = "Check Python files, and explain their errors."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if there are no errors, 1 if there are, and 2 if a file can't be checked."
    parser.add_argument("paths", nargs="+", type=_path, metavar="PATH", help="a Python file, or a folder")
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="text to read, or a line of JSON a file"
    )
    parser.add_argument("--model", type=_folder, metavar="DIR", help="use the model in this folder")


def run(arguments: argparse.Namespace) -> int:
    from causeline.cli.progress import ProgressBar
    from causeline.cli.text_format import TextReport

    settings = Settings(model=arguments.model)
    report = TextReport() if arguments.format == "text" else None
    show: Callable[[Outcome], None] = report.show if report else _show_json
    targets = find_files(arguments.paths)
    tally = Tally()
    said: set[str] = set()
    with ProgressBar(len(targets)) as bar:
        for target in targets:
            outcome = target if isinstance(target, Refused) else check_file(target, settings)
            tally = tally.adding(outcome)
            with bar.out_of_the_way():
                for remark in _remarks(outcome):
                    if remark not in said:
                        said.add(remark)
                        print(printable(remark), file=sys.stderr)
                show(outcome)
            bar.advance()
    if report:
        report.summarise(tally)
    if tally.refused:
        return ExitCode.COULD_NOT_CHECK
    return ExitCode.ERRORS if tally.files_with_errors else ExitCode.CLEAN


def _path(text: str) -> Path:
    # Path("") is the working directory, which an unset shell variable doesn't mean.
    if not text:
        raise argparse.ArgumentTypeError("a path is empty")
    return Path(text)


def _folder(text: str) -> Path:
    if not os.path.isdir(text):  # noqa: PTH112 - Path.is_dir raises where it may not look.
        raise argparse.ArgumentTypeError(f"there is no folder named '{printable(text)}'")
    return Path(text)


def _remarks(outcome: Outcome) -> list[str]:
    """What is said about the checking itself, as opposed to the student's program."""
    if isinstance(outcome, Checked):
        return [f"Note: {notice}" for notice in outcome.diagnosis.notices]
    return [f"Can't check {outcome.path}: {outcome.reason}"]


def _show_json(outcome: Outcome) -> None:
    # ASCII only, so that the line is valid whatever the terminal's encoding.
    print(json.dumps(as_json(outcome), ensure_ascii=True), flush=True)
