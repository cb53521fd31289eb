"""The places and facts that the tables use for values, names and the failing code itself."""

import ast
import re

from causeline.core import Term
from causeline.source.queries import called, called_method, changes_an_object, is_callee, is_stored
from causeline.stages.cause.patterns import modules
from causeline.stages.cause.patterns.clues import Clues, Vocabulary
from causeline.stages.cause.patterns.places import formatted_in, operands_of, part_of
from causeline.stages.cause.trail import follow, maker_of
from causeline.stages.rules.habits import lacks_comma_after, python_for
from causeline.stages.rules.kinds import term_for

_RESIZING = (
    "add",
    "append",
    "appendleft",
    "remove",
    "discard",
    "pop",
    "popleft",
    "popitem",
    "update",
    "clear",
)


_TAKING_ONE_KIND = ("range", "math.", "random.", "datetime.date", "zip")


def _of_the_type(clues: Clues, nodes: list[ast.AST]) -> ast.AST | None:
    """Return the node whose value has the type in Python's message, or else the only one that may have."""
    types = {node: clues.type_of(node) for node in nodes}
    same = [node for node in nodes if types[node] and types[node] == clues.type_name]
    unknown = [node for node in nodes if not types[node] and not (same and node is clues.context.node)]
    # In `round(2.5, 1.0)`, the first value of the type is the right one.
    called_name = modules.full_name_called(clues.scopes, clues.context.node)
    if called_name and len(same + unknown) > 1 and not called_name.startswith(_TAKING_ONE_KIND):
        return None
    return same[0] if same else unknown[0] if len(unknown) == 1 else None


def _formatted(clues: Clues) -> ast.AST | None:
    nodes = formatted_in(clues.scopes, clues.context.node)
    events = [event for node in nodes if (event := clues.event(node))]
    # An f-string stops at the value that fails, where `%` and `format` have worked out all of theirs.
    if events and all(isinstance(clues.scopes.parent[node], ast.FormattedValue) for node in nodes):
        last = max(events, key=lambda event: event.moment)
        return last.node if clues.type_name in ("", last.value.kind) else None
    suspects = [
        node for node in nodes if not clues.type_name or clues.type_of(node) in (None, clues.type_name)
    ]
    return suspects[0] if len(suspects) == 1 else None


def _written(clues: Clues) -> ast.AST | None:
    """Return the constant that the entry's value comes from."""
    value = clues.place("value")
    event = value and clues.event(value)
    made = follow(clues.context.trace, event)[-1].node if event else None
    return made if isinstance(made, ast.Constant) else None


def _item_made(clues: Clues) -> ast.AST | None:
    """Return the code that made the only value of the message's type that went into the failing call."""
    trace = clues.context.trace
    behind = trace.upstream(*trace.operands(clues.context.node))
    found = {each.identity: each for each in behind if each.value.kind == clues.type_name}
    maker = maker_of(follow(trace, *found.values())) if len(found) == 1 else None
    return maker.place if maker else None


def _change(clues: Clues) -> ast.AST | None:
    """Return the only statement of the failing loop that can resize what it goes through."""
    node = clues.context.node
    loop = node if isinstance(node, ast.For) else clues.scopes.parent.get(node)
    if not isinstance(loop, ast.For):
        return None
    looped = clues.context.code(part_of(loop.iter, "owner") or loop.iter if called(loop.iter) else loop.iter)
    changes = [
        part
        for part in ast.walk(loop)
        if (changes_an_object(part) and isinstance(part, ast.Subscript)) or called_method(part) in _RESIZING
        if (owner := part_of(part, "owner")) and clues.context.code(owner) == looped
    ]
    return changes[0] if len(changes) == 1 else None


def _handler(clues: Clues) -> ast.AST | None:
    """Return an `except` that names its error `name`."""
    handlers = (node for node in clues.scopes.nodes() if isinstance(node, ast.ExceptHandler))
    return next((node.type for node in handlers if node.name == clues.given["name"]), None)


def _home_kind(clues: Clues) -> Term | None:
    """Return the only one of the everyday kinds that has the method `name`."""
    kinds = [kind.__name__ for kind in (str, list, dict, set) if hasattr(kind, clues.given["name"])]
    is_own = clues.given["name"] in clues.scopes.own_attributes
    return term_for(kinds[0]) if len(kinds) == 1 and not is_own else None


def _known_key(clues: Clues) -> str | None:
    owner, key = clues.place("owner"), repr(clues.given["name"])
    event = owner and clues.event(owner)
    return key if event and key in (*event.value.members, *event.value.items) else None


def _name(clues: Clues) -> str | None:
    """Return the attribute that failed, where Python's message doesn't name it."""
    return getattr(clues.context.node, "attr", None)


def _use(clues: Clues) -> str:
    """Return whether the failing attribute is only assigned. An update such as `+=` reads it first."""
    node = clues.context.node
    return "Store" if is_stored(node) and not isinstance(clues.scopes.parent[node], ast.AugAssign) else "Load"


def _after_dot(clues: Clues) -> str | None:
    """Return `name` if it is also a variable, and stands after a dot and a space where a comma could."""
    node, name = clues.context.node, clues.given["name"]
    is_listed = isinstance(clues.scopes.parent[node], ast.Call | ast.List | ast.Tuple | ast.Set | ast.Return)
    is_variable = clues.scopes.scope_of[node].find(name) and not is_callee(clues.scopes, node)
    return name if is_listed and is_variable and clues.context.code(node).endswith(f". {name}") else None


def _called_name(clues: Clues) -> str | None:
    """Return `name` if the failing code itself calls that."""
    name = clues.given["name"]
    return name if any(called(part) == name for part in ast.walk(clues.context.node)) else None


def _bindings(clues: Clues) -> int | None:
    """Return how many places give the variable `name` a value."""
    variable = clues.scopes.scope_of[clues.context.node].find(clues.given["name"])
    return len(variable.bindings) if variable else None


VOCABULARY = Vocabulary(
    places={
        "typed": lambda clues: _of_the_type(clues, operands_of(clues.scopes, clues.context.node)),
        "formatted": _formatted,
        "written": _written,
        "item_made": _item_made,
        "change": _change,
        "handler": _handler,
        "before_gap": lambda clues: lacks_comma_after(clues.scopes, clues.context.node),
    },
    facts={
        "said": lambda clues: clues.context.crash.message.partition("\n")[0].rstrip(". ") or None,
        "exception": lambda clues: clues.context.crash.exception,
        "home_kind": _home_kind,
        "near": lambda clues: python_for(clues.scopes, clues.type_name, clues.given["name"]),
        "known_key": _known_key,
        "name": _name,
        "use": _use,
        "after_dot": _after_dot,
        "quoted": lambda clues: ", ".join(re.findall(r"'(\w+)'", clues.context.crash.message)) or None,
        "called_name": _called_name,
        "bindings": _bindings,
    },
)
