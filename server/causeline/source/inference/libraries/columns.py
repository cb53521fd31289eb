"""Asking a table for its columns, and what follows from the values that they hold."""

import ast
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from causeline.core import near_word
from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries.data import Cells, Data, Form, Kind, Length, Loss
from causeline.source.queries import called

_NUMBER_BUT_NO_YEAR = re.compile(r"(?!(19|20)\d\d$)\s*-?\d[\d.]*")
_STEPS = {
    "": "lost-dropped",
    "renamed": "lost-renamed",
    "index": "lost-index",
    "not-loaded": "not-loaded",
    "not-stored": "not-stored",
    "misread": "",
    "separator": "",
    "in-copy": "",
    "by-dot": "",
    "rows-renamed": "",
    "encoded": "",
    "encoded-as": "",
}


def absence(table: Data, name: Hashable, exception: str = "KeyError") -> Fault:
    """Return the fault of asking for a column that the table doesn't have."""
    if loss := table.lost.get(name):
        facts = dict.fromkeys(("new", "sign", "argument"), loss.detail)
        fault = Fault(exception, "lost-column", loss.how, name=repr(name), **facts)
        return fault.caused_by(loss.node, _STEPS[loss.how]).about(loss if loss.how != "" else name)
    names = list(table.columns or ())
    texts = {str(each).strip(): each for each in names}
    near = texts.get(str(name).strip()) or texts.get(near_word(str(name), texts) or "")
    variant = "near" if near else "" if names else "none"
    facts = {"name": repr(name), "near": repr(near), "columns": ", ".join(map(repr, names))}
    if not near and _has_no_header(table):
        return (
            Fault(exception, "missing-column", "no-header", **facts).caused_by(table.made).about(table.made)
        )
    if not near and not table.is_exact:
        return Fault(exception, "missing-column", "unlisted", **facts).about(name)
    return Fault(exception, "missing-column", variant, **facts).about(name)


def _has_no_header(table: Data) -> bool:
    """Whether most of the names that were read from a file look like its data: numbers, but no years."""
    names = list(table.columns or ())
    count = sum(isinstance(name, str) and bool(_NUMBER_BUT_NO_YEAR.fullmatch(name)) for name in names)
    is_read = isinstance(table.made, ast.Call) and called(table.made).startswith("read_")
    return is_read and "names" not in ast.unparse(table.made) and count * 2 > len(names)


def require(
    table: Data, names: Iterable[Hashable], *, or_index: bool = False, exception: str = "KeyError"
) -> None:
    for name in names:
        is_level = or_index and (table.index is None or name in table.index)
        if not table.may_have(name) and not is_level:
            raise absence(table, name, exception)


def column(table: Data, name: Hashable, node: ast.AST) -> Data:
    cells = (table.columns or {}).get(name, Cells())
    return Data(
        Form.COLUMN,
        node,
        table.rows,
        (),
        cells,
        index=table.index,
        name=name,
        owner=table,
        flattened=node,
        inspection=table.inspection,
    )


def with_columns(table: Data, node: ast.AST, columns: Mapping[Hashable, Cells], how: str = "") -> Data:
    """Return a new table with these columns, which remembers where the others went."""
    old = table.columns or {}
    new = ", ".join(repr(name) for name in columns if name not in old)
    gone = {
        name: Loss(node, how if new or how != "renamed" else "", new) for name in old if name not in columns
    }
    return replace(table.copy(node), columns=columns, lost={**table.lost, **gone})


def selected(table: Data, names: list[Hashable], node: ast.AST) -> Data:
    require(table, names)
    chosen = with_columns(table, node, {name: (table.columns or {}).get(name, Cells()) for name in names})
    return replace(chosen, prefixes=(), is_exact=len(set(names)) == len(names))


def without(table: Data, names: list[Hashable], node: ast.AST, how: str = "") -> Data:
    require(table, names)
    if table.columns is None:
        return table.copy(node)
    return with_columns(
        table, node, {name: each for name, each in table.columns.items() if name not in names}, how
    )


def all_cells(data: Data) -> Mapping[Hashable, Cells]:
    """Return the columns that the data surely has, or itself as one."""
    if data.columns is not None:
        return data.columns if data.is_exact else {}
    # Before pandas 3, a column that was stored saw later changes to its table.
    if data.owner and (data.owner.current.columns or {}).get(data.name) != data.cells:
        return {}
    return {} if data.name is None else {data.name: data.cells}


def require_numbers(data: Data, function: str, exception: str = "ValueError") -> None:
    for name, cells in all_cells(data).items():
        if cells.texts or cells.kind is Kind.TEXT:
            facts = {"name": repr(name), "function": function, "example": repr((*cells.texts, "")[0])}
            fault = Fault(exception, "text-column", "sampled" if cells.texts else "", **facts)
            raise fault.caused_by(data.chosen.get(name), "text-chosen").about(name)


def text_in(data: Data | None) -> str | None:
    """Return a text that a column surely holds, and that is no number."""
    cells = all_cells(data).values() if data and data.form is Form.COLUMN else ()
    return next((each.texts[0] for each in cells if each.texts), None)


def require_all_values(data: Data, function: str, exception: str = "ValueError") -> None:
    for name, cells in all_cells(data).items():
        if cells.gaps:
            raise Fault(exception, "column-has-gaps", name=repr(name), function=function).about(name)


def length_fault(first: ast.AST, second: ast.AST, one: Length, other: Length) -> Fault:
    """Return the fault of pairing two values of different lengths."""
    facts = {"first": first, "second": second}
    if one.count is None or other.count is None:
        return Fault("ValueError", "lengths-differ", "uncounted", **facts)
    return Fault("ValueError", "lengths-differ", **facts, first_rows=one.count, second_rows=other.count)
