"""The clues that point to each line as the cause, before any trial edit is made."""

import ast
import builtins
import keyword
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt

from causeline.core.clues import Clues
from causeline.source.program import Placed, Program
from causeline.source.queries import block_of, called_name, line_of, loops_around
from causeline.stages.cause.trials.case import Case
from causeline.stages.cause.trials.slices import slice_distances
from causeline.stages.cause.trials.symptoms import symptom_of

EXPLAINED, NEARNESS = "explained", "near the answer"
OCHIAI, ONLY_FAILING = "Ochiai's measure", "ran only in failing tests"

# A name that the student chose says nothing about another program.
COMMON_WORDS = frozenset(keyword.kwlist).union(*map(dir, (builtins, str, list, dict, set)))


def clues_by_line(program: Program, case: Case, reading: Mapping[int, float]) -> dict[int, Clues]:
    """Return each line's clues. `reading` is the encoder's probability for each line, and may be empty."""
    failing, effect = case.checks[0], case.effect
    seen, symptom = failing.before.seen, symptom_of(failing)
    steps = slice_distances(program, seen.lines, effect)
    watched = [check for check in case.spectrum if check.before.seen.lines]
    failed = [check.before.seen.lines for check in watched if not check.has_passed]
    passed = [check.before.seen.lines for check in watched if check.has_passed]
    printing = {line for line, _ in seen.printed}
    setting = "some tests pass" if passed else "no test passes"
    found: dict[int, Clues] = {}
    for place, line in enumerate(case.lines, 1):
        nodes = program.nodes_on[line]
        statement = program.scopes.statement_of(nodes[0])
        # Some lines of a long statement leave no trace of their own.
        own = {line} if hasattr(statement, "body") else {line, line_of(statement)}
        in_failed, in_passed = (sum(not own.isdisjoint(each) for each in runs) for runs in (failed, passed))
        has_run = not own.isdisjoint(seen.lines)
        roles = [
            *(["gave the answer"] if line == effect else ["printed too"] if line in printing else []),
            *([] if has_run else ["did not run"]),
            *_roles(program, nodes),
        ]
        clues = dict.fromkeys((*roles, *_contents(program, nodes)), 1.0)
        clues |= {f"{role}, {each}": 1.0 for role in roles for each in (symptom, setting)}
        clues |= {
            "size": log(len(nodes)),
            "position": place / len(case.lines),
            "depth": log(1 + len(loops_around(program.scopes, statement))),
            "after the answer": line > effect,
            "in the slice": line in steps,
            NEARNESS: 1 / (1 + steps[line]) if line in steps else 0,
            "ran in failing tests": in_failed / max(len(failed), 1),
            "ran in passing tests": in_passed / max(len(passed), 1),
            ONLY_FAILING: in_failed / len(failed) if passed and failed and not in_passed else 0,
            "never ran": bool(watched) and not in_failed + in_passed,
            OCHIAI: in_failed / sqrt(len(failed) * (in_failed + in_passed) or 1),
            EXPLAINED: line in case.explained[:1],
            "effect of the explained": line in case.explained[1:],
            "reading": log(1 + len(reading) * reading.get(line, 0)),
        }
        if failing.job.suite:
            clues[f"{OCHIAI} in a file of tests"] = clues[OCHIAI]
        found[line] = clues
    return found


def _roles(program: Program, nodes: Sequence[Placed]) -> Iterator[str]:
    """Yield what a line is for, as each symptom comes from some kinds of line far more than from others."""
    for node in nodes:
        match node:
            case ast.If() | ast.IfExp() | ast.While() | ast.Compare():
                yield "decides"
            case ast.For() | ast.comprehension():
                yield "loops"
            case ast.BinOp() | ast.AugAssign():
                yield "calculates"
            case ast.Call() if called_name(node) in ("input", "readline", "read"):
                yield "reads input"
            case ast.Call(args=[ast.Constant()]) if called_name(node) == "print":
                yield "answers with a constant"
            case ast.Return(value=ast.Constant()):
                yield "answers with a constant"
            case ast.Call(args=[ast.Name()]) if called_name(node) == "print":
                yield "answers with a variable"
            case ast.Return(value=ast.Name()):
                yield "answers with a variable"
            case ast.Pass() if not isinstance(program.parent[node], ast.ExceptHandler | ast.ClassDef):
                yield "left empty"


def _contents(program: Program, nodes: Sequence[Placed]) -> Iterator[str]:
    for node in nodes:
        yield f"has {type(node).__name__}"
        for operator in getattr(node, "ops", [node.op] if hasattr(node, "op") else []):
            yield f"has {type(operator).__name__}"
        match node:
            case ast.Call() if (name := called_name(node)) in COMMON_WORDS:
                yield f"calls {name}"
            case ast.Constant(value=value):
                yield f"has a constant {type(value).__name__}"
            case ast.Assign(value=ast.Constant()):
                yield "sets a starting value"
            case ast.Expr(value=value) if not isinstance(value, ast.Call | ast.Constant):
                yield "drops a value"
            case ast.If(orelse=[]):
                yield "has no else"
            case ast.Name(ctx=ast.Store()) if variable := program.scopes.variable.get(node):
                if not variable.reads and variable.name != "_":
                    yield "sets an unused variable"
        if isinstance(node, ast.stmt) and block_of(program.scopes, node)[-1:] == [node]:
            yield f"ends a block of {type(program.parent[node]).__name__}"
