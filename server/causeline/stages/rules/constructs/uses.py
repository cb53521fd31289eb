"""Finds where a program uses a construct or a name.

Doubt favours the student. With `surely`, which is for forbidden constructs, only certain uses count. Without
it, for required ones, possible uses count too.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.queries import is_annotation, is_callee, is_main_guard, line_of
from causeline.source.scopes import Comprehension, Function, Scopes

_NODES: dict[str, tuple[type[ast.AST], ...]] = {
    "loop": (ast.For, ast.AsyncFor, ast.While),
    "for": (ast.For, ast.AsyncFor),
    "while": (ast.While,),
    "comprehension": Comprehension.__args__,
    "if": (ast.If, ast.IfExp),
    "break": (ast.Break,),
    "continue": (ast.Continue,),
    "def": Function.__args__,
    "return": (ast.Return,),
    "lambda": (ast.Lambda,),
    "yield": (ast.Yield, ast.YieldFrom),
    "class": (ast.ClassDef,),
    "import": (ast.Import, ast.ImportFrom),
    "global": (ast.Global,),
    "nonlocal": (ast.Nonlocal,),
    "try": (ast.Try, ast.TryStar),
    "raise": (ast.Raise,),
    "assert": (ast.Assert,),
    "with": (ast.With, ast.AsyncWith),
    "match": (ast.Match,),
    "slice": (ast.Slice,),
    "f-string": (ast.JoinedStr,),
    "list": (ast.List, ast.ListComp),
    "dict": (ast.Dict, ast.DictComp),
    "set": (ast.Set, ast.SetComp),
}
# Calls that may produce each kind of collection, and so may satisfy a requirement for it.
_PRODUCERS = {
    "list": ("sorted", ".split", ".splitlines", ".readlines", ".append"),
    "dict": ("collections.Counter", "collections.defaultdict", "collections.OrderedDict"),
    "set": ("frozenset",),
}


def uses(entry: str, scopes: Scopes, *, surely: bool) -> Iterator[ast.AST]:
    """Yield the nodes that use one entry of an assignment's `forbid` or `require` list."""
    if entry == "recursion":
        yield from recursive_calls(scopes, surely=surely)
        return
    name = entry.removesuffix("()")
    kinds = _NODES.get(entry, ())
    if entry in ("loop", "for") and not surely:
        kinds += _NODES["comprehension"]
    names: tuple[str, ...] = (name,) if entry in _PRODUCERS or entry not in _NODES else ()
    names += () if surely else _PRODUCERS.get(entry, ())
    for node in scopes.nodes():
        is_use = isinstance(node, kinds) or any(_refers_to(node, n, scopes, surely) for n in names)
        if is_use and not _is_incidental(node, scopes):
            yield node
        elif entry == "if" and isinstance(node, ast.comprehension):
            yield from node.ifs


def _is_incidental(node: ast.AST, scopes: Scopes) -> bool:
    """Whether the node is boilerplate, or only names a type, and so doesn't count as a use."""
    match node:
        case ast.ImportFrom(module="__future__") | ast.List(ctx=ast.Store()):
            return True
    for inner, outer in pairwise((node, *scopes.ancestors(node))):
        match outer:
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[_, kind]) if inner is kind:
                return True
            case ast.Compare(left=ast.Call(func=ast.Name(id="type"))) if inner is not outer.left:
                return True
    return is_main_guard(node) or is_annotation(scopes, node)


def _refers_to(node: ast.AST, name: str, scopes: Scopes, surely: bool) -> bool:
    """Whether the node refers to a name such as `sorted`, `math.sqrt` or the method `.sort`."""
    if name.startswith("."):
        if not isinstance(node, ast.Attribute) or node.attr != name[1:]:
            return False
        return not surely or not (node.attr in scopes.own_attributes or _is_module(node.value, scopes))
    if isinstance(node, Function | ast.ClassDef):
        return not surely and node.name == name and name not in BUILTIN_NAMES
    # `sqrt` is `math.sqrt` too, but `sum` is not `numpy.sum`, nor `random` `numpy.random`.
    is_loose = name not in BUILTIN_NAMES and name not in sys.stdlib_module_names
    for full in _full_names(node, scopes):
        full = full.removeprefix("builtins.")
        if f"{full}.".startswith(f"{name}.") or (is_loose and full.endswith(f".{name}")):
            return True
    return not surely and is_loose and isinstance(node, ast.Attribute) and node.attr == name


def _full_names(node: ast.AST, scopes: Scopes) -> list[str]:
    """Return the external names that the node may stand for, such as `numpy.linalg.inv`."""
    match node:
        case ast.alias():
            parent = scopes.parent[node]
            module = f"{parent.module}." if isinstance(parent, ast.ImportFrom) and parent.module else ""
            return [module + node.name]
        case ast.Attribute(ctx=ast.Load()):
            return [f"{full}.{node.attr}" for full in _full_names(node.value, scopes)]
        case ast.Name(ctx=ast.Load()) if node not in scopes.variable or _is_not_yet_own(node, scopes):
            statements = ast.iter_child_nodes(scopes.module.node)
            starred = (
                s.module for s in statements if isinstance(s, ast.ImportFrom) and s.names[0].name == "*"
            )
            return [node.id, *(f"{module}.{node.id}" for module in starred)]
        case ast.Name(ctx=ast.Load()):
            bindings = scopes.variable[node].bindings
            if all(isinstance(binding, ast.alias) for binding in bindings):
                return [full for binding in bindings for full in _imported_as(binding, scopes)]
    return []


def _imported_as(alias: ast.AST, scopes: Scopes) -> list[str]:
    assert isinstance(alias, ast.alias)
    is_plain = isinstance(scopes.parent[alias], ast.Import) and not alias.asname
    return [alias.name.partition(".")[0]] if is_plain else _full_names(alias, scopes)


def _is_not_yet_own(name: ast.Name, scopes: Scopes) -> bool:
    """Whether a built-in is called before the program rebinds its name, as in `sum = sum(marks)`."""
    variable = scopes.variable[name]
    if name.id not in BUILTIN_NAMES or not (variable.scope is scopes.scope_of[name].frame is scopes.module):
        return False
    first = scopes.statement_of(variable.bindings[0])
    is_early = scopes.statement_of(name) is first or name.lineno < line_of(first, 0)
    return is_callee(scopes, name) and is_early and not variable.is_set_from_inside


def _is_module(node: ast.AST, scopes: Scopes) -> bool:
    variable = scopes.variable.get(node)
    return variable is not None and any(isinstance(binding, ast.alias) for binding in variable.bindings)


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
