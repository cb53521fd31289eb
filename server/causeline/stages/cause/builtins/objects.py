"""Explains a missing or misused attribute, above all on an object of the student's own class."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.core import Line, Mistake, near_word
from causeline.sandbox.trace import Event
from causeline.source.queries import called_method, is_stored
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns.classes import class_named, family_of, stored_on_self
from causeline.stages.rules.kinds import term_for

_MOST_LISTED = 10
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute")


def blame_member(context: CrashContext, node: ast.Attribute, owner: Event) -> Mistake:
    classes = _class_and_bases(context, owner.value.kind) if _is_own(context, owner) else []
    mistake = _missing(context, node, classes, owner.value.members, may_list=owner.value.kind != "type")
    if mistake.rule != "no-such-member" or mistake.variant or owner.value.kind in ("module", "type"):
        return mistake
    return replace(mistake, variant="kind", facts={**mistake.facts, "kind": term_for(owner.value.kind)})


def blame_unseen_member(context: CrashContext) -> Mistake | None:
    """Explain a missing attribute from its class's code, where only a traceback names that class."""
    found = _NO_ATTRIBUTE.match(context.crash.message)
    classes = _class_and_bases(context, found[1]) if found else []
    if not classes or not isinstance(context.node, ast.Attribute):
        return None
    methods = [method for each in classes for method in _methods(each)]
    stored = (name for each in methods for name in stored_on_self(each))
    names = sorted({*stored, *(each.name for each in methods)})
    return _missing(context, context.node, classes, names, may_list=False)


def _missing(
    context: CrashContext,
    node: ast.Attribute,
    classes: Sequence[ast.ClassDef],
    members: Sequence[str],
    *,
    may_list: bool,
) -> Mistake:
    """`classes` are the student's own that the object belongs to, and `members` the names that it has."""
    name, near = node.attr, near_word(node.attr, members)
    facts = {"owner": context.code(node.value), "name": name, "near": near or ""}
    if (method := _misspelt_initialiser(classes)) and _stores(method, name):
        return context.blame("misspelt-init", method, method=method.name, **facts)
    initialisers = [
        (each, method) for each in classes for method in _methods(each) if method.name == "__init__"
    ]
    if initialisers and not _calls_an_initialiser(own := initialisers[0][1]):
        for parent, inherited in initialisers[1:]:
            if _stores(inherited, name):
                return context.blame("no-such-member", own, "no-super", parent=parent.name, **facts)
    methods = [method for each in classes for method in _methods(each)]
    is_assigned = any(_stores(method, name) for method in methods)
    for method in [method for _, method in initialisers] + ([] if is_assigned else methods):
        local = context.scopes.opened_by[method].variables.get(name)
        for binding in local.bindings if local and not _stores(method, name) else ():
            if isinstance(statement := context.scopes.parent[binding], ast.Assign):
                return context.blame("no-such-member", statement, "no-self", method=method.name, **facts)
    inner = (node for method in methods for node in method.body if isinstance(node, ast.FunctionDef))
    if nested := next((each for each in inner if each.name == name), None):
        outer = getattr(context.scopes.parent[nested], "name", "")
        return context.blame("no-such-member", nested, "nested", method=outer, **facts)
    for _, method in initialisers:
        stores, call = _stores(method, name), _line_running_in(context, method)
        if stores and call and call < stores[0].lineno:
            return context.blame("no-such-member", stores[0], "too-early", call_line=Line(call), **facts)
    is_private = name.startswith("__") and not name.endswith("__")
    homes = [each for each in classes if _stores(each, name) or name in (m.name for m in _methods(each))]
    if is_private and homes and homes[0] not in context.scopes.ancestors(node):
        return context.blame("no-such-member", None, "private", parent=homes[0].name, **facts)
    outside = (each for each in context.program.tree.body if isinstance(each, ast.FunctionDef))
    stray = next((each for each in outside if each.name == name and each.args.args), None)
    if classes and stray and stray.args.args[0].arg == "self":
        return context.blame("no-such-member", stray, "outside", parent=classes[0].name, **facts)
    is_set_elsewhere = is_assigned or (not near and classes and name in context.scopes.assigned_attributes)
    variant = "unset" if is_set_elsewhere else "near" if near else ""
    if not variant and may_list and 0 < len(members) <= _MOST_LISTED:
        return context.blame("no-such-member", None, "listed", members=", ".join(members), **facts)
    return context.blame("no-such-member", None, variant, **facts)


def _line_running_in(context: CrashContext, method: ast.FunctionDef) -> int | None:
    """Return the line that a method had reached when the program crashed, if it was running."""
    lines = (frame.line for frame in context.crash.frames if frame.function == method.name)
    return next((line for line in lines if method.lineno < line <= (method.end_lineno or 0)), None)


def blame_call(context: CrashContext) -> Mistake | None:
    """Explain a class that takes no arguments because `__init__` is misspelt, or a called attribute."""
    message = context.crash.message
    if message.endswith("() takes no arguments"):
        owner = message.partition("(")[0]
        method = _misspelt_initialiser(_class_and_bases(context, owner))
        if method:
            return context.blame("misspelt-init", method, "arguments", method=method.name, owner=owner)
    match context.node:
        case ast.Call(ast.Attribute(value, name) as callee) if message.endswith("object is not callable"):
            event = context.trace.value_of(value)
            if not event or not _is_own(context, event):
                return None
            methods = [
                method for each in _class_and_bases(context, event.value.kind) for method in _methods(each)
            ]
            hidden = next((m for m in methods if m.name == name and not m.decorator_list), None)
            stores = [store for method in methods for store in _stores(method, name)]
            stores = stores or _stores(context.scopes.module.node, name)
            facts = {"name": name, "attribute": context.code(callee)}
            if hidden and stores:
                return context.blame(
                    "attribute-called", stores[0], "hides", def_line=Line(hidden.lineno), **facts
                )
            return context.blame("attribute-called", None, **facts)
    return None


def _is_own(context: CrashContext, event: Event) -> bool:
    """Whether a value is of one of the student's classes, in whichever module."""
    job, library = context.failure.run.job, event.value.library
    paths = [*filter(None, [job.path]), *(part.path for part in job.parts)]
    return library in ("__main__", "main") or any(library in path.with_suffix("").parts for path in paths)


def _class_and_bases(context: CrashContext, name: str) -> list[ast.ClassDef]:
    """Return the student's class of that name, then the student's classes that it inherits from."""
    return family_of(context.scopes, class_named(context.scopes, name))


def _methods(definition: ast.ClassDef) -> Iterator[ast.FunctionDef]:
    return (node for node in definition.body if isinstance(node, ast.FunctionDef))


def _stores(block: ast.AST, name: str) -> list[ast.Attribute]:
    """Return the assignments that would create the attribute. An update such as `+=` can't."""
    updated = {node.target for node in ast.walk(block) if isinstance(node, ast.AugAssign)}
    return [
        node
        for node in ast.walk(block)
        if isinstance(node, ast.Attribute) and is_stored(node)
        if node.attr == name and node not in updated
    ]


def _misspelt_initialiser(classes: Sequence[ast.ClassDef]) -> ast.FunctionDef | None:
    for definition in classes:
        methods = {method.name.strip("_"): method for method in _methods(definition)}
        if any(method.name == "__init__" for method in _methods(definition)):
            continue
        # Other languages name it after its class.
        names = ("init", near_word("init", methods), definition.name, "constructor")
        for method in (methods[name] for name in names if name in methods):
            if not any(isinstance(node, ast.Return) and node.value for node in ast.walk(method)):
                return method
    return None


def _calls_an_initialiser(method: ast.FunctionDef) -> bool:
    return any(called_method(node) == "__init__" for node in ast.walk(method))
