"""A run compares a line of a file with a text, and only the line's newline keeps them from matching."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.sandbox import Snapshot
from causeline.source.program import Program
from causeline.stages.rules.runs import Runs

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    if "open" not in program.scopes.words:
        return
    tests = [
        test
        for test in program.nodes(ast.Compare)
        if len(test.ops) == 1
        and isinstance(test.ops[0], ast.Eq | ast.NotEq | ast.In | ast.NotIn)
        and {program.flow.value_of(side).kind for side in (test.left, *test.comparators)}.isdisjoint(
            {int, float}
        )
    ]
    if not (replay := runs.replay_reaching(tests)):
        return
    for test in tests:
        sides = (
            [each.value for each in replay.trace.operands(test, result)]
            for result in replay.trace.history(test)
        )
        if pair := next(filter(None, (_near_miss(test, *each) for each in sides if len(each) == 2)), None):
            facts = {"line_text": pair[0], "text": pair[1]}
            yield replay.shows(
                program.mistake("seen-newline-in-comparison", Label.LOGIC_ERROR, test, **facts)
            )


def _near_miss(test: ast.Compare, left: Snapshot, right: Snapshot) -> tuple[str, str] | None:
    """Return the text with the newline and the one without, if the comparison failed for that alone."""
    is_search = isinstance(test.ops[0], ast.In | ast.NotIn)
    others = right.items if is_search else (right.text,)
    if left.kind != "str" or left.text in others:
        return None
    for other in others:
        for line, text in ((left.text, other), (other, left.text)):
            # `line == ""` rightly tells the end of a file from an empty line.
            if line == f"{text[:-1]}\\n{text[-1:]}" and text != "''":
                return line, text
    return None
