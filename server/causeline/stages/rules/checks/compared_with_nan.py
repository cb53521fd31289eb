"""A value is compared with NaN, which equals nothing, or a whole column with `None`."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.libraries.data import Form, Thing, data_of
from causeline.source.program import Program
from causeline.source.queries import is_shown

_NANS = ("numpy.nan", "numpy.NaN", "numpy.NAN", "pandas.NaT")


def check(program: Program) -> Iterator[Mistake]:
    if program.external.libraries.isdisjoint({"numpy", "pandas"}):
        return
    for node in program.nodes(ast.Compare):
        # A comparison that is only shown is there to show just this.
        if (
            len(node.ops) > 1
            or not isinstance(node.ops[0], ast.Eq | ast.NotEq)
            or is_shown(program.scopes, node)
        ):
            continue
        for value, other in ((node.left, node.comparators[0]), (node.comparators[0], node.left)):
            data = data_of(program.flow.value_of(value))
            is_none = isinstance(other, ast.Constant) and other.value is None
            if (_is_nan(program, other) and not _is_nan(program, value)) or (
                is_none and data and data.form is Form.COLUMN
            ):
                variant = "" if isinstance(node.ops[0], ast.Eq) else "unequal"
                facts = {"value": program.code(value), "nan": program.code(other)}
                yield program.mistake("compared-with-nan", Label.LOGIC_ERROR, node, None, variant, **facts)


def _is_nan(program: Program, node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            return text.lower() == "nan"
        case ast.Attribute(ast.Name("math"), "nan"):
            return True
    things = [value.data for value in program.flow.values_of(node)]
    return bool(things) and all(isinstance(each, Thing) and each.path in _NANS for each in things)
