"""`causeline run`: runs a program as Python does, and explains a crash."""

import argparse
import logging
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from causeline.cli.arguments import add_explanation_options, add_python_option, given_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.settings import remarks_on, resolve_for
from causeline.cli.terminal import warn
from causeline.config.course import find_course_file
from causeline.config.settings.resolver import Resolved
from causeline.core import Document, DocumentError, RunLevel
from causeline.sandbox import InterpreterError, find_interpreter
from causeline.sandbox.real_run import OwnRun, run_for_real
from causeline.source.reading import read_document

SUMMARY = "Run a program for real, as `python FILE` does, and explain it if it crashes."

# pipx and uv give a tool a Python of its own, which has none of the student's libraries.
_MARKS_OF_A_TOOL = ("pipx_metadata.json", "uv-receipt.toml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Causeline's options go before FILE. Exits with the program's own exit code."
    add_python_option(parser)
    add_explanation_options(parser)
    parser.add_argument(
        "program", nargs=argparse.REMAINDER, metavar="FILE [ARG...]", help="the program, and its arguments"
    )


def run(arguments: argparse.Namespace) -> int:
    file, *given = arguments.program[arguments.program[:1] == ["--"] :] or [""]
    if not file or file.endswith(".ipynb"):
        warn("Give a .py file to run, as in: causeline run homework.py")
        return ExitCode.COULD_NOT_CHECK
    path = given_path(file)
    resolved = resolve_for(arguments, find_course_file(path), encoding=sys.stderr.encoding)
    try:
        python = find_interpreter(resolved.settings.python or _terminals_python()).executable
    except InterpreterError as error:
        warn(f"Can't run {path}: {error}")
        return ExitCode.COULD_NOT_CHECK
    document, unreadable = None, None
    try:  # Python has its own words for a file that is missing.
        document = read_document(path) if os.path.isfile(path) else None  # noqa: PTH113
    except DocumentError as error:
        unreadable = error
    code, crashed = run_for_real(python, file, given)
    if unreadable and code:
        warn(f"{path}: {unreadable}")
    if crashed and document:
        for remark in remarks_on(arguments, resolved, used=()):
            warn(remark)
        try:
            _explain(path, document, crashed, resolved, python)
        except Exception:  # The exit code must stay the program's.
            logging.getLogger(__name__).exception("Could not explain the crash")
            warn("Causeline could not explain this crash. --verbose shows why.")
    if code < 0:  # It was ended by a signal, which the shell should learn.
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    return code - (1 << 32) if code >> 31 == 1 else code  # Windows' crash codes overflow a signed int.


def _terminals_python() -> Path | None:
    """Return what `python` means in this terminal, where that is unlikely to be Causeline's own."""
    is_private = any(Path(sys.prefix, name).exists() for name in _MARKS_OF_A_TOOL)
    if not is_private and not os.environ.get("VIRTUAL_ENV") and not os.environ.get("CONDA_PREFIX"):
        return None
    return next((Path(name) for name in ("python", "python3") if shutil.which(name)), None)


def _explain(path: Path, document: Document, crashed: OwnRun, resolved: Resolved, python: Path) -> None:
    # Loading these first would keep every program waiting.
    from causeline.cli.outcome import Checked, notes_on
    from causeline.cli.text_format import TextReport
    from causeline.pipeline.context import load_context
    from causeline.pipeline.real_run import explain_crash

    context = load_context(document, resolved).with_python(python)
    if context.settings.run is not RunLevel.NEVER:
        context = context.at_level(run=RunLevel.ALWAYS)  # The student has chosen to run it.
    checked = Checked(path, document, explain_crash(context, crashed))
    if checked.findings:
        print(file=sys.stderr)
        TextReport(context.settings.language, sys.stderr).show_findings(checked)
    for note in notes_on(checked):
        warn(note)
