"""Replays a crash with its values logged, for the explainers to read."""

import ast
from dataclasses import dataclass, replace

from causeline.core import Document, Fact, Mistake
from causeline.sandbox import Crash, Session, Watch
from causeline.sandbox.other_python import python_of
from causeline.sandbox.trace import Event, Trace
from causeline.source.program import Program
from causeline.source.python import OUR_PYTHON
from causeline.source.queries import is_stored, node_at
from causeline.source.scopes import Scopes
from causeline.stages.cause.trail import follow
from causeline.stages.run.failure import Failure
from causeline.stages.run.reporting import is_in_a_test


@dataclass(frozen=True)
class CrashContext:
    """A crash with its trace. `node` is the operation that failed, and `plain` the unexplained mistake."""

    program: Program
    failure: Failure
    crash: Crash
    node: ast.AST
    trace: Trace
    plain: Mistake

    @property
    def document(self) -> Document:
        return self.program.document

    @property
    def scopes(self) -> Scopes:
        return self.program.scopes

    def code(self, node: ast.AST) -> str:
        return self.document.code(node)

    def trail_of(self, node: ast.AST) -> list[Event]:
        """Return the events that held an expression's last value, back to the one that made it."""
        event = self.trace.value_of(node)
        return follow(self.trace, event) if event else []

    def store_to(self, callee: ast.AST) -> ast.Attribute | None:
        """Return an assignment to the very method that is called, as in `plt.title = "Sales"`."""
        stores = filter(is_stored, self.program.nodes(ast.Attribute))
        return next((each for each in stores if self.code(each) == self.code(callee)), None)

    def blame(self, rule: str, cause: ast.AST | None = None, variant: str = "", /, **facts: Fact) -> Mistake:
        return replace(
            self.plain,
            rule=rule,
            variant=variant,
            cause=self.document.node_span(cause) if cause else self.plain.effect,
            is_cause_a_guess=False,
            facts={**self.plain.facts, "code": self.code(self.node), **facts},
        )


def replay(session: Session | None, failure: Failure, plain: Mistake) -> CrashContext | None:
    """Return a failure's context, or None if it is no crash in the student's code, or doesn't recur."""
    job, crash = failure.run.job, failure.run.outcome.crash
    python = python_of(session.runner.interpreter) if session else OUR_PYTHON
    if not crash or not crash.frames or not (program := Program.of(job.document, python)):
        return None
    if plain.rule == "test-mismatch":
        return None
    again = failure.run
    if session and not again.outcome.log and failure.is_repeatable:
        again = session.run(job, watch=replace(job.watch or Watch(), values=True))
    if (
        not again.outcome.crash
        or again.outcome.crash.exception != crash.exception
        or again.line != failure.run.line
    ):
        return None
    scopes = program.scopes
    # A value is followed back only as far as the test that gave it, which is not to be blamed.
    log = again.outcome.log
    if job.test_lines and not is_in_a_test(again):
        log = tuple(each for each in log if not job.is_test(each.place[0]))
    trace, node = Trace(scopes, log), node_at(scopes, crash.frames[-1])
    if isinstance(node, ast.stmt) and crash.frames[-1].column is None:
        node = _failing_part(trace, node, crash)
    return CrashContext(program, failure, crash, node, trace, plain) if node else None


def _failing_part(trace: Trace, statement: ast.stmt, crash: Crash) -> ast.AST:
    """Return the operation that used the last logged value. Before 3.11, Python tells only the line."""
    scopes, last = trace.scopes, trace.events[-1] if trace.events else None
    if (
        not last
        or scopes.statement_of(last.node) is not statement
        or "NameError" in (crash.exception, *crash.bases)
    ):
        return statement
    passed_over = ast.keyword | ast.Starred | ast.Slice | ast.comprehension
    user = next(node for node in scopes.ancestors(last.node) if not isinstance(node, passed_over))
    is_method = getattr(scopes.parent[user], "func", None) is user and crash.exception != "AttributeError"
    return scopes.parent[user] if is_method else user
