"""Pictures of a program's memory: its calls, their variables, and the objects that those lead to.

No code of the student's is run. What doesn't change from one picture to the next is stored once.
"""

from __future__ import annotations

import sys
from collections import deque
from contextlib import suppress
from itertools import islice
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Union

from .snapshots import SCALARS, short_text

# A text, or the number of an object.
Value = Union[str, int]
Items = tuple[tuple[str, Value], ...]

_MOST_VARIABLES = 40
_MOST_ITEMS = 40
_MOST_OBJECTS = 60
_MOST_TABLE_TEXTS = 300
_LONGEST_TABLE_TEXT = 1200
_SEQUENCES = (list, tuple, deque)
_SETS = (set, frozenset)
_DEFINITIONS = (type, FunctionType, BuiltinFunctionType, ModuleType)
_PLAIN_LIBRARIES = ("datetime", "decimal", "fractions", "pathlib", "re")


class Memory:
    def __init__(self, own_files: set[str]) -> None:
        self.calls: dict[tuple[str, int, int, Items], int] = {}
        self.objects: dict[tuple[int, str, Items, int, str], int] = {}
        self.size = 0
        self._own_files = own_files
        self._numbers: dict[tuple[int, type], int] = {}
        self._numbers_now: dict[tuple[int, type], int] = {}
        self._count = self._table_texts = 0
        self._waiting: deque[tuple[int, Any]] = deque()

    def call(self, name: str, number: int, line: int, variables: dict[str, Any]) -> int:
        """Add a call to the picture, and return its index in `calls`."""
        shown = (each for each in variables.items() if self._is_shown(*each))
        items = tuple((name, self.value(value)) for name, value in islice(shown, _MOST_VARIABLES))
        return self._index(self.calls, (name, number, line, items))

    def value(self, value: Any) -> Value:
        kind = type(value)
        if kind in SCALARS or (kind.__module__ == "numpy" and getattr(value, "ndim", None) == 0):
            return short_text(value)
        if kind.__module__.partition(".")[0] in _PLAIN_LIBRARIES:
            return repr(value)[:100]
        if issubclass(kind, _DEFINITIONS) and not (issubclass(kind, type) and self._class_variables(value)):
            return f"<{'class' if issubclass(kind, type) else kind.__name__} {value.__name__}>"
        key = id(value), kind
        if key not in self._numbers_now:
            if len(self._numbers_now) >= _MOST_OBJECTS:
                return short_text(value)
            # An object keeps its number for as long as it stays in the picture.
            self._count += key not in self._numbers
            self._numbers_now[key] = self._numbers.get(key, self._count)
            self._waiting.append((self._numbers_now[key], value))
        return self._numbers_now[key]

    def finish_picture(self) -> list[int]:
        """Return the indexes in `objects` of all that the picture's values lead to."""
        indexes = []
        while self._waiting:
            number, value = self._waiting.popleft()
            indexes.append(self._index(self.objects, (number, *self._described(value))))
        self._numbers, self._numbers_now = self._numbers_now, {}
        return indexes

    def _described(self, value: Any) -> tuple[str, Items, int, str]:
        """Return an object's kind, its first items, how many more it has, and any text that shows it."""
        kind, pairs = type(value), list[tuple[str, Any]]()
        base: Any = next((each for each in (*_SEQUENCES, *_SETS, dict) if issubclass(kind, each)), None)
        if base is dict:
            pairs = [(short_text(key), item) for key, item in islice(dict.items(value), _MOST_ITEMS)]
        elif base:
            items = islice(base.__iter__(value), _MOST_ITEMS)
            pairs = [("" if base in _SETS else str(index), item) for index, item in enumerate(items)]
        elif issubclass(kind, type):
            pairs = self._class_variables(value)
        elif self._is_own(kind):
            pairs = _attributes(value)
        size = base.__len__(value) if base else len(pairs)
        items_shown = tuple((label, self.value(item)) for label, item in pairs[:_MOST_ITEMS])
        name = f"class {value.__name__}" if issubclass(kind, type) else kind.__name__
        return name, items_shown, size - len(items_shown), self._text(value)

    def _text(self, value: Any) -> str:
        library = type(value).__module__.partition(".")[0]
        with suppress(Exception):
            if library == "_io":
                return f"{value.name!r} ({'closed' if value.closed else value.mode})"
            if library in ("pandas", "numpy"):
                shape = " × ".join(map(str, value.shape))
                self._table_texts += 1
                if self._table_texts > _MOST_TABLE_TEXTS:  # Writing a table out is slow.
                    return shape
                text = value.to_string(max_rows=8) if hasattr(value, "to_string") else str(value)
                return f"{shape}\n{text[:_LONGEST_TABLE_TEXT]}"
        return ""

    def _is_shown(self, name: object, value: Any) -> bool:
        """Imports and definitions would only crowd out the variables."""
        if not isinstance(name, str) or name.startswith(("__", ".", "@")):
            return False
        kind = type(value)
        if issubclass(kind, type) and self._class_variables(value):
            return True
        is_imported = kind is ModuleType or kind.__module__ in ("typing", "__future__")
        is_callable = issubclass(kind, _DEFINITIONS) or kind.__name__ == "method"
        return not is_imported and not (is_callable and getattr(value, "__name__", "") == name)

    def _is_own(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return getattr(module, "__file__", None) in self._own_files

    def _class_variables(self, kind: type) -> list[tuple[str, Any]]:
        pairs = vars(kind).items() if self._is_own(kind) else ()
        return [(name, item) for name, item in pairs if name[0] != "_" and not hasattr(type(item), "__get__")]

    def _index(self, table: dict[Any, int], record: tuple[Any, ...]) -> int:
        if record not in table:
            table[record] = len(table)
            self.size += len(ascii(record))
        return table[record]


def _attributes(value: Any) -> list[tuple[str, Any]]:
    pairs = []
    for name in getattr(type(value), "__slots__", ()):
        with suppress(AttributeError):
            pairs.append((name, object.__getattribute__(value, name)))
    with suppress(AttributeError):
        pairs += object.__getattribute__(value, "__dict__").items()
    return pairs
