"""Explains a crash at the student's own `raise`, whatever led there."""

import ast
from dataclasses import replace

from causeline.core import Mistake, Note
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns import is_open_to_explanation, value_notes
from causeline.stages.rules.checks.uncaught_raise import explain_raise


def blame_raise(context: CrashContext) -> Mistake | None:
    node, crash, plain = context.node, context.crash, context.plain
    if not isinstance(node, ast.Raise) or not node.exc or not is_open_to_explanation(context):
        return None
    if crash.exception == "TypeError" and "TypeError" not in context.code(node):
        return None  # The `raise` itself may have failed.
    found = explain_raise(context.program, node, crash)
    said = crash.message.partition("\n")[0].rstrip(". ")
    notes = [] if said in context.code(node) else [Note("step.says", {"said": said})]
    if found.variant == "tested":
        notes += value_notes(context, getattr(context.scopes.parent[node], "test", node))
    is_a_test = context.failure.run.job.is_test(found.cause.line)
    return replace(
        context.blame(found.rule, None, found.variant, **found.facts),
        cause=plain.effect if is_a_test else found.cause,
        notes=(*notes, *plain.notes),
    )
