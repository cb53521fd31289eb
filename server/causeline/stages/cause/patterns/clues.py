"""`Clues`: the places and facts that a table's entry can name, each worked out when it is asked for.

A place is a part of the failing operation (see `part_of`), the entry's `value`, or one of a `Vocabulary`. As
a fact it gives its code or name. After it may come `_line`, `_value` (its repr), `_type` (Python's name for
its type) or `_kind` (that type in words). The groups `type` and `other_type` give `kind` and `other_kind`.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from causeline.core import Fact, Line
from causeline.sandbox.trace import Event
from causeline.source.python import Python
from causeline.source.queries import line_of, only_value
from causeline.source.scopes import Function, Scopes
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import classes, data
from causeline.stages.cause.patterns.places import part_of
from causeline.stages.cause.patterns.values import events_in, is_literal, literal_type
from causeline.stages.rules.kinds import term_for


@dataclass(frozen=True)
class Clues:
    context: CrashContext
    given: Mapping[str, str]
    """The entry's own facts, and the groups of its pattern."""
    value_place: str = ""
    vocabularies: Sequence["Vocabulary"] = ()

    @property
    def scopes(self) -> Scopes:
        return self.context.scopes

    @property
    def python(self) -> Python:
        return self.context.program.python

    @property
    def type_name(self) -> str:
        """The type that Python's message names, without its module."""
        return self.given.get("type", "").rpartition(".")[2]

    def place(self, name: str) -> ast.AST | None:
        name = self.value_place if name == "value" else name
        if name in data.PLACES:
            return data.PLACES[name](self.context)
        if name in data.PLACES_OF_VALUE:
            return data.PLACES_OF_VALUE[name](self.context, self.place("value"))
        find = next((each.places[name] for each in self.vocabularies if name in each.places), None)
        return find(self) if find else part_of(self.context.node, name)

    def fact(self, name: str) -> Fact | None:
        if name in self.given:
            return self.given[name].rpartition(".")[2] if name.endswith("type") else self.given[name]
        if find := next((each.facts[name] for each in self.vocabularies if name in each.facts), None):
            return find(self)
        if name in data.FACTS:
            return data.FACTS[name](self.context, self.place("value"))
        if node := self.place(name):
            return self._words_for(node)
        stem, _, aspect = name.rpartition("_")
        if aspect == "kind":
            type_name = self.fact(f"{stem}_type" if stem else "type")
            return term_for(str(type_name)) if type_name else None
        if not (node := self.place(stem)):
            return None
        if aspect == "line":
            return Line(line_of(node))
        return self.type_of(node) if aspect == "type" else self._value_of(node) if aspect == "value" else None

    def event(self, node: ast.AST) -> Event | None:
        return self._events.get(node) or self.context.trace.value_of(node)

    def type_of(self, node: ast.AST) -> str | None:
        event = self.event(node)
        if event:
            return event.value.kind
        made = only_value(self.scopes, node) or node
        own = classes.class_meant(self.scopes, made.func) if isinstance(made, ast.Call) else None
        return own.name if own else literal_type(made)

    def _words_for(self, node: ast.AST) -> str:
        """Return a definition's name, the first line of a block, or else the code."""
        if isinstance(node, ast.ClassDef | Function):
            return node.name
        if isinstance(node, ast.stmt) and hasattr(node, "body"):
            return self.context.document.lines[node.lineno - 1].strip().removesuffix(":")
        return self.context.code(node)

    def _value_of(self, node: ast.AST) -> str | None:
        if event := self.event(node):
            return None if event.value.text.startswith("<") else event.value.text
        return self.context.code(node) if is_literal(node) else None

    @cached_property
    def _events(self) -> dict[ast.AST, Event]:
        return events_in(self.context, self.context.node)


@dataclass(frozen=True)
class Vocabulary:
    """How to find some places and facts, by the names that the tables use for them."""

    places: Mapping[str, Callable[[Clues], ast.AST | None]]
    facts: Mapping[str, Callable[[Clues], Fact | None]]
