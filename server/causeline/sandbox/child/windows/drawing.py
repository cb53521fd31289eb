"""Turns a turtle's canvas into the fields of `core.Drawing`."""

from __future__ import annotations

import math
from typing import Any

from .canvas import Canvas, Item
from .colours import rgb_of
from .tcl import TclError, text_of

_MOST_FIGURES = 4000
_MOST_NUMBERS = 60_000
_LONGEST_TEXT = 200
_FARTHEST = 1e6
_ALIGNMENTS = {"s": "center", "se": "right"}


def drawing_of(canvas: Canvas) -> dict[str, Any] | None:
    figures: list[dict[str, Any]] = []
    numbers, is_cut = 0, False
    for figure in filter(None, map(_figure, canvas.items.values())):
        numbers += len(figure["points"])
        if is_cut := numbers > _MOST_NUMBERS or len(figures) == _MOST_FIGURES:
            break
        if figures and _continues(figures[-1], figure):
            figures[-1]["points"] += figure["points"][2:]
        else:
            figures.append(figure)
    background = _colour(canvas["background"]) or "#ffffff"
    return {"figures": figures, "background": background, "is_cut": is_cut} if figures else None


def _figure(item: Item) -> dict[str, Any] | None:
    fill, outline = _colour(item.options.get("fill")), _colour(item.options.get("outline"))
    is_drawn = item.kind in ("line", "polygon", "text") and (fill or outline)
    if not is_drawn or not all(map(math.isfinite, item.coordinates)):
        return None
    points = [round(min(max(value, -_FARTHEST), _FARTHEST), 1) for value in item.coordinates]
    points[1::2] = [0 - y for y in points[1::2]]  # upwards, as the student counts
    figure = {"kind": item.kind, "points": points, "fill": fill, "stroke": outline}
    if item.kind == "text":
        text = text_of(item.options.get("text", ""))[:_LONGEST_TEXT].encode(errors="replace").decode()
        align = _ALIGNMENTS.get(item.options.get("anchor", ""), "left")
        return {**figure, "text": text, "size": min(item.font_size, 1000), "align": align}
    if item.kind == "line":
        figure.update(fill=None, stroke=fill)
    width = item.options.get("width", 1)
    return {**figure, "size": min(width, 10_000) if isinstance(width, (int, float)) and width > 0 else 1}


def _continues(earlier: dict[str, Any], figure: dict[str, Any]) -> bool:
    is_alike = all(earlier[key] == figure[key] for key in ("kind", "stroke", "size"))
    return is_alike and figure["kind"] == "line" and earlier["points"][-2:] == figure["points"][:2]


def _colour(name: Any) -> str | None:
    try:
        return "#{:02x}{:02x}{:02x}".format(*rgb_of(text_of(name))) if name else None
    except TclError:
        return None
