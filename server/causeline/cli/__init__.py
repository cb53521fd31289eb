"""The `causeline` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from causeline.cli.exit_code import ExitCode
from causeline.core import printable

_COMMANDS = ("check", "run", "explain", "course", "report", "requests", "doctor", "serve")
# By default Python collects every 700 new objects, which costs a fifth of the start and of a long analysis.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    collect_less_often()
    argv = sys.argv[1:] if argv is None else argv
    # Loading the other commands too would delay an editor's first diagnostics.
    arguments = _parser(argv[:1] if argv and argv[0] in _COMMANDS else _COMMANDS).parse_args(argv)
    # A terminal's stderr is read by a student. A server's goes to the editor's log.
    set_up_log(is_verbose=arguments.verbose, is_shown=arguments.verbose or arguments.command == "serve")
    try:
        code: int = import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except Exception as error:
        if _is_closed_pipe(error):
            _discard_output()
            return ExitCode.BROKEN_PIPE
        logging.getLogger(__name__).exception("The command failed")
        print(f"Causeline had to stop: {printable(str(error))}. --verbose shows more.", file=sys.stderr)
        if isinstance(error, OSError):
            _discard_output()
        return ExitCode.COULD_NOT_CHECK
    return code


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="causeline",
        description="Tells you what kind of error a Python file has, which line causes it, and why.",
        epilog="For example: causeline check homework.py",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name in names:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        command.add_argument("--verbose", action="store_true", help="show Causeline's own log on stderr")
    return parser


class _ShowVersion(argparse.Action):
    """Unlike argparse's own action, this looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"causeline {version('causeline')}")
        parser.exit()


def collect_less_often() -> None:
    """Tune the garbage collector for a process that builds many syntax trees."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 2, 2)


def set_up_log(*, is_verbose: bool, is_shown: bool) -> None:
    logging.basicConfig(
        level=logging.WARNING if is_verbose else logging.ERROR,
        handlers=[logging.StreamHandler() if is_shown else logging.NullHandler()],
    )
    logging.getLogger("causeline").setLevel(logging.DEBUG if is_verbose else logging.WARNING)
    logging.captureWarnings(True)


def _is_closed_pipe(error: Exception) -> bool:
    # Windows calls a write to one an invalid argument.
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def _discard_output() -> None:
    """Python flushes stdout on its way out, and would complain about the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
