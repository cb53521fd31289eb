"""Finds the calls through which a function calls itself, directly or by way of others."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from causeline.source.queries import is_callee
from causeline.source.scopes import Function, Scopes


def recursive_calls(scopes: Scopes, *, surely: bool) -> Iterator[ast.AST]:
    """Yield the recursive calls. Unless `surely`, naming a function counts, as in `map(depth, children)`."""
    links: list[tuple[ast.AST, ast.AST, ast.AST]] = []
    callees: dict[ast.AST, set[ast.AST]] = defaultdict(set)
    for node in scopes.nodes():
        call = scopes.parent[node] if is_callee(scopes, node) else None
        caller = scopes.frame_of(node)
        if isinstance(caller, Function | ast.Lambda) and (call or not surely):
            for callee in _sure_callees(node, scopes) if surely else _possible_callees(node, scopes):
                links.append((call or node, caller, callee))
                callees[caller].add(callee)
    return (node for node, caller, callee in links if _reaches(callee, caller, callees))


def _reaches(start: ast.AST, goal: ast.AST, callees: dict[ast.AST, set[ast.AST]]) -> bool:
    seen, pending = {start}, [start]
    while pending and goal not in seen:
        new = callees[pending.pop()] - seen
        seen |= new
        pending += new
    return goal in seen


def _definitions(name: ast.AST, scopes: Scopes) -> list[ast.AST]:
    """Return the bindings of a name that is read, with an assigned lambda in place of its target."""
    variable = scopes.variable.get(name)
    if not variable or not isinstance(name, ast.Name) or not isinstance(name.ctx, ast.Load):
        return []
    values = ((binding, getattr(scopes.parent[binding], "value", None)) for binding in variable.bindings)
    return [value if isinstance(value, ast.Lambda) else binding for binding, value in values]


def _sure_callees(node: ast.AST, scopes: Scopes) -> list[ast.AST]:
    if not isinstance(node, ast.Attribute):
        return found if len(found := _definitions(node, scopes)) == 1 else []
    owners = _definitions(node.value, scopes)
    if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
        owners = [next(scopes.enclosing(node, ast.ClassDef), node)]
    return _methods(node.attr, owners, scopes)


def _possible_callees(node: ast.AST, scopes: Scopes) -> list[ast.AST]:
    match node:
        case ast.Lambda():
            return [node]
        case ast.Attribute(value=ast.Call(func=ast.Name(id="super"))):
            return []
        case ast.Attribute():
            return _methods(node.attr, list(scopes.opened_by), scopes)
        case ast.Name() if node not in scopes.variable:
            # `len(self.rest)` calls `__len__`.
            return _methods(f"__{node.id}__", list(scopes.opened_by), scopes)
    definitions = _definitions(node, scopes)
    return definitions + _methods("__init__", definitions, scopes)


def _methods(name: str, owners: list[ast.AST], scopes: Scopes) -> list[ast.AST]:
    classes = (owner for owner in owners if isinstance(owner, ast.ClassDef))
    return [
        each for owner in classes for each in owner.body if isinstance(each, Function) and each.name == name
    ]
