"""The conditions on which a `while` loop's end depends, and the code that each of them depends on."""

import ast
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from causeline.source.program import Program
from causeline.source.queries import called, changes_an_object, is_exit, is_stored, loops_around, start_of
from causeline.source.scopes import Variable, walk_frame

_READING_FUNCTIONS = frozenset(
    "abs all any bin bool chr dict divmod enumerate float format int isinstance len list max min ord pow "  # noqa: SIM905
    "print range repr reversed round set sleep sorted str sum tuple zip".split()
)
_READING = _READING_FUNCTIONS | {*dir(str), *dir(math), "copy", "get", "items", "keys", "values"}
_CHANGING = frozenset({*dir(list), *dir(dict), *dir(set), "read", "readline"}) - _READING
_UNFOLLOWED = ast.Yield | ast.YieldFrom | ast.Await | ast.Match | ast.NamedExpr


@dataclass(frozen=True)
class Exits:
    """A *part* is a simple statement of the loop, or the header of a compound one."""

    program: Program
    loop: ast.While
    has_run: Callable[[ast.AST], bool]
    """Whether a part runs in the passes that are looked at. One that doesn't reads nothing."""
    may_be_changed: Callable[[Variable], bool]
    """Whether a variable holds an object that can be changed in place."""

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(walk_frame(self.loop.test, *self.loop.body))

    @cached_property
    def ways_out(self) -> list[ast.AST]:
        """The parts that leave the loop, or may."""
        return [self.program.scopes.statement_of(node) for node in self.nodes if self._leaves(node)]

    @cached_property
    def parts(self) -> list[ast.AST]:
        """Every part on which the loop's end depends."""
        return self.slice(self.loop.test, *self.ways_out)

    @property
    def can_be_followed(self) -> bool:
        """Whether only tests decide what runs, and not an exception, a pattern or a generator's caller."""
        tries = [node for node in self.nodes if isinstance(node, ast.Try | ast.TryStar)]
        tried = {node for statement in tries for node in ast.walk(statement)}
        return tried.isdisjoint(self.parts) and not any(isinstance(node, _UNFOLLOWED) for node in self.nodes)

    @cached_property
    def conditions(self) -> list[ast.expr]:
        """The tests among the parts, split at `and`, `or` and `not`, with the loop's own first."""
        tests = (part for part in self.parts if isinstance(part, ast.expr))
        return [atom for test in tests for atom in atoms(test) if not isinstance(atom, ast.Constant)]

    def slice(self, *starts: ast.AST) -> list[ast.AST]:
        """Return the starts, the parts that change what they read or decide if they run, and so on."""
        found = list(dict.fromkeys(starts))
        for part in found:
            read = self.variables_in(part) if self.has_run(part) else set()
            writers = (other for other, written in self._writes.items() if written & read)
            for other in (*self._guards(part), *writers):
                if other not in found:
                    found.append(other)
        return found

    def steps(self, node: ast.AST) -> list[ast.stmt]:
        """Return the statements of the loop that may change a variable that the node reads."""
        read = self.variables_in(node)
        return [
            part for part, written in self._writes.items() if written & read and isinstance(part, ast.stmt)
        ]

    def variables_in(self, node: ast.AST) -> set[Variable]:
        return set(filter(None, map(self.program.scopes.variable.get, ast.walk(node))))

    def is_own(self, call: ast.Call) -> bool:
        """Whether a call is of a function, class or method that the program defines."""
        scopes = self.program.scopes
        if isinstance(call.func, ast.Attribute):
            return any(call.func.attr in scope.variables for scope in scopes.classes)
        variable = scopes.variable.get(call.func)
        return variable is not None and len(variable.definitions) == len(variable.bindings)

    def is_repeatable(self, call: ast.Call) -> bool:
        """Whether a call does the same with the same values, as input, clocks and chance don't."""
        is_typed = "stdin" in ast.unparse(call.func)
        return self.is_own(call) or (called(call) in _READING | _CHANGING and not is_typed)

    def _leaves(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Break):
            return loops_around(self.program.scopes, node)[0] is self.loop
        if isinstance(node, ast.Call):
            return is_exit(node) or (self.program.has_way_out and self.is_own(node))
        return isinstance(node, ast.Return | ast.Raise | ast.Assert)

    def _guards(self, part: ast.AST) -> Iterator[ast.AST]:
        """Yield the headers around a part, and the `continue` and inner `break` that may skip it."""
        for outer in self.program.scopes.ancestors(part):
            if outer is self.loop:
                break
            if isinstance(outer, ast.If | ast.While | ast.For):
                yield outer.iter if isinstance(outer, ast.For) else outer.test
        for jump, loop in self._jumps:
            is_skipped = start_of(jump) < start_of(part) or isinstance(jump, ast.Break)
            if is_skipped and loop in self.program.scopes.ancestors(part):
                yield jump

    @cached_property
    def _jumps(self) -> list[tuple[ast.AST, ast.AST]]:
        jumps = (node for node in self.nodes if isinstance(node, ast.Continue | ast.Break))
        scopes = self.program.scopes
        return [(jump, loops_around(scopes, jump)[0]) for jump in jumps if not self._leaves(jump)]

    @cached_property
    def _writes(self) -> dict[ast.AST, set[Variable]]:
        """The variables that each part may bind, or whose objects it may change."""
        mentioned = self.variables_in(self.loop)
        changeable = set(filter(self.may_be_changed, mentioned))
        writes: dict[ast.AST, set[Variable]] = {}
        for node in self.nodes:
            if isinstance(node, ast.Name) and is_stored(node):
                written = self.variables_in(node)
            elif isinstance(node, ast.Call) and self.is_own(node):
                written = changeable | {each for each in mentioned if each.is_set_from_inside}
            elif changes_an_object(node) or (isinstance(node, ast.Call) and called(node) not in _READING):
                written = changeable & self.variables_in(node)
            else:
                continue
            statement = self.program.scopes.statement_of(node)
            part = getattr(statement, "iter", None) or statement
            part = statement.test if isinstance(statement, ast.If | ast.While) else part
            writes.setdefault(part, set()).update(written)
        return writes


def atoms(test: ast.expr) -> Iterator[ast.expr]:
    """Yield the pieces of a test that `and`, `or` and `not` join."""
    match test:
        case ast.BoolOp(values=values):
            yield from (atom for value in values for atom in atoms(value))
        case ast.UnaryOp(ast.Not(), operand):
            yield from atoms(operand)
        case _:
            yield test
