"""Finds the student's classes and functions from the names in Python's messages."""

import ast
from collections.abc import Iterator

from causeline.core import near_word
from causeline.source.queries import only_value
from causeline.source.scopes import Function, Scopes
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.trail import follow

# What learners call a special method when they go by another language, or by the operator's name.
_OTHER_NAMES = {
    "add": ("plus",),
    "sub": ("minus", "subtract"),
    "mul": ("times", "multiply"),
    "truediv": ("div", "divide"),
    "lt": ("less", "lessthan", "cmp"),
    "gt": ("greater", "cmp"),
    "len": ("length", "size"),
    "getitem": ("get",),
    "setitem": ("set",),
}


def class_named(scopes: Scopes, name: str) -> ast.ClassDef | None:
    named = [each.node for each in scopes.classes if getattr(each.node, "name", "") == name]
    return named[-1] if named and isinstance(named[-1], ast.ClassDef) else None


def family_of(scopes: Scopes, definition: ast.ClassDef | None) -> list[ast.ClassDef]:
    """Return a class, and then the student's classes that it inherits from."""
    family = [definition] if definition else []
    for member in family:
        parents = (class_meant(scopes, base) for base in member.bases)
        family += [parent for parent in parents if parent and parent not in family]
    return family


def method_of(scopes: Scopes, definition: ast.ClassDef | None, name: str) -> Function | None:
    """Return a class's method, which may be inherited from another of the student's classes."""
    for member in family_of(scopes, definition):
        if own := [node for node in member.body if isinstance(node, Function) and node.name == name]:
            return own[-1]
    return None


def stored_on_self(block: ast.AST) -> Iterator[str]:
    """Yield the name of each attribute that a class or method assigns to `self`."""
    for node in ast.walk(block):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                yield name


def misnamed_method(scopes: Scopes, definition: ast.ClassDef, wanted: str) -> Function | None:
    """Return a method that nothing calls, and whose name was probably meant to be `wanted`."""
    used = {node.attr for node in scopes.nodes() if isinstance(node, ast.Attribute)}
    bare = wanted.replace("_", "").lower()
    for method in definition.body:
        if isinstance(method, Function) and method.name != wanted and method.name not in used:
            others = _OTHER_NAMES.get(bare, ()) if method.name.startswith("_") else ()
            word = method.name.replace("_", "").lower()
            # `__iter__` and `__next__`, or `__getitem__` and `__setitem__`, are no slips for each other.
            is_real = any(hasattr(kind, method.name) for kind in (int, list, type(iter(()))))
            if not is_real and (word == bare or near_word(word, [bare, *others]) or word in others):
                return method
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


def decorators_of(function: Function | ast.ClassDef) -> set[str]:
    """Return the last word of each decorator, such as `setter` for `@age.setter`."""
    plain = (each.func if isinstance(each, ast.Call) else each for each in function.decorator_list)
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in plain}
