"""Finds the student's classes and functions from the names in Python's messages."""

import ast

from causeline.source.queries import only_value
from causeline.source.scopes import Function, Scopes
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.trail import follow


def class_named(scopes: Scopes, name: str) -> ast.ClassDef | None:
    named = [each.node for each in scopes.classes if getattr(each.node, "name", "") == name]
    return named[-1] if named and isinstance(named[-1], ast.ClassDef) else None


def method_of(scopes: Scopes, definition: ast.ClassDef | None, name: str) -> Function | None:
    """Return a class's method, which may be inherited from another of the student's classes."""
    family = [definition] if definition else []
    for member in family:
        if own := [node for node in member.body if isinstance(node, Function) and node.name == name]:
            return own[-1]
        parents = (class_meant(scopes, base) for base in member.bases)
        family += [parent for parent in parents if parent and parent not in family]
    return None


def class_meant(scopes: Scopes, node: ast.AST | None) -> ast.ClassDef | None:
    """Return the class whose own name the node is."""
    variable = scopes.variable.get(node) if node else None
    binding = variable.bindings[0] if variable and len(variable.bindings) == 1 else None
    return binding if isinstance(binding, ast.ClassDef) else None


def stored_class(context: CrashContext, node: ast.AST | None) -> ast.AST | None:
    """Return the class's name, without brackets, that a variable or attribute got its value from."""
    scopes = context.scopes
    if not node or class_meant(scopes, node):
        return None
    event = context.trace.value_of(node)
    sources = [each.node for each in follow(context.trace, event)] if event else [only_value(scopes, node)]
    names = (each for each in sources if isinstance(each, ast.Name) and class_meant(scopes, each))
    # A class that becomes `cls` by standing before a dot is meant to be the class.
    return next((each for each in names if not isinstance(scopes.parent[each], ast.Attribute)), None)


def function_named(scopes: Scopes, qualified: str) -> Function | None:
    """Return the only function with a name such as `Dog.bark`. Python 3.9 gives just `bark`."""
    *outer, name = qualified.replace(".<locals>", "").split(".")
    named = [
        node
        for node in scopes.opened_by
        if isinstance(node, Function) and node.name == name
        if not outer or getattr(scopes.frame_of(node), "name", "") == outer[-1]
    ]
    top_level = [node for node in named if isinstance(scopes.frame_of(node), ast.Module)]
    return next((found[0] for found in (named, top_level) if len(found) == 1), None)


def decorators_of(function: Function) -> set[str]:
    """Return the last word of each decorator, such as `setter` for `@age.setter`."""
    plain = (each.func if isinstance(each, ast.Call) else each for each in function.decorator_list)
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in plain}
