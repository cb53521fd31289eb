"""`Walk`: the mutable state of inference while it goes through a program."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress, filterfalse
from operator import is_not
from typing import TYPE_CHECKING, Any

from causeline.source.external_names import ExternalNames
from causeline.source.inference.sample_values import Evaluation
from causeline.source.inference.values import CRASHED, UNKNOWN, Origin, Value, escape, join
from causeline.source.inference.visits import Context, Visit
from causeline.source.scopes import Scope, Scopes, Variable

if TYPE_CHECKING:
    from causeline.source.inference.libraries.operations import Libraries

State = dict[Variable, Value]
"""The values of the variables that may be set at some point. Unreachable code has None for a state."""

FAILED = Value(may_be_unset=True)
"""The value of a variable that was read while unset. The real path ended there, so it fails only once."""


@dataclass
class Exits:
    """The states in which paths left the current function or loop."""

    returns: list[tuple[State, Value]] = field(default_factory=list)
    breaks: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)
    count: int = 0


@dataclass
class Walk:
    scopes: Scopes
    external: ExternalNames
    execute: Callable[["Walk", Sequence[ast.stmt]], None]
    """`statements.execute`, passed in because calls need it, and `statements` already imports them."""
    steps_left: int
    state: State | None = field(default_factory=dict)
    context: Context = field(default_factory=Context)
    exits: Exits = field(default_factory=Exits)
    frames: list[Scope] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    module_values: State = field(default_factory=dict)
    """The module's variables that an uncalled function may rely on, as they are assigned just once."""
    entered: set[ast.AST] = field(default_factory=set)
    exposed: list[Value] = field(default_factory=list)
    """Containers that some function could change through a shared variable."""
    exposed_data: list[Value] = field(default_factory=list)
    """Likewise tables and arrays, which are forgotten only if the student's own code may run unseen."""
    libraries: "Libraries | None" = None
    """None unless the program imports a data library."""
    swallowed: list[Visit] = field(default_factory=list)
    """The library's faults that always send a `try` to its `except`."""

    def record(
        self, node: ast.AST, operands: Sequence[Value], result: Evaluation, action: ast.AST | None = None
    ) -> Value:
        """Add a visit. Return its value, which is CRASHED if the operation or one of its operands failed."""
        self.steps_left -= 1
        self.visits.append(
            Visit(node, action or node, tuple(operands), result.value, result.error, self.context)
        )
        has_crashed = result.error or any(operand.origin is Origin.CRASHED for operand in operands)
        return CRASHED if has_crashed else result.value

    def bind(self, node: ast.AST, value: Value) -> None:
        variable = self.scopes.variable.get(node)
        if variable is None or self.state is None or self.state.get(variable) is FAILED:
            escape(value)
        elif variable.is_set_from_inside or isinstance(variable.scope.node, ast.ClassDef):
            self.state[variable] = escape(value)
        else:
            self.state[variable] = value
            if variable.is_read_from_inside and value.contents:
                self.exposed.append(value)
            elif variable.is_read_from_inside and value.data:
                self.exposed_data.append(value)

    def invalidate(self, variables: Iterable[Variable]) -> None:
        """Mark the variables as set, to unknown values."""
        if self.state is not None:
            for variable in variables:
                self.state[variable] = escape(self.state.get(variable, UNKNOWN))

    def invalidate_mentioned(self, node: ast.AST) -> None:
        """Forget the values of the variables in an expression. Those that are unset stay unset."""
        variables = map(self.scopes.variable.get, ast.walk(node))
        self.invalidate(variable for variable in variables if variable and variable in (self.state or {}))

    def run_unseen_code(self, *arguments: Value) -> Value:
        """Forget what the arguments and shared containers hold: unknown code may call any function."""
        escape(*self.exposed, *self.exposed_data, *arguments)
        self.exposed.clear()
        self.exposed_data.clear()
        return UNKNOWN

    def end_path(self) -> State | None:
        """Make the code that follows unreachable, and return the state that the path ended in."""
        state, self.state = self.state, None
        self.exits.count += 1
        return state

    def fork(self) -> State | None:
        return None if self.state is None else dict(self.state)

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        outer, self.context = self.context, replace(self.context, **changes)
        yield
        self.context = outer


def merge(*states: State | None) -> State | None:
    """Return the state where several paths meet, or None if none of them is reachable."""
    reached = [state for state in states if state is not None]
    if not reached:
        return None
    merged = dict(reached[0])
    for state in reached[1:]:
        for variable in _differing(merged, state):
            if met := _merge_values(merged.get(variable), state.get(variable)):
                merged[variable] = met
            else:
                merged.pop(variable, None)
    return merged


def _differing(first: State, second: State) -> list[Variable]:
    """Return the variables whose values differ. It has no Python loop, as few of thousands differ."""
    changed = list(compress(second, map(is_not, second.values(), map(first.get, second))))
    has_all = len(second) - sum(variable not in first for variable in changed) == len(first)
    return changed if has_all else [*changed, *filterfalse(second.__contains__, first)]


def _merge_values(first: Value | None, second: Value | None) -> Value | None:
    if first is FAILED or second is FAILED:
        return second if first is FAILED else first
    if first and second:
        return join(first, second)
    only = first or second or UNKNOWN
    return only if only.may_be_unset else replace(only, may_be_unset=True)
