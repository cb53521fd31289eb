"""The make-believe user of a window, who presses, picks and types a bounded number of times."""

from __future__ import annotations

import math
import sys
from _random import Random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Callable, NamedTuple, NoReturn, Protocol, TypeVar

from ..frames import stack_steps
from ..report import Report
from .callback import Callback
from .timers import Timers
from .untraced import untraced

_Value = TypeVar("_Value")

_MOST_ACTIONS = 80
_MOST_REPEATS = 12
_MOST_TIMERS = 400
_TIMERS_AN_ACTION = 4
_MOST_ANSWERS = 300
_MOST_TYPED_KEPT = 60
_DEEPEST = 3
# A program that has drawn so many frames since it last bound a handler is past its set-up, in a loop.
_FRAMES_OF_SET_UP = 30
_FRAMES_AN_ACTION = 5


class Action(NamedTuple):
    """Something that a user can do. Actions are first taken in the order of their `turn`."""

    key: object
    kind: str  # as in `sandbox.outcome.Gesture`
    subject: str
    command: Any  # what it will call
    do: Callable[[], object]
    turn: int


CHOOSING, PRESSING = -2, -1


class Usable(Protocol):
    @property
    def is_open(self) -> bool: ...

    def actions(self, within: str | None) -> Iterator[tuple[Action, Callback | None]]: ...


class User:
    """A made-up user for a rehearsal. `order` picks an order of actions, and 0 is that of the text."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.applications: list[Usable] = []
        self.timers = Timers()
        self.moment = 0  # how many actions and timers there have been
        self.has_quit = False
        watch = report.watch or {}
        self._answers = {int(line): texts for line, texts in (watch.get("answers") or {}).items()}
        self._order: int = watch.get("order", 0)
        self._chance = Random()
        self._chance.seed(self._order)
        self._turns: Counter[int] = Counter()
        self._taken: Counter[object] = Counter()
        self._ranks: dict[object, float] = {}
        self._typed: list[str] = []
        self._typed_before = 0  # how many of them came before the latest action
        self._latest: dict[str, Any] | None = None
        self._actions = self._timers_run = self._frames = self._depth = self._picks = 0
        self._is_blind = self._is_blind_for_good = self._is_in_frame = self._closed_in_frame = False

    @property
    def is_guessing(self) -> bool:
        return bool(self._answers)

    def facts(self) -> dict[str, Any]:
        """Return the fields of `sandbox.outcome.WindowUse`, but for the drawing."""
        return {
            "gesture": self._latest,
            "gestures": self._actions,
            "typed": self._typed[-_MOST_TYPED_KEPT:],
            "typed_last": min(len(self._typed) - self._typed_before, _MOST_TYPED_KEPT),
            "was_blind": self._is_blind or self._is_blind_for_good,
            "was_closed": self._closed_in_frame,
        }

    def next_answer(self) -> str | None:
        """Return the guess for the line that is reading, or None if there are no more."""
        if not self.is_guessing or sum(self._turns.values()) >= _MOST_ANSWERS:
            return None
        lines = (self.report.authors.line_of(step[0]) for step in reversed(stack_steps(sys._getframe())))
        line = next((line for line in lines if line and line in self._answers), 0)
        self._is_blind_for_good |= not line
        self._turns[line] += 1
        answer: str | None = self._answers[line][(self._turns[line] - 1) % len(self._answers[line])]
        return answer

    def enter(self, text: str) -> str:
        self._typed.append(text)
        return text

    def pick(self, values: Sequence[_Value], *, is_used_up: bool = False) -> _Value:
        """Return one of the values. If the pick `is_used_up`, the next is another, so no question recurs."""
        self._picks += is_used_up
        return values[(self._order + self._picks - is_used_up) % len(values)]

    def point_in(self, width: int, height: int) -> tuple[int, int]:
        x, y = (round(side * (0.3 + 0.4 * self._chance.random())) for side in (width, height))
        return x, y

    def act_blindly(self, *, for_good: bool = False) -> None:
        """Note that a real user might know better, as when nothing is selected or a click lands anywhere."""
        self._is_blind |= self.moment > 0
        self._is_blind_for_good |= for_good

    def leave(self) -> NoReturn:
        """End the run, as the program waits for what won't come."""
        self.report.give_up(sys._getframe())

    def note_new_handler(self) -> None:
        self._frames = 0

    def note_closing(self) -> None:
        self._closed_in_frame |= self._is_in_frame

    def note_frame(self) -> None:
        """Act now and then in a program that has a loop of its own."""
        self._frames += 1
        if (
            self._frames > _FRAMES_OF_SET_UP
            and not self._frames % _FRAMES_AN_ACTION
            and not self._is_in_frame
        ):
            self._is_in_frame = True
            self._run_timers(1.0)
            self._act(None, may_close=False)
            self._is_in_frame = False

    def main_loop(self) -> None:
        self.has_quit = False
        self.use_until(lambda: self.has_quit or not any(each.is_open for each in self.applications))
        self.has_quit = False

    def use_until(self, is_done: Callable[[], bool], within: str | None = None) -> None:
        """Use the windows, or only the one `within`, until that is done or there is nothing left to try."""
        if self._depth >= _DEEPEST:
            return
        self._depth += 1
        while not is_done() and (
            self._run_timers(1.0) | (not is_done() and self._act(within, may_close=False))
            or self._run_timers(math.inf)
            or self._act(within, may_close=True)
        ):
            pass
        self._depth -= 1

    def _run_timers(self, within: float) -> bool:
        before = self._timers_run
        while self._timers_run < min(before + _TIMERS_AN_ACTION, _MOST_TIMERS) and not self.has_quit:
            if not (timer := self.timers.take_next(within)):
                break
            self._timers_run += 1
            self._begin(self._latest or {"kind": "timer", "subject": ""})
            timer()
        return self._timers_run > before

    def _act(self, within: str | None, *, may_close: bool) -> bool:
        if not self.is_guessing or self._actions >= _MOST_ACTIONS + may_close * _MOST_REPEATS:
            return False
        if not (action := untraced(self._next_action, within, may_close)):
            return False
        self._taken[action.key] += 1
        self._actions += 1
        self._begin({"kind": action.kind, "subject": action.subject[:80].encode(errors="replace").decode()})
        action.do()
        return True

    def _next_action(self, within: str | None, may_close: bool) -> Action | None:
        """Return the action that has been taken least. Those that may close a window wait for the others."""
        ranked = []
        for action, callback in (pair for each in self.applications for pair in each.actions(within)):
            repeats = self._taken[action.key]
            has_to_wait = callback and (callback.is_running or (callback.may_close and not may_close))
            if repeats < (2 if action.turn == CHOOSING else _MOST_REPEATS) and not has_to_wait:
                ranked.append(((repeats, action.turn, self._rank(action)), action))
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _begin(self, gesture: dict[str, Any]) -> None:
        self.moment += 1
        self._is_blind = False
        self._latest, self._typed_before = gesture, len(self._typed)

    def _rank(self, action: Action) -> float:
        if action.key not in self._ranks:
            place = len(self._ranks)
            self._ranks[action.key] = (
                self._chance.random() if self._order > 1 else -place if self._order else place
            )
        return self._ranks[action.key]
