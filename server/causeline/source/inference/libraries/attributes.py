"""Reading and assigning the attributes of a library's values."""

import ast
from dataclasses import replace

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import arrays, columns, making, paths, sequences
from causeline.source.inference.libraries.arguments import NotUnderstoodError, labels
from causeline.source.inference.libraries.calling import change
from causeline.source.inference.libraries.data import (
    OPAQUE,
    SCALAR,
    Aspect,
    Cells,
    Data,
    Form,
    Groups,
    Items,
    Labels,
    Length,
    Loss,
    NoResult,
    Thing,
    data_of,
)
from causeline.source.inference.libraries.knowledge import listed
from causeline.source.inference.values import Detail, Value
from causeline.source.queries import called, is_callee, is_shown
from causeline.source.scopes import Scopes

_CLASSES = {Form.TABLE: "pandas.DataFrame()", Form.COLUMN: "pandas.Series()", Form.ARRAY: "numpy.ndarray()"}


def require_result(node: ast.expr, value: Value, exception: str) -> None:
    if isinstance(none := value.data, NoResult):
        fault = Fault(exception, "in-place-result", value=node, function=called(none.call))
        raise fault.caused_by(none.call).about(none.call).only_in(none.pandas)


def read(scopes: Scopes, node: ast.Attribute, owner: Value) -> Value | None:
    require_result(node.value, owner, "AttributeError")
    detail = owner.data
    if data := data_of(owner):
        _note_inspection(scopes, node, data)
        return Value(data=_of_data(node, owner, data, is_called=is_callee(scopes, node)))
    if isinstance(detail, Groups | Labels):
        return Value(data=Thing(f"().{node.attr}", owner))
    if isinstance(detail, paths.FilePath):
        if node.attr in paths.SAME_PLACE:
            return Value(data=Thing(f"().{node.attr}", owner))
        return Value(data=detail.parent()) if node.attr == "parent" else OPAQUE
    if not isinstance(detail, Thing):
        return None
    if not detail.path or detail == SCALAR.data:
        return OPAQUE
    return Value(data=replace(detail, path=f"{detail.path}.{node.attr}", as_column=None))


def _note_inspection(scopes: Scopes, node: ast.Attribute, data: Data) -> None:
    shown: ast.AST = node
    while getattr(parent := scopes.parent[shown], "attr", called(parent)) in ("tolist", "list", "len"):
        shown = parent
    for aspect, key in ((Aspect.COLUMNS, "shows_columns"), (Aspect.SHAPE, "shows_shape")):
        if node.attr in listed("methods", key) and not is_shown(scopes, shown):
            data.inspection.add(aspect)
    if node.attr == "index" and getattr(scopes.parent[node], "attr", "") in (
        "name",
        "names",
        "rename",
        "set_names",
    ):
        data.index = None


def _of_data(node: ast.Attribute, owner: Value, data: Data, *, is_called: bool) -> Detail:
    name, shape, is_table = node.attr, data.shape, data.form is Form.TABLE
    is_property = name in listed("methods", "properties")
    if is_called and is_property and data.form is not Form.OTHER and (is_table or name != "columns"):
        raise Fault("TypeError", "not-a-method", value=node, name=name)
    if name == "columns" and is_table:
        return Labels(data.exact_names, data)
    if name == "values" and data.form in (Form.TABLE, Form.COLUMN):
        return arrays.as_array(node, data)
    if name == "shape" and shape:
        return Items([sequences.number(node, each) for each in shape])
    if name == "T" and shape and data.form is Form.ARRAY:
        return arrays.array(node, shape[::-1], data)
    if name == "flat" and data.form is Form.ARRAY:
        return replace(arrays.flattened(node, data), form=Form.OTHER)
    if name == "dt" and (text := columns.text_in(data)):
        fault = Fault("AttributeError", "column-method", "text-dates", value=node.value, example=repr(text))
        raise fault.about(data.name)
    absence = None
    if is_table and data.columns is not None and not (is_called or is_property or name in ("loc", "plot")):
        if name in data.columns:
            return columns.column(data, name, node)
        absence = None if data.may_have(name) else columns.absence(data, name, "AttributeError")
    return Thing(f"{_CLASSES.get(data.form, '()')}.{name}", owner, as_column=absence)


def assign(scopes: Scopes, target: ast.Attribute, data: Data, value: Value, *, is_sure: bool) -> None:
    if target.attr == "columns" and data.form is Form.TABLE:
        _name_columns(scopes.statement_of(target), target.value, data, value, is_sure=is_sure)
    elif target.attr in ("shape", "dtype", "columns"):
        data.rows, data.others = Length(), None
    elif target.attr in ("index", "name"):
        data.index = data.name = None
    else:
        data.blur()
        data.never_gets([target.attr], Loss(target, "by-dot"))


def _name_columns(statement: ast.AST, written: ast.expr, table: Data, value: Value, *, is_sure: bool) -> None:
    try:
        names = labels(value)
    except NotUnderstoodError:
        table.columns = None
        # The columns may now have several levels, so that brackets give a table.
        if not isinstance(value.data, Labels):
            table.form = Form.OTHER
        return
    old = table.columns if table.is_exact else None
    cells = list(old.values()) if old and len(old) == len(names) else [Cells()] * len(names)
    new = columns.with_columns(table, statement, dict(zip(names, cells, strict=True)), "renamed")
    change(table, replace(new, prefixes=(), is_exact=len(set(names)) == len(names)), is_sure=is_sure)
    making.require_width(None if old is None else len(old), len(names), written)
