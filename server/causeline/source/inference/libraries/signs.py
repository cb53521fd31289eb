"""Arithmetic, comparisons and truth, on tables, columns and arrays."""

import ast

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import arrays, columns
from causeline.source.inference.libraries.data import (
    SCALAR,
    Aspect,
    Cells,
    Data,
    Form,
    Kind,
    Labels,
    Row,
    Thing,
    data_of,
    is_joining,
    items_of,
)
from causeline.source.inference.values import Value
from causeline.source.scopes import Scopes


def binary(scopes: Scopes, node: ast.BinOp, left: Value, right: Value) -> Value | None:
    if not (data_of(left) or data_of(right)):
        are_single = all(arrays.shape_of(each) == () and each.kind is not str for each in (left, right))
        return SCALAR if are_single and any(map(arrays.is_scalar, (left, right))) else None
    chain = scopes.parent[node]
    if is_joining(node) and isinstance(chain, ast.Compare) and node in chain.comparators[:-1]:
        kinds = [data.cells.kind for each in (left, right) if (data := data_of(each))]
        if left.kind in (str, float) or Kind.FRACTION in kinds or Kind.TEXT in kinds:
            raise Fault("TypeError", "column-as-condition", "brackets", code=chain)
    combine = arrays.product if isinstance(node.op, ast.MatMult) else arrays.combined
    return Value(data=combine(node, [(node.left, left), (node.right, right)]))


def updated(left: Value) -> Value | None:
    """Return the result of an operator such as `+=`, if it changes data in place."""
    if (data := data_of(left)) and data.form is not Form.OTHER:
        data.blur()
        return left
    if isinstance(left.data, Labels):
        left.data.table.forget()
    elif left.data:
        left.data.forget()
    return None


def unary(node: ast.UnaryOp, operand: Value) -> Value | None:
    if isinstance(node.op, ast.Not):
        return require_single(node.operand, operand, "not")
    if data := data_of(operand):
        result = data.blurred(node)
        result.cells = data.cells.filtered()
        return Value(data=result)
    return SCALAR if arrays.is_scalar(operand) else None


def compare(node: ast.Compare, op: ast.cmpop, left: Value, right: Value) -> Value | None:
    if isinstance(op, ast.In | ast.NotIn):
        if data := right.data.table if isinstance(right.data, Row) else data_of(right):
            data.inspection.add(Aspect.COLUMNS)
        items = items_of(right)
        if items and items.keys is None and items.values and items.values[0].is_constant:
            require_single(node.left, left, "in")
    if isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot):
        return None
    if not (data_of(left) or data_of(right)):
        may_be_many = isinstance(left.data, Thing) and not arrays.is_scalar(left)
        return Value(data=Data(Form.OTHER, node, cells=Cells(Kind.TRUTH))) if may_be_many else None
    nodes = [node.left, *node.comparators][node.ops.index(op) :]
    for column, other in ((data_of(left), right), (data_of(right), left)):
        is_ordering = not isinstance(op, ast.Eq | ast.NotEq) and other.kind in (int, float)
        if column and is_ordering and (text := columns.text_in(column)):
            facts = {"name": repr(column.name), "example": repr(text)}
            raise Fault("TypeError", "text-column", "compared", **facts).about(column.name)
    answer = Value(data=arrays.combined(node, [(nodes[0], left), (nodes[1], right)], is_test=True))
    if nodes[2:]:
        require_single(node, answer, "brackets" if any(map(is_joining, node.comparators)) else "chain")
    return answer


def require_single(node: ast.expr, value: Value, word: str) -> Value | None:
    """Raise a Fault if a value can't be a single True or False, as `word` needs."""
    if not (data := data_of(value)):
        return None
    is_many = data.form is Form.ARRAY and any((each.count or 0) > 1 for each in data.shape or ())
    if is_many or data.form in (Form.TABLE, Form.COLUMN):
        variant = {"and": "joined", "or": "joined", "brackets": "brackets"}.get(word, f"uncounted-{word}")
        sign = "|" if word == "or" else "&"
        raise Fault("ValueError", "column-as-condition", variant, value=node, word=word, sign=sign)
    return None
