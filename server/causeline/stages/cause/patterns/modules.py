"""What the program's imports stand for, and what the commonly taught modules hold."""

import ast
from pathlib import Path

from causeline.source.external_names import public_names
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.queries import called_method
from causeline.source.scopes import Scopes

# Looking into a module means importing it here, which is harmless for these.
TAUGHT = (
    *("math", "random", "datetime", "time", "string", "collections", "itertools", "functools", "statistics"),
    *("decimal", "fractions", "json", "csv", "re", "os", "os.path", "sys", "pathlib", "copy", "heapq"),
    *("dataclasses", "enum", "abc", "typing", "operator", "bisect", "queue", "calendar", "pprint", "pickle"),
)


def import_of(scopes: Scopes, node: ast.AST | None) -> tuple[ast.stmt, str] | None:
    """Return the import that gives a name its value, and the full name of what it imports."""
    variable = scopes.variable.get(node) if isinstance(node, ast.Name) else None
    if not variable or not all(isinstance(each, ast.alias) for each in variable.bindings):
        return None
    alias = variable.bindings[-1]
    statement = scopes.parent[alias]
    assert isinstance(alias, ast.alias) and isinstance(statement, ast.stmt)
    if isinstance(statement, ast.ImportFrom):
        return statement, f"{statement.module or ''}.{alias.name}"
    return statement, alias.name if alias.asname else variable.name


def full_name_called(scopes: Scopes, node: ast.AST) -> str:
    """Return `len`, `math.sqrt` however it was imported, or `.pop`. The student's functions give ""."""
    if not isinstance(node, ast.Call):
        return ""
    root, rest = node.func, ""
    while isinstance(root, ast.Attribute):
        rest = f".{root.attr}{rest}"
        root = root.value
    if found := import_of(scopes, root):
        return found[1] + rest
    if rest:
        return f".{called_method(node)}"
    if not isinstance(root, ast.Name) or root in scopes.variable:
        return ""
    starred = (
        each.module or ""
        for each in scopes.tree.body
        if isinstance(each, ast.ImportFrom) and each.names[0].name == "*"
    )
    home = next((module for module in starred if root.id in names_in(scopes, module)), None)
    return f"{home}.{root.id}" if home else root.id


def own_file(scopes: Scopes, module: str) -> Path | None:
    tail = tuple(module.split("."))
    return next((path for path in scopes.modules if path.with_suffix("").parts[-len(tail) :] == tail), None)


def names_in(scopes: Scopes, module: str, python: Python = OUR_PYTHON) -> list[str]:
    """Return the public names of one of the student's files or of a taught module. Others give none."""
    if file := own_file(scopes, module):
        variables = scopes.modules[file].variables.values()
        names = (each.name for each in variables if not isinstance(each.bindings[0], ast.alias))
        return [name for name in names if not name.startswith("_")]
    return public_names(module, python) if module in TAUGHT else []


def namesake_in(scopes: Scopes, module: str, member: str = "", python: Python = OUR_PYTHON) -> str | None:
    """Return the class or function that is named like its module. If `member` is given, it must have that."""
    alike = [each for each in names_in(scopes, module, python) if each.lower() == module.lower()]
    name = module if module in alike else next(iter(alike), None)
    if not name or not member:
        return name
    if file := own_file(scopes, module):
        inner = scopes.opened_by.get(scopes.modules[file].variables[name].bindings[-1])
        return name if inner and isinstance(inner.node, ast.ClassDef) and member in inner.variables else None
    return name if member in python.members(f"{module}.{name}") else None
