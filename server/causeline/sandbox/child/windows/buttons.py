"""Buttons, scales and menus."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from .tcl import NotImitatedError, number, pairs, text_of
from .user import CHOOSING, PRESSING, Action
from .widget import Application, Widget


class Button(Widget):
    def do_invoke(self) -> Any:
        return "" if self["state"] == "disabled" else self.tcl.run(self["command"])

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        yield from self.menu_actions(self["menu"])
        if self["command"]:
            yield Action(self.path, "button", self.label, self["command"], self.do_invoke, PRESSING)


class Toggle(Button):
    """A check button or a radio button."""

    @property
    def _variable(self) -> str:
        return str(self["variable"] or self.path)

    @property
    def _value(self) -> Any:
        return self.options.get("value", "") if "radio" in self.kind else self["onvalue"]

    @property
    def _is_on(self) -> bool:
        return text_of(self.tcl.variables.get(self._variable, "")) == text_of(self._value)

    def do_select(self) -> None:
        self.tcl.set_variable(self._variable, self._value)

    def do_deselect(self) -> None:
        if self._is_on or "check" in self.kind:
            self.tcl.set_variable(self._variable, "" if "radio" in self.kind else self["offvalue"])

    def do_toggle(self) -> None:
        self.do_deselect() if self._is_on and "check" in self.kind else self.do_select()

    def do_invoke(self) -> Any:
        self.do_toggle()
        return super().do_invoke()

    def do_state(self, changes: Any = ()) -> tuple[str, ...]:
        return (*super().do_state(changes), *["selected"] * self._is_on)

    def actions(self) -> Iterator[Action]:
        yield from self.bound_actions(self.path)
        yield self.choice(self.label, self.do_invoke)


class Scale(Widget):
    def do_get(self) -> float:
        value = self.tcl.variables.get(self["variable"], self["value"])
        low, high = sorted((number(self["from"]), number(self["to"])))
        value = min(max(number(value or 0), low), high)
        return round(value) if self.kind == "scale" and number(self["resolution"]) % 1 == 0 else value

    def do_set(self, value: Any) -> None:
        self.options["value"] = self.tcl.variables[self["variable"] or self.path] = number(value)
        if self["variable"]:
            self.tcl.set_variable(self["variable"], self.do_get())

    def configured(self, given: dict[str, Any]) -> None:
        if given.get("variable"):
            self.tcl.variables[self["variable"]] = self.do_get()

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        middle = (number(self["from"]) + number(self["to"])) / 2
        yield self.choice(f"{middle:g}", partial(self._slide_to, middle))

    def _slide_to(self, value: float) -> None:
        self.do_set(value)
        self.tcl.run(self["command"], str(self.do_get()))


class Menu(Widget):
    IGNORED = ("post", "unpost", "activate")

    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        super().__init__(tcl, path, kind)
        self._entries: list[dict[str, Any]] = []

    @property
    def _first(self) -> int:
        """The index of the first entry. The line for tearing the menu off comes before it."""
        return int(text_of(self["tearoff"]).lower() not in ("0", "false", "no", "off"))

    def do_add(self, kind: str, *words: Any) -> None:
        self._entries.append({"type": kind, **pairs(words)})

    def do_insert(self, index: Any, kind: str, *words: Any) -> None:
        position = len(self._entries) if index == "end" else self._position(index)
        self._entries.insert(position, {"type": kind, **pairs(words)})

    def do_delete(self, first: Any, last: Any = None) -> None:
        del self._entries[self._position(first) : self._position(first if last is None else last) + 1]

    def do_index(self, index: Any) -> int | str:
        return self._position(index) + self._first if self._entries else "none"

    def do_type(self, index: Any) -> Any:
        return self._entries[self._position(index)]["type"]

    def do_entrycget(self, index: Any, option: str) -> Any:
        return self._entries[self._position(index)].get(option[1:], "")

    def do_entryconfigure(self, index: Any, *words: Any) -> Any:
        entry = self._entries[self._position(index)]
        entry.update(pairs(words))
        return tuple((f"-{name}", "", "", "", value) for name, value in entry.items())

    def do_invoke(self, index: Any) -> Any:
        return self._invoke(self._entries[self._position(index)])

    def _position(self, index: Any) -> int:
        if index in ("end", "last"):
            return len(self._entries) - 1
        if text_of(index).isdecimal():
            return max(min(int(index) - self._first, len(self._entries) - 1), 0)
        labels = [entry.get("label") for entry in self._entries]
        if index not in labels:
            raise NotImitatedError  # It may be a pattern.
        return labels.index(index)

    def _invoke(self, entry: dict[str, Any]) -> Any:
        if (name := entry.get("variable")) and entry["type"] == "radiobutton":
            self.tcl.set_variable(name, entry.get("value", entry.get("label", "")))
        elif name:
            on, off = entry.get("onvalue", 1), entry.get("offvalue", 0)
            self.tcl.set_variable(name, off if self.tcl.variables.get(name) == on else on)
        return self.tcl.run(entry.get("command", ""))

    def actions(self) -> Iterator[Action]:
        is_a_list_of_values = self.parent is not None and self.parent.kind.endswith("menubutton")
        for position, entry in enumerate(self._entries):
            if entry.get("state") == "disabled":
                continue
            if entry.get("menu") != self.path:
                yield from self.menu_actions(entry.get("menu", ""))
            if entry.get("command") or entry.get("variable"):
                label, do = text_of(entry.get("label", "")), partial(self._invoke, entry)
                turn = CHOOSING if is_a_list_of_values else PRESSING
                yield Action((self.path, position), "choice", label, entry.get("command"), do, turn)
