"""Why a program is not to be run at all."""

import ast

from causeline.core.diagnosis import RunStatus
from causeline.core.levels import RunLevel
from causeline.pipeline.context import Context
from causeline.source.external_names import BUILTIN_NAMES, names_defined_by
from causeline.source.scopes import Scopes
from causeline.stages.run.observing import Observations
from causeline.stages.syntax.parsed import Parsed


def hindrance(context: Context, parsed: Parsed) -> Observations | None:
    settings = context.settings
    if context.problem:
        return Observations(RunStatus.UNAVAILABLE)
    if settings.run_limit is RunLevel.NEVER:
        return Observations(RunStatus.RESTRICTED)
    if settings.run is RunLevel.NEVER:
        return Observations(RunStatus.NOT_ALLOWED)
    # A run would show a NameError that the student never meets, and stand-ins would show other false errors.
    missing = _missing(context)
    if missing and (name := _first_used(parsed.program.tree, missing)):
        return Observations(RunStatus.PREDEFINED, name)
    return None


def hindrance_met(context: Context, observed: Observations) -> Observations | None:
    """Only a run shows that a neighbouring module, or a test, uses a predefined name."""
    crashes = {str(run.outcome.crash) for run in (*observed.runs, *(each.run for each in observed.failures))}
    for name in sorted(_missing(context)):
        if any(crash.startswith(f"NameError: name '{name}' is not") for crash in crashes):
            return Observations(RunStatus.PREDEFINED, name)
    return None


def _missing(context: Context) -> set[str]:
    names = set(context.settings.predefined) - BUILTIN_NAMES
    return names - names_defined_by(context.prelude) if names else names


def _first_used(tree: ast.Module, names: set[str]) -> str | None:
    """The first of the names that the program uses without defining it."""
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names]
    try:
        variables = Scopes(tree).variable
    except RecursionError:
        variables = {}
    free = (node for node in uses if node not in variables)
    first = min(free, key=lambda node: (node.lineno, node.col_offset), default=None)
    return first.id if first else None
