"""List boxes and tree views. The user selects a row just before the program asks which is selected."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from .tcl import TclError, pairs, split, stored, text_of
from .user import Action
from .widget import Application, Widget, query


class Rows(Widget):
    EVENT = ""

    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        super().__init__(tcl, path, kind)
        self._selected: tuple[Any, ...] = ()
        self._changed_in = 0  # the number of the action in which the program last changed the selection

    def row_names(self) -> list[Any]:
        raise NotImplementedError

    def select(self, *rows: Any) -> None:
        self._selected, self._changed_in = rows, self.tcl.user.moment

    def selection(self) -> tuple[Any, ...]:
        user, rows = self.tcl.user, self.row_names()
        if not self._selected and rows and self._changed_in < user.moment:
            self._selected = (user.pick(rows),)
        if not self._selected:
            user.act_blindly()
        return self._selected

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        if self.row_names():
            yield Action(self.path, "event", self.EVENT, "", partial(self.announce, self.EVENT), 0)


class Listbox(Rows):
    IGNORED = ("see", "scan", "activate", "itemconfigure")
    EVENT = "<<ListboxSelect>>"
    _own: tuple[Any, ...] = ()

    @property
    def _rows(self) -> tuple[Any, ...]:
        return split(self.tcl.variables.get(self["listvariable"], self._own))

    def row_names(self) -> list[Any]:
        return list(range(len(self._rows)))

    def _replace(self, start: int, end: int, rows: tuple[Any, ...]) -> None:
        self._own = (*self._rows[:start], *rows, *self._rows[max(start, end) :])
        if self["listvariable"]:
            self.tcl.variables[self["listvariable"]] = self._own

    def do_insert(self, index: Any, *rows: Any) -> None:
        self._replace(max(self.do_index(index), 0), 0, stored(rows))

    def do_delete(self, first: Any, last: Any = None) -> None:
        start, end = self._range(first, last)
        self._replace(start, end, ())
        self.select()

    def do_get(self, first: Any, last: Any = None) -> Any:
        start, end = self._range(first, last)
        rows = self._rows[start:end]
        return rows if last is not None else rows[0] if rows else ""

    def do_size(self) -> int:
        return len(self._rows)

    def do_curselection(self) -> tuple[int, ...]:
        return tuple(row for row in self.selection() if row < len(self._rows))

    def do_nearest(self, y: Any) -> int:
        return min(0, len(self._rows) - 1)

    def do_selection(self, verb: str, first: Any, last: Any = None) -> bool:
        rows = range(*self._range(first, last))
        if verb in ("set", "clear"):
            self.select(*sorted({*self._selected, *rows} if verb == "set" else {*self._selected} - {*rows}))
        return rows.start in self._selected

    def do_index(self, index: Any) -> int:
        if (text := text_of(index)) == "":
            raise TclError('bad listbox index "": must be active, anchor, end, @x,y, or a number')
        if text in ("active", "anchor"):
            return int(next(iter(self.selection()), 0))
        return len(self._rows) if text == "end" else int(text)

    def _range(self, first: Any, last: Any) -> tuple[int, int]:
        start, end = (
            self.do_index(each) - (each == "end") for each in (first, first if last is None else last)
        )
        return max(start, 0), max(end + 1, 0)


class Treeview(Rows):
    IGNORED = ("see", "tag", "column")
    EVENT = "<<TreeviewSelect>>"

    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        super().__init__(tcl, path, kind)
        self._items: dict[str, dict[str, Any]] = {"": _blank_item()}
        self._parents: dict[str, str] = {}
        self._headings: dict[str, dict[str, Any]] = {}
        self._made = 0

    def row_names(self) -> list[Any]:
        return list(self._parents)

    def do_insert(self, parent: Any, index: Any, *words: Any) -> str:
        self._made += 1
        options = pairs(words)
        name = text_of(options.pop("id", f"I{self._made:03X}"))
        self._items[name], self._parents[name] = _blank_item() | options, text_of(parent)
        return name

    def do_delete(self, names: Any) -> None:
        for name in map(text_of, split(names)):
            self.do_delete(self.do_children(name))
            del self._items[name], self._parents[name]
        self.select(*(name for name in self._selected if name in self._parents))

    def do_children(self, name: Any) -> tuple[str, ...]:
        return tuple(child for child, parent in self._parents.items() if parent == text_of(name))

    def do_parent(self, name: Any) -> str:
        return self._parents.get(text_of(name), "")

    def do_index(self, name: Any) -> int:
        return self.do_children(self.do_parent(name)).index(text_of(name))

    def do_exists(self, name: Any) -> bool:
        return text_of(name) in self._items

    def do_item(self, name: Any, *words: Any) -> Any:
        item = self._items[text_of(name)]
        item.update({key: split(item[key]) or "" for key in ("values", "tags")})
        return query(item, words)

    def do_heading(self, column: Any, *words: Any) -> Any:
        return query(self._headings.setdefault(text_of(column), {"text": ""}), words)

    def do_selection(self, verb: str = "", names: Any = ()) -> tuple[str, ...]:
        if verb:
            self.select(*(map(text_of, split(names)) if verb in ("set", "add") else ()))
        return self.selection()

    def do_focus(self, name: Any = None) -> str:
        return "".join(self.do_selection("" if name is None else "set", (name,))[:1])


def _blank_item() -> dict[str, Any]:
    return {"text": "", "image": "", "values": "", "open": 0, "tags": ""}
