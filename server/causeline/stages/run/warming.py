"""Importing a program's heavy libraries ahead of the run that will need them."""

import ast
from contextlib import suppress
from pathlib import Path

from causeline.core.cancel import CancelledError
from causeline.core.document import Document
from causeline.sandbox import InterpreterError, find_interpreter
from causeline.sandbox.session import shared_runner
from causeline.source.queries import imported_modules
from causeline.stages.syntax import parse


def warm_libraries(document: Document, python: Path | None) -> None:
    """Start importing a program's libraries, without running it. A failure is left for the run to report."""
    modules = [module for node in ast.walk(parse(document).program.tree) for module in imported_modules(node)]
    with suppress(InterpreterError, CancelledError):
        shared_runner(find_interpreter(python), libraries=True).warm(modules)
