"""A crash on guessed input, with all that is needed to tell whose fault it is."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from causeline.sandbox import Crash
from causeline.sandbox.session import Run
from causeline.source.inference import Flow
from causeline.source.queries import is_name, line_of
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.shape import Shape, Use


class Fault(Enum):
    GUESS = auto()
    """Or nobody's."""
    ON_PURPOSE = auto()
    IF_OFTEN = auto()
    """The program's, if several guesses fail here and none gets past."""
    IF_ALWAYS = auto()
    """The program's, unless some guess gets past."""
    LIKELY = auto()
    """The program's, though other guesses get past."""
    PROGRAM = auto()


@dataclass(frozen=True)
class Guessed:
    """`touched` are the expressions that have held a guess, `shapes` those of all guesses and their parts.

    `pieces` is how many places read, or how many parameters there are.
    """

    flow: Flow
    touched: Mapping[ast.AST, Shape]
    inputs: Sequence[Shape]

    @cached_property
    def shapes(self) -> list[Shape]:
        """The shapes of the inputs, and of all their parts."""
        return [member for shape in self.inputs for member in shape.family()]

    @property
    def separators(self) -> list[str]:
        return [shape.separator for shape in self.shapes if shape.separator]

    def has(self, *uses: Use) -> bool:
        return any(not shape.uses.isdisjoint(uses) for shape in self.shapes)

    def touches(self, node: ast.AST, *, but: str = "") -> bool:
        """`but` is a variable that doesn't count."""
        return any(part in self.touched and not is_name(part, but) for part in ast.walk(node))


@dataclass(frozen=True)
class Case:
    guessed: Guessed
    run: Run
    crash: Crash
    node: ast.AST

    @property
    def scopes(self) -> Scopes:
        return self.guessed.flow.scopes

    @property
    def are_kinds_guessed(self) -> bool:
        return bool(self.run.job.call) or self.guessed.has(Use.PYTHON_LITERAL, Use.JSON)

    @property
    def is_on_a_guess(self) -> bool:
        return any(part in self.guessed.touched for part in self.parts())

    @property
    def given(self) -> str:
        """The guess, as it was typed or passed."""
        return "\n".join([self.run.job.call or "", *(text for _, text in self.run.outcome.seen.typed)])

    def is_a(self, *exceptions: str) -> bool:
        return not {self.crash.exception, *self.crash.bases}.isdisjoint(exceptions)

    def is_a_typed_table(self, node: ast.expr) -> bool:
        shape = self.guessed.touched.get(node) if isinstance(node, ast.Name) else None
        return shape is not None and shape.is_guessed and bool(shape.uses & {Use.AS_DICT, Use.LIKE_A_DICT})

    def has_run(self, node: ast.AST) -> bool:
        return line_of(node, 0) in self.run.outcome.seen.lines

    def has_own_run(self, statement: ast.AST) -> bool:
        """On the line of its test, a branch looks as if it ran whenever the test did."""
        has_own_line = line_of(statement, 0) > line_of(self.scopes.parent[statement], 0)
        return has_own_line and self.has_run(statement)

    def parts(self) -> Iterator[ast.AST]:
        """The failing node and those inside it. Of a compound statement, only what runs on its own line."""
        match self.node:
            case ast.For(target, collection):
                roots = [target, collection]
            case ast.If(test) | ast.While(test):
                roots = [test]
            case _:
                return ast.walk(self.node)
        return (part for root in roots for part in ast.walk(root))
