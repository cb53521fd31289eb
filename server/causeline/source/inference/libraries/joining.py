"""The columns of a table that is merged, joined or concatenated from others."""

from collections.abc import Hashable
from dataclasses import replace

from causeline.source.inference.libraries import columns
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, labels
from causeline.source.inference.libraries.data import Cells, Data, Form, data_of, items_of, table_of


def merge(call: Call, left: Data) -> Data:
    call.allow_only(3, "right on left_on right_on how suffixes sort validate")
    right, result = table_of(call.get("right:0")), Data(Form.TABLE, call.node)
    keys = labels(on) if (on := call.get("on:2")) else None
    sides = [labels(given) if (given := call.get(name)) else keys or [] for name in ("left_on", "right_on")]
    for side, names in zip((left, right), sides, strict=True):
        if side:
            columns.require(side, names, or_index=True)
    if not right or left.columns is None or right.columns is None or left.prefixes or right.prefixes:
        return result
    if any(
        name not in (side.columns or ())
        for side, names in zip((left, right), sides, strict=True)
        for name in names
    ):
        return result  # A key is in an index.
    both = [name for name in left.columns if name in right.columns]
    shared = (
        {a for a, b in zip(*sides, strict=False) if a == b}
        if sides[0] or call.option("how:1") == "cross"
        else {*both}
    )
    merged: dict[Hashable, Cells] = {}
    for side, suffix in zip((left, right), call.option("suffixes", ["_x", "_y"]), strict=False):
        for name in side.columns or ():
            merged[f"{name}{suffix}" if suffix and name in both and name not in shared else name] = Cells()
    is_exact = left.is_exact and right.is_exact
    result = replace(result, columns={**left.columns, **right.columns}, lost={**left.lost, **right.lost})
    merged = merged if is_exact else {**dict.fromkeys(both, Cells()), **merged}
    result = columns.with_columns(result, call.node, merged, "renamed")
    return replace(result, is_exact=is_exact, index=(), inspection=left.inspection)


def join(call: Call, left: Data) -> Data:
    call.allow_only(1, "other on how")
    if not (right := table_of(call.get("other:0"))):
        raise NotUnderstoodError
    return replace(_united(call, [left, right]), is_exact=False)


def _united(call: Call, parts: list[Data]) -> Data:
    known = all(part.columns is not None for part in parts)
    return Data(
        Form.TABLE,
        call.node,
        columns={name: Cells() for part in parts for name in part.columns or ()} if known else None,
        prefixes=tuple(prefix for part in parts for prefix in part.prefixes),
        is_exact=all(part.is_exact for part in parts),
        lost={name: loss for part in parts for name, loss in part.lost.items()},
        inspection=parts[0].inspection,
    )


def concat(call: Call) -> Data:
    call.allow_only(1, "objs axis ignore_index sort")
    items, is_across = items_of(call.get("objs:0")), call.is_across()
    parts = [
        data for each in (items.values if items and items.keys is None else ()) if (data := data_of(each))
    ]
    if (
        not items
        or not parts
        or len(parts) < len(items.values)
        or (is_across and call.option("ignore_index"))
    ):
        raise NotUnderstoodError
    if not all(part.form is Form.TABLE or (is_across and part.form is Form.COLUMN) for part in parts):
        raise NotUnderstoodError
    tables = [as_table(call, part) if part.form is Form.COLUMN else part for part in parts]
    result = _united(call, tables)
    if is_across:
        result.is_exact &= len(result.columns or ()) == sum(len(each.columns or ()) for each in tables)
        if all(part.rows == parts[0].rows for part in parts):
            result.rows = parts[0].rows
    result.is_exact &= not call.option("sort")
    return result


def as_table(call: Call, data: Data) -> Data:
    known = None if data.name is None else {data.name: data.cells}
    return replace(data.copy(call.node), form=Form.TABLE, columns=known, name=None)
