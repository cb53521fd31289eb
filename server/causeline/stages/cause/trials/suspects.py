"""The clues that point to each line as the cause, before any trial edit is made."""

import ast
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from math import log, sqrt

from causeline.config.course.comparison import Comparison, output_lines
from causeline.source.mutations.texts import Difference
from causeline.source.program import Program
from causeline.source.queries import called_name, line_of
from causeline.source.scopes import Function, Scope, Variable, bound_name
from causeline.stages.cause.trials.judging import Check
from causeline.stages.run.attempt import FoundTest, mismatch_in
from causeline.stages.run.differences import first_difference

_MOST_ANSWERS = 40
_CONTEXT = 80

Clues = dict[str, float]
"""For each key of `priors.CLUES`, how strongly it holds."""


def difference_in(checks: Sequence[Check]) -> Difference:
    expected, given = _answers(checks[0])
    index = first_difference(expected, given)
    answers = dict.fromkeys(line for check in checks for line in _answers(check)[0][:_MOST_ANSWERS])
    wanted, got = "".join(expected[index : index + 1]), "".join(given[index : index + 1])
    test, outcome = checks[0].test, checks[0].before
    if test and (test.returns is None or outcome.returned_matches) and (found := mismatch_in(test, outcome)):
        wanted, got = found.wanted or "", found.got or ""
    if outcome.failed_check:
        answers |= dict.fromkeys(re.findall(r"'([^']+)'", outcome.failed_check.expected or ""))
    return Difference(wanted, got, tuple(answers)[:_MOST_ANSWERS])


def _answers(check: Check) -> tuple[list[str], list[str]]:
    """Return the expected and the given lines, where a returned value counts as a line."""
    test, outcome = check.test, check.before
    if outcome.failed_check:
        failed = outcome.failed_check
        expected, got = ((text or "").strip("'\"") for text in (failed.expected, failed.got))
        # Only the stretch around the difference can be matched with the program's own texts.
        start = max(first_difference(list(expected), list(got)) - _CONTEXT, 0)
        return [expected[start:]], [got[start:]]
    if test and test.returns is not None and not (outcome.returned_matches and test.stdout is not None):
        return [test.returns.strip().strip("'\"")], [(outcome.returned or "").strip("'\"")]
    if not test or not test.stdout or test.comparison is Comparison.REGEX:
        return [], []
    return output_lines(test.stdout), output_lines(outcome.stdout)


def clues_by_line(program: Program, checks: Sequence[Check], effect: int) -> dict[int, Clues]:
    failing = checks[0]
    steps = _slice_distances(program, failing.before.seen.lines, effect)
    watched = [check for check in checks if check.before.seen.lines]
    failed = [check.before.seen.lines for check in watched if not check.has_passed]
    passed = [check.before.seen.lines for check in watched if check.has_passed]
    symptom = _symptom(failing)
    idle = _lines_of_idle_functions(program, failing.before.seen.lines)
    found = {}
    for line, nodes in program.nodes_on.items():
        if line in idle:
            continue
        clues = dict.fromkeys(_line_kinds(program, nodes), 1.0)
        clues["size"] = log(len(nodes))
        clues["ran in failing tests"] = sum(line in lines for lines in failed) / max(len(failed), 1)
        if passed and not any(line in lines for lines in passed):
            clues["ran only in failing tests"] = clues["ran in failing tests"]
        if failing.job.suite:
            start = line_of(program.scopes.statement_of(nodes[0]))
            is_simple = not hasattr(program.scopes.statement_of(nodes[0]), "body")
            failing_here, passing_here = (
                sum(line in each or (is_simple and start in each) for each in runs)
                for runs in (failed, passed)
            )
            clues["ran in failing tests"] = failing_here / max(len(failed), 1)
            clues["Ochiai's measure"] = failing_here / sqrt(len(failed) * (failing_here + passing_here) or 1)
            clues["left empty"] = line in failing.before.seen.lines and _is_placeholder(program, nodes[0])
        if isinstance(failing.test, FoundTest):
            clues["returns a variable"] = isinstance(
                getattr(nodes[0], "value", None), ast.Name
            ) and isinstance(nodes[0], ast.Return)
        clues["near the answer"] = 1 / steps[line] if steps.get(line) else 0
        clues[f"gave an answer {symptom}"] = line == effect
        clues["gave an answer, and no test passes"] = line == effect and not passed
        part = program.document.part_at(line)
        lines = part.lines if part else range(1, len(program.document.lines) + 1)
        clues["position"] = (line - lines.start + 1) / len(lines)
        found[line] = clues
    return found


def _is_placeholder(program: Program, node: ast.AST) -> bool:
    """Whether the node is a `pass` where work was to be done. In a handler or a class it is often meant."""
    return isinstance(node, ast.Pass) and not isinstance(
        program.parent[node], ast.ExceptHandler | ast.ClassDef
    )


def _lines_of_idle_functions(program: Program, ran: frozenset[int]) -> set[int]:
    """Return the lines of functions that the failing run never entered. Missed branches stay suspects."""
    functions = (node for node in program.statements() if isinstance(node, ast.FunctionDef))
    bodies = (range(each.body[0].lineno, (each.end_lineno or 0) + 1) for each in functions)
    return {line for body in bodies if ran and ran.isdisjoint(body) for line in body}


def _symptom(check: Check) -> str:
    expected, given = _answers(check)
    if len(expected) != len(given):
        return "too long" if len(given) > len(expected) else "too short"
    forms = [
        [re.sub(r"[A-Za-z]+", "a", re.sub(r"-?\d+", "0", line)) for line in each]
        for each in (expected, given)
    ]
    return "of the right form" if forms[0] == forms[1] else "of the wrong form"


def _line_kinds(program: Program, nodes: Sequence[ast.stmt | ast.expr]) -> Iterator[str]:
    """Yield the clues for what a line does, as beginners get some kinds wrong far more often than others."""
    for node in nodes:
        match node:
            case (
                ast.Import()
                | ast.ImportFrom()
                | ast.FunctionDef()
                | ast.ClassDef()
                | ast.Global()
                | ast.Pass()
            ):
                yield "declares"
            case ast.For() | ast.While():
                yield "loops"
            case ast.BinOp() | ast.AugAssign():
                yield "calculates"
            case ast.Slice():
                yield "slices"
            case ast.Call() if called_name(node) in ("input", "readline", "read"):
                yield "reads input"
            case ast.Call(args=[ast.Constant()]) if called_name(node) == "print":
                yield "prints a constant"


def _slice_distances(program: Program, ran: frozenset[int], line: int) -> dict[int, int]:
    """Return the backward slice: the lines that ran and that `line` depends on, each with its distance."""
    writers: dict[Variable, set[int]] = defaultdict(set)
    for node, variable in program.scopes.variable.items():
        writers[variable].update(_writing_lines(program, node))
    exit_conditions: dict[Scope, list[int]] = defaultdict(list)
    for scope, condition in _exit_conditions(program):
        exit_conditions[scope].append(condition)
    members = _writers_of_members(program) if program.scopes.classes else {}
    found, pending = {line: 0}, deque([line])
    while pending:
        current = pending.popleft()
        for node in program.nodes_on.get(current, ()):
            used = program.scopes.variable.get(node)
            # Each is followed once, from the nearest line that leads to it.
            written = writers.pop(used, ()) if used else members.pop(getattr(node, "attr", ""), ())
            conditions = [
                each for each in exit_conditions.pop(program.scopes.scope_of[node], ()) if each < current
            ]
            for earlier in (*written, *conditions, *_deciding_lines(program, node)):
                if earlier in ran and earlier not in found:
                    found[earlier] = found[current] + 1
                    pending.append(earlier)
    return found


def _writers_of_members(program: Program) -> dict[str, set[int]]:
    """Return the lines behind each attribute or method, by name alone, as whose it is can't be told."""
    writers: dict[str, set[int]] = defaultdict(set)
    for attribute in program.nodes(ast.Attribute):
        writers[attribute.attr].update(_writing_lines(program, attribute))
    for function in program.nodes(ast.FunctionDef):
        if isinstance(program.parent[function], ast.ClassDef):
            writers[function.name].update(_writing_lines(program, function))
    return writers


def _writing_lines(program: Program, node: ast.AST) -> Iterator[int]:
    """Yield the lines that give a variable its value, if this mention of it sets or changes it."""
    if isinstance(node, Function):
        yield from (inner.lineno for inner in ast.walk(node) if isinstance(inner, ast.Return | ast.Yield))
        return
    if isinstance(node, ast.Attribute) and node.attr not in program.scopes.assigned_attributes:
        return
    if isinstance(node, ast.arg):
        yield from _calling_lines(program, program.scopes.scope_of[node].node)
    whole = node
    while (
        isinstance(parent := program.parent[whole], ast.Subscript | ast.Attribute) and parent.value is whole
    ):
        whole = parent
    statement = program.scopes.statement_of(node)
    is_handed_over = called_name(statement) not in ("", "print")
    if bound_name(node) or is_handed_over or isinstance(getattr(whole, "ctx", None), ast.Store):
        yield getattr(statement, "lineno", 0)


def _deciding_lines(program: Program, node: ast.AST) -> Iterator[int]:
    if not isinstance(node, ast.stmt):
        return
    parent = program.parent[node]
    if isinstance(parent, Function):
        yield from _calling_lines(program, parent)
    elif isinstance(parent, ast.stmt):
        yield parent.lineno
    if isinstance(node, ast.For | ast.While):
        yield from (each.lineno for each in ast.walk(node) if isinstance(each, ast.Break | ast.Continue))
    elif not hasattr(node, "body"):
        yield from range(node.lineno + 1, (node.end_lineno or 0) + 1)


def _exit_conditions(program: Program) -> Iterator[tuple[Scope, int]]:
    """Yield the scope and line of the test above each return or exit. It matters even when it is false."""
    for node in program.statements():
        if isinstance(node, ast.Return) or called_name(node) in ("exit", "quit"):
            yield program.scopes.scope_of[node], getattr(program.parent[node], "lineno", 0)


def _calling_lines(program: Program, function: ast.AST) -> Iterator[int]:
    variable = program.scopes.variable.get(function)
    return (read.lineno for read in (variable.reads if variable else ()))
