"""`causeline course schema`: writes the JSON Schema of the course file."""

import argparse

from causeline.cli.course.options import add_optional_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.config.course.json_schema import SCHEMA_FILE, schema_text
from causeline.core import UnavailableError

SUMMARY = "Write the JSON Schema of causeline.toml, for editors that complete TOML files from one."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_optional_path(parser, "folder", None, f"where to write {SCHEMA_FILE} (default: here)")
    parser.add_argument("--force", action="store_true", help="replace the file if it is there")


def run(arguments: argparse.Namespace) -> int:
    path, text = arguments.folder / SCHEMA_FILE, schema_text()
    try:
        with path.open("w" if arguments.force else "x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError as error:
        raise UnavailableError(f"{path} is there already. Add --force to replace it.") from error
    except OSError as error:
        raise UnavailableError(f"{path} can't be written: {error.strerror}.") from error
    say(f"Wrote {path}. To use it, make this the first line of a causeline.toml beside it:")
    print(f"#:schema ./{SCHEMA_FILE}")
    return ExitCode.CLEAN
