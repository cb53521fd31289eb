"""All the changes worth trying on a program."""

from collections.abc import Iterable, Iterator, Sequence

from causeline.cause.trials.change import Change, Program
from causeline.cause.trials.judging import Check
from causeline.cause.trials.sign_changes import sign_changes
from causeline.cause.trials.statement_changes import fewer_prints, statement_changes
from causeline.cause.trials.suspects import difference_in
from causeline.cause.trials.text_changes import respelt_together, text_changes
from causeline.cause.trials.value_changes import value_changes

_MOST_NODES_A_LINE = 80
# These can mend a failing run from a line that it never reached.
_FROM_AFAR = ("move-in", "move-out", "elif", "keyword", "respell")


def candidates(program: Program, checks: Sequence[Check], lines: Iterable[int]) -> Iterator[Change]:
    difference, seen = difference_in(checks), checks[0].before.seen
    yield from respelt_together(program, difference.answers)
    yield from fewer_prints(program, list(dict.fromkeys(line for line, _ in seen.printed)))
    for line in lines:
        for node in program.nodes_on[line][:_MOST_NODES_A_LINE]:
            has_run = getattr(program.scopes.statement_of(node), "lineno", line) in seen.lines
            changes = (
                *sign_changes(program, node),
                *value_changes(program, node),
                *statement_changes(program, node),
                *text_changes(program, node, difference),
            )
            for change in changes:
                if (has_run or change.kind in _FROM_AFAR) and _is_sound(program.source, change):
                    yield change


def _is_sound(source: str, change: Change) -> bool:
    """It changes something, and every line keeps its number."""
    pairs = [(source[patch.start : patch.end], patch.text) for patch in change.patches]
    return any(old != new for old, new in pairs) and all(
        old.count("\n") == new.count("\n") for old, new in pairs
    )
