"""Python values as trees, and back."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from causeline.instructor.testgen.example import EACH, Name, Place, Value, is_number, outline

# What an empty list, dictionary or text might have held. The reference decides among them.
FILLINGS: tuple[tuple[list[Value], list[Value]], ...] = (
    ([3, 0, 7, 12], [("a", 3), ("b", 1), ("c", 7)]),
    (["cab", "a", "be"], [("a", "x"), ("b", "y"), ("c", "z")]),
    ([[3, 1], [2, 7]], [(1, 3), (2, 1), (5, 7)]),
)
_SENTENCE = re.compile(r"\S+( \S+)+")
_LARGEST = 1e100
_LETTERS = "abca"
_BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "dict": ("{", "}")}


class NotLiteralError(Exception):
    pass


@dataclass
class Literals:
    """Reads values, and remembers each container's kind so as to write others like them."""

    filling: int = 0
    functions: Collection[str] = ()
    kinds: dict[Place, str] = field(default_factory=dict)
    made_up: set[Place] = field(default_factory=set)
    keys: set[Place] = field(default_factory=set)

    def read(self, node: ast.expr, column: Place) -> Value:
        if isinstance(node, ast.Name) and node.id in self.functions:
            return Name(node.id)
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError) as error:
            raise NotLiteralError from error
        return self._trees([value], column)[0]

    def write(self, value: Value, column: Place) -> str:
        if isinstance(value, Name):
            return value.text
        if type(value) not in (list, tuple):
            return repr(value)
        kind = self.kinds.get(column, "list")
        if kind == "words":
            return repr(" ".join(value))
        parts = [
            self.write(part, (*column, EACH if isinstance(value, list) else index))
            for index, part in enumerate(value)
        ]
        if kind == "pair":
            return ": ".join(parts)
        if kind == "set" and not parts:
            return "set()"
        opening, closing = _BRACKETS[kind]
        return opening + ", ".join(parts) + "," * (kind == "tuple" and len(parts) == 1) + closing

    def _trees(self, values: Sequence[Value], column: Place, kind: str | None = None) -> list[Value]:
        """Return a tree for each value of a column. They are read together, as all must have one form."""
        if len({float if type(value) is int else type(value) for value in values}) > 1:
            raise NotLiteralError
        if any(is_number(value) and abs(value) > _LARGEST for value in values):
            raise NotLiteralError
        if not any(values) and isinstance(values[0], str) and EACH not in column:
            self.made_up.add(column)
            return [_LETTERS]
        if len(column) == 1 and isinstance(values[0], str) and _SENTENCE.fullmatch(values[0]):
            self.kinds[column] = "words"
            return [values[0].split()]
        if not isinstance(values[0], list | tuple | set | dict):
            return list(values)
        self.kinds[column] = kind = kind or type(values[0]).__name__
        rows = [_items(value) for value in values]
        is_mixed = any(len({outline(item) for item in row}) > 1 for row in rows if kind == "tuple")
        is_row = kind == "pair" or (kind == "tuple" and (EACH in column or len(rows[0]) == 2 or is_mixed))
        if not is_row or len(set(map(len, rows))) > 1 or not rows[0]:
            try:
                return self._lists(rows, column, kind)
            except NotLiteralError:
                if kind == "set" or len(set(map(len, rows))) > 1:
                    raise
                self.keys.discard((*column, EACH, 0))
        parts = [
            self._trees(part, (*column, index), "pair" if kind == "dict" else None)
            for index, part in enumerate(zip(*rows, strict=True))
        ]
        if kind == "dict":  # one that serves as a record, whose keys stay as they are
            self.keys |= {(*column, index, 0) for index in range(len(parts))}
        return list(zip(*parts, strict=True))

    def _lists(self, rows: list[list[Value]], column: Place, kind: str) -> list[Value]:
        if not any(rows):
            self.made_up.add(column)
            rows = [FILLINGS[self.filling][kind == "dict"] for _ in rows]
        if kind in ("set", "dict"):
            self.keys.add((*column, EACH, 0) if kind == "dict" else (*column, EACH))
        flat = [item for row in rows for item in row]
        items = iter(self._trees(flat, (*column, EACH), "pair" if kind == "dict" else None))
        return [[next(items) for _ in row] for row in rows]


def _items(value: Value) -> list[Value]:
    if isinstance(value, dict):
        return list(value.items())
    return sorted(value, key=repr) if isinstance(value, set) else list(value)
