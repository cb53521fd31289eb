"""Square brackets on tables and columns, with and without `loc` and `iloc`."""

import ast
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from causeline.source.inference.faults import Facts, Fault
from causeline.source.inference.libraries import arrays, columns
from causeline.source.inference.libraries.arguments import NotUnderstoodError, label, labels, whole_number
from causeline.source.inference.libraries.data import (
    Cells,
    Choice,
    Data,
    Form,
    Groups,
    Kind,
    Length,
    data_of,
    is_joining,
    items_of,
)
from causeline.source.inference.values import UNKNOWN, Value
from causeline.source.queries import is_never_changed, literals_of, loops_around
from causeline.source.scopes import Scopes

Part = tuple[ast.expr, Value]


def parts_of(node: ast.Subscript, index: Value) -> list[Part]:
    """Return what stands in the brackets for each axis."""
    if isinstance(node.slice, ast.Tuple) and (items := items_of(index)):
        return list(zip(node.slice.elts, items.values, strict=True))
    if index.kind is tuple:
        raise NotUnderstoodError
    return [(node.slice, index)]


def is_mask(part: Part) -> bool:
    node, value = part
    data = data_of(value)
    return (
        isinstance(node, ast.Compare)
        or (is_joining(node) and bool(data))
        or bool(data and data.cells.kind is Kind.TRUTH)
    )


def _is_all(node: ast.expr) -> bool:
    return isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step)


def _some_rows(node: ast.AST, data: Data, part: Part, *, by_position: bool = False) -> Data:
    if _is_all(part[0]):
        return data.copy(node)
    if isinstance(part[0], ast.Slice):
        return data.filtered(node, arrays.sliced(data.rows, part[0]) if by_position else None)
    if not is_mask(part):
        raise NotUnderstoodError
    return data.filtered(node)


def _names_in(value: Value) -> list[Hashable]:
    """Return the names that a value may be."""
    return [label(each) for each in value.data.values] if isinstance(value.data, Choice) else [label(value)]


def _some_columns(scopes: Scopes, node: ast.AST, table: Data, part: Part) -> Data:
    written, value = part
    if _is_all(written):
        return table.copy(node)
    if isinstance(written, ast.Slice):
        return replace(table.copy(node), is_exact=False)
    if value.kind in (str, int):
        with suppress(NotUnderstoodError):
            names = _names_in(value)
            # A text may also be a date, which picks rows.
            is_date = table.index != () and any(str(name)[:1].isdigit() for name in names)
            if not is_date and (
                not any(map(table.may_have, names)) or (names[1:] and _takes_each(scopes, written))
            ):
                columns.require(table, names)
            return columns.column(table, names[0] if len(names) == 1 else None, node)
        return columns.column(table, None, node)
    try:
        names = labels(value)
    except NotUnderstoodError:
        if (
            value.kind is not list
            or value.contents is None
            or (value.contents.item or UNKNOWN).kind is not str
        ):
            raise
        return replace(table.copy(node), is_exact=False)
    listing = value.source if isinstance(value.source, ast.List) else node
    return replace(columns.selected(table, names, node), chosen=dict.fromkeys(names, listing))


def _takes_each(scopes: Scopes, node: ast.expr) -> bool:
    """Whether a name is a loop's variable, and is used whichever item it holds."""
    variable = scopes.variable.get(node)
    for loop in loops_around(scopes, node):
        if variable and isinstance(loop, ast.For) and loop.target in variable.bindings:
            is_fixed = not isinstance(loop.iter, ast.Name) or is_never_changed(scopes, loop.iter)
            return (
                is_fixed
                and bool(literals_of(scopes, loop.iter))
                and not any(
                    isinstance(each, ast.If | ast.IfExp | ast.BoolOp | ast.Break) for each in ast.walk(loop)
                )
            )
    return False


def item(scopes: Scopes, node: ast.Subscript, data: Data, parts: Sequence[Part]) -> Data:
    """Return what plain brackets give."""
    are_names = len(parts) > 1 and all(value.kind is str for _, value in parts)
    if data.form is Form.TABLE and data.columns is not None and are_names:
        raise Fault("KeyError", "columns-need-list", names=", ".join(ast.unparse(each) for each, _ in parts))
    if len(parts) != 1:
        raise NotUnderstoodError
    if isinstance(parts[0][0], ast.Slice) or is_mask(parts[0]):
        mask = data_of(parts[0][1])
        is_plain = data.index == () and (not mask or mask.form is Form.COLUMN)
        return _some_rows(node, data, parts[0], by_position=is_plain)
    if data.form is Form.TABLE:
        return _some_columns(scopes, node, data, parts[0])
    names = labels(parts[0][1])
    if data.form is Form.COLUMN and data.index == () and names and isinstance(names[0], str):
        facts: Facts = {"table": node.value, "name": repr(names[0])}
        picked = data.flattened
        had_it = data.owner and names[0] != data.name and names[0] in (data.owner.current.columns or ())
        if picked and had_it and scopes.statement_of(picked) is not scopes.statement_of(node):
            raise Fault("KeyError", "missing-label", "picked", **facts, part=picked).caused_by(picked)
        raise Fault("KeyError", "missing-label", "one-column", **facts)
    raise NotUnderstoodError


def by_label(scopes: Scopes, node: ast.Subscript, data: Data, parts: Sequence[Part]) -> Data:
    is_rows = isinstance(parts[0][0], ast.Slice) or is_mask(parts[0])
    if data.form is Form.TABLE and len(parts) == 2:
        # Otherwise the two might be labels for two levels of the index.
        if is_mask(parts[0]) or (data.index is not None and len(data.index) < 2):
            data = _some_columns(scopes, node, data, parts[1])
            return _some_rows(node, data, parts[0])
    elif len(parts) == 1 and is_rows:
        return _some_rows(node, data, parts[0])
    elif len(parts) == 1 and data.index == ():
        name = label(parts[0][1])
        if isinstance(name, str) and name in (data.columns or ()):
            raise Fault("KeyError", "column-as-row", name=repr(name))
    raise NotUnderstoodError


def by_position(node: ast.Subscript, data: Data, parts: Sequence[Part]) -> Data:
    if data.form is Form.TABLE and len(parts) == 2:
        data = _columns_at(node, data, parts[1])
    elif len(parts) != 1:
        raise NotUnderstoodError
    return _some_rows(node, data, parts[0], by_position=True)


def _columns_at(node: ast.Subscript, table: Data, part: Part) -> Data:
    written, value = part
    names = table.exact_names
    if isinstance(written, ast.Slice):
        if names is not None and (bounds := arrays.written_slice(written)):
            return columns.selected(table, names[bounds], node)
        return replace(table.copy(node), is_exact=False)
    if value.kind is not int:
        raise NotUnderstoodError
    if names is None or (position := whole_number(value)) is None:
        return columns.column(table, None, node)
    if not -len(names) <= position < len(names):
        raise Fault("IndexError", "array-index", "column", position=position, count=len(names))
    return columns.column(table, names[position], node)


def in_groups(groups: Groups, index: Value) -> Groups:
    names = labels(index)
    columns.require(groups.table, names)
    return replace(groups, chosen=names[0] if index.kind in (str, int) else names)


def store(
    scopes: Scopes, target: ast.Subscript, table: Data, part: Part, value: Value, *, is_sure: bool
) -> None:
    """Put values into the columns that `part` names. `is_sure` if all their rows are surely replaced."""
    written, index = part
    if isinstance(written, ast.Slice) or is_mask(part) or table.columns is None:
        table.blur()
        return
    try:
        names = _names_in(index) if index.kind in (str, int) else labels(index)
    except NotUnderstoodError:
        table.blur()
        if not _is_read_too(scopes, target):
            table.columns = None
        return
    is_one_of = isinstance(index.data, Choice) and len(names) > 1
    data = data_of(value)
    cells = data.cells if data and is_sure and len(names) == 1 and data.rows == table.rows else Cells()
    table.is_exact &= (is_sure and not is_one_of) or all(name in table.columns for name in names)
    table.columns = {**table.columns, **dict.fromkeys(names, cells)}
    if (not table.rows.count and len(table.columns) == len(names)) or table.rows.count == 0:
        table.rows, table.index = Length(), None


def _is_read_too(scopes: Scopes, target: ast.Subscript) -> bool:
    """Whether the assignment first reads what it assigns, which can then be no new column."""
    statement, code = scopes.statement_of(target), ast.unparse(target)
    reads = (each for each in ast.walk(statement) if isinstance(each, ast.Subscript) and each is not target)
    return isinstance(statement, ast.AugAssign) or any(ast.unparse(each) == code for each in reads)


def require_fit(target: ast.Subscript, table: Data, written: ast.expr, value: Value) -> None:
    """Raise a Fault if a list or array has not one value for each row."""
    data, length = data_of(value), arrays.length_of(value)
    is_plain = (data.form is Form.ARRAY) if data else value.kind is list
    if length and is_plain and table.rows.count != 0 and length.differs_from(table.rows):
        raise columns.length_fault(target.value, written, table.rows, length)
