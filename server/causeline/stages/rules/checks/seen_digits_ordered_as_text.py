"""A run puts texts of digits in order, and the numbers that they spell would come in another."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations

from causeline.core import Label, Mistake
from causeline.sandbox.trace import Event, Trace
from causeline.source.program import Program
from causeline.source.queries import Ordering, called_method, is_call_of, is_callee
from causeline.stages.rules.runs import Runs

# With a leading zero it is a code, for which the order of text is right.
_NUMBER = re.compile(r"'\s*(-?(?:0|[1-9]\d*)(?:\.\d+)?)(?:\s|\\n)*'")
_SOURCES = frozenset({"split", "open"})

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    has_digits = any(_NUMBER.fullmatch(repr(node.value)) for node in program.nodes(ast.Constant))
    if not has_digits and program.scopes.words.isdisjoint(_SOURCES):
        return
    orderings = [node for node in program.nodes(ast.Compare, ast.Call) if _orders(program, node)]
    # That a guess is made of digits says nothing of the real input.
    if not (replay := runs.replay_reaching(orderings, with_guesses=False)):
        return
    for node in orderings:
        pairs = (_misordered(replay.trace, result) for result in replay.trace.history(node)[:50])
        if pair := next(filter(None, pairs), None):
            yield program.mistake(
                "seen-digits-ordered-as-text", Label.LOGIC_ERROR, node, large=pair[0], small=pair[1]
            )


def _orders(program: Program, node: ast.expr) -> bool:
    if isinstance(node, ast.Compare):
        kinds = {program.flow.value_of(side).kind for side in (node.left, *node.comparators)}
        return len(node.ops) == 1 and isinstance(node.ops[0], Ordering) and kinds <= {None, str}
    is_ordering = is_call_of(node, "max", "min", "sorted") or called_method(node) == "sort"
    return is_ordering and all(keyword.arg != "key" for keyword in getattr(node, "keywords", ()))


def _misordered(trace: Trace, result: Event) -> tuple[str, str] | None:
    """Return a text that comes before another though its number is larger, if that changed the result."""
    operands = (
        each for each in trace.operands(result.node, result) if not is_callee(trace.scopes, each.node)
    )
    values = [each.value for each in operands if each.value.kind != "bool"]
    texts = [text for value in values for text in ([value.text] if value.kind == "str" else value.items)]
    numbers = {text: float(match[1]) for text in texts if (match := _NUMBER.fullmatch(text))}
    # Two literals are compared only to show how texts are ordered.
    is_lesson = isinstance(result.node, ast.Compare) and not any(
        map(trace.scopes.variable.get, ast.walk(result.node))
    )
    if len(numbers) < len(set(texts)) or is_lesson:
        return None
    pairs = (
        pair for pair in permutations(numbers, 2) if pair[0] < pair[1] and numbers[pair[0]] > numbers[pair[1]]
    )
    is_choosing = is_call_of(result.node, "max", "min")
    return next((pair for pair in pairs if not is_choosing or result.value.text in pair), None)
