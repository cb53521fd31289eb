"""Reading the arguments of a library call."""

import ast
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causeline.source.inference.libraries.data import Choice, Labels, items_of
from causeline.source.inference.values import Value


class NotUnderstoodError(Exception):
    """Too little is known of an operation to say what it gives."""


def literal(value: Value) -> Any:
    """Return the constant, or the list or dictionary of constants, that a value is."""
    if value.is_constant:
        return value.constant
    if isinstance(value.data, Choice) and len(value.data.values) == 1:
        return literal(value.data.values[0])
    if isinstance(value.data, Labels) and value.data.names is not None:
        return list(value.data.names)
    if not (items := items_of(value)):
        raise NotUnderstoodError
    values = [literal(each) for each in items.values]
    return values if items.keys is None else dict(zip(map(label, items.keys), values, strict=True))


def label(value: Value) -> Hashable:
    """Return the name of a column, which is a text or a number."""
    if type(found := literal(value)) not in (str, int):
        raise NotUnderstoodError
    return found  # type: ignore[no-any-return]


def labels(value: Value) -> list[Hashable]:
    """Return the names in a list of them, or the one name. A tuple could be either."""
    found = literal(value)
    names = found if isinstance(found, list) else [found]
    if value.kind is tuple or any(type(name) not in (str, int) for name in names):
        raise NotUnderstoodError
    return names


def whole_number(value: Value) -> int | None:
    try:
        return found if type(found := literal(value)) is int else None
    except NotUnderstoodError:
        return None


@dataclass(frozen=True)
class Call:
    """A call with no `*` or `**`. A parameter is given as "name", or as "name:position"."""

    node: ast.Call
    values: Sequence[Value]
    keywords: Mapping[str, Value]
    skipped: int = 0
    """How many of the first arguments don't count."""

    def get(self, parameter: str) -> Value | None:
        """Return the argument, unless it is left out or is `None`."""
        name, position = self._place(parameter)
        value = self.keywords.get(name) if position is None else self.values[position]
        return None if value is None or value.constant is None else value

    def need(self, parameter: str) -> Value:
        if (value := self.get(parameter)) is None:
            raise NotUnderstoodError
        return value

    def option(self, parameter: str, default: object = None) -> Any:
        value = self.get(parameter)
        return default if value is None else literal(value)

    def written(self, parameter: str) -> ast.expr:
        """Return the code of an argument that is given."""
        name, position = self._place(parameter)
        if position is not None:
            return self.node.args[position]
        return next(each.value for each in self.node.keywords if each.arg == name)

    def keyword(self, name: str) -> ast.keyword:
        return next(each for each in self.node.keywords if each.arg == name)

    def allow_only(self, count: int, names: str) -> None:
        """Give up on a call with more than `count` arguments by position, or with any other keyword."""
        if len(self.values) - self.skipped > count or self.keywords.keys() - names.split():
            raise NotUnderstoodError

    def is_across(self, parameter: str = "axis") -> bool:
        return self.option(parameter, 0) in (1, "columns")

    def _place(self, parameter: str) -> tuple[str, int | None]:
        name, _, number = parameter.partition(":")
        position = int(number) + self.skipped if number else len(self.values)
        return name, position if position < len(self.values) else None
