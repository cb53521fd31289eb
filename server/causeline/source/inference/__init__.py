"""Abstract interpretation: which names have values where, and of what kind, without running the program.

`follow` walks the program in the order that it would run, down both sides of each branch and into the
student's functions (`statements`, `expressions`, `calls`, with their state in `walk`). Each variable holds a
`Value`, which says what is known of it. Whether an operation fails is found by trying it on sample values
(`operators`, `builtin_calls`). Each name read and each operation leaves a `Visit`, and `Flow` holds them all.
`libraries` adds tables and arrays, and `texts` what is known of a text's form.
`conditions` says which answers a test can give.
The rules and the model's input are built from those: start at `Flow.failures` and `Flow.value_of`.

This is no type checker. It knows literals, `input()`, the common built-ins, the student's own functions and
the everyday parts of the data libraries. Everything else is unknown, and an operation on an unknown value
never fails.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from causeline.source.external_names import ExternalNames
from causeline.source.inference.calls import enter
from causeline.source.inference.comparisons import Comparison, find_comparisons
from causeline.source.inference.conditions import Conditions
from causeline.source.inference.expressions import evaluate
from causeline.source.inference.libraries import DATA_LIBRARIES
from causeline.source.inference.statements import execute
from causeline.source.inference.values import UNKNOWN, Value, constant, escape
from causeline.source.inference.visits import Context, Visit
from causeline.source.inference.walk import Walk
from causeline.source.linking import statements_of
from causeline.source.queries import is_main_guard, parameters_of
from causeline.source.scopes import Function, Scopes

if TYPE_CHECKING:
    from causeline.source.inference.libraries.disk import Disk

FindDisk = Callable[[], "Disk | None"]

# Past this many steps, calls are no longer followed and loops get one rough pass.
_BASE_STEPS = 5000
_STEPS_PER_NODE = 4


@dataclass(frozen=True)
class Flow:
    """The result of inference for one program."""

    scopes: Scopes
    external: ExternalNames
    visits: Sequence[Visit]
    """Every visit in the order that the program would run, then those of functions that it never calls."""
    swallowed: Sequence[Visit] = ()
    """The faults inside libraries that always happen, and that an `except` hides."""

    @cached_property
    def visits_of(self) -> Mapping[ast.AST, list[Visit]]:
        """The visits by node. Looping is filed under the `for` or comprehension, not under the iterable."""
        grouped: dict[ast.AST, list[Visit]] = defaultdict(list)
        for visit in self.visits:
            grouped[visit.node if isinstance(visit.action, ast.cmpop) else visit.action].append(visit)
        return dict(grouped)

    @cached_property
    def failures(self) -> list[Visit]:
        """The first uncaught failure of each node, except conditional ones at a node that also succeeds."""
        succeeding = {(visit.node, visit.action) for visit in self.visits if not visit.error}
        failures: dict[ast.AST, Visit] = {}
        for visit in self.visits:
            is_doubtful = visit.context.is_conditional and (visit.node, visit.action) in succeeding
            if visit.error and not visit.is_caught and not is_doubtful:
                failures.setdefault(visit.node, visit)
        return list(failures.values())

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self.scopes)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The places where two values are tested for equality, demonstrations aside."""
        return list(find_comparisons(self))

    @cached_property
    def stores_of(self) -> Mapping[str, list[ast.Attribute]]:
        """The attributes that are assigned, by name."""
        stores: dict[str, list[ast.Attribute]] = defaultdict(list)
        for node in self.scopes.placed:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                stores[node.attr].append(node)
        return dict(stores)

    def values_of(self, node: ast.AST) -> list[Value]:
        """Return an expression's value at each visit. A constant, which leaves no visit, has its one."""
        if isinstance(node, ast.Constant):
            return [constant(node.value, node)]
        return [visit.value for visit in self.visits_of.get(node, ())]

    def value_of(self, node: ast.AST) -> Value:
        """Return a node's first value if it has the same kind at every visit, or else UNKNOWN."""
        values = [visit.value for visit in self.visits_of.get(node, ())]
        return values[0] if values and all(value.kind is values[0].kind for value in values) else UNKNOWN


def follow(scopes: Scopes, external: ExternalNames, find_disk: FindDisk | None = None) -> Flow:
    """Walk a program and return what was inferred. Use `Program.flow`, which caches it."""
    steps = _BASE_STEPS + _STEPS_PER_NODE * len(scopes.scope_of)
    walk = Walk(scopes, external, execute, steps, frames=[scopes.module])
    if not DATA_LIBRARIES.isdisjoint(external.libraries):
        from causeline.source.inference.libraries.calling import Caller
        from causeline.source.inference.libraries.operations import Libraries

        caller = Caller(scopes, external, find_disk or (lambda: None), walk.entered)
        walk.libraries = Libraries(scopes, caller, lambda: walk.context)
    # What was seen before an absurdly deep expression still holds.
    with suppress(RecursionError):
        execute(walk, [*_imported_statements(scopes), *scopes.script])
        _walk_uncalled(walk)
    return Flow(scopes, external, walk.visits, walk.swallowed)


def _imported_statements(scopes: Scopes) -> list[ast.stmt]:
    """Return what a project's other files do when they are imported, the innermost import first."""
    parts = (part for part in reversed(scopes.parts[1:]) if not part.is_test)
    return [each for part in parts for each in statements_of(scopes.tree, part) if not is_main_guard(each)]


def _walk_uncalled(walk: Walk) -> None:
    """Walk each function and lambda that no call entered, with unknown arguments."""
    for variable, value in (walk.state or {}).items():
        # A variable that only ever holds None is a placeholder that other code will set.
        if variable.is_read_from_inside and len(variable.bindings) == 1 and value.constant is not None:
            # Nothing says when the function is called, and so what a table holds by then.
            if value.data:
                value.data.forget()
            walk.module_values[variable] = escape(value) if value.contents else value.varying()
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
