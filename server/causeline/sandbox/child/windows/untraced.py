"""Pauses tracing, which triples the cost of a call, in code that is not the student's."""

from __future__ import annotations

import sys
from typing import Any, Callable, TypeVar

_Result = TypeVar("_Result")


def untraced(function: Callable[..., _Result], /, *arguments: Any, **options: Any) -> _Result:
    if (tracer := sys.gettrace()) is None:
        return function(*arguments, **options)
    sys.settrace(None)
    try:
        return function(*arguments, **options)
    finally:
        sys.settrace(tracer)
