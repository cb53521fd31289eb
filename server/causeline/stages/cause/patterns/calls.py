"""Explains a call that doesn't fit the student's own function, above all by the way `self` is passed."""

import ast
import re

from causeline.core import Fact, Line, Mistake
from causeline.sandbox import Author
from causeline.source.queries import called, has_starred, is_call_of, is_name, positional_parameters
from causeline.source.scopes import Function
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import is_open_to_explanation
from causeline.stages.cause.patterns.classes import (
    class_meant,
    class_named,
    decorators_of,
    function_named,
    method_of,
    stored_class,
)
from causeline.stages.cause.patterns.places import operations_in, part_of

_MISFIT = re.compile(r"(?P<function>[\w.<>]+)\(\) (?P<complaint>(?:takes|missing|got) .*)")
_PROBLEMS = {
    "too-many": r"takes .*positional arguments? but (?P<given>\d+) ",
    "missing": r"missing \d+ required",
    "unknown-keyword": r"got an unexpected keyword",
    "twice": r"got multiple values",
}
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "abstractmethod", "override"}


def blame_misfit(context: CrashContext) -> Mistake | None:
    found = _MISFIT.match(context.crash.message)
    if not found or context.crash.raised_in is not Author.PROGRAM or not is_open_to_explanation(context):
        return None
    problems = ((name, re.match(pattern, found["complaint"])) for name, pattern in _PROBLEMS.items())
    problem, details = next((pair for pair in problems if pair[1]), ("", None))
    calls = [context.node] if isinstance(context.node, ast.expr) else operations_in(context.node)
    fitting = [
        (call, function)
        for call in calls
        if isinstance(call, ast.Call) and (function := _function_called(context, call, found["function"]))
    ]
    if not details or len(fitting) != 1:
        return None
    [(call, function)] = fitting
    parameters = [each.arg for each in positional_parameters(function)]
    is_bound = _is_bound(context, call, function)
    facts: dict[str, Fact] = {
        "function": context.code(call.func),
        "method": function.name,
        "def_line": Line(function.lineno),
        "parameters": ", ".join(parameters[is_bound:]),
        "taken": max(len(parameters) - is_bound, 0),
        "given": int(details.groupdict().get("given", 0)) - is_bound,
        "name": ", ".join(re.findall(r"'(\w+)'", found["complaint"].partition(". Did you")[0])),
        "owner": context.code(part_of(call, "owner") or call.func),
    }
    if about_self := _about_self(context, call, function, problem, facts):
        return about_self
    is_one_over = problem == "too-many" and facts["given"] == len(parameters)
    if is_one_over and is_bound and parameters[:1] not in (["self"], ["cls"]):
        return context.blame("argument-count", function, "no-self", **facts)
    if function.args.kwonlyargs and problem != "too-many":
        facts["parameters"] = ", ".join([*parameters[is_bound:], *(a.arg for a in function.args.kwonlyargs)])
    variant = "takes-none" if problem == "too-many" and not facts["taken"] else problem
    if problem == "too-many" and function.args.kwonlyargs:
        variant = "by-name"
    return context.blame("argument-count", None, variant, **facts)


def _function_called(context: CrashContext, call: ast.Call, qualified: str) -> Function | None:
    """Return the function that Python's message names, if this call itself calls it."""
    scopes, name = context.scopes, qualified.rpartition(".")[2]
    made = class_meant(scopes, call.func)
    if name == "__init__" and made:
        function = method_of(scopes, made, name)
        is_the_one = "." not in qualified or function is function_named(scopes, qualified)
        return function if is_the_one else None
    function = function_named(scopes, qualified) or _method_in_old_python(context, call, name)
    is_plain = function and called(call) == name and decorators_of(function) <= _PLAIN_DECORATORS
    return function if is_plain else None


def _method_in_old_python(context: CrashContext, call: ast.Call, name: str) -> Function | None:
    """Return a method by its object, as Python 3.9 doesn't say which class it is in."""
    scopes, owner = context.scopes, part_of(call, "owner")
    if owner and is_call_of(owner, "super"):
        own = next(scopes.enclosing(call, ast.ClassDef), None)
        return method_of(scopes, class_meant(scopes, own.bases[0]), name) if own and own.bases else None
    event = owner and context.trace.value_of(owner)
    meant = class_meant(scopes, stored_class(context, owner) or owner)
    return method_of(scopes, meant or (class_named(scopes, event.value.kind) if event else None), name)


def _is_bound(context: CrashContext, call: ast.Call, function: Function) -> bool:
    """Whether Python itself passes the first value."""
    owner, decorators = part_of(call, "owner"), decorators_of(function)
    if not isinstance(context.scopes.parent[function], ast.ClassDef) or "staticmethod" in decorators:
        return False
    if "classmethod" in decorators or called(call) != function.name:
        return True
    return bool(owner) and not (class_meant(context.scopes, owner) or stored_class(context, owner))


def _about_self(
    context: CrashContext, call: ast.Call, function: Function, problem: str, facts: dict[str, Fact]
) -> Mistake | None:
    """Return the mistake if the object is passed twice, or not at all."""
    scopes, owner = context.scopes, part_of(call, "owner")
    first = next((each.arg for each in positional_parameters(function)), "")
    definition = scopes.parent[function]
    if not isinstance(definition, ast.ClassDef) or first not in ("self", "cls") or has_starred(call.args):
        return None
    given = call.args[0] if call.args else None
    if _is_bound(context, call, function):
        is_object = given and (is_name(given, first) or context.code(given) == facts["owner"])
        is_one_over = problem == "twice" or facts["given"] == len(positional_parameters(function))
        if given and is_object and is_one_over:
            return context.blame("object-for-self", None, "twice", value=context.code(given), **facts)
        return None
    event = given and context.trace.value_of(given)
    is_given = given and (is_name(given, first) or (event and class_named(scopes, event.value.kind)))
    if problem != "missing" or not owner:
        return None
    facts = {**facts, "first": first, "class": definition.name}
    if "staticmethod" in decorators_of(function):
        return context.blame("object-for-self", function, "static", **facts)
    if stored := stored_class(context, owner):
        return context.blame("class-without-brackets", stored, **facts | {"class": context.code(stored)})
    if is_given:
        return None
    if first == "cls":
        return context.blame("object-for-self", function, "class-method", **facts)
    is_in_child = any(each is not definition and each.bases for each in scopes.enclosing(call, ast.ClassDef))
    is_inherited = is_in_child and function.name == getattr(scopes.frame_of(call), "name", "")
    return context.blame("object-for-self", None, "parent" if is_inherited else "", **facts)
