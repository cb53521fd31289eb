"""`Value`: what is known of a value without running the program. Whatever is in doubt is left unknown."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType

from causeline.core import Term


class Instance:
    """The kind of an object of the student's own class."""


class Method:
    """The kind of a method that is bound to its object."""


class Origin(Enum):
    """How a value came about, where that explains a mistake. For example, PRINTED is the None of `print`."""

    PLAIN = auto()
    TYPED_IN = auto()
    PRINTED = auto()
    CHANGED_IN_PLACE = auto()
    NOT_RETURNED = auto()
    CRASHED = auto()


class Trait(Enum):
    """What is known of a text's form, or of a file. It may be known though the value's kind is not."""

    LOWER = auto()
    UPPER = auto()
    TITLE = auto()
    CAPITALIZE = auto()
    CHARACTER = auto()
    FILE = auto()
    LINE = auto()
    """The text ends as a line of a file does, with its newline."""
    FIELDS = auto()
    """Several values, of which the last ends as a line does, such as the parts of one."""


@dataclass(frozen=True)
class Mark:
    """A trait, and the node that gave it to a value."""

    trait: Trait
    node: ast.AST = field(compare=False)


class Varies(Enum):
    VARIES = auto()


VARIES = Varies.VARIES
NUMBER_KINDS = (bool, int, float)


class Detail:
    """What is known of a value in a program that uses data libraries. The kinds are in `libraries.data`."""

    def forget(self) -> None:
        """Note that the value has reached code that may change it."""

    def join(self, other: "Detail | None") -> "Detail | None":
        """Return what holds for both values, if anything does."""
        return self if self == other else None

    @property
    def outlives_none(self) -> bool:
        """Whether it is kept where the value may be None instead, on which any operation would fail too."""
        return False


@dataclass(frozen=True)
class Value:
    """What is known of one value. An `int` kind stands for a number that may also be a float."""

    kind: type | None = None
    """The value's type, or None if that is unknown."""
    source: ast.AST | None = None
    """The node that made the value."""
    origin: Origin = Origin.PLAIN
    constant: object = VARIES
    contents: "Contents | None" = None
    definition: ast.FunctionDef | ast.ClassDef | None = None
    """The student's function, class or method; for an instance, its class."""
    builtin: str | None = None
    """The name of a built-in function or method."""
    receiver: "Value | None" = None
    may_be_unset: bool = False
    """Whether some path reaches here without assigning the variable that holds it."""
    marks: tuple[Mark, ...] = ()
    data: Detail | None = None

    def marked(self, *traits: Trait) -> Mark | None:
        """Return the mark for one of the traits, if the value has any."""
        return next((mark for mark in self.marks if mark.trait in traits), None)

    @property
    def is_constant(self) -> bool:
        return self.constant is not VARIES

    def varying(self) -> "Value":
        """Return the value without its constant. None stays constant."""
        return replace(self, constant=VARIES) if self.is_constant and self.kind is not NoneType else self


UNKNOWN = Value()
CRASHED = Value(origin=Origin.CRASHED)
"""The result of a failed operation. The real path ended there, so `join` ignores it."""


def constant(value: object, source: ast.AST) -> Value:
    return Value(type(value), source, constant=value)


def none_from(source: ast.AST, origin: Origin) -> Value:
    return Value(NoneType, source, origin, constant=None)


class Contents:
    """What a container holds. All its aliases share this object, which only ever gets less precise."""

    def __init__(self, item: Value | None, literal: ast.List | ast.Tuple | ast.Dict | None = None) -> None:
        self._item = item and item.varying()
        self._literal = literal
        self._merged_into: Contents | None = None
        self._was_changed = False

    @property
    def item(self) -> Value | None:
        """What is known of every item, or None while nothing has been put in."""
        return self._shared()._item

    @property
    def literal(self) -> ast.List | ast.Tuple | ast.Dict | None:
        """The literal that made the container, for as long as its length and keys can't have changed."""
        return self._shared()._literal

    @property
    def was_changed(self) -> bool:
        """Whether any item may have been put in or taken out since the container was made."""
        return self._shared()._was_changed

    def add(self, item: Value) -> None:
        self._shared()._was_changed = True
        joined = join(self.item, item.varying())
        self._shared()._item = joined

    def resize(self) -> None:
        """Note that the length or the keys may have changed."""
        self._shared()._literal, self._shared()._was_changed = None, True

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
        shared._was_changed = True
        if item:
            escape(item)

    def _shared(self) -> "Contents":
        contents = self
        while contents._merged_into:
            contents = contents._merged_into
        return contents


def escape(*values: Value) -> Value:
    """Forget what the values hold, as they reached code that may change them unseen. Return UNKNOWN."""
    for value in values:
        if value.contents:
            value.contents.forget()
        if value.receiver:
            escape(value.receiver)
        if value.data:
            value.data.forget()
    return UNKNOWN


def container(kind: type, source: ast.AST, item: Value | None) -> Value:
    return Value(kind, source, contents=Contents(item))


def join(first: Value | None, second: Value) -> Value:
    """Return a value that says only what is true of both, for a place where two paths meet."""
    if first is None or first is second or first.origin is Origin.CRASHED:
        return second
    if second.origin is Origin.CRASHED:
        return first
    may_be_unset = first.may_be_unset or second.may_be_unset
    data = None
    if first.data or second.data:
        for one, other in ((first, second), (second, first)):
            if other.kind is NoneType and one.data and one.data.outlives_none:
                return Value(contents=one.contents, data=one.data, may_be_unset=may_be_unset)
        if not (data := first.data and first.data.join(second.data)):
            for detail in filter(None, (first.data, second.data)):
                detail.forget()
    if first.kind is not second.kind and first.kind in NUMBER_KINDS and second.kind in NUMBER_KINDS:
        return Value(int, first.source, may_be_unset=may_be_unset)
    marks = first.marks and tuple(mark for mark in first.marks if mark in second.marks)
    if _identity(first) != _identity(second) or first.receiver is not second.receiver:
        return replace(escape(first, second), may_be_unset=may_be_unset, marks=marks)
    if first.contents and second.contents:
        first.contents.merge(second.contents)
    return replace(
        first,
        origin=first.origin if first.origin is second.origin else Origin.PLAIN,
        constant=first.constant if first.constant == second.constant else VARIES,
        may_be_unset=may_be_unset,
        marks=marks,
        data=data,
    )


def join_all(values: list[Value]) -> Value | None:
    joined = None
    for value in values:
        joined = join(joined, value)
    return joined


def _identity(value: Value) -> tuple[object, ...]:
    return value.kind, value.definition, value.builtin, value.contents is None


def item_of(value: Value) -> Value:
    """Return what is known of the items that a loop over the value gives."""
    if file := value.marked(Trait.FILE):
        return Value(marks=(Mark(Trait.LINE, file.node),))
    if value.kind is str:
        case = [mark for mark in value.marks if mark.trait in (Trait.LOWER, Trait.UPPER)]
        return replace(
            value, constant=VARIES, data=None, marks=(*case, Mark(Trait.CHARACTER, value.source or ast.AST()))
        )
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
    """Return the catalogue's term for the value's kind, to use in a message."""
    return Term(f"kind.{_KIND_TERMS.get(value.kind, 'other')}")
