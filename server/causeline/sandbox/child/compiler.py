"""Says what this interpreter makes of a program's syntax, and what it offers. No program is executed."""

from __future__ import annotations

import _ast
import os
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .channel import Channel


def serve() -> None:
    channel = Channel()
    warnings.simplefilter("ignore")
    channel.send(ready=os.getpid())
    while request := channel.receive():
        try:
            channel.send(answer=_QUESTIONS[request["question"]](request["subject"]))
        except Exception:
            channel.send(answer=None)


def compile_error(source: str, flags: int = 0) -> dict[str, object] | None:
    try:
        compile(source, "<program>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return {
            "exception": type(error).__name__,
            "message": str(error.msg)[:2000],
            "line": _position(error.lineno),
            "column": _position(error.offset),
            "end_line": _position(getattr(error, "end_lineno", None)),
            "end_column": _position(getattr(error, "end_offset", None)),
        }
    except Exception as error:
        return {"exception": type(error).__name__, "message": str(error)[:2000]}
    return None


def _position(number: int | None) -> int | None:
    # CPython writes "unknown" as None, 0 or -1.
    return number if number is not None and number > 0 else None


def tree(source: str) -> object:
    return plain(compile(source, "<program>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True))


def plain(value: Any) -> object:
    """Return a syntax tree, or a part of one, as JSON can hold it."""
    kind = type(value)
    if isinstance(value, _ast.AST):
        fields = {name: plain(getattr(value, name, None)) for name in (*kind._fields, *kind._attributes)}
        return {"node": kind.__name__, "family": kind.__mro__[1].__name__, "fields": fields}
    if kind is list:
        return [plain(each) for each in value]
    if value is None or kind in (str, bool) or (kind is int and abs(value) < 1 << 53):
        return value
    text = hex(value) if kind is int else value.hex() if kind is bytes else repr(value)
    return {"literal": kind.__name__, "text": text}


def members(path: str) -> dict[str, str]:
    module, *names = path.split(".")
    owner = import_module(module)
    for name in names:
        owner = getattr(owner, name)
    return {name: str(getattr(getattr(owner, name, None), "__text_signature__", "")) for name in dir(owner)}


def public_names(name: str) -> list[str]:
    module = import_module(name)
    return [each for each in getattr(module, "__all__", dir(module)) if not each.startswith("_")]


_QUESTIONS: dict[str, Callable[[str], object]] = {
    "error": compile_error,
    "grammar_error": lambda source: compile_error(source, _ast.PyCF_ONLY_AST),
    "tree": tree,
    "members": members,
    "public_names": public_names,
}
