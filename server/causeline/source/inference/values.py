"""What can be said of a value without running the program. When in doubt, nothing."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType

from causeline.core.mistake import Term


class Instance:
    """The kind of an object of the student's own class."""


class Method:
    """The kind of a method that is bound to its object."""


class Story(Enum):
    """How a value came about, where that explains a mistake."""

    PLAIN = auto()
    TYPED_IN = auto()
    PRINTED = auto()
    CHANGED_IN_PLACE = auto()
    NOT_RETURNED = auto()
    CRASHED = auto()


class Varies(Enum):
    VARIES = auto()


VARIES = Varies.VARIES
NUMBER_KINDS = (bool, int, float)


@dataclass(frozen=True)
class Value:
    """`kind` is None when unknown. `int` stands for a number that may also be a float."""

    kind: type | None = None
    source: ast.AST | None = None
    story: Story = Story.PLAIN
    constant: object = VARIES
    contents: "Contents | None" = None
    definition: ast.FunctionDef | ast.ClassDef | None = None
    """The student's function, class or method; for an instance, its class."""
    builtin: str | None = None
    """The name of a built-in function or method."""
    receiver: "Value | None" = None
    may_be_unset: bool = False

    @property
    def is_constant(self) -> bool:
        return self.constant is not VARIES

    def varying(self) -> "Value":
        return replace(self, constant=VARIES) if self.is_constant and self.kind is not NoneType else self


UNKNOWN = Value()
CRASHED = Value(story=Story.CRASHED)
"""What a failed operation gives. The path really ended there, so it adds nothing where paths meet."""


def constant(value: object, source: ast.AST) -> Value:
    return Value(type(value), source, constant=value)


def nothing(source: ast.AST, story: Story) -> Value:
    return Value(NoneType, source, story, constant=None)


class Contents:
    """What a container holds. All its aliases share this, and it only ever grows vaguer."""

    def __init__(self, item: Value | None, literal: ast.List | ast.Tuple | ast.Dict | None = None) -> None:
        self._item = item and item.varying()
        self._literal = literal
        self._merged_into: Contents | None = None

    @property
    def item(self) -> Value | None:
        """What every item is like, or None while nothing was put in."""
        return self._shared()._item

    @property
    def literal(self) -> ast.List | ast.Tuple | ast.Dict | None:
        """The display that made it, for as long as its length and keys can't have changed."""
        return self._shared()._literal

    def add(self, item: Value) -> None:
        joined = join(self.item, item.varying())
        self._shared()._item = joined

    def resize(self) -> None:
        self._shared()._literal = None

    def merge(self, other: "Contents") -> None:
        mine, theirs = self._shared(), other._shared()
        if mine is not theirs:
            theirs._merged_into = mine
            mine._literal = mine._literal if mine._literal is theirs._literal else None
            if theirs._item:
                mine.add(theirs._item)

    def forget(self) -> None:
        shared = self._shared()
        item, shared._item, shared._literal = shared._item, UNKNOWN, None
        if item:
            let_go(item)

    def _shared(self) -> "Contents":
        contents = self
        while contents._merged_into:
            contents = contents._merged_into
        return contents


def let_go(*values: Value) -> Value:
    """The values went where we can't follow, so anything may happen to what they hold."""
    for value in values:
        if value.contents:
            value.contents.forget()
        if value.receiver:
            let_go(value.receiver)
    return UNKNOWN


def container(kind: type, source: ast.AST, item: Value | None) -> Value:
    return Value(kind, source, contents=Contents(item))


def join(first: Value | None, second: Value) -> Value:
    """What holds for both."""
    if first is None or first is second or first.story is Story.CRASHED:
        return second
    if second.story is Story.CRASHED:
        return first
    may_be_unset = first.may_be_unset or second.may_be_unset
    if first.kind is not second.kind and first.kind in NUMBER_KINDS and second.kind in NUMBER_KINDS:
        return Value(int, first.source, may_be_unset=may_be_unset)
    if _identity(first) != _identity(second) or first.receiver is not second.receiver:
        return replace(let_go(first, second), may_be_unset=may_be_unset)
    if first.contents and second.contents:
        first.contents.merge(second.contents)
    return replace(
        first,
        story=first.story if first.story is second.story else Story.PLAIN,
        constant=first.constant if first.constant == second.constant else VARIES,
        may_be_unset=may_be_unset,
    )


def join_all(values: list[Value]) -> Value | None:
    joined = None
    for value in values:
        joined = join(joined, value)
    return joined


def _identity(value: Value) -> tuple[object, ...]:
    return value.kind, value.definition, value.builtin, value.contents is None


def item_of(value: Value) -> Value:
    """What a loop over the value gives."""
    if value.kind is str:
        return value.varying()
    if value.kind is range:
        return Value(int, value.source)
    return (value.contents and value.contents.item) or UNKNOWN


_KIND_TERMS: Mapping[type | None, str] = {
    **dict.fromkeys((FunctionType, BuiltinFunctionType, Method, type), "function"),
    **{kind: kind.__name__ for kind in (bool, int, float, str, list, tuple, dict, set, range, map)},
    NoneType: "none",
    ModuleType: "module",
    Instance: "other",
}


def kind_term(value: Value) -> Term:
    return Term(f"kind.{_KIND_TERMS.get(value.kind, 'other')}")
