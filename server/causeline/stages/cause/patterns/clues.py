"""`Clues`: the places and facts that a table's entry can name, each worked out when it is asked for.

A place is a part of the failing operation (see `part_of`), the entry's `value`, or one of `_PLACES`. As a
fact it gives its code or name. After it may come `_line`, `_value` (its repr), `_type` (Python's name for its
type) or `_kind` (that type in words). The groups `type` and `other_type` give `kind` and `other_kind`.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from causeline.core import Fact, Line, Term, near_word
from causeline.sandbox.trace import Event
from causeline.source.queries import (
    called,
    called_method,
    changes_an_object,
    is_callee,
    is_stored,
    line_of,
    only_value,
)
from causeline.source.scopes import Function, Scopes
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import classes, data, modules
from causeline.stages.cause.patterns.places import formatted_in, operands_of, part_of
from causeline.stages.cause.patterns.values import events_in, is_literal, literal_type
from causeline.stages.cause.trail import follow, maker_of
from causeline.stages.rules.habits import lacks_comma_after, python_for

_KINDS = {
    **{name: name for name in ("bool", "int", "float", "str", "list", "tuple", "dict", "set", "range")},
    **{name: name for name in ("module", "function", "bytes", "complex", "generator", "date")},
    "NoneType": "none",
    "builtin_function_or_method": "function",
    "method": "function",
    "type": "class",
    **dict.fromkeys(("TextIOWrapper", "BufferedReader", "BufferedWriter"), "file"),
    **dict.fromkeys(("PosixPath", "WindowsPath"), "path"),
}
_OPERATOR_METHODS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "&": "and",
    "|": "or",
    "^": "xor",
    "@": "matmul",
    "<<": "lshift",
    ">>": "rshift",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}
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
_MOST_NAMES = 8


@dataclass(frozen=True)
class Clues:
    context: CrashContext
    given: Mapping[str, str]
    """The entry's own facts, and the groups of its pattern."""
    value_place: str = ""

    @property
    def scopes(self) -> Scopes:
        return self.context.scopes

    @property
    def type_name(self) -> str:
        """The type that Python's message names, without its module."""
        return self.given.get("type", "").rpartition(".")[2]

    def place(self, name: str) -> ast.AST | None:
        name = self.value_place if name == "value" else name
        if name in data.PLACES:
            return data.PLACES[name](self.context)
        if name in data.PLACES_OF_VALUE:
            return data.PLACES_OF_VALUE[name](self.context, self.place("value"))
        return _PLACES[name](self) if name in _PLACES else part_of(self.context.node, name)

    def fact(self, name: str) -> Fact | None:
        if name in self.given:
            return self.given[name].rpartition(".")[2] if name.endswith("type") else self.given[name]
        if name in _FACTS:
            return _FACTS[name](self)
        if name in data.FACTS:
            return data.FACTS[name](self.context, self.place("value"))
        if node := self.place(name):
            return self._words_for(node)
        stem, _, aspect = name.rpartition("_")
        if aspect == "kind":
            type_name = self.fact(f"{stem}_type" if stem else "type")
            return _kind(str(type_name)) if type_name else None
        if not (node := self.place(stem)):
            return None
        if aspect == "line":
            return Line(line_of(node))
        return self.type_of(node) if aspect == "type" else self._value_of(node) if aspect == "value" else None

    def event(self, node: ast.AST) -> Event | None:
        return self._events.get(node) or self.context.trace.value_of(node)

    def type_of(self, node: ast.AST) -> str | None:
        event = self.event(node)
        if event:
            return event.value.kind
        made = only_value(self.scopes, node) or node
        own = classes.class_meant(self.scopes, made.func) if isinstance(made, ast.Call) else None
        return own.name if own else literal_type(made)

    def _words_for(self, node: ast.AST) -> str:
        """Return a definition's name, the first line of a block, or else the code."""
        if isinstance(node, ast.ClassDef | Function):
            return node.name
        if isinstance(node, ast.stmt) and hasattr(node, "body"):
            return self.context.document.lines[node.lineno - 1].strip().removesuffix(":")
        return self.context.code(node)

    def _value_of(self, node: ast.AST) -> str | None:
        if event := self.event(node):
            return None if event.value.text.startswith("<") else event.value.text
        return self.context.code(node) if is_literal(node) else None

    @cached_property
    def _events(self) -> dict[ast.AST, Event]:
        return events_in(self.context, self.context.node)


def _kind(type_name: str) -> Term:
    return Term(f"kind.{_KINDS[type_name]}") if type_name in _KINDS else Term("kind.instance", type_name)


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


def _class(clues: Clues) -> ast.ClassDef | None:
    if clues.type_name:
        return classes.class_named(clues.scopes, clues.type_name)
    value = clues.place("value")
    named = classes.class_named(clues.scopes, clues.type_of(value) or "") if value else None
    return named or classes.class_meant(clues.scopes, value)


def _alias(clues: Clues) -> ast.AST | None:
    """Return the name that the entry's value was assigned, with no brackets after it."""
    value = clues.place("value")
    given = only_value(clues.scopes, value) if value else None
    return given if isinstance(given, ast.Name | ast.Attribute) else None


def _method(clues: Clues) -> Function | None:
    """Return the `class`'s method of the name `special` or `name`, or else the program's only one."""
    name, own = clues.given.get("special") or str(clues.fact("name")), _class(clues)
    return classes.method_of(clues.scopes, own, name) if own else classes.function_named(clues.scopes, name)


def _field(clues: Clues) -> ast.AST | None:
    """Return the annotation of `name` in the class that is being defined."""
    around = (clues.context.node, *clues.scopes.ancestors(clues.context.node))
    body = next((node.body for node in around if isinstance(node, ast.ClassDef)), [])
    fields = (node for node in body if isinstance(node, ast.AnnAssign))
    return next((node for node in fields if clues.context.code(node.target) == clues.given["name"]), None)


def _undecorated(clues: Clues) -> ast.AST | None:
    """Return the `class`, if it lists fields as a dataclass does but has no decorator."""
    own = _class(clues)
    has_fields = own and any(isinstance(node, ast.AnnAssign) for node in own.body)
    return own if own and has_fields and not own.decorator_list else None


def _untyped_field(clues: Clues) -> ast.AST | None:
    """Return the first name that the called dataclass assigns without a type."""
    own = classes.class_meant(clues.scopes, clues.place("callee"))
    if not own or "dataclass" not in classes.decorators_of(own):
        return None
    names = (node.targets[0] for node in own.body if isinstance(node, ast.Assign))
    return next((name for name in names if isinstance(name, ast.Name) and not name.id.isupper()), None)


def _caught_class(clues: Clues) -> ast.AST | None:
    """Return the class with no parent that the failing `except` names."""
    named = (
        classes.class_meant(clues.scopes, part) for part in ast.walk(clues.place("caught") or ast.Pass())
    )
    return next((each for each in named if each and not each.bases), None)


def _caught(clues: Clues) -> ast.AST | None:
    handlers = (node for node in clues.scopes.nodes() if isinstance(node, ast.ExceptHandler))
    return next((node.type for node in handlers if node.lineno == clues.context.plain.effect.line), None)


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


def _store(clues: Clues) -> ast.AST | None:
    """Return an assignment to the attribute `name` in a method of the `class`."""
    own = _class(clues)
    stores = (node for node in (ast.walk(own) if own else ()) if changes_an_object(node))
    return next((node for node in stores if getattr(node, "attr", "") == clues.given["name"]), None)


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


def _forgetful_decorator(clues: Clues) -> Function | None:
    """Return the callee's decorator, if that is the student's and returns nothing."""
    variable = clues.scopes.variable.get(clues.place("callee") or clues.context.node)
    function = variable.bindings[0] if variable and len(variable.bindings) == 1 else None
    if not isinstance(function, Function) or len(function.decorator_list) != 1:
        return None
    decorator = classes.function_named(clues.scopes, clues.context.code(function.decorator_list[0]))
    returns = (node for node in clues.scopes.nodes() if isinstance(node, ast.Return) and node.value)
    return None if any(clues.scopes.frame_of(node) is decorator for node in returns) else decorator


def _import(clues: Clues) -> tuple[ast.stmt, str] | None:
    return modules.import_of(clues.scopes, clues.place("value"))


def _module(clues: Clues) -> str | None:
    """Return the module that the entry's value is, or is taken from."""
    if not (found := _import(clues)):
        return None
    return found[0].module if isinstance(found[0], ast.ImportFrom) else found[1]


def _names(clues: Clues) -> list[str]:
    return modules.names_in(clues.scopes, str(clues.fact("module")))


def _home(clues: Clues) -> str | None:
    """Return the first taught module that has `name`."""
    name = clues.given["name"]
    return next((each for each in modules.TAUGHT if name in modules.names_in(clues.scopes, each)), None)


def _own_names(clues: Clues) -> str | None:
    is_own = modules.own_file(clues.scopes, str(clues.fact("module")))
    names = _names(clues) if is_own else []
    return ", ".join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES)) or None


def _members(clues: Clues) -> str | None:
    """Return the names that the `class` assigns in its body, as an enumeration does its members."""
    own = _class(clues)
    targets = [node.targets[0] for node in (own.body if own else ()) if isinstance(node, ast.Assign)]
    return ", ".join(map(clues.context.code, targets)) or None


def _home_kind(clues: Clues) -> Term | None:
    """Return the only one of the everyday kinds that has the method `name`."""
    kinds = [kind.__name__ for kind in (str, list, dict, set) if hasattr(kind, clues.given["name"])]
    is_own = clues.given["name"] in clues.scopes.own_attributes
    return _kind(kinds[0]) if len(kinds) == 1 and not is_own else None


def _known_key(clues: Clues) -> str | None:
    owner, key = clues.place("owner"), repr(clues.given["name"])
    event = owner and clues.event(owner)
    return key if event and key in (*event.value.members, *event.value.items) else None


def _operator_method(clues: Clues) -> str | None:
    """Return the method behind the operator `sign`: the reflected one, if the entry says `side = "r"`."""
    name = _OPERATOR_METHODS.get(sign := clues.given["sign"]) or _OPERATOR_METHODS.get(sign.rstrip("="))
    return name and f"__{clues.given.get('side', '')}{name}__"


def _name(clues: Clues) -> str | None:
    """Return the attribute that failed, where Python's message doesn't name it."""
    return getattr(clues.context.node, "attr", None)


def _use(clues: Clues) -> str:
    """Return whether the failing attribute is only assigned. An update such as `+=` reads it first."""
    node = clues.context.node
    return "Store" if is_stored(node) and not isinstance(clues.scopes.parent[node], ast.AugAssign) else "Load"


def _is_class_line(clues: Clues) -> bool:
    """Whether making a class failed, and not a call in its brackets."""
    node = clues.context.node
    return isinstance(clues.scopes.statement_of(node), ast.ClassDef) and not isinstance(node, ast.Call)


def _in_property(clues: Clues) -> str | None:
    """Return the name of the property that reads or assigns itself."""
    node = clues.context.node
    function = clues.scopes.frame_of(node)
    if not isinstance(function, Function) or function.name != _name(clues):
        return None
    return (
        function.name
        if ("setter" if is_stored(node) else "property") in classes.decorators_of(function)
        else None
    )


def _after_dot(clues: Clues) -> str | None:
    """Return `name` if it is also a variable, and stands after a dot and a space where a comma could."""
    node, name = clues.context.node, clues.given["name"]
    is_listed = isinstance(clues.scopes.parent[node], ast.Call | ast.List | ast.Tuple | ast.Set | ast.Return)
    is_variable = clues.scopes.scope_of[node].find(name) and not is_callee(clues.scopes, node)
    return name if is_listed and is_variable and clues.context.code(node).endswith(f". {name}") else None


def _callee_decorators(clues: Clues) -> str | None:
    function = classes.function_named(clues.scopes, called(clues.context.node))
    return " ".join(classes.decorators_of(function)) if function else None


def _called_name(clues: Clues) -> str | None:
    """Return `name` if the failing code itself calls that."""
    name = clues.given["name"]
    return name if any(called(part) == name for part in ast.walk(clues.context.node)) else None


def _bindings(clues: Clues) -> int | None:
    """Return how many places give the variable `name` a value."""
    variable = clues.scopes.scope_of[clues.context.node].find(clues.given["name"])
    return len(variable.bindings) if variable else None


_PLACES: Mapping[str, Callable[[Clues], ast.AST | None]] = {
    "typed": lambda clues: _of_the_type(clues, operands_of(clues.scopes, clues.context.node)),
    "formatted": _formatted,
    "class": _class,
    "named_class": lambda clues: classes.class_meant(clues.scopes, clues.place("value")),
    "alias": _alias,
    "stored_class": lambda clues: classes.stored_class(clues.context, clues.place("value")),
    "method": _method,
    "def": lambda clues: classes.function_named(clues.scopes, clues.given["qualified"]),
    "field": _field,
    "undecorated": _undecorated,
    "untyped_field": _untyped_field,
    "caught": _caught,
    "caught_class": _caught_class,
    "written": _written,
    "item_made": _item_made,
    "store": _store,
    "change": _change,
    "handler": _handler,
    "decorator": _forgetful_decorator,
    "import": lambda clues: found[0] if (found := _import(clues)) else None,
    "before_gap": lambda clues: lacks_comma_after(clues.scopes, clues.context.node),
}
_FACTS: Mapping[str, Callable[[Clues], Fact | None]] = {
    "said": lambda clues: clues.context.crash.message.partition("\n")[0].rstrip(". ") or None,
    "exception": lambda clues: clues.context.crash.exception,
    "module": _module,
    "imported": lambda clues: found[1] if (found := _import(clues)) else None,
    "near_name": lambda clues: near_word(clues.given["name"], _names(clues)),
    "in_module": lambda clues: name if (name := clues.given["name"]) in _names(clues) else None,
    "own_names": _own_names,
    "home": _home,
    "namesake": lambda clues: modules.namesake_in(
        clues.scopes, str(clues.fact("module")), clues.given.get("name", "")
    ),
    "members": _members,
    "decorators": lambda clues: " ".join(classes.decorators_of(it)) if (it := _method(clues)) else None,
    "home_kind": _home_kind,
    "near": lambda clues: python_for(clues.scopes, clues.type_name, clues.given["name"]),
    "known_key": _known_key,
    "operator_method": _operator_method,
    "name": _name,
    "use": _use,
    "parents": lambda clues: ", ".join(map(clues.context.code, it.bases)) if (it := _class(clues)) else None,
    "after_dot": _after_dot,
    "in_class_line": lambda clues: "yes" if _is_class_line(clues) else None,
    "own_attribute": lambda clues: (
        name if (name := clues.given["name"]) in clues.scopes.own_attributes else None
    ),
    "in_property": _in_property,
    "quoted": lambda clues: ", ".join(re.findall(r"'(\w+)'", clues.context.crash.message)) or None,
    "callee_decorators": _callee_decorators,
    "called_name": _called_name,
    "bindings": _bindings,
}
