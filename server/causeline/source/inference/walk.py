"""The state of a walk through a program, in the order that it would run."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress, filterfalse
from operator import is_not
from typing import Any

from causeline.source.external_names import ExternalNames
from causeline.source.inference.sample_values import Evaluation
from causeline.source.inference.values import CRASHED, UNKNOWN, Story, Value, join, let_go
from causeline.source.inference.visits import Context, Visit
from causeline.source.scopes import Scope, Scopes, Variable

State = dict[Variable, Value]
"""The variables that may have a value at some point. Where no path leads, the state is None."""

FAILED = Value(may_be_unset=True)
"""Held by a variable that was read while unset: the path really ended there, so it tells nothing more."""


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
    """Walks statements. Given here because expressions need it for calls, and statements need expressions."""
    steps_left: int
    state: State | None = field(default_factory=dict)
    context: Context = field(default_factory=Context)
    exits: Exits = field(default_factory=Exits)
    frames: list[Scope] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    settled: State = field(default_factory=dict)
    """What functions that are walked on their own may assume of the module's variables."""
    entered: set[ast.AST] = field(default_factory=set)
    exposed: list[Value] = field(default_factory=list)
    """Containers that some function could change through a shared variable."""

    def record(
        self, node: ast.AST, operands: Sequence[Value], result: Evaluation, action: ast.AST | None = None
    ) -> Value:
        self.steps_left -= 1
        self.visits.append(
            Visit(node, action or node, tuple(operands), result.value, result.error, self.context)
        )
        has_crashed = result.error or any(operand.story is Story.CRASHED for operand in operands)
        return CRASHED if has_crashed else result.value

    def bind(self, node: ast.AST, value: Value) -> None:
        variable = self.scopes.variable.get(node)
        if variable is None or self.state is None or self.state.get(variable) is FAILED:
            let_go(value)
        elif variable.is_set_from_inside or isinstance(variable.scope.node, ast.ClassDef):
            self.state[variable] = let_go(value)
        else:
            self.state[variable] = value
            if variable.is_read_from_inside and value.contents:
                self.exposed.append(value)

    def blur(self, variables: Iterable[Variable]) -> None:
        """The variables may have been given any value."""
        if self.state is not None:
            for variable in variables:
                self.state[variable] = let_go(self.state.get(variable, UNKNOWN))

    def blur_mentioned(self, node: ast.AST) -> None:
        """Forget the values of the variables in an expression. Those that are unset stay unset."""
        variables = map(self.scopes.variable.get, ast.walk(node))
        self.blur(variable for variable in variables if variable and variable in (self.state or {}))

    def run_unseen_code(self, *arguments: Value) -> Value:
        """Something ran that we can't follow, and it may have called any of the student's functions."""
        let_go(*self.exposed, *arguments)
        self.exposed.clear()
        return UNKNOWN

    def end_path(self) -> State | None:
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
    """The state where several paths meet."""
    reached = [state for state in states if state is not None]
    if not reached:
        return None
    merged = dict(reached[0])
    for state in reached[1:]:
        for variable in _differing(merged, state):
            if met := _meet(merged.get(variable), state.get(variable)):
                merged[variable] = met
            else:
                merged.pop(variable, None)
    return merged


def _differing(first: State, second: State) -> list[Variable]:
    """Found without a loop in Python, as a long program has thousands of variables and few differ."""
    changed = list(compress(second, map(is_not, second.values(), map(first.get, second))))
    has_all = len(second) - sum(variable not in first for variable in changed) == len(first)
    return changed if has_all else [*changed, *filterfalse(second.__contains__, first)]


def _meet(first: Value | None, second: Value | None) -> Value | None:
    if first is FAILED or second is FAILED:
        return second if first is FAILED else first
    if first and second:
        return join(first, second)
    only = first or second or UNKNOWN
    return only if only.may_be_unset else replace(only, may_be_unset=True)
