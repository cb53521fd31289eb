"""What the methods of tables and columns give."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from types import FunctionType

from causeline.source.inference.faults import FROM_PANDAS_2, Fault
from causeline.source.inference.libraries import columns, grouping, joining
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, label, labels
from causeline.source.inference.libraries.data import (
    SCALAR,
    Cells,
    Data,
    Form,
    Kind,
    Length,
    Loss,
    Row,
    Rows,
    items_of,
)
from causeline.source.inference.libraries.knowledge import listed
from causeline.source.inference.values import Detail

# Stands for any share below the whole. Two such lengths are never said to differ.
_SOME_FEWER = 0.96
_WHOLE_TYPES = ("int", "int32", "int64")


def check_names(call: Call, table: Data, method: str) -> None:
    """Raise a Fault if an argument names a column that the table lacks."""
    if "axis" in call.keywords or "level" in call.keywords:
        return
    for parameter in sorted(listed("names_columns", method)):
        with suppress(NotUnderstoodError):
            names = labels(call.need(parameter.lstrip("+")))
            # Plots also take positions, and grouping takes a list with a key for each row.
            if method == "groupby" and len(names) > 1 and not any(map(table.may_have, names)):
                continue
            columns.require(
                table, (name for name in names if isinstance(name, str)), or_index="+" in parameter
            )


def method_result(call: Call, data: Data, method: str) -> Detail | None:
    """Return what a method of a table or column gives, without `inplace`."""
    is_table = data.form is Form.TABLE
    if is_table:
        check_names(call, data, method.partition(".")[0])
    if method in listed("methods", "reduces") or method in listed("methods", "needs_numbers"):
        return _reduce(call, data, method)
    if handler := (_TABLE_METHODS if is_table else _COLUMN_METHODS).get(method):
        return handler(call, data)
    result = data.copy(call.node)
    if "ignore_index" in call.keywords:
        result.index = None
    if method in listed("methods", "copies") or method in listed("methods", "reorders"):
        if method == "copy" and (call.values or call.keywords):
            data.blur()  # It may be shallow.
        if method in ("round", "convert_dtypes") or "axis" in call.keywords:
            result.blur()
            result.is_exact &= "axis" not in call.keywords
    elif method in listed("methods", "changes_values"):
        result.blur()
    elif method in listed("methods", "tests_values"):
        result.blur()
        result.cells = Cells(Kind.TRUTH)
    elif method in listed("methods", "filters"):
        result = result.filtered(call.node, _without_gaps(call, data) if method == "dropna" else None)
        result.is_exact &= not call.is_across("axis:0" if method == "dropna" else "axis")
    elif not is_table and method.removeprefix("str.") in listed("methods", "text_to_text"):
        result.cells = Cells() if call.values or call.keywords else data.cells.filtered()
    else:
        raise NotUnderstoodError
    return result


def _without_gaps(call: Call, data: Data) -> Length | None:
    """Return the length after `dropna`, if that surely takes away some rows."""
    if call.values or call.keywords.keys() - {"subset", "inplace"}:
        return None
    cells = columns.all_cells(data)
    names = labels(subset) if (subset := call.get("subset")) else list(cells)
    if not any(cells[name].gaps for name in names if name in cells):
        return None
    return Length(None, data.rows.whole, data.rows.share * _SOME_FEWER)


def _reduce(call: Call, data: Data, method: str) -> Detail | None:
    if data.form is Form.COLUMN:
        if call.is_across():
            raise Fault(
                "ValueError", "no-such-axis", "column", argument=call.keyword("axis"), function=method
            )
        is_single = method != "quantile" or isinstance(call.option("q:0", 0.5), float | int)
        if not is_single or "level" in call.keywords:
            raise NotUnderstoodError
        if method in listed("methods", "column_needs_numbers") or (
            method == "mean" and columns.text_in(data)
        ):
            columns.require_numbers(data, method, "TypeError")
        return SCALAR.data
    is_pairwise = method in ("corr", "cov")
    if method in listed("methods", "needs_numbers") and "numeric_only" not in call.keywords:
        try:
            columns.require_numbers(data, method, "ValueError" if is_pairwise else "TypeError")
        except Fault as fault:
            raise fault.only_in(FROM_PANDAS_2) from None
    if method != "quantile" and "axis" in call.keywords and call.is_across():
        return Data(Form.COLUMN, call.node, data.rows, (), index=data.index)
    raise NotUnderstoodError


def _astype(call: Call, data: Data) -> Data:
    result, wanted = data.copy(call.node), call.need("dtype:0")
    name = wanted.builtin or wanted.constant
    if "errors" not in call.keywords and name in (*_WHOLE_TYPES, "float", "float64"):
        columns.require_numbers(data, "astype")
        if name in _WHOLE_TYPES:
            columns.require_all_values(data, f"astype({name})", "IntCastingNaNError")
    if name not in ("float", "float64"):
        result.blur()
    return result


def _drop(call: Call, table: Data) -> Data:
    call.allow_only(1, "labels axis columns index inplace errors")
    is_lenient, is_across = call.option("errors") == "ignore", call.is_across()
    wanted = call.get("columns") or (call.get("labels:0") if is_across else None)
    result = table.filtered(call.node) if call.get("index") or not wanted else table
    if not wanted:
        with suppress(NotUnderstoodError):
            names = labels(call.need("labels:0"))
            is_column = names and isinstance(names[0], str) and names[0] in (table.columns or ())
            if is_column and table.index == () and not is_lenient:
                raise Fault("KeyError", "column-as-row", name=repr(names[0]))
        return result
    try:
        names = labels(wanted)
    except NotUnderstoodError:
        return replace(result.copy(call.node), is_exact=False)
    return columns.without(result, [n for n in names if table.may_have(n) or not is_lenient], call.node)


def _rename(call: Call, table: Data) -> Data:
    call.allow_only(1, "mapper columns index axis inplace errors")
    mapping = call.get("columns") or (call.get("mapper:0") if call.is_across() else None)
    index = None if call.get("index") or not mapping else table.index
    if not mapping or table.columns is None:
        result = replace(table.copy(call.node), index=index)
        if "axis" not in call.keywords and (items := items_of(call.get("mapper:0"))):
            pairs = zip(items.keys or (), items.values, strict=False)
            meant = (
                new.constant
                for old, new in pairs
                if old.kind is new.kind is str
                and old.is_constant
                and new.is_constant
                and table.may_have(old.constant)
            )
            result.never_gets(meant, Loss(call.node, "rows-renamed"))
        return result
    if not (items := items_of(mapping)) or items.keys is None:
        return replace(table.copy(call.node), columns=None, index=index)
    new = dict(zip(map(label, items.keys), map(label, items.values), strict=True))
    renamed = {new.get(name, name): cells for name, cells in table.columns.items()}
    is_exact = table.is_exact and len(renamed) == len(table.columns)
    if table.prefixes:
        renamed |= {name: Cells() for name in new.values() if name not in renamed}
    return replace(columns.with_columns(table, call.node, renamed, "renamed"), is_exact=is_exact, index=index)


def _set_index(call: Call, table: Data) -> Data:
    call.allow_only(1, "keys inplace drop")
    names = labels(call.need("keys:0"))
    result = columns.without(table, names if call.option("drop", True) else [], call.node, "index")
    return replace(result, index=tuple(names))


def _reset_index(call: Call, data: Data) -> Data:
    call.allow_only(0, "drop inplace name")
    result = replace(data.copy(call.node), index=())
    if call.option("drop"):
        return result
    name = call.option("name", data.name)
    own = data.columns if data.form is Form.TABLE else None if name is None else {name: data.cells}
    if own is None or data.index is None:
        return replace(result, form=Form.TABLE, columns=None, name=None)
    levels = data.index or ("level_0" if "index" in own else "index",)
    return replace(result, form=Form.TABLE, columns={**dict.fromkeys(levels, Cells()), **own}, name=None)


def _assign(call: Call, table: Data) -> Data:
    added: dict[Hashable, Cells] = dict.fromkeys(call.keywords, Cells())
    known = None if table.columns is None else {**table.columns, **added}
    return replace(table.filtered(call.node) if not table.columns else table.copy(call.node), columns=known)


def _map(call: Call, data: Data) -> Data:
    return replace(data.copy(call.node), cells=Cells())


def _apply(call: Call, data: Data) -> Data:
    """Return the result of `apply`, with the same rows. It is a table if the function returns columns."""
    function = call.need("func:0")
    if (data.form is Form.TABLE and not call.is_across()) or function.kind not in (FunctionType, type):
        raise NotUnderstoodError
    return Data(Form.OTHER, call.node, data.rows)


def _select_dtypes(call: Call, table: Data) -> Data:
    return replace(table.copy(call.node), is_exact=False)


def _as_table(call: Call, data: Data) -> Data:
    call.allow_only(0, "")
    return joining.as_table(call, data)


def _rows(call: Call, table: Data) -> Rows:
    return Rows(
        Row(replace(table.copy(call.node), taken_from=table), tuple(columns.all_cells(table).values()))
    )


def _value_counts(call: Call, data: Data) -> Data:
    return Data(Form.COLUMN, call.node, others=())


_Method = Callable[[Call, Data], Detail]


_TABLE_METHODS: Mapping[str, _Method] = {
    "astype": _astype,
    "apply": _apply,
    "assign": _assign,
    "drop": _drop,
    "groupby": grouping.grouped,
    "iterrows": _rows,
    "join": joining.join,
    "merge": joining.merge,
    "rename": _rename,
    "reset_index": _reset_index,
    "select_dtypes": _select_dtypes,
    "set_index": _set_index,
}


_COLUMN_METHODS: Mapping[str, _Method] = {
    "astype": _astype,
    "apply": _apply,
    "map": _map,
    "reset_index": _reset_index,
    "to_frame": _as_table,
    "value_counts": _value_counts,
}
