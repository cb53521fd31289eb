"""Relates a subscript to the loops and tests around it that use the same collection."""

import ast

from causeline.source.queries import is_name
from causeline.source.scopes import Scopes


def is_by_own_item(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """Whether the lookup is `items[item]` inside `for item in items`."""
    return _is_inside(scopes, lookup, ast.unparse(lookup.slice), "{}")


def is_by_position(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """Whether the lookup is `items[i]` inside `for i in range(len(items))`."""
    return _is_inside(scopes, lookup, ast.unparse(lookup.slice), "range(len({}))")


def quotes_its_key(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """Whether the lookup is `table["key"]` inside `for key in table`."""
    key = lookup.slice.value if isinstance(lookup.slice, ast.Constant) else None
    return isinstance(key, str) and _is_inside(scopes, lookup, key, "{}", "{}.keys()")


def is_tested_first(scopes: Scopes, lookup: ast.Subscript) -> bool:
    """Whether the lookup is `table[key]` under `if key in table` or `if key not in table`."""
    key, table = ast.unparse(lookup.slice), ast.unparse(lookup.value)
    tests = (ast.unparse(outer.test) for outer in scopes.enclosing(lookup, ast.If))
    return any(test in (f"{key} in {table}", f"{key} not in {table}") for test in tests)


def _is_inside(scopes: Scopes, lookup: ast.Subscript, variable: str, *forms: str) -> bool:
    """Whether an enclosing loop takes `variable` over one of the `forms`, where `{}` is the collection."""
    iterables = [form.format(ast.unparse(lookup.value)) for form in forms]
    loops = scopes.enclosing(lookup, ast.For)
    return any(is_name(loop.target, variable) and ast.unparse(loop.iter) in iterables for loop in loops)
