"""The model's input: a program as words, one row a statement, marked with the evidence so far.

A small model learns little that its input doesn't show, so each row opens with what the rules found on that
line and what the rehearsal saw there.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from causeline.flow import Flow
from causeline.mistake import Mistake
from causeline.model.spelling_out import Speller, opens_row
from causeline.parsed import Parsed
from causeline.run.failure import ENDLESS, label_of
from causeline.run.observing import Observations

MARKING_VERSION = 2
"""A model understands only the marking that it was trained on."""

Setting = Literal["rehearsed", "not run"]


@dataclass(frozen=True)
class Row:
    line: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class Marked:
    """`header` says what holds for the whole file, and which evidence there was to mark."""

    header: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def setting(self) -> Setting:
        return "not run" if "not run" in self.header else "rehearsed"


def mark(
    parsed: Parsed, flow: Flow, rule_mistakes: Sequence[Mistake] | None, observed: Observations
) -> Marked:
    """`rule_mistakes` is None when the rules were not applied."""
    marks: dict[int, list[str]] = defaultdict(list)
    for mistake in rule_mistakes or ():
        marks[mistake.effect.line].append(f"{mistake.certainty} {mistake.rule}")
    rules = (
        "no rules"
        if rule_mistakes is None
        else f"rules {rule_mistakes[0].label if rule_mistakes else 'silent'}"
    )
    verdict = parsed.mistakes[0].label.value if parsed.mistakes else "compiles"
    statements = list(_statements(parsed.tree, 0))
    rehearsal, seen = _rehearsal_marks(observed, {_line_of(node) for _, node in statements})
    speller = Speller(flow)
    rows = []
    for depth, node in statements:
        line = _line_of(node)
        evidence = () if isinstance(node, _Else) else (*marks.get(line, ()), *seen.get(line, ()))
        rows.append(Row(line, (f"depth {min(depth, 6)}", *evidence, *speller.spell(node))))
    return Marked((verdict, rules, *rehearsal), tuple(rows))


def _rehearsal_marks(observed: Observations, lines: set[int]) -> tuple[list[str], Mapping[int, list[str]]]:
    """For the header, and by line. A course's tests need no marks: what they show is proof."""
    runs = [run for run in observed.runs if run.job.watch and run.outcome.seen.lines]
    if not runs:
        return ["not run"], {}
    marks: dict[int | None, list[str]] = defaultdict(list)
    header = ["called" if any(run.job.call for run in runs) else "rehearsed"]
    crashes = [(failure.certainty.value, failure.run) for failure in observed.failures]
    crashes += [("doubted", run) for run in observed.doubts] + [("guess", run) for run in observed.excused]
    for standing, crashed in crashes:
        if not marks[crashed.line]:
            reaching = sum(crashed.line in run.outcome.seen.lines for run in runs)
            crashing = sum(bool(run.outcome.crash) and run.line == crashed.line for run in runs)
            share = crashing / max(reaching, 1)
            how_often = "always" if share >= 1 else "mostly" if share >= 0.5 else "sometimes"
            marks[crashed.line] += [f"{standing} {label_of(crashed)}", how_often]
    header += marks[crashes[0][1].line] if crashes else ["no crash"]
    if endless := [run for run in runs if run.outcome.ending in ENDLESS]:
        header.append("endless")
        marks[endless[0].line].append("endless")
    for line in lines.difference(*(run.outcome.seen.lines for run in runs)):
        marks[line].append("not reached")
    return header, {line: words for line, words in marks.items() if line}


def _line_of(node: ast.AST) -> int:
    return int(getattr(node, "lineno", None) or getattr(next(ast.iter_child_nodes(node)), "lineno", 1))


@dataclass(frozen=True)
class _Else(ast.AST):
    lineno: int


def _statements(node: ast.AST, depth: int) -> Iterator[tuple[int, ast.AST]]:
    for name, block in ast.iter_fields(node):
        if not (isinstance(block, list) and block and opens_row(block[0])):
            continue
        if name == "orelse":
            yield depth - 1, _Else(block[0].lineno)
        for statement in block:
            is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not is_docstring:
                yield depth, statement
                yield from _statements(statement, depth + 1)
