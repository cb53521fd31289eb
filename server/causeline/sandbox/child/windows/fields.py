"""The widgets that are typed into. The user types a guess just before the program reads one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from .tcl import NotImitatedError, TclError, split, text_of
from .user import Action
from .widget import Widget

_MARKS = ("insert", "current", "anchor")


class Field(Widget):
    _text = ""
    _written_in = -1  # the number of the action in which the text was last changed
    _is_programs = False  # whether the program shows its own text there, as a calculator does

    @property
    def text(self) -> str:
        return text_of(self.tcl.variables.get(self["textvariable"], self._text))

    def write(self, text: str) -> None:
        self._text = text
        self.note_change()
        if self["textvariable"]:
            self.tcl.set_variable(self["textvariable"], text)

    def note_change(self) -> None:
        self._written_in, self._is_programs = self.tcl.user.moment, self.tcl.user.moment > 0

    def edit(self, start: int, end: int, text: Any = "") -> None:
        if self["state"] == "normal":
            self.write(self.text[:start] + text_of(text) + self.text[max(start, end) :])

    def fill_in(self) -> None:
        """Have the user type into it, if they could have since it last changed."""
        user = self.tcl.user
        answer = user.next_answer()
        is_free = self._written_in < user.moment and not (self._is_programs and self.text)
        if user.moment and is_free and self["state"] == "normal" and answer is not None:
            self._text, self._written_in, self._is_programs = user.enter(answer), user.moment, False
            if self["textvariable"]:
                self.tcl.variables[self["textvariable"]] = self._text
        elif not self.text:
            user.act_blindly()


class Entry(Field):
    IGNORED = ("icursor", "selection", "scan", "validate")

    def do_get(self) -> str:
        self.fill_in()
        return self.text

    def do_insert(self, index: Any, text: Any) -> None:
        self.edit(self.do_index(index), 0, text)

    def do_delete(self, first: Any, last: Any = None) -> None:
        start = self.do_index(first)
        self.edit(start, start + 1 if last is None else self.do_index(last))

    def do_index(self, index: Any) -> int:
        text = text_of(index)
        if text in ("end", *_MARKS):
            return len(self.text)
        if re.fullmatch(r"-?\d+", text):
            return min(max(int(text), 0), len(self.text))
        if re.fullmatch(r"\d+\.\d+", text):  # as for a `Text`
            raise TclError(f'bad entry index "{text}"')
        raise NotImitatedError

    def fill_in(self) -> None:
        # A check of each keystroke isn't run, and might have refused the guess.
        if self["validate"] not in ("", "none"):
            self.tcl.user.act_blindly()
        super().fill_in()

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        if name := self["textvariable"] if self["textvariable"] in self.tcl.traces else "":
            yield Action(self.path, "event", "<Key>", "", partial(self.tcl.run_traces, name), 0)


class Picker(Entry):
    """A combobox or a spinbox, from which the user picks a value."""

    @property
    def _values(self) -> list[str]:
        if self["values"] == "" and "spinbox" in self.kind:
            low, high = (float(self.options.get(end, 0)) for end in ("from", "to"))
            return [f"{min(low + step * float(self['increment']), high):g}" for step in range(4)]
        return list(map(text_of, split(self["values"])))

    def configured(self, given: dict[str, Any]) -> None:
        if "values" in given:
            self.options["values"] = tuple(map(text_of, split(given["values"]))) or ""
        if self.kind == "spinbox" and not self.text:
            self.write("".join(self._values[:1]))

    def do_set(self, value: Any) -> None:
        self.write(text_of(value))

    def do_current(self, index: Any = None) -> int:
        if index is not None:
            self.write(self._values[int(index)])
        return self._values.index(self.text) if self.text in self._values else -1

    def fill_in(self) -> None:
        self.tcl.user.next_answer()
        if self.text not in self._values:
            self.tcl.user.act_blindly()

    def actions(self) -> Iterator[Action]:
        yield from self.bound_actions(self.path)
        if self._values:
            value = self.tcl.user.pick(self._values)
            yield self.choice(value, partial(self._choose, value))

    def _choose(self, value: str) -> None:
        self.write(value)
        self.announce("<<ComboboxSelected>>")
        self.tcl.run(self["command"])


class Text(Field):
    IGNORED = ("tag", "mark", "see", "edit", "image", "window", "scan")

    def do_get(self, first: Any, last: Any = None) -> str:
        self.fill_in()
        start = self._offset(first)
        return f"{self.text}\n"[start : start + 1 if last is None else self._offset(last)]

    def do_insert(self, index: Any, *texts_and_tags: Any) -> None:
        self.edit(self._offset(index), 0, "".join(map(text_of, texts_and_tags[::2])))

    def do_delete(self, first: Any, last: Any = None) -> None:
        start = self._offset(first)
        self.edit(start, start + 1 if last is None else self._offset(last))

    def do_replace(self, first: Any, last: Any, text: Any, *tags: Any) -> None:
        self.edit(self._offset(first), self._offset(last), text)

    def do_index(self, index: Any) -> str:
        lines = f"{self.text}\n"[: self._offset(index)].split("\n")
        return f"{len(lines)}.{len(lines[-1])}"

    def do_compare(self, first: Any, sign: str, second: Any) -> bool:
        gap = self._offset(first) - self._offset(second)
        return {"<": gap < 0, "<=": gap <= 0, "==": not gap, "!=": bool(gap), ">=": gap >= 0, ">": gap > 0}[
            sign
        ]

    def _offset(self, index: Any) -> int:
        if re.fullmatch(r"\d+", text := text_of(index)):  # as for an `Entry`
            raise TclError(f'bad text index "{text}"')
        found = re.fullmatch(r"(?:(\d+)\.(\d+|end)|(end|insert|current))(?: *([+-]) *(\d+) *c\w*)?", text)
        if not found:
            raise NotImitatedError
        line, column, mark, sign, count = found.groups()
        offset, lines = len(self.text) + (mark in ("end", None)), self.text.split("\n")
        if line and (row := max(int(line) - 1, 0)) < len(lines):
            within = len(lines[row]) if column == "end" else min(int(column), len(lines[row]))
            offset = sum(map(len, lines[:row])) + row + within
        return min(max(offset + int(f"{sign}{count}" if sign else 0), 0), len(self.text) + 1)
