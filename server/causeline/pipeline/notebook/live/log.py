"""What is known of a kernel's values, as the log that a watched run would have left.

A watched run logs every expression. Here there are only the variables around each top-level statement, and
the frames of the crash. An entry is made only where those leave no doubt which line a value came from.
"""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import Any

from pydantic import TypeAdapter

from causeline.pipeline.notebook.live.history import Held, History, RanStatement, line_in
from causeline.pipeline.notebook.live.operands import operands_in
from causeline.pipeline.notebook.live.traceback import LiveFrame
from causeline.sandbox import Entry, Role, Snapshot
from causeline.sandbox.child.post_mortem import snapshot_of, values_in
from causeline.sandbox.child.snapshots import members
from causeline.source.queries import end_of, is_callee, is_stored, node_at, start_of
from causeline.source.scopes import Scopes, walk_frame

_FRAMES_AT_EACH_END = 4
_SNAPSHOT = TypeAdapter(Snapshot)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Delete)
_OPERATIONS = (ast.Call, ast.Subscript, ast.Attribute, ast.BinOp, ast.UnaryOp, ast.Compare)
_UNCHANGING = ("str", "int", "float", "bool", "NoneType", "range", "tuple")

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def held(value: Any, *, most_items: int | None = None) -> Held:
    """Describe a value without running the student's code. Gaps are counted up to `most_items`."""
    return Held(id(value), _SNAPSHOT.validate_python(snapshot_of(value, most_items)))


def log_of(history: History, frames: Sequence[LiveFrame], error: BaseException) -> tuple[Entry, ...]:
    log = _Log(history.program.scopes)
    for statements, ran in _runs(history):
        since = log.moment
        if len(statements) == 1 and isinstance(statements[0], _SIMPLE):
            if not ran.has_failed:
                log.add_statement(statements[0], ran)
        else:
            changed = {name: now for name, now in ran.after.items() if now != ran.before.get(name)}
            log.add_block(statements, changed, ran.before)
        if statements:  # Those of `%%capture` have had their turn, as an inner cell.
            log.add_side_effects(statements, ran, since)
    if len(frames) > 2 * _FRAMES_AT_EACH_END:
        frames = [*frames[:_FRAMES_AT_EACH_END], *frames[-_FRAMES_AT_EACH_END:]]
    log.add_unwatched(frames[0].frame)
    for each in frames:
        log.add_frame(each, error if each is frames[-1] else None)
    return tuple(log.entries)


def _is_worked_out(node: ast.AST) -> bool:
    return isinstance(node, _OPERATIONS) and not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _runs(history: History) -> Iterator[tuple[list[ast.stmt], RanStatement]]:
    """Yield each run of a top-level statement with its code. For a cell magic, that is the whole cell."""
    program = history.program
    for cell, ran in history.cells:
        left = [each for each in program.tree.body if cell.first_line <= each.lineno <= cell.last_line]
        for run in ran.statements or ():
            line = line_in(program.document.lines, history.notebook, cell, run.python, run.line)
            own = [each for each in left if each.lineno <= line <= (each.end_lineno or 0)][:1]
            own = left if "run_cell_magic" in run.python else own
            left = [each for each in left if each not in own]
            yield own, run


@dataclass
class _Log:
    scopes: Scopes
    entries: list[Entry] = field(default_factory=list)
    moment: int = 0
    frame: int = 0
    bound: set[ast.AST] = field(default_factory=set)

    def add(self, role: Role, node: ast.AST, what: Held) -> None:
        self.moment += 1
        place = (*start_of(node), *end_of(node))
        self.entries.append(Entry(self.moment, role, place, self.frame, what.identity, what.value))

    def add_statement(self, statement: ast.stmt, ran: RanStatement) -> None:
        names = list(self._names_in([statement]))
        targets = [each for each in names if is_stored(each) and each.id in ran.after]
        self._add_reads(statement, ran.before)
        for target in targets:
            self._add_result(target, ran.after[target.id])
        for owner in filter(self._is_changed, names):
            if owner.id in ran.after and all(owner.id != each.id for each in targets):
                self.add(Role.CHANGED, owner, ran.after[owner.id])
        for target in targets:
            self._add_bound(target, ran.after[target.id])

    def add_block(
        self, block: Sequence[ast.AST], now: Mapping[str, Held], before: Mapping[str, Held]
    ) -> None:
        """Add the last values of a block's variables, where only one of its lines can have given them."""
        names = list(self._names_in(block))
        for node in names:
            if node.id not in now:
                continue
            same = [each for each in names if each.id == node.id]
            stores = [each for each in same if not isinstance(each.ctx, ast.Load)]
            changes = [] if now[node.id].value.kind in _UNCHANGING else list(filter(self._may_change, same))
            if stores == [node] and not changes:
                statement = self.scopes.statement_of(node)
                unset = {each.id for each in names if not isinstance(each.ctx, ast.Load)}
                if isinstance(statement, ast.Assign):
                    self._add_reads(statement, {k: v for k, v in before.items() if k not in unset})
                self._add_result(node, now[node.id])
                self._add_bound(node, now[node.id])
            elif changes == [node] and not stores:
                self.add(Role.CHANGED, node, now[node.id])

    def add_side_effects(self, block: Sequence[ast.stmt], ran: RanStatement, since: int) -> None:
        """Account for the variables that changed, though nothing logged after `since` says so."""
        logged = {
            each.identity for each in self.entries if each.moment > since and each.role is not Role.READ
        }
        names = list(self._names_in(block))
        for name, now in ran.after.items():
            variable, before = self.scopes.module.variables.get(name), ran.before.get(name)
            if not variable or now == before or now.identity in logged:
                continue
            if before and before.identity == now.identity:
                # It was handed to a function, which changed it.
                if len(uses := [each for each in names if each.id == name]) == 1:
                    self.add(Role.CHANGED, uses[0], now)
                continue
            # An earlier line may have stored the very same value, such as 0, and would get the blame.
            places = {(*start_of(each), *end_of(each)) for each in variable.bindings}
            self.entries = [
                each
                for each in self.entries
                if (each.role, each.identity) != (Role.BOUND, now.identity) or each.place not in places
            ]
            used = {each.id for each in names}
            inside = [
                each for each in variable.bindings if getattr(self.scopes.frame_of(each), "name", "") in used
            ]
            if name not in used and len(inside) == 1 and isinstance(inside[0], ast.Name):
                self._add_bound(inside[0], now)

    def add_unwatched(self, frame: FrameType) -> None:
        """Add the variables of cells that ran before the extension was loaded."""
        variables = self.scopes.module.variables.values()
        unseen = {each.name for each in variables if self.bound.isdisjoint(each.bindings)}
        now = {name: held(value, most_items=0) for name, value in frame.f_globals.items() if name in unseen}
        watched, self.entries, self.moment = self.entries, [], -4 * len(self.scopes.placed)
        self.add_block(self.scopes.tree.body, now, {})
        self.entries += watched
        self.moment = watched[-1].moment if watched else 0

    def add_frame(self, live: LiveFrame, error: BaseException | None) -> None:
        """Add the values in a frame. Only the one in which the `error` was raised is given that."""
        if not (node := node_at(self.scopes, live.place)):
            return
        statement, function = self.scopes.statement_of(node), self.scopes.frame_of(node)
        if isinstance(function, _Function) and function.name == live.place.function:
            self._enter(function, live.frame)
        loops = [each for each in self.scopes.ancestors(statement) if isinstance(each, ast.For)]
        with_members = isinstance(error, AttributeError | KeyError)
        found = {
            part: Held(value["identity"], _SNAPSHOT.validate_python(value["value"]))
            for each in (*loops, statement)
            if isinstance(each, ast.stmt)
            for part, value in values_in(each, live.frame, with_members and each is statement)
            if not self._is_method(part)
        }
        for part, value in operands_in(node, statement, live.beyond, error) if error else ():
            if part not in found:
                seen, names = held(value), tuple(members(value)) if with_members else ()
                found[part] = Held(seen.identity, replace(seen.value, members=names))
        for part, seen in found.items():
            if not (error and self._would_stand_in(part, node, found)):
                self.add(Role.READ, part, seen)

    def _would_stand_in(self, part: ast.AST, failed: ast.AST, known: Collection[ast.AST]) -> bool:
        """Whether the part would be taken for an operand that is unknown, as `s` for `s.split()`."""
        around = list(self.scopes.ancestors(part))
        if isinstance(getattr(failed, "ctx", None), ast.Store):
            failed = self.scopes.statement_of(failed)
        has_operands = failed in around and isinstance(failed, ast.expr | ast.Assign | ast.AugAssign)
        between = around[: around.index(failed)] if has_operands else []
        operations = [each for each in between if _is_worked_out(each) and not self._is_method(each)]
        return bool(operations) and operations[-1] not in known

    def _enter(self, function: _Function, frame: FrameType) -> None:
        self.moment += 1
        self.frame = self.moment
        names = list(self._names_in(function.body))
        used = {each.id for each in names} | {each.arg for each in function.args.args}
        now = {name: held(value) for name, value in frame.f_locals.items() if name in used}
        parameters = [each for each in ast.walk(function.args) if isinstance(each, ast.arg)]
        for each in parameters:
            same = [name for name in names if name.id == each.arg]
            is_mutable = each.arg in now and now[each.arg].value.kind not in _UNCHANGING
            is_as_given = all(
                isinstance(name.ctx, ast.Load) and not (is_mutable and self._may_change(name))
                for name in same
            )
            if each.arg in now and is_as_given:
                self.add(Role.BOUND, each, now[each.arg])
        own = {name: value for name, value in now.items() if all(name != each.arg for each in parameters)}
        self.add_block(function.body, own, now)

    def _add_reads(self, statement: ast.stmt, known: Mapping[str, Held]) -> None:
        reads = [each for each in self._names_in([statement]) if isinstance(each.ctx, ast.Load)]
        constants = [each for each in ast.walk(statement) if isinstance(each, ast.Constant)]
        for node in sorted((*reads, *constants), key=start_of):
            if isinstance(node, ast.Constant):
                is_piece = isinstance(self.scopes.parent[node], ast.JoinedStr)
                if not is_piece and node is not getattr(statement, "value", None):
                    self.add(Role.READ, node, held(node.value))
            elif isinstance(node, ast.Name) and node.id in known:
                self.add(Role.READ, node, known[node.id])

    def _add_result(self, target: ast.Name, result: Held) -> None:
        """Add the value of what was assigned, and the end of the student's function that gave it."""
        statement = self.scopes.parent[target]
        if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
            return
        # Data is followed through the call instead, since nothing is known of the function's own lines.
        if result.value.shape is None and (ending := self._only_ending(statement.value, result)):
            self.add(Role.RETURNED, ending, result)
        if not isinstance(statement.value, ast.Name):
            self.add(Role.READ, statement.value, result)

    def _add_bound(self, target: ast.Name, value: Held) -> None:
        self.bound.add(target)
        self.add(Role.BOUND, target, value)

    def _only_ending(self, call: ast.expr, result: Held) -> ast.AST | None:
        variable = self.scopes.variable.get(call.func) if isinstance(call, ast.Call) else None
        earlier = [each for each in variable.bindings if start_of(each) < start_of(call)] if variable else []
        if not earlier or not isinstance(function := earlier[-1], ast.FunctionDef) or function.decorator_list:
            return None
        inside = list(walk_frame(*function.body))
        returns = [each for each in inside if isinstance(each, ast.Return)]
        if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inside):
            return None
        if result.value.kind == "NoneType" and not returns:
            return function
        return returns[0] if returns == function.body[-1:] else None

    def _names_in(self, block: Sequence[ast.AST]) -> Iterator[ast.Name]:
        """Yield the names that belong to the block's own scope, and not to a function or comprehension."""
        for statement in block:
            scope = self.scopes.scope_of[statement]
            names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
            yield from sorted((each for each in names if self.scopes.scope_of[each] is scope), key=start_of)

    def _is_changed(self, name: ast.Name) -> bool:
        """Whether its statement stores into the name's object, or ends in a call of one of its methods."""
        node: ast.AST = name
        while (
            isinstance(outer := self.scopes.parent[node], ast.Subscript | ast.Attribute)
            and outer.value is node
        ):
            node = outer
        if node is name or not isinstance(getattr(node, "ctx", None), ast.Load):
            return node is not name
        is_outermost = isinstance(self.scopes.parent[outer], _SIMPLE)
        return self._is_method(node) and is_outermost

    def _may_change(self, name: ast.Name) -> bool:
        """Like `_is_changed`, but a call whose result is stored is taken to leave its object alone."""
        statement = self.scopes.statement_of(name)
        is_for_result = isinstance(statement, ast.Assign) and name in ast.walk(statement.value)
        return self._is_changed(name) and not is_for_result

    def _is_method(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Attribute) and is_callee(self.scopes, node)
