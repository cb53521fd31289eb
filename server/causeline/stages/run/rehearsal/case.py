"""`Case`: a crash on guessed input, with all that is needed to tell whose fault it is."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from causeline.sandbox import Crash, Run
from causeline.source.inference import Flow
from causeline.source.queries import is_name, line_of
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.shape import Shape, Use


class Fault(Enum):
    """Who is to blame for a crash on guessed input, as far as can be told without the model."""

    GUESS = auto()
    """The guess's fault, or nobody's."""
    UNSURE = auto()
    """The program's fault only if the model believes so."""
    ON_PURPOSE = auto()
    """The program's own `raise`, in a run that used no guess."""
    IF_OFTEN = auto()
    """The program's fault if several guesses fail here and none gets past."""
    IF_ALWAYS = auto()
    """The program's fault unless some guess gets past."""
    LIKELY = auto()
    """Probably the program's fault, even if other guesses get past."""
    PROGRAM = auto()


@dataclass(frozen=True)
class Guessed:
    """What is guessed for one program or function.

    `inputs` has a shape for each place that reads, or each parameter. `tainted` maps each expression that may
    hold a guessed value to its shape.
    """

    flow: Flow
    tainted: Mapping[ast.AST, Shape]
    inputs: Sequence[Shape]
    has_arguments: bool = False
    """Whether the program's command line is guessed too."""

    @cached_property
    def shapes(self) -> list[Shape]:
        """The shapes of the inputs, and of all their parts."""
        return [member for shape in self.inputs for member in shape.flatten()]

    @property
    def separators(self) -> list[str]:
        return [shape.separator for shape in self.shapes if shape.separator]

    def has(self, *uses: Use) -> bool:
        """Whether any input, or part of one, has one of these uses."""
        return any(not shape.uses.isdisjoint(uses) for shape in self.shapes)

    def is_tainted(self, node: ast.AST, *, but: str = "") -> bool:
        """Whether any part of the node may hold a guessed value, apart from the variable named `but`."""
        return any(part in self.tainted and not is_name(part, but) for part in ast.walk(node))


@dataclass(frozen=True)
class Case:
    """One crashed run. `node` is the operation that failed, or its statement."""

    guessed: Guessed
    run: Run
    crash: Crash
    node: ast.AST

    @property
    def scopes(self) -> Scopes:
        return self.guessed.flow.scopes

    @property
    def are_kinds_guessed(self) -> bool:
        """Whether the input's type was guessed too, as for an argument, `eval(input())` or JSON."""
        return bool(self.run.job.call) or self.guessed.has(Use.PYTHON_LITERAL, Use.JSON)

    @property
    def uses_a_guess(self) -> bool:
        """Whether the failing operation works on a guessed value."""
        return any(part in self.guessed.tainted for part in self.parts())

    @property
    def given(self) -> str:
        """The guess, as it was typed or passed."""
        job, outcome = self.run.job, self.run.outcome
        typed = [*(text for _, text in outcome.seen.typed), *(outcome.window.typed if outcome.window else ())]
        return "\n".join([job.call or "", *job.arguments, *typed])

    def is_a(self, *exceptions: str) -> bool:
        return not {self.crash.exception, *self.crash.bases}.isdisjoint(exceptions)

    def is_a_guessed_dict(self, node: ast.expr) -> bool:
        """Whether the node is a variable that holds a guessed dictionary."""
        shape = self.guessed.tainted.get(node) if isinstance(node, ast.Name) else None
        return shape is not None and shape.is_guessed and bool(shape.uses & {Use.AS_DICT, Use.LIKE_A_DICT})

    def has_run(self, node: ast.AST) -> bool:
        return line_of(node, 0) in self.run.outcome.seen.lines

    def has_surely_run(self, statement: ast.AST) -> bool:
        """Whether the statement ran. One on the same line as its `if` can't be told from it, so is False."""
        has_own_line = line_of(statement, 0) > line_of(self.scopes.parent[statement], 0)
        return has_own_line and self.has_run(statement)

    def parts(self) -> Iterator[ast.AST]:
        """Yield the failing node and those inside it. Of a `for`, `if` or `while`, only the header counts."""
        match self.node:
            case ast.For(target, collection):
                roots = [target, collection]
            case ast.If(test) | ast.While(test):
                roots = [test]
            case _:
                return ast.walk(self.node)
        return (part for root in roots for part in ast.walk(root))
