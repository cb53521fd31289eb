"""`%load_ext causeline`: explains each cell that fails, under its traceback.

IPython is never imported here. It hands over its shell, so a student without it needs none.
"""

import logging
import warnings
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from causeline.cli.settings import remarks_on, resolve_for
from causeline.config.course import find_course_file
from causeline.core import Conclusion, Depth, Document, Language
from causeline.explain import render
from causeline.explain.catalogue import phrase
from causeline.ipython.display import as_html, as_text
from causeline.ipython.recorder import Recorder
from causeline.pipeline.context import Context, load_context
from causeline.pipeline.notebook.live import crashed_cell, unreadable_cell

_KEY = "causeline"
_NOTEBOOK = "notebook.ipynb"
_CHOICES = {choice.value: choice for choice in (*Language, *Depth)}

_log = logging.getLogger(__name__)


def load(shell: Any) -> None:
    unload(shell)
    shell.meta[_KEY] = extension = Extension(shell)
    extension.start()


def unload(shell: Any) -> None:
    if extension := shell.meta.pop(_KEY, None):
        extension.stop()


class Extension:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._recorder = Recorder(shell)
        # Where the kernel stood at first, so that `%cd` doesn't leave the course.
        self._folder = Path.cwd()
        self._choices = Namespace()
        self._last: Conclusion | None = None
        self._inner_error: BaseException | None = None
        self._silence = logging.NullHandler()

    def start(self) -> None:
        # Without a handler, Python would print a fault of ours into the student's cell.
        logging.getLogger("causeline").addHandler(self._silence)
        self._recorder.start()
        self._shell.events.register("post_run_cell", self._after_cell)
        self._shell.register_magic_function(self.causeline, "line", _KEY)

    def stop(self) -> None:
        self._shell.magics_manager.magics["line"].pop(_KEY, None)
        self._shell.events.unregister("post_run_cell", self._after_cell)
        self._recorder.stop()
        logging.getLogger("causeline").removeHandler(self._silence)

    def causeline(self, line: str) -> None:
        """Choose a language (en, zh-cn) or a depth (nudge, explain, fix), and explain the last error anew."""
        words = line.lower().split()
        if unknown := [word for word in words if word not in _CHOICES]:
            language, choices = self._context().settings.language, ", ".join(_CHOICES)
            print(phrase("notebook.unknown-choice", language, word=unknown[0], choices=choices))
            return
        for choice in map(_CHOICES.get, words):
            setattr(self._choices, "language" if isinstance(choice, Language) else "depth", choice)
        for remark in remarks_on(self._choices, resolve_for(self._choices, self._course_file()), used=()):
            print(remark)
        if self._last:
            self._show(self._last, self._context())

    def _after_cell(self, result: Any) -> None:
        try:
            self._explain(result)
        except (Exception, KeyboardInterrupt):
            _log.debug("Could not explain the cell", exc_info=True)

    def _explain(self, result: Any) -> None:
        if result is None:
            return
        if self._recorder.is_in_a_cell:  # `%%capture` runs its body as a cell, and would swallow our words.
            self._inner_error = result.error_in_exec
            return
        inner, self._inner_error = self._inner_error, None
        if not result.info.store_history:  # An editor's own code, such as VS Code's look at the variables.
            return
        errors = (result.error_in_exec, inner, self._recorder.timed_error)
        # An interruption or an exit is no mistake.
        error = next((each for each in errors if isinstance(each, Exception)), None)
        cells = self._recorder.finish_cell(result)
        if error is None and not isinstance(result.error_before_exec, SyntaxError):
            return
        with warnings.catch_warnings(action="ignore"):
            self._last, context = None, self._context()
            if error is None:
                self._last = unreadable_cell(cells[-1], context)
            else:
                self._last = crashed_cell(cells, error, list(self._shell.user_ns), context)
            if self._last:
                self._show(self._last, context)

    def _course_file(self) -> Path | None:
        return find_course_file(self._folder / _NOTEBOOK)

    def _context(self) -> Context:
        """Read the settings anew, as an exam may have begun."""
        folder = self._folder
        with suppress(OSError):
            folder = Path.cwd()
        return load_context(Document("", folder / _NOTEBOOK), resolve_for(self._choices, self._course_file()))

    def _show(self, conclusion: Conclusion, context: Context) -> None:
        findings, language = render(conclusion, context.voice).findings, context.settings.language
        findings = tuple(
            each for each in findings if each.label.is_compile_error or not context.settings.exam
        )
        if findings:
            formats = {"text/plain": as_text, "text/html": as_html}
            data = {name: write(findings, conclusion.document, language) for name, write in formats.items()}
            self._shell.display_pub.publish(data)
