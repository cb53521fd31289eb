"""Answers questions about an installed library. This text is run as a job, with no code of the student's.

A question is a path such as "sklearn.svm.SVC().fit", where "()" stands for any instance of a class. A space,
a parameter, a space and a literal may follow, to ask whether that argument is accepted.
"""

from __future__ import annotations

import ast
import difflib
import dis
import importlib
import inspect
import json
import warnings
from collections.abc import Iterator
from functools import cache
from types import CodeType, ModuleType
from typing import Any

_MISSING = object()
_SETTING_BY_NAME = {"setattr", "__dict__", "vars"}
_NOT_IMPORTED = ("_", "conftest", "test", "setup", "f2py", "distutils", "backend", "sphinxext")


def main(questions: list[str]) -> None:
    warnings.simplefilter("ignore")
    answers, libraries = {}, {}
    for question in questions:
        name = library_of(question)
        try:
            library = importlib.import_module(name)
            libraries[name] = {"version": library.__version__, "file": library.__file__}
            answers[question] = _answer(*question.split(" ", 2))
        except Exception:
            answers[question] = {}
    print("\n" + json.dumps({"libraries": libraries, "answers": answers}))


def library_of(question: str) -> str:
    return question.partition(".")[0].replace("mpl_toolkits", "matplotlib")


def _answer(path: str, parameter: str = "", value: str = "") -> dict[str, Any]:
    first, *steps = path.split(".")
    found, is_instance = importlib.import_module(first), False
    for number, step in enumerate(steps, 1):
        owner, name = found, step.removesuffix("()")
        if is_instance and not inspect.isclass(owner):
            return {}
        found = _member(owner, name)
        if found is _MISSING:
            return _missing(owner, name, is_instance) if number == len(steps) else {}
        # What an instance's attribute holds can't be seen on its class.
        if is_instance and (number < len(steps) or not inspect.isroutine(found)):
            return {}
        is_instance = step != name
    if parameter:
        return {"refusal": _refusal(path, found, parameter, ast.literal_eval(value))}
    return {"keywords": _keywords(found)}


def _member(owner: Any, name: str) -> Any:
    found = getattr(owner, name, _MISSING)
    if found is _MISSING and isinstance(owner, ModuleType) and hasattr(owner, "__path__"):
        if name.startswith(_NOT_IMPORTED):
            raise ImportError(name)
        try:
            return importlib.import_module(f"{owner.__name__}.{name}")
        except ModuleNotFoundError as error:
            if error.name != f"{owner.__name__}.{name}":
                raise
    return found


def _missing(owner: Any, name: str, is_instance: bool) -> dict[str, Any]:
    names, is_open = set(dir(owner)), False
    if is_instance:
        stored, is_open = _instance_attributes(owner)
        # Their `__getattr__` gives only columns and rows.
        is_labelled = owner.__module__.startswith("pandas")
        if name in stored:
            return {"setter": f"set_{name}" if f"set_{name}" in names else ""}
        if hasattr(owner, "__getattr__") and not is_labelled:
            return {}
        names, is_open = names | stored, is_open and not is_labelled
    elif not isinstance(owner, ModuleType):
        return {}
    public = sorted(each for each in names if not each.startswith("_"))
    longer = [each for each in (f"set_{name}", f"{name}_out", name.removeprefix("set_")) if each in names]
    near = longer or difflib.get_close_matches(name, public, 1, 0.8)
    return {"is_missing": True, "is_open": is_open, "owner": owner.__name__, "near": [*near, ""][0]}


@cache
def _instance_attributes(kind: type) -> tuple[frozenset[str], bool]:
    """Return the attributes that a class's methods assign, and whether an instance may have yet others."""
    stored, is_open = set(), False
    for each in kind.__mro__[:-1]:
        stored.update(vars(each).get("__annotations__", ()))
        for member in vars(each).values():
            for function in _wrappers(getattr(member, "fget", member)):
                code = getattr(function, "__code__", None)
                if isinstance(code, CodeType):
                    stored.update(i.argval for i in dis.get_instructions(code) if i.opname == "STORE_ATTR")
                    is_open |= not _SETTING_BY_NAME.isdisjoint(code.co_names)
    is_compiled = not inspect.isfunction(inspect.getattr_static(kind, "__init__"))
    return frozenset(stored), is_open or (is_compiled and kind.__dictoffset__ != 0)


def _wrappers(function: Any) -> Iterator[Any]:
    for _ in range(10):
        yield function
        function = getattr(function, "__wrapped__", None)
        if function is None:
            return


def _keywords(function: Any) -> list[str] | None:
    """Return the names that a function takes, or None if it may take any."""
    is_class = inspect.isclass(function)
    *outer, inner = _wrappers(function.__init__ if is_class else function)
    if not inspect.isfunction(inner) or (is_class and inspect.isfunction(function.__new__)):
        return None
    parameters = [
        *inspect.signature(inner).parameters.values(),
        *inspect.signature(function).parameters.values(),
    ]
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return None
    names = {each.name for each in parameters}
    # A wrapper may take an old name, which it then mentions.
    for wrapper in filter(inspect.isfunction, outer):
        code = wrapper.__code__
        names.update(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        for held in (*code.co_consts, *(cell.cell_contents for cell in wrapper.__closure__ or ())):
            several = held if isinstance(held, (list, tuple, set, dict)) else [held]
            names.update(each for each in several if isinstance(each, str) and each.isidentifier())
    return sorted(names - {"self"})


def _refusal(path: str, function: Any, parameter: str, value: object) -> str:
    """Return why the library's own test refuses an argument, or "" if it doesn't."""
    if path.startswith("sklearn"):
        checking = importlib.import_module("sklearn.utils._param_validation")
        constraints = getattr(function, "_parameter_constraints", None) or function._skl_parameter_constraints
        try:
            checking.validate_parameter_constraints(constraints, {parameter: value}, function.__name__)
        except checking.InvalidParameterError as error:
            return str(error)
    elif parameter == "style":
        # The student may have styles of their own, so only a name that is nearly a known one is refused.
        styles = [*importlib.import_module("matplotlib.style").available, "default"]
        text = str(value).replace("seaborn", "seaborn-v0_8")
        near: list[str] = difflib.get_close_matches(text, styles, 1, 0.7)
        if near and value not in styles:
            return near[0]
    elif not importlib.import_module("matplotlib.colors").is_color_like(value):
        names = importlib.import_module("matplotlib.colors").CSS4_COLORS
        return "".join(difflib.get_close_matches(str(value).lower(), names, 1, 0))
    return ""
