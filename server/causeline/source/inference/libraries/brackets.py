"""Reading, assigning and deleting with square brackets, on any of a library's values."""

import ast
from collections.abc import Sequence
from contextlib import suppress

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import arrays, columns, indexing, plots, sequences
from causeline.source.inference.libraries.arguments import NotUnderstoodError, labels
from causeline.source.inference.libraries.attributes import require_result
from causeline.source.inference.libraries.calling import change
from causeline.source.inference.libraries.data import (
    OPAQUE,
    Choice,
    Data,
    Form,
    Groups,
    Items,
    Labels,
    Length,
    Loss,
    Row,
    Thing,
    data_of,
)
from causeline.source.inference.values import UNKNOWN, Value
from causeline.source.queries import is_stored
from causeline.source.scopes import Scopes


def read(
    scopes: Scopes, node: ast.Subscript, collection: Value, index: Value, *, is_read: bool
) -> Value | None:
    require_result(node.value, collection, "TypeError")
    detail = collection.data
    if isinstance(detail, Items):
        return sequences.item(node, collection, index)
    if isinstance(detail, Row) and is_stored(node):
        _note_lost_store(node, detail.table, index)
    if isinstance(detail, Choice) or (isinstance(detail, Row) and not isinstance(node.ctx, ast.Load)):
        detail.forget()
    if not is_read:
        return None
    if isinstance(detail, Row):
        if index.kind is str:
            columns.require(detail.table, labels(index))
        return UNKNOWN
    if isinstance(detail, Groups):
        return Value(data=indexing.in_groups(detail, index))
    if data := data_of(collection):
        parts = indexing.parts_of(node, index)
        if data.form is Form.ARRAY:
            return arrays.indexed(node, data, parts)
        if (
            data.form is Form.OTHER
            and index.kind is list
            and all(isinstance(each, str) for each in labels(index))
        ):
            return Value(data=Data(Form.OTHER, node, data.rows))
        return Value(data=indexing.item(scopes, node, data, parts))
    if isinstance(detail, Thing) and detail.path == plots.AXES:
        raise Fault("TypeError", "array-index", "one-axes", value=node.value).about(ast.unparse(node.value))
    if isinstance(detail, Thing) and (data := data_of(detail.receiver)):
        if detail.path.endswith("().loc"):
            return Value(data=indexing.by_label(scopes, node, data, indexing.parts_of(node, index)))
        if detail.path.endswith("().iloc"):
            return Value(data=indexing.by_position(node, data, indexing.parts_of(node, index)))
    return OPAQUE if isinstance(detail, Thing | Labels) else None


def delete(node: ast.Subscript, data: Data, index: Value, *, is_sure: bool) -> None:
    try:
        if data.form is not Form.TABLE:
            raise NotUnderstoodError
        change(data, columns.without(data, labels(index), node), is_sure=is_sure)
    except NotUnderstoodError:
        data.forget()


def _note_lost_store(target: ast.Subscript, copy: Data, index: Value) -> None:
    """Note that new columns go into a copy, and not into the table that it was taken from."""
    if copy.taken_from:
        with suppress(NotUnderstoodError):
            copy.taken_from.current.never_gets(labels(index), Loss(target, "in-copy"))


def changed_by_storing(collection: Value) -> Data | None:
    """Return the data that an assignment to `collection[...]` changes, as it does through `loc`."""
    detail = collection.data
    if not isinstance(detail, Thing) or not detail.receiver:
        return data_of(collection)
    if isinstance(detail.receiver.data, Labels):
        detail.receiver.data.table.forget()
    return data_of(detail.receiver)


def store(
    scopes: Scopes, target: ast.Subscript, data: Data, operands: Sequence[Value], *, is_sure: bool
) -> None:
    """Follow `table[key] = value`. `operands` are the table, the key and the value."""
    collection, index, value = operands
    is_located = isinstance(collection.data, Thing) and collection.data.path.endswith(("().loc", "().at"))
    is_table = data.form is Form.TABLE
    try:
        parts = indexing.parts_of(target, index)
    except NotUnderstoodError:
        data.forget()
        return
    if is_table and data.made is (getattr(target.value, "value", None) if is_located else target.value):
        _note_lost_store(target, data, parts[-1][1] if parts else index)
    if is_table and isinstance(collection.data, Data):
        if len(parts) != 1:
            data.forget()
            return
        before = data.copy(target)
        indexing.store(scopes, target, data, parts[0], value, is_sure=is_sure)
        if index.kind is str and isinstance(statement := scopes.parent[target], ast.Assign):
            indexing.require_fit(target, before, statement.value, value)
        return
    if is_table and is_located and len(parts) == 2:
        indexing.store(scopes, target, data, parts[1], value, is_sure=False)
    else:
        data.blur()
    is_rows = bool(parts) and (isinstance(parts[0][0], ast.Slice) or indexing.is_mask(parts[0]))
    if not is_rows and (is_located or data.form in (Form.COLUMN, Form.OTHER)):
        # A new label adds a row. Where the index has two levels, two labels may still be a row's.
        data.blur()
        data.rows, data.index = Length(), None
