"""`causeline course`: an instructor's commands. Each is a module with `add_arguments` and `run`."""

import argparse

from causeline.cli.course import build, check, import_, init, schema
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import warn
from causeline.core import UnavailableError

SUMMARY = "Set up a course: write, check, import and hand out its assignments."

_COMMANDS = {"init": init, "check": check, "build": build, "import": import_, "schema": schema}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="course_command", required=True, title="commands")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        # Without SUPPRESS, this default would undo a --verbose that came before the subcommand.
        command.add_argument(
            "--verbose",
            action="store_true",
            default=argparse.SUPPRESS,
            help="show Causeline's own log on stderr",
        )


def run(arguments: argparse.Namespace) -> int:
    """Run the subcommand. One that can't go on raises an UnavailableError, such as CourseError."""
    try:
        code: int = _COMMANDS[arguments.course_command].run(arguments)
    except UnavailableError as error:
        warn(str(error))
        return ExitCode.COULD_NOT_CHECK
    return code
