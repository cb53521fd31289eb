"""What the methods of tables and columns give, and pandas' functions that make tables."""

import ast
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from types import FunctionType

from causeline.source.inference.faults import FROM_PANDAS_2, Fault
from causeline.source.inference.libraries import columns
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, label, labels
from causeline.source.inference.libraries.arrays import length_of, shape_of
from causeline.source.inference.libraries.data import (
    SCALAR,
    Cells,
    Data,
    Form,
    Groups,
    Kind,
    Length,
    Loss,
    data_of,
    items_of,
    table_of,
)
from causeline.source.inference.libraries.knowledge import listed
from causeline.source.inference.values import Detail, Value

_WHOLE_TYPES = ("int", "int32", "int64")
_PLAIN_DATE_CODES = "YymdbBHMS"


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
        result = result.filtered(call.node)
        result.is_exact &= not call.is_across("axis:0" if method == "dropna" else "axis")
    elif not is_table and method.removeprefix("str.") in listed("methods", "text_to_text"):
        result.cells = data.cells.filtered()
    else:
        raise NotUnderstoodError
    return result


def _reduce(call: Call, data: Data, method: str) -> Detail | None:
    if data.form is Form.COLUMN:
        if call.is_across():
            raise Fault(
                "ValueError", "no-such-axis", "column", argument=call.keyword("axis"), function=method
            )
        is_single = method != "quantile" or isinstance(call.option("q:0", 0.5), float | int)
        if not is_single or "level" in call.keywords:
            raise NotUnderstoodError
        if method in listed("methods", "column_needs_numbers"):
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
            if names and isinstance(names[0], str) and names[0] in (table.columns or ()):
                if table.index == () and not is_lenient:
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
        return replace(table.copy(call.node), index=index)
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
    # A function is given the table, but what it returns is only a column.
    added = dict.fromkeys(call.keywords, Cells())
    known = None if table.columns is None else {**table.columns, **added}
    return replace(table.filtered(call.node) if not table.columns else table.copy(call.node), columns=known)


def _merge(call: Call, left: Data) -> Data:
    call.allow_only(1, "right on left_on right_on how suffixes sort validate")
    right, result = table_of(call.get("right:0")), Data(Form.TABLE, call.node)
    keys = labels(on) if (on := call.get("on")) else None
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
        if sides[0] or call.option("how") == "cross"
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


def _join(call: Call, left: Data) -> Data:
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


def _concat(call: Call) -> Data:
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
    tables = [_to_frame(call, part) if part.form is Form.COLUMN else part for part in parts]
    result = _united(call, tables)
    if is_across:
        result.is_exact &= len(result.columns or ()) == sum(len(each.columns or ()) for each in tables)
    result.is_exact &= not call.option("sort")
    return result


def _to_frame(call: Call, data: Data) -> Data:
    known = None if data.name is None else {data.name: data.cells}
    return replace(data.copy(call.node), form=Form.TABLE, columns=known, name=None)


def _get_dummies(call: Call) -> Data:
    call.allow_only(1, "data columns drop_first dtype dummy_na")
    if not (table := table_of(call.get("data:0"))):
        raise NotUnderstoodError
    if call.get("columns"):
        names = labels(call.need("columns"))
        result = columns.without(table, names, call.node)
    else:
        names, result = list(table.columns or ()), table.copy(call.node)
        result.blur()
    return replace(result, prefixes=(*table.prefixes, *(f"{name}_" for name in names)), is_exact=False)


def _data_frame(call: Call) -> Data:
    call.allow_only(1, "data columns index dtype")
    given, result = call.get("data:0"), Data(Form.TABLE, call.node)
    items, names = items_of(given), call.get("columns")
    if names and not (items_of(names) or names.kind is list):
        raise NotUnderstoodError  # The columns may have several levels.
    if items and items.keys is not None and not names:
        lengths = [(each, length) for each in items.values if (length := _plain_length(each))]
        for (one, first), (other, second) in zip(lengths, lengths[1:], strict=False):
            if first.differs_from(second) and one.source and other.source:
                raise columns.length_fault(one.source, other.source, first, second)
        is_plain = len(lengths) == len(items.values) > 0
        result.columns = dict(zip(map(label, items.keys), map(_cells_of, items.values), strict=True))
        result.rows = lengths[0][1] if is_plain else result.rows
        result.index = () if is_plain and not call.get("index") else None
    elif names:
        result.columns = dict.fromkeys(listed_names := labels(names), Cells())
        result.is_exact = len(result.columns) == len(listed_names)
        if given and (array := data_of(given)) and array.form is Form.ARRAY and not call.get("index"):
            result.rows, result.index = array.rows, ()
            if (shape := shape_of(given)) and len(shape) == 2:
                require_width(shape[1].count, len(listed_names), call.written("data:0"))
    elif (given and not (data := data_of(given))) or (given and data and data.form is not Form.ARRAY):
        raise NotUnderstoodError
    if call.get("dtype"):
        result.blur()
    return result


def require_width(width: int | None, count: int, table: ast.AST) -> None:
    if width is not None and width != count:
        raise Fault("ValueError", "lengths-differ", "names", table=table, width=width, count=count)


def _plain_length(value: Value) -> Length | None:
    """Return the length of a list or array. A column has none that counts, as it is aligned by its labels."""
    data = data_of(value)
    return None if data and data.form is not Form.ARRAY else length_of(value)


def _cells_of(value: Value) -> Cells:
    items = items_of(value)
    constants = [each.constant for each in items.values] if items else []
    if constants and all(type(each) in (int, float) for each in constants):
        return Cells(
            Kind.FRACTION if any(isinstance(each, float) and each % 1 for each in constants) else Kind.NUMBER
        )
    texts = tuple(each for each in constants if isinstance(each, str) and each.isalpha() and len(each) > 3)
    return Cells(None, tuple(each for each in texts if each.lower() != "infinity"))


def _series(call: Call) -> Data:
    call.allow_only(1, "data name dtype index")
    given = call.need("data:0")
    rows = _plain_length(given)
    if rows and (index := call.get("index")) and (other := length_of(index)):
        if rows.count != 1 and rows.differs_from(other):
            raise columns.length_fault(call.written("data:0"), call.written("index"), rows, other)
    is_numbered = rows and not call.get("index")
    return Data(
        Form.COLUMN,
        call.node,
        rows if rows and is_numbered else Length(),
        (),
        index=() if is_numbered else None,
    )


def _converted(call: Call, data: Data | None = None) -> Data:
    data = data or data_of(call.get("arg:0"))
    if not data or data.form is not Form.COLUMN:
        raise NotUnderstoodError
    return replace(data.copy(call.node), cells=Cells())


def _to_numeric(call: Call) -> Data:
    data = data_of(call.get("arg:0"))
    if data and data.cells.texts and call.option("errors:1", "raise") == "raise":
        columns.require_numbers(data, "to_numeric")
    return _converted(call)


def _to_datetime(call: Call) -> Data:
    data, pattern = data_of(call.get("arg:0")), call.option("format")
    is_strict = len(call.values) < 2 and call.keywords.keys() <= {"arg", "format"}
    if data and is_strict and isinstance(pattern, str) and _is_plain_format(pattern):
        for text in data.cells.texts:
            try:
                datetime.strptime(text, pattern)
            except ValueError:
                if text[:1].isalnum() and text == text.strip() and any(map(str.isdigit, text)):
                    facts = {"name": repr(data.name), "example": repr(text), "format": repr(pattern)}
                    raise Fault("ValueError", "date-format", **facts).only_in(FROM_PANDAS_2) from None
    return _converted(call)


def _is_plain_format(pattern: str) -> bool:
    codes = [part[:1] for part in pattern.split("%")[1:]]
    return len(set(codes)) == len(codes) > 0 and all(code and code in _PLAIN_DATE_CODES for code in codes)


def _map(call: Call, data: Data) -> Data:
    return _converted(call, data)


def _apply(call: Call, data: Data) -> Data:
    """The result has the same rows. It is a table if the function returns columns."""
    function = call.need("func:0")
    if (data.form is Form.TABLE and not call.is_across()) or function.kind not in (FunctionType, type):
        raise NotUnderstoodError
    return Data(Form.OTHER, call.node, data.rows)


def _select_dtypes(call: Call, table: Data) -> Data:
    return replace(table.copy(call.node), is_exact=False)


def _groupby(call: Call, table: Data) -> Groups:
    keys = None
    with suppress(NotUnderstoodError):
        keys = tuple(labels(call.need("by:0")))
    call.allow_only(1, "by as_index sort observed dropna group_keys")
    return Groups(table.copy(call.node), keys, bool(call.option("as_index", True)))


def summary(call: Call, groups: Groups, method: str) -> Data:
    """Return what a method of grouped rows gives."""
    table, keys, chosen = groups.table, groups.keys, groups.chosen
    is_aggregate = method in ("agg", "aggregate")
    is_reducing = method in listed("methods", "reduces") - {"quantile"} or method in ("first", "last")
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
        return Data(Form.COLUMN, call.node, others=(), index=keys, name=chosen)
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


def _as_table(call: Call, data: Data) -> Data:
    call.allow_only(0, "")
    return _to_frame(call, data)


def _value_counts(call: Call, data: Data) -> Data:
    return Data(Form.COLUMN, call.node, others=())


_Method = Callable[[Call, Data], Detail]
_TABLE_METHODS: Mapping[str, _Method] = {
    "astype": _astype,
    "apply": _apply,
    "assign": _assign,
    "drop": _drop,
    "groupby": _groupby,
    "join": _join,
    "merge": _merge,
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
FUNCTIONS: Mapping[str, Callable[[Call], Data]] = {
    "pandas.DataFrame": _data_frame,
    "pandas.Series": _series,
    "pandas.concat": _concat,
    "pandas.get_dummies": _get_dummies,
    "pandas.to_datetime": _to_datetime,
    "pandas.to_numeric": _to_numeric,
}
