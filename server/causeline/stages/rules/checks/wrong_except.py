"""An `except` names an error that its `try` can't raise, and misses the one that it can."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.risks import LIKELY_ERRORS, Risks, risks_in
from causeline.source.program import Program
from causeline.source.queries import calls_of, is_in_try
from causeline.stages.rules.kinds import builtin_exception

# The bad value is what the `try` is there for, so the mistake is the `except`, wherever the value came from.
OUTRANKS_TRACE = True


def check(program: Program) -> Iterator[Mistake]:
    for statement in program.nodes(ast.Try):
        named = {handler: _named(program, handler) for handler in statement.handlers}
        if not named or not all(named.values()) or _may_be_caught_outside(program, statement):
            continue
        caught = tuple(kind for kinds in named.values() for kind in kinds)
        risks = risks_in(program.flow, statement.body)
        missed = next((pair for pair in risks.likely if not issubclass(pair[0], caught)), None)
        idle = next((handler for handler, kinds in named.items() if _is_idle(kinds, risks)), None)
        if missed and idle and idle.type:
            error, node = missed[0].__name__, missed[1]
            yield program.mistake(
                "wrong-except",
                Label.of_exception(error),
                node,
                idle.type,
                exception=error,
                named=program.code(idle.type),
            )


def _named(program: Program, handler: ast.ExceptHandler) -> list[type[BaseException]]:
    """Return the built-in errors that a handler names, or nothing if it names anything else."""
    names = getattr(handler.type, "elts", [handler.type])
    builtin = (getattr(name, "id", "") for name in names if name not in program.scopes.variable)
    errors = list(filter(None, map(builtin_exception, builtin)))
    return errors if len(errors) == len(names) else []


def _is_idle(kinds: list[type[BaseException]], risks: Risks) -> bool:
    """Whether the handler waits for errors that nothing raises. Any code may be interrupted, say."""
    is_ordinary = all(
        kind in (*LIKELY_ERRORS, TypeError, NameError, SyntaxError, AttributeError) for kind in kinds
    )
    return is_ordinary and not any(
        issubclass(kind, each) or issubclass(each, kind) for kind in kinds for each in risks.possible
    )


def _may_be_caught_outside(program: Program, statement: ast.Try) -> bool:
    calls = calls_of(program.scopes, program.scopes.frame_of(statement))
    return any(is_in_try(program.scopes, node) for node in (statement, *calls))
