"""pandas' functions that make a table or a column from other values."""

import ast
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from causeline.source.inference.faults import FROM_PANDAS_2, Fault
from causeline.source.inference.libraries import columns, joining
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, label, labels
from causeline.source.inference.libraries.arrays import length_of, shape_of
from causeline.source.inference.libraries.data import (
    Cells,
    Data,
    Form,
    Kind,
    Length,
    Loss,
    data_of,
    items_of,
    table_of,
)
from causeline.source.inference.values import Value

_PLAIN_DATE_CODES = "YymdbBHMS"
_MOST_NAMED = 4


def _get_dummies(call: Call) -> Data:
    call.allow_only(1, "data columns drop_first dtype dummy_na")
    if not (table := table_of(call.get("data:0"))):
        raise NotUnderstoodError
    if call.get("columns"):
        names = labels(call.need("columns"))
        result = columns.without(table, names, call.node)
        result.lost = {**result.lost, **{name: _encoding_of(call, table, name) for name in names}}
    else:
        names, result = list(table.columns or ()), table.blurred(call.node)
    return replace(result, prefixes=(*table.prefixes, *(f"{name}_" for name in names)), is_exact=False)


def _encoding_of(call: Call, table: Data, name: Hashable) -> Loss:
    """Return how `get_dummies` replaces a column, with some of the new names if its values are known."""
    cells = (table.columns or {}).get(name, Cells())
    texts = sorted(cells.texts)["drop_first" in call.keywords :][:_MOST_NAMED]
    if not texts or cells.kind is not Kind.TEXT or table.rows.split:
        return Loss(call.node, "encoded", f"{name}_")
    return Loss(call.node, "encoded-as", ", ".join(repr(f"{name}_{text}") for text in texts))


def _data_frame(call: Call) -> Data:
    call.allow_only(1, "data columns index dtype")
    given, result = call.get("data:0"), Data(Form.TABLE, call.node)
    items, names = items_of(given), call.get("columns")
    if names and not (items_of(names) or names.kind is list):
        raise NotUnderstoodError  # The columns may have several levels.
    if items and items.keys is not None and not names:
        lengths = [(each, length) for each in items.values if (length := _plain_length(each))]
        for (one, first), (other, second) in pairwise(lengths):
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
    elif given and not ((data := data_of(given)) and data.form is Form.ARRAY):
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
    # A list of lists gives the levels of an index.
    shape = shape_of(index) if (index := call.get("index")) else None
    other = shape[0] if shape and len(shape) == 1 else None
    if rows and other and rows.count != 1 and rows.differs_from(other):
        raise columns.length_fault(call.written("data:0"), call.written("index"), rows, other)
    is_numbered = rows and not call.get("index")
    return Data(
        Form.COLUMN,
        call.node,
        rows if rows and is_numbered else Length(),
        (),
        index=() if is_numbered else None,
    )


def _converted(call: Call) -> Data:
    data = data_of(call.get("arg:0"))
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


FUNCTIONS: Mapping[str, Callable[[Call], Data]] = {
    "pandas.DataFrame": _data_frame,
    "pandas.Series": _series,
    "pandas.concat": joining.concat,
    "pandas.get_dummies": _get_dummies,
    "pandas.to_datetime": _to_datetime,
    "pandas.to_numeric": _to_numeric,
}
