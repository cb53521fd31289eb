"""Notes which statements a kernel runs, and what their variables hold before and after.

IPython has events only for whole cells, but passes each top-level statement to `run_code`. Wrapping that
changes none of the student's code, and costs nothing inside a loop or a function.
"""

import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from types import CodeType
from typing import Any

from causeline.pipeline.notebook.live.history import Held, RanCell, RanStatement
from causeline.pipeline.notebook.live.log import held
from causeline.pipeline.notebook.live.traceback import compiled_text

_MOST_CELLS = 300
_MOST_LINES = 2000
_MOST_NAMES = 40
# Counting the gaps in a larger table would slow every statement that names it.
_MOST_ITEMS = 200_000


class Recorder:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._run_code = shell.run_code
        self._was_wrapped = "run_code" in vars(shell)
        self._is_on = False
        self._depth = 0
        self.timed_error: BaseException | None = None
        """The last statement's error, if `%time` showed it and went on, as it does in Colab's IPython 7."""
        self._statements: list[tuple[int, RanStatement]] = []
        self._cells = deque(self._earlier_cells(), maxlen=_MOST_CELLS)

    @property
    def is_in_a_cell(self) -> bool:
        return self._depth > 0

    def start(self) -> None:
        self._is_on, self._shell.run_code = True, self._watch
        self._shell.events.register("pre_run_cell", self._before_cell)

    def stop(self) -> None:
        self._is_on = False
        self._shell.events.unregister("pre_run_cell", self._before_cell)
        # If another extension has wrapped ours since, that stays, and passes everything through.
        if self._shell.run_code == self._watch:
            del self._shell.run_code
            if self._was_wrapped:
                self._shell.run_code = self._run_code

    def finish_cell(self, result: Any) -> list[RanCell]:
        """Add the cell that has just ended, and return the latest cells, oldest first."""
        # A cell magic runs the cell's own lines as an inner cell, but `%run` runs another file's.
        is_wrapped = result.info.raw_cell.lstrip().startswith("%%")
        statements = [each for depth, each in self._statements if is_wrapped or not depth]
        if self.timed_error and statements:
            statements[-1] = replace(statements[-1], has_failed=True)
        self._statements, self.timed_error = [], None
        number = result.execution_count or self._shell.execution_count
        pythons = frozenset(each.python for each in statements)
        cell = RanCell(number, result.info.raw_cell, pythons, statements)
        if self._cells and self._cells[-1].statements is None and self._cells[-1].number == number:
            self._cells.pop()  # The cell that loaded the extension.
        self._cells.append(cell)
        while len(self._cells) > 1 and sum(each.text.count("\n") for each in self._cells) > _MOST_LINES:
            self._cells.popleft()
        return list(self._cells)

    def _earlier_cells(self) -> Iterable[RanCell]:
        history = self._shell.history_manager
        texts = zip(history.input_hist_raw, history.input_hist_parsed, strict=False) if history else ()
        return (RanCell(n, raw, frozenset([python.rstrip()])) for n, (raw, python) in enumerate(texts) if raw)

    def _before_cell(self, info: Any) -> None:
        if not self.is_in_a_cell:
            # They are an editor's own, which it ran silently.
            self._statements, self.timed_error = [], None

    async def _watch(self, code: CodeType, *arguments: Any, **options: Any) -> Any:
        if not self._is_on:
            return await self._run_code(code, *arguments, **options)
        identities, before, has_failed = dict[str, int](), dict[str, Held](), True
        with suppress(Exception):
            identities = {name: id(value) for name, value in list(self._shell.user_ns.items())}
            before = self._look(code.co_names)
        self._depth += 1
        shown = getattr(sys, "last_value", None)
        try:
            has_failed = await self._run_code(code, *arguments, **options)
            return has_failed
        finally:
            self._depth -= 1
            with suppress(Exception):
                self._note(code, identities, before, bool(has_failed))
                is_new = not has_failed and getattr(sys, "last_value", None) is not shown
                self.timed_error = sys.last_value if is_new and "time" in code.co_consts else None

    def _note(
        self, code: CodeType, identities: dict[str, int], before: dict[str, Held], failed: bool
    ) -> None:
        # A magic or a function may set names that the statement doesn't mention.
        now = list(self._shell.user_ns.items())
        changed = [name for name, value in now if identities.get(name) != id(value) and name[:1] != "_"]
        line = max(line or 1 for _, _, line in code.co_lines())
        after = self._look([*code.co_names, *changed])
        statement = RanStatement(compiled_text(code.co_filename), line, before, after, failed)
        self._statements.append((self._depth, statement))

    def _look(self, names: Iterable[str]) -> dict[str, Held]:
        variables = self._shell.user_ns
        known = islice((name for name in dict.fromkeys(names) if name in variables), _MOST_NAMES)
        return {name: held(variables[name], most_items=_MOST_ITEMS) for name in known}
