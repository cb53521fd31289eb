"""What the syntax stage hands to the later ones."""

from dataclasses import dataclass, field, replace

from causeline.core import Certainty, Edit, Fact, Label, Line, Mistake, Span
from causeline.source.program import Program
from causeline.stages.syntax.fragment import Slip
from causeline.stages.syntax.statements import UNKNOWN, Statement
from causeline.stages.syntax.tokens import names_in


@dataclass(frozen=True)
class Parsed:
    """A program's syntax errors, CPython's own first, and a repaired program that compiles.

    Every line of `program` keeps its number. On `repaired_lines` its text is a guess.
    """

    mistakes: tuple[Mistake, ...]
    program: Program
    repaired_lines: frozenset[int] = frozenset()
    rerouted_lines: frozenset[int] = frozenset()
    """The lines of functions that a repair may have sent another way, as by dropping a `return`."""

    def unsure_lines(self, *, is_unknown_name: bool) -> frozenset[int]:
        """Return the lines where an error may be the repair's doing. An unknown name is one on any way."""
        return self.repaired_lines if is_unknown_name else self.repaired_lines | self.rerouted_lines

    def rests_on_a_repair(self, found: Mistake) -> bool:
        named = (fact.number for fact in found.facts.values() if isinstance(fact, Line))
        unsure = self.unsure_lines(is_unknown_name=found.label is Label.NAME_ERROR)
        return not unsure.isdisjoint((found.cause.line, found.effect.line, *named))


def mistake(
    rule: str,
    cause: Span,
    variant: str = "",
    *,
    effect: Span | None = None,
    label: Label = Label.SYNTAX_ERROR,
    **facts: Fact,
) -> Mistake:
    return Mistake(
        rule=rule,
        variant=variant,
        label=label,
        certainty=Certainty.PROVEN,
        cause=cause,
        effect=effect or cause,
        facts=facts,
    )


@dataclass
class Collector:
    """The mistakes and lost names that the passes find. `groups` has each group's index in `mistakes`."""

    mistakes: list[Mistake] = field(default_factory=list)
    lost_names: set[str] = field(default_factory=set)
    groups: dict[tuple[str, str], int] = field(default_factory=dict)

    def add_slip(self, slip: Slip, statement: Statement) -> None:
        """Add a slip of the statement as the student wrote it. A later slip of a group only adds edits."""
        patches = slip.patches if slip.is_mechanical else ()
        edits = tuple(Edit(statement.span(patch.start, patch.end), patch.text) for patch in patches)
        index = len(self.mistakes)
        if slip.group:
            index = self.groups.setdefault((slip.rule, slip.group), index)
        if index == len(self.mistakes):
            found = mistake(slip.rule, statement.span(slip.start, slip.end), slip.variant)
            self.mistakes.append(replace(found, facts=slip.facts))
        self.mistakes[index] = replace(self.mistakes[index], edits=self.mistakes[index].edits + edits)

    def lose(self, code: str) -> None:
        """Note that this code was dropped, or moved by a guess."""
        self.lost_names |= names_in(code) | {UNKNOWN}
