"""An `except` that catches everything hides a mistake in the code, which no input could get past."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake, near_word
from causeline.sandbox import Raised, Role, Run
from causeline.source.external_names import PLAIN_ATTRIBUTES
from causeline.source.program import Program
from causeline.source.queries import is_callee, mentions, node_at
from causeline.source.scopes import walk_frame
from causeline.stages.rules.runs import Replay, Runs

_QUOTED = re.compile(r"'(\w+)'")
_BAD_CALL = re.compile(r"positional argument|keyword argument|takes (no|exactly)|not callable")

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    judged = set()
    for run in runs.rehearsed:
        for error in run.outcome.seen.errors:
            node = node_at(program.scopes, error.frames[-1]) if error.frames else None
            if not node or node in judged or not (handler := _catch_all(program, run, error)):
                continue
            judged.add(node)
            replay = None if _is_meant_to_fail(program, node, error, handler) else runs.replay(run)
            if replay and _is_in_the_code(program, replay, node, error) and _always_fails(runs, replay, node):
                facts = {"exception": error.exception, "said": error.message.rstrip(". ")}
                yield replay.shows(
                    program.mistake(
                        "swallowed-error", Label.LOGIC_ERROR, node, handler_line=Line(handler.lineno), **facts
                    )
                )


def _catch_all(program: Program, run: Run, error: Raised) -> ast.ExceptHandler | None:
    """Return the handler that took the error, if it names no kind in particular and raises nothing."""
    place = node_at(program.scopes, error.frames[0])
    around = [place, *program.scopes.ancestors(place)] if place else []
    tries = (each for each in around if isinstance(each, ast.Try) and not set(each.body).isdisjoint(around))
    for handler in (handler for statement in tries for handler in statement.handlers):
        named = set(re.findall(r"\w+", program.code(handler.type))) if handler.type else {"Exception"}
        if error.exception in named or (error.exception == "UnboundLocalError" and "NameError" in named):
            return None
        if named & {"Exception", "BaseException"}:
            passes_it_on = any(isinstance(node, ast.Raise) for node in walk_frame(*handler.body))
            has_run = not run.outcome.seen.lines.isdisjoint(
                range(handler.lineno, (handler.end_lineno or 0) + 1)
            )
            return handler if has_run and not passes_it_on else None
    return None


def _is_meant_to_fail(program: Program, node: ast.AST, error: Raised, handler: ast.ExceptHandler) -> bool:
    """Whether the line is there to show an error, or to ask if something exists."""
    statement, attempt = program.scopes.statement_of(node), program.parent[handler]
    if isinstance(statement, ast.Raise) or (
        isinstance(statement, ast.Expr) and statement.value is node and not isinstance(node, ast.Call)
    ):
        return True
    is_alone = isinstance(attempt, ast.Try) and attempt.body == [statement]
    if error.exception == "NameError":
        name = next(iter(_QUOTED.findall(error.message)), "")
        known = {each for scope in program.scopes.scope_of[node].outwards() for each in scope.variables}
        is_slip = near_word(name, known | {"print", "input", "int", "float", "len", "range"}) is not None
        return is_alone and not is_slip and not any(map(program.scopes.variable.get, ast.walk(statement)))
    shows_it = bool(handler.name) and mentions(handler, handler.name or "")
    has_variables = any(part in program.scopes.variable for part in ast.walk(node)) or mentions(node, "input")
    return not has_variables or (is_alone and shows_it)


def _is_in_the_code(program: Program, replay: Replay, node: ast.AST, error: Raised) -> bool:
    """Whether the code alone explains the error, and not a value that the `try` is there to turn away."""
    if error.exception == "NameError":
        return node not in program.scopes.variable or not replay.is_guessed
    if error.exception == "UnboundLocalError":
        return not replay.is_guessed
    if "NoneType" in error.message:
        return False
    attribute = _QUOTED.findall(error.message)[-1:] if error.exception == "AttributeError" else []
    is_unknown = attribute and attribute[0] not in PLAIN_ATTRIBUTES | program.scopes.own_attributes
    if _BAD_CALL.search(error.message) or (is_unknown and not replay.run.job.call):
        return True
    if replay.run.job.call or not program.scopes.words.isdisjoint({"eval", "literal_eval", "loads"}):
        return False
    # A function that guards its own work may be handed a bad argument on purpose.
    operands = (each for each in replay.trace.operands(node) if not is_callee(program.scopes, each.node))
    is_given = any(
        isinstance(each.node, ast.arg) for operand in operands for each in replay.trace.lineage(operand)
    )
    is_joining = "concatenate" in error.message and any(
        isinstance(part, ast.Constant) and isinstance(part.value, str) for part in ast.walk(node)
    )
    is_typed = replay.is_guessed and "'str'" in error.message
    return is_joining or is_typed or not is_given


def _always_fails(runs: Runs, replay: Replay, node: ast.AST) -> bool:
    """Whether the operation never gave a value, in this run, and failed in every other that reached it."""
    line = getattr(node, "lineno", 0)
    reaching = (run.outcome.seen for run in runs.rehearsed if line in run.outcome.seen.lines)
    failing = [
        any(frame.line == line for error in seen.errors for frame in error.frames) for seen in reaching
    ]
    results = (node, getattr(node, "target", node))
    has_worked = any(replay.trace.history(each, role) for each in results for role in (Role.READ, Role.BOUND))
    return not has_worked and (isinstance(node, ast.Name) or all(failing))
