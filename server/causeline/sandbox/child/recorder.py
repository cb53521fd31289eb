"""Keeps the log of values that a probed program reports."""

from __future__ import annotations

import ast
import builtins
from _io import _IOBase
from collections import deque
from typing import Any

from .probes import ENTER, LEAVE, SEE, Prober
from .report import Report
from .snapshots import SCALARS, capture, describe, likeness, members
from .waiting import has_other_threads

_LATEST_KEPT = 2500
_DETAILED_VISITS = 40
_LIVE_VALUES = 12

# A moment, a probe, a frame, the value's identity, and what was captured of it.
Entry = tuple[int, int, int, int, Any]


class Recorder:
    """The log holds the latest entries, and each probe's first and last, so that early bindings survive."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._prober = Prober()
        self._latest: deque[Entry] = deque(maxlen=_LATEST_KEPT)
        self._first: dict[int, Entry] = {}
        self._last: dict[int, Entry] = {}
        self._visits: dict[int, int] = {}
        self._live: deque[tuple[int, Any]] = deque(maxlen=_LIVE_VALUES)
        self._frames = [0]
        self._moment = 0
        vars(builtins).update({SEE: self._see, ENTER: self._enter, LEAVE: self._leave})
        report.exit_hooks.append(self._add_to_report)

    def probed(self, tree: ast.Module, offset: int, source: str) -> ast.Module:
        self._prober.offset, self._prober.may_yield = offset, "yield" in source
        rewritten: ast.Module = self._prober.rewrite(tree)
        return rewritten

    def _see(self, probe: int, value: Any) -> Any:
        self._moment += 1
        visits = self._visits[probe] = self._visits.get(probe, 0) + 1
        # Most values are scalars, and a call costs much under tracing.
        captured = value if type(value) in SCALARS else capture(value, in_detail=visits <= _DETAILED_VISITS)
        entry = (self._moment, probe, self._frames[-1], id(value), captured)
        self._latest.append(entry)
        if not isinstance(value, _IOBase):  # a file that nobody closes is written out when it is let go
            self._live.append((self._moment, value))
        self._last[probe] = entry
        if visits == 1:
            self._first[probe] = entry
        return value

    def _enter(self) -> None:
        self._moment += 1
        self._frames.append(self._moment)

    def _leave(self) -> None:
        # Threads share this stack, and may leave it out of step.
        if len(self._frames) > 1:
            self._frames.pop()

    def _add_to_report(self, error: BaseException | None) -> None:
        """Add the log. Places and values are listed once, and entries point at them, as most recur."""
        # So that the process is as it was, and may take another job. A thread would still call them.
        if not has_other_threads():
            for name in (SEE, ENTER, LEAVE):
                vars(builtins).pop(name, None)
        kept = {entry[0]: entry for entry in (*self._first.values(), *self._last.values(), *self._latest)}
        live = dict(self._live) if isinstance(error, (AttributeError, KeyError)) else {}
        values: list[dict[str, Any]] = []
        positions: dict[object, int] = {}
        entries = []
        for moment in sorted(kept):
            _, probe, frame, identity, captured = kept[moment]
            key = (moment,) if moment in live else likeness(captured)
            if key not in positions:
                positions[key] = len(values)
                value = describe(captured)
                values.append({**value, "members": members(live[moment])} if moment in live else value)
            entries.append((moment, probe, frame, identity, positions[key]))
        self._report.facts["log"] = {"probes": self._prober.probes, "values": values, "entries": entries}
