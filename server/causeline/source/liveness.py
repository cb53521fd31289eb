"""Liveness: whether the value that a variable holds after some step of the control flow can still be read."""

import ast
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from causeline.source.control_flow import END, successors_in
from causeline.source.scopes import Scopes, Variable

# A search from one step gives up after this many, so that many searches still take linear time.
_FARTHEST = 200


class Store(NamedTuple):
    statement: ast.Assign | ast.AugAssign
    target: ast.Name
    variable: Variable


class Liveness:
    """What becomes of the variables' values. Sets of variables are held as the bits of a number.

    An update such as `count += 1` passes the old value on, and so counts as neither a read nor a replacement.
    """

    def __init__(self, scopes: Scopes) -> None:
        self.successors = successors_in(scopes.tree)
        self._scopes = scopes
        self._parent = scopes.parent
        self._bit: dict[Variable, int] = {}
        self._reads: dict[ast.AST, int] = defaultdict(int)
        self._replaces: dict[ast.AST, int] = defaultdict(int)
        self._mentions: dict[tuple[ast.AST, Variable], list[ast.Name]] = defaultdict(list)
        self.updates: set[ast.AST] = set()
        """The assignments that work a variable's new value out from its old one."""
        names = [(node, each) for node, each in scopes.variable.items() if isinstance(node, ast.Name)]
        for name, variable in names:
            self._bit.setdefault(variable, 1 << len(self._bit))
            self._mentions[self.step_of(name), variable].append(name)
        for (step, variable), mentions in self._mentions.items():
            self._record(step, variable, mentions)

    def step_of(self, node: ast.AST) -> ast.AST:
        """Return the step that runs a node."""
        while node not in self.successors:
            node = self._parent[node]
        return node

    def is_read_after(self, node: ast.AST, variable: Variable) -> bool:
        """Whether the value that the variable has after a node's step may be read, here or in a function."""
        return variable.is_read_from_inside or self._holds_after(self._live, node, variable)

    def lasts(self, node: ast.AST, variable: Variable) -> bool:
        """Whether the value that the variable has after a node's step may still be there at the end."""
        return self._holds_after(self._lasting, node, variable)

    def names_after(self, node: ast.AST, variable: Variable) -> Iterator[ast.Name]:
        """Yield the variable's mentions after a node's step, nearest first, up to those that replace it."""
        pending = deque(self.successors[self.step_of(node)])
        seen = {END}
        while pending and len(seen) < _FARTHEST:
            if (step := pending.popleft()) in seen:
                continue
            seen.add(step)
            yield from self._mentions.get((step, variable), ())
            if step not in self.updates or not self._assigns(step, variable):
                is_replaced = self._replaces.get(step, 0) & self._bit.get(variable, 0)
                pending += () if is_replaced else self.successors[step]

    def reads_after(self, node: ast.AST, variable: Variable) -> Iterator[ast.Name]:
        """Yield the reads that may see the variable's value after a node's step, nearest first."""
        return (name for name in self.names_after(node, variable) if isinstance(name.ctx, ast.Load))

    def is_last(self, step: ast.AST) -> bool:
        """Whether the step's function ends straight after it, unless it fails."""
        return self.successors[step][0] is END

    @cached_property
    def unread(self) -> Sequence[Store]:
        """The assignments to a function's or the module's own variables that nothing reads, in order."""
        stores = []
        for statement in self.successors:
            if not isinstance(statement, ast.Assign | ast.AugAssign):
                continue
            for target in _targets(statement):
                variable = self._scopes.variable.get(target)
                if not isinstance(target, ast.Name) or not variable or target.id.startswith("_"):
                    continue
                owner = variable.scope.node
                is_own = owner is self._scopes.frame_of(target) and not isinstance(owner, ast.ClassDef)
                if is_own and not self.is_read_after(statement, variable):
                    stores.append(Store(statement, target, variable))
        return sorted(stores, key=lambda store: (store.target.lineno, store.target.col_offset))

    def _assigns(self, step: ast.AST, variable: Variable) -> bool:
        return any(isinstance(name.ctx, ast.Store) for name in self._mentions.get((step, variable), ()))

    def _record(self, step: ast.AST, variable: Variable, mentions: list[ast.Name]) -> None:
        stores = [name for name in mentions if isinstance(name.ctx, ast.Store)]
        is_read = len(stores) < len(mentions)
        match step:
            case ast.AugAssign(ast.Name()) if stores:
                self.updates.add(step)
            case ast.Assign([ast.Name()], ast.BinOp() as value) if stores and is_read and not _calls(value):
                self.updates.add(step)
            case _:
                self._reads[step] |= self._bit[variable] if is_read else 0
                # `:=` may be skipped, and an annotation alone stores nothing.
                if any(self._surely_stores(name) for name in stores):
                    self._replaces[step] |= self._bit[variable]

    def _surely_stores(self, name: ast.Name) -> bool:
        parent = self._parent[name]
        return not isinstance(parent, ast.NamedExpr) and getattr(parent, "value", name) is not None

    def _holds_after(self, before: Mapping[ast.AST, int], node: ast.AST, variable: Variable) -> bool:
        bit = self._bit.get(variable, 0)
        return any(before[step] & bit for step in self.successors[self.step_of(node)])

    @cached_property
    def _live(self) -> Mapping[ast.AST, int]:
        return self._solve(self._reads, 0)

    @cached_property
    def _lasting(self) -> Mapping[ast.AST, int]:
        return self._solve({}, (1 << len(self._bit)) - 1)

    def _solve(self, reads: Mapping[ast.AST, int], at_end: int) -> Mapping[ast.AST, int]:
        """Return, for the start of each step, the variables that reach a read or the end unreplaced."""
        before = {**dict.fromkeys(self.successors, 0), END: at_end}
        backwards = sorted(self.successors, key=lambda step: -getattr(step, "lineno", 0))
        has_changed = True
        while has_changed:
            has_changed = False
            for step in backwards:
                after = 0
                for following in self.successors[step]:
                    after |= before[following]
                needed = after & ~self._replaces.get(step, 0) | reads.get(step, 0)
                if needed != before[step]:
                    before[step], has_changed = needed, True
        return before


def _calls(value: ast.expr) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(value))


def _targets(statement: ast.Assign | ast.AugAssign) -> Sequence[ast.expr]:
    match statement:
        case ast.Assign([ast.Tuple(parts)], ast.Tuple()):
            return parts
        case ast.Assign([target]) | ast.AugAssign(target):
            return [target]
    return []
