"""The canvas widget, which keeps its items' places and options."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from .options import check_value, full_name
from .tcl import NotImitatedError, TclError, is_option, pairs, pixels, split, text_of
from .user import Action
from .widget import Application, Widget

_ANY = "anchor state tags "
_STROKE = """activedash activefill activestipple activewidth dash dashoffset disableddash disabledfill
    disabledstipple disabledwidth fill offset state stipple tags width """
_SHAPE = (
    _STROKE
    + """activeoutline activeoutlinestipple disabledoutline disabledoutlinestipple outline
    outlineoffset outlinestipple """
)
_ITEM_OPTIONS = {
    "arc": _SHAPE + "extent height start style",
    "image": _ANY + "activeimage disabledimage image",
    "line": _STROKE + "arrow arrowshape capstyle joinstyle smooth splinesteps",
    "oval": _SHAPE,
    "polygon": _SHAPE + "joinstyle smooth splinesteps",
    "rectangle": _SHAPE,
    "text": _ANY + _STROKE + "angle font justify text underline",
    "window": _ANY + "height width window",
}
_KNOWN = {kind: frozenset(names.split()) for kind, names in _ITEM_OPTIONS.items()}
_BOXED, _PINNED = ("arc", "oval", "rectangle"), ("bitmap", "image", "text", "window")
_MOST_BOUND_ITEMS = 30


class Item:
    __slots__ = ("coordinates", "kind", "options", "tags")

    def __init__(self, kind: str, coordinates: list[float], options: dict[str, Any]) -> None:
        self.kind, self.coordinates, self.options = kind, coordinates, options
        self.tags: tuple[str, ...] = ()

    @property
    def font_size(self) -> int:
        size = text_of((*split(self.options.get("font", "")), "", "")[1]).lstrip("-")
        return int(size) if size.isdecimal() else 10


class Canvas(Widget):
    IGNORED = ("scan", "focus", "icursor", "select")

    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        super().__init__(tcl, path, kind)
        self.options.update(width=378, height=265)
        self.items: dict[int, Item] = {}  # from the bottom to the top
        self._made = self._current = 0

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        return text_of(value) if name in ("width", "height") else value

    def add(self, item: Item) -> int:
        self._made += 1
        self.items[self._made] = item
        return self._made

    def do_create(self, kind: str, *words: Any) -> int:
        count = next((index for index, word in enumerate(words) if is_option(word)), len(words))
        item = Item(kind, _coordinates(kind, words[:count]), {})
        self._configure(item, words[count:])
        return self.add(item)

    def do_coords(self, tag: Any, *words: Any) -> tuple[float, ...]:
        for item in self._found(tag)[:1]:
            if not words:
                return tuple(item.coordinates)
            item.coordinates = _coordinates(item.kind, words)
        return ()

    def do_itemconfigure(self, tag: Any, *words: Any) -> str:
        if len(words) < 2:
            raise NotImitatedError
        for item in self._found(tag):
            self._configure(item, words)
        return ""

    def do_itemcget(self, tag: Any, option: str) -> str:
        for item in self._found(tag)[:1]:
            is_hollow = item.kind in _BOXED
            defaults = {"fill": "" if is_hollow else "black", "outline": "black" * is_hollow, "width": 1.0}
            empty = dict.fromkeys(("image", "state", "tags", "text"), "")
            return text_of((defaults | empty | item.options)[option[1:]])
        return ""

    def _configure(self, item: Item, words: tuple[Any, ...]) -> None:
        for short, value in pairs(words).items():
            check_value(name := full_name(short, _KNOWN.get(item.kind, ())), value)
            item.options[name] = value
            if name == "tags":
                item.tags = tuple(map(text_of, split(value)))
            elif name == "image":
                self.tcl.images.check(value)
            elif name == "window" and value:
                self.tcl.widget(value).put_in(self, "pack")

    def do_move(self, tag: Any, *distances: Any) -> None:
        if len(distances) != 2:
            raise TclError(f'wrong # args: should be "{self.path} move tagOrId xAmount yAmount"')
        steps = list(map(pixels, distances))
        for item in self._found(tag):
            item.coordinates = [value + steps[index % 2] for index, value in enumerate(item.coordinates)]

    def do_moveto(self, tag: Any, *corner: Any) -> None:
        if box := self.do_bbox(tag):
            self.do_move(tag, *(0 if new == "" else pixels(new) - old for new, old in zip(corner, box)))

    def do_scale(self, tag: Any, *words: Any) -> None:
        origin, factors = list(map(pixels, words[:2])), list(map(pixels, words[2:]))
        for item in self._found(tag):
            places = enumerate(item.coordinates)
            item.coordinates = [
                origin[i % 2] + (value - origin[i % 2]) * factors[i % 2] for i, value in places
            ]

    def do_delete(self, *tags: Any) -> None:
        for tag in tags:
            for number in self._numbers(tag):
                del self.items[number]

    def do_raise(self, tag: Any, above: Any = None) -> None:
        for number in self._numbers(tag):
            self.items[number] = self.items.pop(number)

    def do_lower(self, tag: Any, below: Any = None) -> None:
        self.items = {number: self.items[number] for number in (*self._numbers(tag), *self.items)}

    def do_type(self, tag: Any) -> str:
        return "".join(item.kind for item in self._found(tag)[:1])

    def do_gettags(self, tag: Any) -> tuple[str, ...]:
        numbers = self._numbers(tag)
        return (*self.items[numbers[0]].tags, *["current"] * (numbers[0] == self._current)) if numbers else ()

    def do_addtag(self, new: Any, *search: Any) -> None:
        for number in self.do_find(*search):
            self.items[number].tags += (text_of(new),)

    def do_dtag(self, tag: Any, old: Any = None) -> None:
        for item in self._found(tag):
            item.tags = tuple(each for each in item.tags if each != text_of(tag if old is None else old))

    def do_bbox(self, *tags: Any) -> Any:
        boxes = [self._box(item) for tag in tags for item in self._found(tag)]
        edges = zip((min, min, max, max), zip(*boxes))
        return tuple(round(extreme(values)) for extreme, values in edges) or ""

    def do_find(self, how: str, *words: Any) -> tuple[int, ...]:
        if how in ("all", "withtag"):
            return tuple(self._numbers(words[0] if words else "all"))
        boxes = {number: self._box(item) for number, item in self.items.items()}
        if how == "closest":
            x, y = map(pixels, words[:2])
            gaps = {
                n: math.hypot(max(a - x, x - c, 0), max(b - y, y - d, 0)) for n, (a, b, c, d) in boxes.items()
            }
            return tuple(sorted(gaps, key=lambda n: (gaps[n], -n))[:1])
        x0, y0, x1, y1 = _coordinates("rectangle", words)
        if how == "enclosed":
            return tuple(
                n for n, (a, b, c, d) in boxes.items() if x0 <= a and y0 <= b and c <= x1 and d <= y1
            )
        return tuple(n for n, (a, b, c, d) in boxes.items() if a <= x1 and b <= y1 and x0 <= c and y0 <= d)

    def do_canvasx(self, x: Any, spacing: Any = None) -> float:
        return pixels(x) + self._origin(0)

    def do_canvasy(self, y: Any, spacing: Any = None) -> float:
        return pixels(y) + self._origin(1)

    def _origin(self, axis: int) -> float:
        """Return the coordinate at the widget's edge. Turtle keeps the middle of its region in view."""
        region = list(map(pixels, split(self["scrollregion"])))
        is_centred = len(region) == 4 and min(region) < 0
        return (region[axis] + region[axis + 2] - self.size[axis]) / 2 if is_centred else 0

    def do_bind(self, tag: Any, *words: Any) -> Any:
        return self.tcl.bind((self.path, text_of(tag)), *words)

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        tags = [key for key in self.tcl.bindings if isinstance(key, tuple) and key[0] == self.path]
        for key in tags[-_MOST_BOUND_ITEMS:]:
            for number in self._numbers(key[1])[-1:]:
                left, top, right, bottom = self._box(self.items[number])
                point = (
                    round((left + right) / 2 - self._origin(0)),
                    round((top + bottom) / 2 - self._origin(1)),
                )
                yield from (self._on_item(number, action) for action in self.bound_actions(key, point))

    def _on_item(self, number: int, action: Action) -> Action:
        def do() -> None:
            self._current = number
            action.do()

        return action._replace(do=do)

    def _numbers(self, tag: Any) -> list[int]:
        text = str(self._current) if tag == "current" else text_of(tag)
        if text.isdecimal():
            return [int(text)] if int(text) in self.items else []
        if any(sign in text for sign in ("&&", "||", "^", "!")):
            raise NotImitatedError
        return [number for number, item in self.items.items() if text == "all" or text in item.tags]

    def _found(self, tag: Any) -> list[Item]:
        return [self.items[number] for number in self._numbers(tag)]

    def _box(self, item: Item) -> tuple[float, float, float, float]:
        xs, ys = item.coordinates[::2] or [0], item.coordinates[1::2] or [0]
        if item.kind not in _PINNED:
            return min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1
        width: float
        height: float
        width, height = self.tcl.images.size(item.options.get("image", ""))
        if item.kind == "text":
            width, height = (
                0.7 * item.font_size * len(text_of(item.options.get("text", ""))),
                1.5 * item.font_size,
            )
        anchor = str(item.options.get("anchor", "")).replace("center", "")
        left = xs[0] - width * (0 if "w" in anchor else 1 if "e" in anchor else 0.5)
        top = ys[0] - height * (0 if "n" in anchor else 1 if "s" in anchor else 0.5)
        return left, top, left + width, top + height


def _coordinates(kind: str, words: tuple[Any, ...]) -> list[float]:
    values = list(map(pixels, split(words[0]) if len(words) == 1 else words))
    count, wanted = len(values), 4 if kind in _BOXED else 2 if kind in _PINNED else 0
    if wanted and count != wanted:
        raise TclError(f"wrong # coordinates: expected {'0 or 4' if wanted == 4 else 2}, got {count}")
    if count % 2 or (kind == "line" and count < 4):
        raise TclError(
            f"wrong # coordinates: expected {'an even number' if count % 2 else 'at least 4'}, got {count}"
        )
    if kind in _BOXED:
        values[::2], values[1::2] = sorted(values[::2]), sorted(values[1::2])
    return values
