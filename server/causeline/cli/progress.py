"""A progress bar on stderr, when there are many files and someone is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from causeline import Language
from causeline.explain.catalogue import phrase

_MANY_FILES = 10


class ProgressBar:
    def __init__(self, total: int, language: Language, *, is_awaited: bool = False) -> None:
        """Set `is_awaited` if nothing else is printed until the end, so that even a few files get a bar."""
        self._progress = Progress(
            phrase("summary.checking", language),
            BarColumn(),
            MofNCompleteColumn(),
            *([TimeRemainingColumn(compact=True)] if is_awaited else []),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            # Else rich would send the results to the bar's own stream.
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=total)
        is_watched = sys.stderr.isatty() and self._progress.console.is_interactive
        self._is_shown = is_watched and (is_awaited or total >= _MANY_FILES)

    def __enter__(self) -> Self:
        if self._is_shown:
            self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            self._progress.stop()

    def advance(self) -> None:
        self._progress.update(self._task, advance=1, refresh=self._is_shown)

    @contextmanager
    def out_of_the_way(self) -> Iterator[None]:
        """Take the bar off the screen while something else is printed."""
        self.__exit__()
        yield
        self.__enter__()
