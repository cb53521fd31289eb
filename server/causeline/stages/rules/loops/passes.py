"""The logged values of a `while` loop that was still running when its run was stopped, pass by pass."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from causeline.sandbox import Role, Snapshot
from causeline.sandbox.trace import Event, Trace
from causeline.source.scopes import Variable

_UNCHANGEABLE = ("int", "float", "str", "bool", "NoneType", "function", "module", "type")


@dataclass(frozen=True)
class Passes:
    """`every` has the events of each whole pass since the loop last began, as far as the log is complete."""

    trace: Trace
    loop: ast.While
    every: Sequence[Sequence[Event]]

    @classmethod
    def of(cls, trace: Trace, loop: ast.While) -> "Passes":
        tests = trace.history(loop.test)
        inside = set(ast.walk(loop))
        passes: list[list[Event]] = []
        for event in trace.events if tests else ():
            is_own = event.frame == tests[-1].frame
            if event.moment < trace.complete_from or (is_own and event.node not in inside):
                passes.clear()
            elif passes:
                passes[-1].append(event)
            if is_own and event.node is loop.test:
                passes.append([])
        return cls(trace, loop, passes[:-1])

    @cached_property
    def late(self) -> Sequence[Sequence[Event]]:
        """The later half of the passes, by which a loop that is stuck has settled."""
        return self.every[len(self.every) // 2 :]

    def has_run(self, part: ast.AST) -> bool:
        """Whether a statement or test ran in the late passes. One that has no values is never seen to."""
        return not self._late_nodes.isdisjoint(ast.walk(part))

    def may_be_changed(self, variable: Variable) -> bool:
        return variable in self._changeable

    def late_values(self, node: ast.AST) -> list[Snapshot]:
        """Return an expression's values in the late passes."""
        start, end = self.late[0][0].moment, self.late[-1][-1].moment
        return [event.value for event in self.trace.history(node) if start <= event.moment <= end]

    def values(self, node: ast.AST) -> list[Snapshot]:
        """Return an expression's values in all the passes, and at the test that led into the first."""
        start = self.every[0][0].moment
        history = self.trace.history(node)
        is_in_test = node in ast.walk(self.loop.test)
        first = sum(event.moment < start for event in history) - is_in_test
        return [event.value for event in history[max(first, 0) :]]

    @cached_property
    def _late_nodes(self) -> set[ast.AST]:
        return {event.node for events in self.late for event in events}

    @cached_property
    def _changeable(self) -> set[Variable | None]:
        reads = (event for events in self.late for event in events if event.role is Role.READ)
        variable = self.trace.scopes.variable
        return {variable.get(event.node) for event in reads if event.value.kind not in _UNCHANGEABLE}
