"""Which kinds of value would do for an expression, judging by the operation that uses it."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from string import Formatter

from causeline.sandbox.trace import Trace
from causeline.source.queries import called, called_method, is_stored
from causeline.source.scopes import Scopes
from causeline.stages.cause.patterns.classes import stored_on_self
from causeline.stages.cause.trail import value_before_update
from causeline.stages.rules.habits import python_for


@dataclass(frozen=True)
class Need:
    """The names of the types that would do. `term` is their name among the catalogue's kinds."""

    term: str
    kinds: frozenset[str]
    is_often_a_slip: bool = False
    """Whether learners often write this operation for a value that is right, as in `"Age: " + age`."""


NUMBER = Need("number", frozenset({"int", "float", "bool"}))
_TEXT, _LIST, _TUPLE, _DICT, SET = (Need(k, frozenset({k})) for k in ("str", "list", "tuple", "dict", "set"))
_ITEMS = Need("collection", frozenset({"str", "list", "tuple", "dict", "set", "range"}))
_INDEXED = Need("indexed", _ITEMS.kinds - {"set"})
_OWNERS: dict[type, Need] = {list: _LIST, str: _TEXT, set: SET, dict: _DICT, tuple: _TUPLE}

_TAKING_NUMBERS = (
    *("range", "round", "abs", "pow", "divmod", "chr", "bin", "hex", "sleep", "randint", "randrange"),
    *("uniform", "sqrt", "floor", "ceil", "log", "exp", "sin", "cos", "tan", "radians", "factorial", "gcd"),
)
_TAKING_ITEMS = ("len", "sum", "min", "max", "sorted", "list", "set", "tuple", "enumerate", "join", "choice")
_TAKING_TEXT = ("replace", "split", "strip", "startswith", "endswith", "find", "ord", "open", "write")
# Learners try these on a value that is right, as Python's other types have them.
_BORROWED = {"list": ("join", "replace"), "str": tuple(dir(list)), "dict": ("remove",)}
_PLURAL = re.compile(r"[^su]s$|li?st|^(l|arr|array|data|row|grid|matrix)$")
_COUNT = re.compile(r"^n(um)?_|^(times|rows|cols|columns|steps|seconds|minutes|hours|days|years|points)$")
_TOTAL = re.compile(r"total|count|sum|balance|score")
_NUMBER_FORMAT = re.compile(r"[\d,_.]*[,_dfFeEgG%xXob]$|^[+ ]\d*$")
_PERCENT_FIELD = re.compile(r"%[-+ #0-9.]*([a-zA-Z%])")


def need_of(trace: Trace, node: ast.AST, kind: str) -> Need | None:
    """Return what the operation around a node needs of it, or None if that is unknown. It is a `kind` now."""
    scopes = trace.scopes
    if _is_formatted_as_number(scopes, node):
        return NUMBER
    match parent := scopes.parent[node]:
        case ast.Attribute(attr=name):
            need = _owner_of(scopes, name, kind)
            is_borrowed = name in _BORROWED.get(kind, ()) or bool(python_for(scopes, kind, name))
            return need and replace(need, is_often_a_slip=is_borrowed)
        case ast.Subscript(owner, key) if owner is node:
            if _kind_of(trace, key) == "str":
                return _DICT
            is_changed = is_stored(parent)
            return Need("list", frozenset({"list", "dict"}), kind != "set") if is_changed else _INDEXED
        case ast.Subscript(owner):
            return NUMBER if _kind_of(trace, owner) in ("list", "str", "tuple") else None
        case ast.For(iter=items) | ast.comprehension(iter=items) if items is node:
            # A `range()` may be missing.
            return replace(_ITEMS, is_often_a_slip=kind == "int" and not _is_plural(node))
        case ast.Assign([ast.Tuple()]):
            return _ITEMS
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            return _ITEMS if right is node else _TEXT if _kind_of(trace, right) == "str" else None
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_], [right, *_]):
            return _like(trace, node, right if node is left else left, kind)
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            return _for_operator(trace, operator, node, right if node is left else left, kind)
        case ast.UnaryOp(ast.USub()):
            return NUMBER
        case ast.Call(args=arguments) if node in arguments and parent.func not in scopes.variable:
            return _for_argument(called(parent), len(arguments))
        case ast.Call(args=arguments) if node in arguments:
            is_imported = all(isinstance(each, ast.alias) for each in scopes.variable[parent.func].bindings)
            return _for_argument(called(parent), len(arguments)) if is_imported else None
    return None


def classes_with(scopes: Scopes, name: str) -> list[str]:
    """Return the names of the student's classes that define an attribute, or assign it in a method."""
    return [
        scope.node.name
        for scope in scopes.classes
        if isinstance(scope.node, ast.ClassDef)
        if name in scope.variables or name in stored_on_self(scope.node)
    ]


def _owner_of(scopes: Scopes, name: str, kind: str) -> Need | None:
    builtin = [need for owner, need in _OWNERS.items() if hasattr(owner, name)]
    own = frozenset(classes_with(scopes, name))
    if not builtin:
        return Need("object", own) if own else None
    term = _ITEMS.term if len(builtin) > 1 and kind in NUMBER.kinds else builtin[0].term
    return Need(term, own.union(*(need.kinds for need in builtin)))


def _for_operator(
    trace: Trace, operator: ast.operator, node: ast.AST, other: ast.AST, kind: str
) -> Need | None:
    other_kind = _kind_of(trace, other)
    if isinstance(operator, ast.Add):
        need = _like(trace, node, other, kind)
        return need and replace(
            need, is_often_a_slip=need.is_often_a_slip or _may_join(trace.scopes, node, other, kind, need)
        )
    if other_kind == "set":
        return SET
    if isinstance(operator, ast.BitOr | ast.BitAnd | ast.BitXor):
        return None
    if isinstance(operator, ast.Mod) and "str" in (other_kind, kind):
        return None if other_kind == "str" else replace(NUMBER, is_often_a_slip=other_kind is None)
    return replace(NUMBER, is_often_a_slip=_is_named_for_its_items(node, kind))


def _may_join(scopes: Scopes, node: ast.AST, other: ast.AST, kind: str, need: Need) -> bool:
    """Whether a `+` may have been meant to put a value of another kind on the end of a text or a list."""
    if need is not NUMBER:
        return kind in NUMBER.kinds or need.term != "str"
    targets = getattr(scopes.statement_of(node), "targets", ())
    is_running = is_stored(other) or _name_of(other) in filter(None, map(_name_of, targets))
    is_a_sum = is_running or isinstance(other, ast.Constant) or _TOTAL.search(_name_of(node))
    return kind in ("str", "list", "tuple") and not is_a_sum


def _like(trace: Trace, node: ast.AST, other: ast.AST, kind: str) -> Need | None:
    """Return the need to be of the same kind as the other operand."""
    other_kind = _kind_of(trace, other)
    need = next((each for each in (NUMBER, _TEXT, _LIST, _TUPLE) if other_kind in each.kinds), None)
    # Of a number and something else, the number is seldom the stranger.
    is_stranger = kind not in NUMBER.kinds or isinstance(other, ast.Constant)
    is_clear = is_stranger and not _is_named_for_its_items(node, kind)
    return need if is_clear else need and replace(need, is_often_a_slip=True)


def _for_argument(function: str, count: int) -> Need | None:
    if function in _TAKING_NUMBERS:
        return NUMBER
    if function in _TAKING_TEXT:
        return replace(_TEXT, is_often_a_slip=function == "write")
    if function in ("int", "float"):
        return Need("number", NUMBER.kinds | _TEXT.kinds, is_often_a_slip=True)
    return _ITEMS if function in _TAKING_ITEMS and count == 1 else None


def _kind_of(trace: Trace, node: ast.AST) -> str | None:
    if isinstance(node, ast.Constant):
        return type(node.value).__name__
    event = trace.value_of(node)
    if not event and is_stored(node):
        event = value_before_update(trace, node)
    return event.value.kind if event else None


def _name_of(node: ast.AST) -> str:
    return str(getattr(node, "id", getattr(node, "attr", ""))).lower()


def _is_plural(node: ast.AST) -> bool:
    return bool(_PLURAL.search(_name_of(node))) and not _COUNT.search(_name_of(node))


def _is_named_for_its_items(node: ast.AST, kind: str) -> bool:
    """Whether a collection's name shows that the student knows it for one, and forgot to pick an item."""
    return kind in _ITEMS.kinds - _TEXT.kinds and _is_plural(node)


def _is_formatted_as_number(scopes: Scopes, node: ast.AST) -> bool:
    """Whether an f-string, `format()` or `%` shows the node with a format that only numbers have."""
    parent = scopes.parent[node]
    formats: dict[object, str] = {}
    match parent, scopes.parent.get(parent):
        case ast.FormattedValue(format_spec=ast.JoinedStr([*_, ast.Constant(str(spec))])), _:
            formats[node] = spec
        case ast.Call(ast.Name("format"), [shown, ast.Constant(str(spec))]), _:
            formats[shown] = spec
        case (ast.Call(ast.Attribute(ast.Constant(str(text)))) as call, _) | (
            ast.keyword(),
            ast.Call(ast.Attribute(ast.Constant(str(text)))) as call,
        ) if called_method(call) == "format":
            formats = _fields_of(text, call)
        case (ast.BinOp(ast.Constant(str(text)), ast.Mod(), given), _) | (
            ast.Tuple(),
            ast.BinOp(ast.Constant(str(text)), ast.Mod(), given),
        ):
            letters = [each.replace("i", "d") for each in _PERCENT_FIELD.findall(text) if each != "%"]
            values = getattr(given, "elts", [given])
            formats = dict(zip(values, letters, strict=True)) if len(values) == len(letters) else {}
    return bool(_NUMBER_FORMAT.search(formats.get(node, "")))


def _fields_of(template: str, call: ast.Call) -> dict[object, str]:
    """Return the format of each argument of `template.format(...)`."""
    given = {str(place): each for place, each in enumerate(call.args)} | {
        k.arg: k.value for k in call.keywords
    }
    with suppress(ValueError):
        fields = [(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None]
        return {given.get(name or str(place)): spec or "" for place, (name, spec) in enumerate(fields)}
    return {}
