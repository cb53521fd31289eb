"""Follows a program without running it: which names have values where, and of what kind.

It is no type checker. It knows literals, `input()`, the common built-ins and the student's own functions, and
calls everything else unknown, which never fails. The rules and the model's input are read off its record.
"""

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from causeline.source.external_names import ExternalNames
from causeline.source.inference.calls import enter
from causeline.source.inference.expressions import evaluate
from causeline.source.inference.statements import execute
from causeline.source.inference.values import UNKNOWN, Value, let_go
from causeline.source.inference.visits import Context, Visit
from causeline.source.inference.walk import Walk
from causeline.source.queries import parameters_of
from causeline.source.scopes import Function, Scopes

# Past this many steps, calls are no longer followed and loops get one rough pass.
_BASE_STEPS = 5000
_STEPS_PER_NODE = 4


@dataclass(frozen=True)
class Flow:
    scopes: Scopes
    external: ExternalNames
    visits: Sequence[Visit]
    """In the order that the program would run, then those of the functions that it never calls."""

    @cached_property
    def visits_of(self) -> Mapping[ast.AST, list[Visit]]:
        """The visits of each node, or of each action that a statement does with one."""
        grouped: dict[ast.AST, list[Visit]] = defaultdict(list)
        for visit in self.visits:
            grouped[visit.node if isinstance(visit.action, ast.cmpop) else visit.action].append(visit)
        return dict(grouped)

    @cached_property
    def failures(self) -> list[Visit]:
        """The first failing visit of each node. One that also succeeds may be guarded, and doesn't count."""
        succeeding = {(visit.node, visit.action) for visit in self.visits if not visit.error}
        failures: dict[ast.AST, Visit] = {}
        for visit in self.visits:
            is_doubtful = visit.context.is_conditional and (visit.node, visit.action) in succeeding
            if visit.error and not visit.is_caught and not is_doubtful:
                failures.setdefault(visit.node, visit)
        return list(failures.values())

    def value_of(self, node: ast.AST) -> Value:
        """A node's first value, if it is of the same kind every time."""
        values = [visit.value for visit in self.visits_of.get(node, ())]
        return values[0] if values and all(value.kind is values[0].kind for value in values) else UNKNOWN


def follow(scopes: Scopes, external: ExternalNames) -> Flow:
    """Walk a program, and return the record. `Program.flow` keeps it."""
    steps = _BASE_STEPS + _STEPS_PER_NODE * len(scopes.scope_of)
    walk = Walk(scopes, external, execute, steps, frames=[scopes.module])
    # What was seen before an absurdly deep expression still holds.
    with suppress(RecursionError):
        execute(walk, scopes.tree.body)
        _walk_uncalled(walk)
    return Flow(scopes, external, walk.visits)


def _walk_uncalled(walk: Walk) -> None:
    for variable, value in (walk.state or {}).items():
        # A variable that only ever holds None is waiting to be set from outside.
        if variable.is_read_from_inside and len(variable.bindings) == 1 and value.constant is not None:
            walk.settled[variable] = let_go(value) if value.contents else value.varying()
    for node, scope in walk.scopes.opened_by.items():
        if node in walk.entered or not isinstance(node, Function | ast.Lambda):
            continue
        walk.state, walk.frames, walk.context = {}, [], Context(is_conditional=True)
        if isinstance(node, ast.Lambda):
            walk.frames.append(scope)
            for parameter in parameters_of(node.args):
                walk.bind(parameter, UNKNOWN)
            evaluate(walk, node.body)
        else:
            enter(walk, node, {})
