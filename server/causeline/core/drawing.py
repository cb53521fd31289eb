"""What a turtle program drew. It comes from the student's process, so each part checks itself."""

import re
from dataclasses import dataclass
from typing import Literal

_MOST_FIGURES = 4000
_MOST_NUMBERS = 60_000
_LONGEST_TEXT = 200
_FARTHEST = 1e6


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A line through `points`, a polygon, or a text at one point. Colours are like `#ff8800`."""

    kind: Literal["line", "polygon", "text"]
    points: tuple[float, ...]
    """An x and a y in turn, in pixels from the middle of the window, with y upwards."""
    stroke: str | None = None
    fill: str | None = None
    size: float = 1
    """The width of the stroke in pixels, or the size of the text in points."""
    text: str = ""
    align: Literal["left", "center", "right"] = "left"

    def __post_init__(self) -> None:
        is_placed = self.points and len(self.points) % 2 == 0
        if not is_placed or not all(abs(number) <= _FARTHEST for number in (*self.points, self.size)):
            raise ValueError("a figure is out of bounds")
        if len(self.text) > _LONGEST_TEXT:
            raise ValueError("a figure's text is too long")
        _check_colours(self.stroke, self.fill)


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """Figures from the bottom to the top. If it `is_cut`, there were more."""

    figures: tuple[Figure, ...]
    background: str = "#ffffff"
    is_cut: bool = False

    def __post_init__(self) -> None:
        if (
            len(self.figures) > _MOST_FIGURES
            or sum(len(each.points) for each in self.figures) > _MOST_NUMBERS
        ):
            raise ValueError("a drawing is too large")
        _check_colours(self.background)


def _check_colours(*colours: str | None) -> None:
    if not all(colour is None or re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours):
        raise ValueError("a colour is not like #ff8800")
