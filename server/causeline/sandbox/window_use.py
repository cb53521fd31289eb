"""What happened in a turtle or tkinter program's window, which is never really opened."""

from dataclasses import dataclass
from typing import Literal

from causeline.core import Drawing


@dataclass(frozen=True)
class Gesture:
    """One thing that the make-believe user did. `subject` is the label, key or event."""

    kind: Literal["button", "choice", "key", "click", "event", "timer"]
    subject: str


@dataclass(frozen=True)
class WindowUse:
    gesture: Gesture | None = None  # the last one
    gestures: int = 0  # how many there were, not counting timers
    typed: tuple[str, ...] = ()  # the latest answers to dialogs and texts in boxes
    typed_last: int = 0  # how many of them belong to the last gesture
    was_blind: bool = (
        False  # a real user might have known better: nothing was selected, or a click was unaimed
    )
    was_closed: bool = False  # a gesture closed the window under the program's own loop
    drawing: Drawing | None = None
