"""A run ends at the program's own `raise`, which no input led to."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.sandbox import Crash
from causeline.source.program import Program
from causeline.source.queries import node_at
from causeline.stages.rules.runs import Runs, guess_notes

RULE = "uncaught-raise"
# With these, whether a `raise` is reached may depend on chance, the time, the machine or how it is started.
_CIRCUMSTANCES = frozenset(
    {
        "random",
        "randint",
        "choice",
        "time",
        "datetime",
        "os",
        "platform",
        "version_info",
        "argv",
        "parse_args",
    }
)

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    for run in runs.rehearsed:
        crash = run.outcome.crash
        node = node_at(program.scopes, crash.frames[-1]) if crash and crash.frames else None
        if not crash or not isinstance(node, ast.Raise) or not node.exc:
            continue
        is_guessed = guess_notes(run) or run.outcome.seen.typed
        if not is_guessed and _is_always_reached(program, node, crash):
            yield explain_raise(program, node, crash)


def _is_always_reached(program: Program, node: ast.Raise, crash: Crash) -> bool:
    """Whether the `raise` is of the kind that it names, and would be met in every run, anywhere."""
    handlers = program.scopes.enclosing(node, ast.ExceptHandler)
    is_about_outside = any(
        "Import" in (kind := program.code(each)) or "NotFound" in kind for each in handlers
    )
    is_written = crash.exception in program.code(node) and crash.exception != "NotImplementedError"
    is_missing_file = "OSError" in (crash.exception, *crash.bases) or "exists" in program.scopes.words
    return is_written and not (is_about_outside or is_missing_file or program.scopes.words & _CIRCUMSTANCES)


def explain_raise(program: Program, node: ast.Raise, crash: Crash) -> Mistake:
    label, choice = Label.of_exception(crash.exception), program.parent[node]
    if isinstance(choice, ast.If) and node in choice.body:
        test, line = program.code(choice.test), Line(choice.lineno)
        return program.mistake(
            RULE,
            label,
            node,
            _refused_call(program, choice, crash),
            "tested",
            exception=crash.exception,
            test=test,
            test_line=line,
        )
    return program.mistake(RULE, label, node, exception=crash.exception)


def _refused_call(program: Program, guard: ast.If, crash: Crash) -> ast.AST | None:
    """Return the call whose argument the guard refuses: the guard works, so the value is what to change."""
    variables = filter(None, map(program.scopes.variable.get, ast.walk(guard.test)))
    tests_a_parameter = any(isinstance(variable.bindings[0], ast.arg) for variable in variables)
    return node_at(program.scopes, crash.frames[-2]) if tests_a_parameter and crash.frames[1:] else None
