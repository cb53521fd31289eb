"""What is known of a library's values: tables, columns, arrays, and the lists that describe them."""

import ast
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from causeline.source.inference.faults import Fault
from causeline.source.inference.values import Detail, Value, escape

# Two shares of few rows may be rounded to the same count.
_LEAST_DIFFERENCE = 0.02


@dataclass(frozen=True)
class Length:
    """A number of rows or items. Where it can't be counted, it may be a known `share` of some `whole`."""

    count: int | None = None
    whole: object = field(default_factory=object)
    share: float = 1.0
    split: ast.Call | None = field(default=None, compare=False)
    """The `train_test_split` that this is a part of."""
    is_training: bool = field(default=False, compare=False)

    def differs_from(self, other: "Length") -> bool:
        if self.count is not None and other.count is not None:
            return self.count != other.count
        return self.whole is other.whole and abs(self.share - other.share) > _LEAST_DIFFERENCE

    def is_same(self, other: "Length") -> bool:
        return self == other or (self.count is not None and self.count == other.count)


Shape = tuple[Length, ...]


class Kind(Enum):
    TEXT = auto()
    NUMBER = auto()
    FRACTION = auto()
    """Numbers, of which some are not whole."""
    TRUTH = auto()


@dataclass(frozen=True)
class Cells:
    """What the values in a column are known to be."""

    kind: Kind | None = None
    texts: tuple[str, ...] = ()
    """Some of its values, none of which is a number."""
    gaps: int = 0
    """At least so many values are missing."""

    def filtered(self) -> "Cells":
        """Return what still holds for some of the rows."""
        return Cells(Kind.NUMBER if self.kind is Kind.FRACTION else self.kind)


@dataclass(frozen=True)
class Loss:
    """Where and how a table lost a column. `how` is a variant of the rule `lost-column`."""

    node: ast.AST
    how: str = ""
    detail: str = ""


class Form(Enum):
    TABLE = auto()
    COLUMN = auto()
    ARRAY = auto()
    OTHER = auto()
    """Any of these, or a list."""


class Aspect(Enum):
    COLUMNS = auto()
    SHAPE = auto()
    """Also the kinds of the values."""
    VALUES = auto()


@dataclass(eq=False)
class Data(Detail):
    """A table, column or array. All its aliases share this object, and so see a change made in place."""

    form: Form
    made: ast.AST
    rows: Length = field(default_factory=Length)
    others: Shape | None = None
    """The lengths of the axes after the first, except for a table."""
    cells: Cells = Cells()
    columns: Mapping[Hashable, Cells] | None = None
    """A table has no column but these, and those that start with one of the `prefixes`."""
    prefixes: tuple[str, ...] = ()
    is_exact: bool = True
    """Whether it has every one of the `columns`, in that order."""
    lost: Mapping[Hashable, Loss] = field(default_factory=dict)
    index: tuple[Hashable, ...] | None = None
    """The names of the index's levels. There are none while the rows are simply numbered."""
    name: Hashable = None
    owner: "Data | None" = None
    """The table that a column is part of."""
    taken_from: "Data | None" = None
    """The table of which this is a new part or copy."""
    element: Value | None = None
    """What each item is, in an array of objects."""
    chosen: Mapping[Hashable, ast.AST] = field(default_factory=dict)
    """For a column that was picked by name, the list that names it."""
    flattened: ast.AST | None = None
    """The step that left it with a single axis."""
    prediction: ast.Call | None = None
    """The call of `predict` that these values come from."""
    inspection: set[Aspect] = field(default_factory=set)
    """What the program has looked at, and may choose its way by. Data made from this shares it."""
    joined_to: "Data | None" = None

    @property
    def current(self) -> "Data":
        data = self
        while data.joined_to:
            data = data.joined_to
        return data

    @property
    def shape(self) -> Shape | None:
        if self.form is Form.TABLE:
            return self.rows, Length(None if (names := self.exact_names) is None else len(names))
        return None if self.others is None else (self.rows, *self.others)

    @property
    def exact_names(self) -> list[Hashable] | None:
        """The names of all the columns, in order, if those are known."""
        return list(self.columns) if self.columns is not None and self.is_exact else None

    def may_have(self, name: Hashable) -> bool:
        return self.columns is None or name in self.columns or str(name).startswith(self.prefixes)

    def never_gets(self, names: Iterable[Hashable], loss: Loss) -> None:
        """Note a step that was meant to add these columns, and didn't."""
        self.lost = {**self.lost, **{name: loss for name in names if not self.may_have(name)}}

    def copy(self, made: ast.AST) -> "Data":
        return replace(self, made=made, owner=None, taken_from=None)

    def blurred(self, made: ast.AST) -> "Data":
        """Return new data of the same shape, whose values are unknown."""
        result = self.copy(made)
        result.blur()
        return result

    def filtered(self, made: ast.AST, rows: Length | None = None) -> "Data":
        """Return new data with only some of the rows."""
        columns = self.columns and {name: cells.filtered() for name, cells in self.columns.items()}
        return replace(self.copy(made), rows=rows or Length(), cells=self.cells.filtered(), columns=columns)

    def blur(self) -> None:
        """Note that any of the values may have changed."""
        self.cells, self.columns = Cells(), self.columns and dict.fromkeys(self.columns, Cells())
        if self.owner:
            self.owner.current.blur()

    def forget(self) -> None:
        data = self.current
        data.blur()
        data.columns = data.index = None
        # An array can hardly change its length in place.
        data.rows = data.rows if data.form is Form.ARRAY else Length()

    def widen(self, other: "Data") -> None:
        """Keep only what is also true of the other data."""
        mine, theirs = self.columns, other.columns
        if mine is None or theirs is None:
            self.columns = None
        else:
            self.is_exact &= other.is_exact and list(mine) == list(theirs)
            self.columns = {
                name: cells if mine.get(name) == theirs.get(name) else Cells()
                for name, cells in {**mine, **theirs}.items()
            }
        if self.others is not None and other.others is not None and len(self.others) == len(other.others):
            self.others = tuple(map(_common, self.others, other.others))
        else:
            self.others = None
        self.rows, self.prefixes = _common(self.rows, other.rows), (*{*self.prefixes, *other.prefixes},)
        self.cells = self.cells if self.cells == other.cells else Cells()
        self.index = self.index if self.index == other.index else None
        self.name = self.name if self.name == other.name else None
        self.element = self.element if self.element == other.element else None
        self.inspection.update(other.inspection)

    def join(self, other: Detail | None) -> Detail | None:
        if not isinstance(other, Data) or self.form is not other.form:
            return None
        if (mine := self.current) is not (theirs := other.current):
            mine.widen(theirs)
            theirs.joined_to = mine
        return self

    @property
    def outlives_none(self) -> bool:
        return self.form is Form.TABLE


def _common(first: Length, second: Length) -> Length:
    return first if first.is_same(second) else Length()


@dataclass(eq=False)
class Items(Detail):
    """The items of a list or tuple, in order, or with `keys` the values of a dictionary."""

    values: Sequence[Value]
    keys: Sequence[Value] | None = None
    is_known: bool = True

    def forget(self) -> None:
        if self.is_known:
            self.is_known = False
            escape(*self.values)

    @property
    def outlives_none(self) -> bool:
        return any(isinstance(value.data, Data) for value in self.values)


@dataclass(eq=False)
class Labels(Detail):
    """The `columns` of a table, as they were when they were asked for."""

    names: Sequence[Hashable] | None
    table: Data


@dataclass(frozen=True)
class Choice(Detail):
    """One of several values, such as a loop's variable holds."""

    values: tuple[Value, ...]

    def forget(self) -> None:
        escape(*self.values)


@dataclass(frozen=True)
class Groups(Detail):
    source: Data
    snapshot: Data
    """The `source` as it was when it was grouped."""
    keys: tuple[Hashable, ...] | None
    as_index: bool
    chosen: Hashable | list[Hashable] = None

    @property
    def table(self) -> Data:
        """What holds both then and now. Groups see some of the later changes to their table."""
        table = self.snapshot.copy(self.snapshot.made)
        table.widen(self.source.current)
        return table


@dataclass(eq=False)
class Row(Detail):
    """A row from `iterrows`. `table` is a copy, as nothing that is done to a row reaches the real one."""

    table: Data
    columns: tuple[Cells, ...]
    """What the table's columns held."""

    def forget(self) -> None:
        self.table.forget()


@dataclass(frozen=True)
class Rows(Detail):
    """What `iterrows` gives."""

    row: Row

    def forget(self) -> None:
        self.row.forget()


@dataclass(frozen=True)
class NoResult(Detail):
    """The `None` from a call with `inplace=True`."""

    call: ast.Call
    pandas: range | None


@dataclass(frozen=True)
class Thing(Detail):
    """Any other value of a library's.

    `path` says how to reach it from an import, as in "sklearn.svm.SVC().fit". It is empty if that is unknown.
    """

    path: str = ""
    receiver: Value | None = field(default=None, compare=False)
    """The data that it is an attribute of."""
    made: ast.Call | None = field(default=None, compare=False)
    """The call of its class."""
    as_column: Fault | None = field(default=None, compare=False)
    """What is wrong if the attribute was meant to be one of the receiver's columns."""

    def forget(self) -> None:
        if self.receiver:
            escape(self.receiver)


OPAQUE = Value(data=Thing())
"""Made by a library, whose methods don't change a table that they are given."""
SCALAR = Value(data=Thing("()"))
"""A single value that a library has worked out."""


def data_of(value: Value | None) -> Data | None:
    return value.data.current if value and isinstance(value.data, Data) else None


def table_of(value: Value | None) -> Data | None:
    data = data_of(value)
    return data if data and data.form is Form.TABLE else None


def items_of(value: Value | None) -> Items | None:
    """Return the items of a list, tuple or dictionary that can't have changed since it was written."""
    if not value or not isinstance(value.data, Items) or not value.data.is_known:
        return None
    return None if value.contents and value.contents.was_changed else value.data


def without_indexer(node: ast.expr) -> ast.expr:
    """Return the table that stands before a `.loc` or the like, or else the node itself."""
    return (
        node.value if isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at", "iat") else node
    )


def is_joining(node: ast.AST) -> bool:
    """Whether the node is a `&` or a `|`, which join conditions on columns."""
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr)
