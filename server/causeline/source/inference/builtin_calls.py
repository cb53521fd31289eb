"""The results and errors of common built-in functions and methods, for inferred values."""

import ast
import builtins
import re
from collections.abc import Callable, Mapping, Sequence
from types import BuiltinFunctionType

from causeline.source.inference.sample_values import (
    Evaluation,
    attempt,
    is_harmless_text,
    is_known,
    sample_value,
)
from causeline.source.inference.values import (
    UNKNOWN,
    Origin,
    Value,
    container,
    escape,
    item_of,
    join_all,
    none_from,
)
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.scopes import Scopes

IN_PLACE_METHODS = frozenset({"append", "extend", "insert", "remove", "reverse", "sort", "clear"})
_FIXED_KINDS: Mapping[str, type] = {
    **dict.fromkeys(("int", "len", "ord"), int),
    **dict.fromkeys(("str", "chr", "bin", "hex", "oct", "repr"), str),
    **dict.fromkeys(("bool", "all", "any"), bool),
    "float": float,
    "range": range,
}
_COPIES: Mapping[str, type] = {"list": list, "sorted": list, "tuple": tuple}
_SAMPLED = frozenset(
    {*_FIXED_KINDS, *_COPIES, "abs", "round", "sum", "min", "max", "reversed", "enumerate", "zip"}
)
_WHOLE = ("floor", "ceil", "trunc", "factorial", "gcd", "lcm", "isqrt", "comb", "perm")
_DECIMAL = (
    *("sqrt", "pow", "exp", "log", "log2", "log10", "fabs", "fmod", "fsum", "hypot", "dist"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians"),
)
_KINDS: Mapping[tuple[str | None, str], type] = {
    **{("random", name): int for name in ("randint", "randrange")},
    **{("random", name): float for name in ("random", "uniform", "gauss")},
    **{("math", name): int for name in _WHOLE},
    **{("math", name): float for name in _DECIMAL},
}


def _input(prompt: object = "", /) -> None:
    """Stand in for `input`, with its signature."""


def _print(
    *values: object, sep: object = "", end: object = "", file: object = None, flush: object = 0
) -> None:
    """Stand in for `print`, with its signature."""


def builtin_value(node: ast.Name) -> Value:
    """Return the value of a built-in function's or plain class's name, or UNKNOWN for any other."""
    builtin = getattr(builtins, node.id, None)
    if isinstance(builtin, BuiltinFunctionType):
        return Value(BuiltinFunctionType, node, builtin=node.id)
    is_plain_class = isinstance(builtin, type) and node.id.islower()
    return Value(type, node, builtin=node.id) if is_plain_class else UNKNOWN


def takes_other_keywords(callee: Value, python: Python) -> bool:
    """Whether the student's version of a built-in has other parameters than ours, which then says nothing."""
    owner = f"builtins.{type(sample_value(callee.receiver)).__name__}" if callee.receiver else "builtins"
    ours, theirs = (each.members(owner).get(str(callee.builtin), "") for each in (OUR_PYTHON, python))
    return _keywords_in(ours) != _keywords_in(theirs)


def _keywords_in(signature: str) -> list[str]:
    return re.findall(r"(\w+)(?:=[^,]*)?[,)]", signature.rpartition("/")[2])


def call_builtin(
    node: ast.Call, name: str, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Evaluation | None:
    """Return the result of calling a built-in function, or None for one that isn't modelled."""
    if name in ("input", "print"):
        blanks = [Value(int)] * len(values)
        _, error = attempt(_input if name == "input" else _print, blanks, dict.fromkeys(keywords, Value(int)))
        typed = Value(str, node, Origin.TYPED_IN)
        return Evaluation(
            typed if name == "input" else none_from(node, Origin.PRINTED), error and TypeError()
        )
    if name == "map" and len(values) == 2 and values[0].builtin in _FIXED_KINDS and not values[0].receiver:
        return Evaluation(container(map, node, Value(_FIXED_KINDS[str(values[0].builtin)], node)))
    if name not in _SAMPLED or "key" in keywords:
        return None
    answer, error = _try_call(
        getattr(builtins, name), values, keywords, checks_value=name in ("int", "float")
    )
    if error:
        return Evaluation(error=error)
    if name in _FIXED_KINDS:
        is_same_text = name == "str" and len(values) == 1 and values[0].kind is str
        return Evaluation(values[0] if is_same_text else Value(_FIXED_KINDS[name], node))
    if name in _COPIES:
        return Evaluation(container(_COPIES[name], node, item_of(values[0]) if values else None))
    if name in ("min", "max") and values and not keywords:
        chosen = item_of(values[0]) if len(values) == 1 else join_all(list(values))
        return Evaluation((chosen or UNKNOWN).varying())
    if name in ("abs", "round") and isinstance(answer, int | float):
        return Evaluation(Value(type(answer), node))
    escape(*map(item_of, values))
    return Evaluation()


def call_method(
    node: ast.Call, method: Value, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Evaluation:
    """Return the result of calling a built-in method, and apply its change to the receiver's contents."""
    receiver, name = method.receiver, method.builtin
    assert receiver and name
    if receiver.kind is str and name not in ("format", "format_map"):
        return _call_text_method(node, receiver, name, values, keywords)
    if receiver.kind is not list or not receiver.contents or "key" in keywords:
        escape(receiver, *values)
        changes = name in ("sort", "add", "update", "clear")
        return Evaluation(none_from(node, Origin.CHANGED_IN_PLACE) if changes else UNKNOWN)
    _, error = _try_call(getattr(sample_value(receiver), name), values, keywords, checks_value=False)
    if name in ("append", "insert", "extend") and values:
        receiver.contents.add(item_of(values[-1]) if name == "extend" else values[-1])
    if name not in ("index", "count", "copy", "sort", "reverse"):
        receiver.contents.resize()
    if error:
        return Evaluation(error=error)
    if name in IN_PLACE_METHODS:
        return Evaluation(none_from(node, Origin.CHANGED_IN_PLACE))
    if name == "copy":
        return Evaluation(container(list, node, receiver.contents.item))
    return Evaluation(item_of(receiver) if name == "pop" else Value(int, node))


def _call_text_method(
    node: ast.Call, text: Value, name: str, values: Sequence[Value], keywords: Mapping[str, Value]
) -> Evaluation:
    is_split = name in ("split", "rsplit")
    answer, error = _try_call(getattr("1", name), values, keywords, checks_value=is_split)
    if error:
        return Evaluation(error=error)
    part = Value(str, text.source, text.origin) if text.origin is Origin.TYPED_IN else Value(str, node)
    if is_split or name == "splitlines":
        return Evaluation(container(list, node, part))
    if isinstance(answer, str) or name == "join":
        return Evaluation(part)
    return Evaluation(Value(type(answer), node) if isinstance(answer, int) else UNKNOWN)


def _try_call(
    function: Callable[..., object],
    values: Sequence[Value],
    keywords: Mapping[str, Value],
    *,
    checks_value: bool,
) -> tuple[object, Exception | None]:
    """Call a function on sample values. Return its result, and its error if the real call would raise it too.

    A TypeError counts. With `checks_value`, so does a ValueError when the only argument is a known text.
    """
    if not all(map(is_known, (*values, *keywords.values()))):
        return None, None
    answer, error = attempt(function, values, keywords)
    text = values[0].constant if len(values) == 1 and not keywords else None
    is_exact = checks_value and isinstance(text, str) and is_harmless_text(text)
    holds = isinstance(error, TypeError) or (is_exact and isinstance(error, ValueError))
    # `ord` depends on the text's length, and a sample's length says nothing of the real one.
    if function is ord and values and values[0].kind is str:
        holds = False
    return answer, error if holds else None


def library_result_kind(scopes: Scopes, callee: ast.expr) -> type | None:
    """Return the kind of number that a function imported from `math` or `random` returns, if it is listed."""
    name = callee.value if isinstance(callee, ast.Attribute) else callee
    variable = scopes.variable.get(name) if isinstance(name, ast.Name) else None
    if not variable or len(variable.bindings) > 1 or not isinstance(alias := variable.bindings[0], ast.alias):
        return None
    match scopes.parent[alias], callee:
        case ast.Import(), ast.Attribute(attr=function):
            return _KINDS.get((alias.name, function))
        case ast.ImportFrom(module=module, level=0), ast.Name():
            return _KINDS.get((module, alias.name))
    return None
