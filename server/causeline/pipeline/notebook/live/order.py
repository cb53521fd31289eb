"""What only a kernel's history explains: a cell that failed, was run twice, was never run, or is far away."""

import ast
import re
from dataclasses import replace

from causeline.core import Label, Line, Mistake, Note
from causeline.pipeline.notebook.kernel_slips import is_about_file
from causeline.pipeline.notebook.live.history import History
from causeline.pipeline.notebook.live.stale import targets_of, with_older_definition, with_skipped_lines
from causeline.source.queries import line_of, start_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import with_steps

_NUMBER_AS_TEXT = re.compile(r"'\s*-?\d[\d.]*\s*'")


def with_origins(mistake: Mistake, context: CrashContext, history: History) -> Mistake:
    """Add where the failing values were stored, if that is in other cells, which may be off the screen."""
    if mistake.steps or mistake.cause != mistake.effect or mistake.label is not Label.TYPE_ERROR:
        return mistake
    for operand in context.trace.operands(context.node):
        path = context.trace.lineage(operand)
        if not history.notebook.is_spread(path[-1].line, mistake.effect.line):
            continue
        steps = with_steps(context, mistake, path).steps
        mistake = replace(mistake, steps=(*mistake.steps, *steps))
        if steps and _NUMBER_AS_TEXT.fullmatch(operand.value.text) and mistake.cause == mistake.effect:
            mistake = replace(
                mistake, cause=context.document.node_span(path[-1].place), is_cause_a_guess=True
            )
    return mistake


def with_order_of_cells(mistake: Mistake, error: BaseException, history: History) -> Mistake:
    name = error.name if type(error) is NameError else None
    if name and not is_about_file(mistake):
        return _lost_name(mistake, name, history)
    used = _globals_used(mistake, history)
    mistake = with_older_definition(mistake, used, history)
    mistake = replace(mistake, notes=(*mistake.notes, *_rerun_notes(mistake, history)))
    return with_skipped_lines(mistake, used, history)


def _globals_used(mistake: Mistake, history: History) -> list[str]:
    effect, program = mistake.effect, history.program
    start, end = (effect.line, effect.column), (effect.end_line, effect.end_column)
    spans = ((program.document.node_span(each), each) for each in program.nodes(ast.Name))
    used = (each for span, each in spans if start <= (span.line, span.column) < end)
    variable_of, shared = program.scopes.variable.get, program.scopes.module.variables
    return list(dict.fromkeys(each.id for each in used if variable_of(each) is shared.get(each.id)))


def _rerun_notes(mistake: Mistake, history: History) -> list[Note]:
    """Tell of a cause in an earlier run of the failing cell, or in a line that changed its own result."""
    (last, failed), line = history.cells[-1], mistake.cause.line
    if any(
        cell == history.notebook.cell_at(line) != last and ran.text == failed.text
        for cell, ran in history.cells
    ):
        return [Note("notebook.run-twice", {"line": Line(line)})]
    earlier = [each for each in history.program.tree.body if each.lineno <= line]
    match earlier[-1:]:
        case [ast.Assign([target], value) as cause] if line != mistake.effect.line:
            changed = ast.unparse(target)
            if changed not in (ast.unparse(each) for each in ast.walk(value) if isinstance(each, ast.expr)):
                return []
            owners = {changed, changed.partition("[")[0]}
            setters = (each for each in reversed(earlier[:-1]) if owners & targets_of(each))
            before = next(setters, None)
            is_same = before and ast.dump(before) == ast.dump(cause)
            if before and is_same and history.notebook.is_spread(before.lineno, line):
                return [Note("notebook.repeated", {"line": Line(before.lineno)})]
    return []


def _lost_name(mistake: Mistake, name: str, history: History) -> Mistake:
    def blame(variant: str, line: int, **facts: Line) -> Mistake:
        cause = history.notebook.line_span(line)
        return replace(
            mistake,
            rule="undefined-name",
            variant=variant,
            cause=cause,
            facts={"name": name, **facts},
            edits=(),
        )

    binding, skipped = _last_binding(history, name, mistake), history.skipped.get(name)
    # An earlier run of the failing cell itself says nothing new.
    if skipped and history.notebook.is_spread(skipped.line, mistake.effect.line):
        failed_text = history.notebook.lines[skipped.failed_line - 1]
        if failed_text != history.notebook.lines[mistake.effect.line - 1]:
            variant = "failed-line" if skipped.line == skipped.failed_line else "failed-cell"
            return blame(variant, skipped.failed_line, skipped_line=Line(skipped.line))
    if binding and isinstance(getattr(binding, "ctx", None), ast.Del):
        return blame("deleted", line_of(binding))
    if not mistake.is_explained or (mistake.rule, mistake.variant) == ("undefined-name", ""):
        mistake = replace(mistake, rule="undefined-name", variant="gone", facts={"name": name})
    is_absent = mistake.rule == "undefined-name" and mistake.variant in ("gone", "not-imported")
    return replace(mistake, notes=(Note("notebook.not-run"), *mistake.notes)) if is_absent else mistake


def _last_binding(history: History, name: str, mistake: Mistake) -> ast.AST | None:
    """Return where a global variable was last set or deleted before the failure's outermost line."""
    line, scopes = (*mistake.calls, mistake.effect)[0].line, history.program.scopes
    variable = scopes.module.variables.get(name)
    deletions = [node for node in history.program.nodes(ast.Name) if isinstance(node.ctx, ast.Del)]
    places = (
        [*variable.bindings, *(each for each in deletions if scopes.variable.get(each) is variable)]
        if variable
        else []
    )
    return max((each for each in places if line_of(each) < line), key=start_of, default=None)
