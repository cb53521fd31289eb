"""Grouping a table's rows, and summing up the groups."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from causeline.source.inference.faults import FROM_PANDAS_2, Fault
from causeline.source.inference.libraries import columns
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, label, labels
from causeline.source.inference.libraries.data import Cells, Data, Form, Groups, Length, Loss, items_of
from causeline.source.inference.libraries.knowledge import listed


def grouped(call: Call, table: Data) -> Groups:
    keys = None
    with suppress(NotUnderstoodError):
        keys = tuple(labels(call.need("by:0")))
    call.allow_only(1, "by as_index sort observed dropna group_keys")
    return Groups(table, table.copy(call.node), keys, bool(call.option("as_index", True)))


def summary(call: Call, groups: Groups, method: str) -> Data:
    """Return what a method of grouped rows gives."""
    table, keys, chosen = groups.table, groups.keys, groups.chosen
    is_aggregate = method in ("agg", "aggregate")
    is_reducing = method in listed("methods", "reduces") - {"quantile"} or method in ("first", "last")
    if method in ("mean", "median", "var") and not call.values and not call.keywords:
        _require_numbers(groups, method)
    names: list[Hashable] | None
    if is_aggregate and call.keywords and not call.values:
        names = list(call.keywords)
        for each in call.keywords.values():
            if (pair := items_of(each)) and pair.values:
                columns.require(table, [label(pair.values[0])])
    elif is_aggregate and isinstance(wanted := call.option("func:0"), dict) and chosen is None:
        columns.require(table, names := list(wanted))
        if not all(isinstance(each, str) for each in wanted.values()):
            raise NotUnderstoodError
    elif is_reducing and groups.as_index and chosen is not None and not isinstance(chosen, list):
        lost = columns.with_columns(table, call.node, {chosen: Cells()}).lost
        return Data(Form.COLUMN, call.node, others=(), index=keys, name=chosen, lost=lost)
    elif method == "size" and groups.as_index:
        return Data(Form.COLUMN, call.node, others=(), index=keys, name=0 if chosen is None else None)
    elif is_reducing and chosen is not None:
        names = chosen if isinstance(chosen, list) else [chosen]
    elif is_reducing and table.columns is not None:
        names = [name for name in table.columns if name not in (keys or ())]
    else:
        raise NotUnderstoodError
    if not groups.as_index:
        names = None if keys is None else [*keys, *names]
    if names is None:
        return Data(Form.TABLE, call.node)
    result = columns.with_columns(table, call.node, dict.fromkeys(names, Cells()))
    levels = dict.fromkeys((key for key in keys or () if key not in names), Loss(call.node, "index"))
    index = keys if groups.as_index else ()
    is_exact = is_aggregate and groups.as_index
    return replace(result, rows=Length(), index=index, lost={**result.lost, **levels}, is_exact=is_exact)


def _require_numbers(groups: Groups, method: str) -> None:
    if groups.keys is None:
        return
    chosen = groups.chosen if isinstance(groups.chosen, list) else [groups.chosen]
    summed = {
        name: cells
        for name, cells in columns.all_cells(groups.table).items()
        if name not in groups.keys and (groups.chosen is None or name in chosen)
    }
    try:
        columns.require_numbers(replace(groups.table, columns=summed), method, "TypeError")
    except Fault as fault:
        raise fault.only_in(FROM_PANDAS_2) from None
