"""Explains a module that is missing, or shadowed by one of the student's files."""

import re

from causeline.core import Mistake
from causeline.sandbox import Author
from causeline.source.queries import imported_modules
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.rules import newer_names
from causeline.stages.rules.habits import RENAMED_MODULES
from causeline.stages.rules.shadowing import RULE, file_named, is_module_name
from causeline.stages.run.skip_reasons import intended_module, missing_module

_LACKS_A_NAME = (
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<owner>\w+)'"),
    re.compile(r"(?:module |type object )?'(?P<owner>\w+)'(?: object)? has no attribute '(?P<name>\w+)'"),
)
_MODULE_LACKS = (
    re.compile(r"module '(?P<name>\w+)' (?:from '.*' )?has no attribute '(?P<missing>\w+)'"),
    re.compile(
        r"cannot import name '(?P<missing>\w+)' from (?:partially initialized module )?'(?P<name>\w+)'"
    ),
    re.compile(r"No module named '(?P<name>\w+)\.(?P<missing>\w+)'; '\w+' is not a package"),
)


def blame_module(context: CrashContext) -> Mistake | None:
    name = missing_module(context.failure.run.outcome)
    near = name and intended_module(name)
    if not name or not near:
        return None
    rule, variant = ("wrong-import", "renamed") if name in RENAMED_MODULES else ("no-such-module", "")
    return context.blame(rule, None, variant, name=name, near=near)


def blame_shadowing(context: CrashContext) -> Mistake | None:
    """Explain a shadowed module, even one that only a library imports, as `fractions` does `numbers`."""
    lack = next(filter(None, (pattern.search(context.crash.message) for pattern in _MODULE_LACKS)), None)
    path = context.failure.run.job.path
    if not lack or not is_module_name(lack["name"]) or not (file := file_named(lack["name"], path)):
        return None
    imports = ((node, module) for node in context.scopes.nodes() for module in imported_modules(node))
    statement = next((node for node, module in imports if module.partition(".")[0] == lack["name"]), None)
    variant = "indirect" if not statement else "itself" if path and file.name == path.name else ""
    return context.blame(RULE, statement, variant, **lack.groupdict())


def blame_version(context: CrashContext) -> Mistake | None:
    """Explain a name that a module or a built-in type has only in a newer Python."""
    lack = next(filter(None, (pattern.match(context.crash.message) for pattern in _LACKS_A_NAME)), None)
    if not lack or context.crash.raised_in is not Author.PROGRAM:
        return None
    if file_named(lack["owner"], context.failure.run.job.path):
        return None
    facts = newer_names.facts_if_newer(f"{lack['owner']}.{lack['name']}", context.program.python)
    return context.blame(newer_names.RULE, None, "", **facts) if facts else None
