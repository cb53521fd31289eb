"""How a lookup relates to the loops and tests around it, on the same collection."""

import ast

from causeline.source.queries import is_name
from causeline.source.scopes import Scopes


def is_by_own_item(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """`items[item]` inside `for item in items`."""
    return _is_inside(scopes, lookup, ast.unparse(lookup.slice), "{}")


def is_by_position(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """`items[i]` inside `for i in range(len(items))`."""
    return _is_inside(scopes, lookup, ast.unparse(lookup.slice), "range(len({}))")


def quotes_its_key(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """`table["key"]` inside `for key in table`."""
    key = lookup.slice.value if isinstance(lookup.slice, ast.Constant) else None
    return isinstance(key, str) and _is_inside(scopes, lookup, key, "{}", "{}.keys()")


def is_tested_first(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """`table[key]` under `if key in table`."""
    key, table = ast.unparse(lookup.slice), ast.unparse(lookup.value)
    tests = (ast.unparse(outer.test) for outer in scopes.enclosing(lookup, ast.If))
    return any(test in (f"{key} in {table}", f"{key} not in {table}") for test in tests)


def _is_inside(scopes: Scopes, lookup: ast.Subscript, variable: str, *forms: str) -> bool:
    return any(
        ast.unparse(loop.iter) == form.format(ast.unparse(lookup.value))
        for loop in scopes.enclosing(lookup, ast.For)
        if is_name(loop.target, variable)
        for form in forms
    )
