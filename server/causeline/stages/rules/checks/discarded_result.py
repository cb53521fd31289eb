"""A call that makes a new value stands alone on its line, as if it changed the old one."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_in_try

_TEXT_METHODS = ("upper", "lower", "title", "capitalize", "swapcase", "strip", "lstrip", "rstrip", "split")
_TABLE_METHODS = (
    *("dropna", "fillna", "drop", "drop_duplicates", "sort_values", "sort_index"),
    *("reset_index", "set_index", "astype", "ffill", "bfill"),
)
_CONVERSIONS = ("int", "float", "str", "sorted", "round", "abs")


def check(program: Program) -> Iterator[Mistake]:
    for statement in program.nodes(ast.Expr):
        call = statement.value
        if not isinstance(call, ast.Call) or call not in program.flow.visits_of:
            continue
        if is_in_try(program.scopes, call):
            continue  # A conversion may be there only to see whether it fails.
        match call:
            case ast.Call(ast.Attribute(ast.Name(id=name) as owner, method)):
                variant = _method_variant(program, call, owner, method)
            case ast.Call(ast.Name(id=method) as function, [ast.Name(id=name), *_]) if method in _CONVERSIONS:
                variant = None if function in program.scopes.variable else ""
            case _:
                continue
        if variant is not None:
            yield program.mistake(
                "discarded-result", Label.LOGIC_ERROR, call, None, variant, name=name, method=method
            )


def _method_variant(program: Program, call: ast.Call, owner: ast.Name, method: str) -> str | None:
    """Return the message variant if the method only returns a new text or table, or else None."""
    if program.flow.value_of(owner).kind is str:
        return "text" if method in (*_TEXT_METHODS, "replace") else None
    is_own_method = any(function.name == method for function in program.nodes(ast.FunctionDef))
    is_in_place = any(keyword.arg in ("inplace", None) for keyword in call.keywords)
    is_table_method = "pandas" in program.external.libraries and method in _TABLE_METHODS
    return "table" if is_table_method and not is_own_method and not is_in_place else None
