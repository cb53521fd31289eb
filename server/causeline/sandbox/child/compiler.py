"""Gives this interpreter's verdict on a program's syntax. Nothing is executed."""

from __future__ import annotations

import os
import warnings

from .channel import Channel


def serve() -> None:
    channel = Channel()
    warnings.simplefilter("ignore")
    channel.send(ready=os.getpid())
    while request := channel.receive():
        channel.send(error=compile_error(request["source"]))


def compile_error(source: str) -> dict[str, object] | None:
    try:
        compile(source, "<program>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return {
            "exception": type(error).__name__,
            "message": str(error.msg)[:2000],
            "line": _position(error.lineno),
            "column": _position(error.offset),
            "end_line": _position(getattr(error, "end_lineno", None)),
            "end_column": _position(getattr(error, "end_offset", None)),
        }
    except (ValueError, RecursionError, MemoryError, OverflowError, SystemError) as error:
        return {"exception": type(error).__name__, "message": str(error)[:2000]}
    return None


def _position(number: int | None) -> int | None:
    # CPython writes "unknown" as None, 0 or -1.
    return number if number is not None and number > 0 else None
