"""Values that are out of date: a line that would have changed them failed, or their function is newer."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Line, Mistake, Note
from causeline.core.mistake import CRASH
from causeline.pipeline.notebook.live.history import History, Unrun
from causeline.source.queries import called, is_stored, mentions

_ABOUT_A_NAME = ("missing-column", "lost-column", "missing-label", "column-as-row")


def targets_of(statement: ast.stmt) -> set[str]:
    """Return the code of all that a statement assigns to, such as `n` or `df['age']`."""
    nodes = (each for each in ast.walk(statement) if isinstance(each, ast.Name | ast.Subscript))
    return {ast.unparse(each) for each in nodes if is_stored(each)}


def with_skipped_lines(mistake: Mistake, used: Sequence[str], history: History) -> Mistake:
    """Add the lines that a failed cell never finished, where they bear on this failure."""
    ran = _before(mistake, history)
    for name in used:
        for each in reversed(history.unrun):
            since = [statement for statement in ran if statement.lineno > each.place.line]
            if mistake.rule == "missing-column" and _would_make_column(each, name, mistake, since):
                facts = {**mistake.facts, "skipped_line": Line(each.place.line)}
                cause = history.notebook.line_span(each.place.failed_line)
                return replace(mistake, variant="failed-cell", cause=cause, facts=facts, steps=(), edits=())
            target = _changed(each.statement, name, mistake, history)
            if target and not any({name, target} & targets_of(statement) for statement in since):
                note = Note("notebook.skipped", {"name": target, "line": Line(each.place.line)})
                mistake = replace(mistake, notes=(*mistake.notes, note))
                if mistake.variant == "stays-zero":
                    mistake = replace(mistake, rule="divides-by-zero", variant="")
                break
    return mistake


def _would_make_column(unrun: Unrun, table: str, mistake: Mistake, since: Sequence[ast.stmt]) -> bool:
    if any(_starts_afresh(each, table) for each in since):
        return False
    column, targets = mistake.facts["name"], targets_of(unrun.statement)
    made = [
        repr(name)
        for call in ast.walk(unrun.statement)
        if isinstance(call, ast.Call) and table in targets
        for name in _new_names(call)
    ]
    # A line that reads the column failed for the same reason.
    wanted = f"{table}[{column}]"
    is_read = wanted in ast.unparse(getattr(unrun.statement, "value", None) or ast.Pass())
    return not is_read and (wanted in targets or column in made)


def _new_names(call: ast.Call) -> list[object]:
    if called(call) == "assign":
        return [each.arg for each in call.keywords]
    mappings = (each for each in ast.walk(call) if isinstance(each, ast.Dict) and called(call) == "rename")
    return [each.value for mapping in mappings for each in mapping.values if isinstance(each, ast.Constant)]


def _starts_afresh(statement: ast.stmt, name: str) -> bool:
    value = getattr(statement, "value", None)
    return name in targets_of(statement) and value is not None and not mentions(value, name)


def _changed(statement: ast.stmt, name: str, mistake: Mistake, history: History) -> str | None:
    """Return the variable or its column that the statement would have set, if the failure is about that."""
    if _starts_afresh(statement, name):
        return name
    if mistake.rule in _ABOUT_A_NAME:
        return None
    failing = history.program.document.text_at(mistake.effect)
    keys = {each.slice for each in ast.walk(statement) if isinstance(each, ast.Subscript)}
    texts = {each.value for each in ast.walk(statement) if isinstance(each, ast.Constant)}
    shared = {each for each in texts if isinstance(each, str) and each.strip() and each in failing}
    targets = targets_of(statement)
    if name in targets or getattr(statement, "name", None) == name:
        picks = keys or any(isinstance(each, ast.keyword) for each in ast.walk(statement))
        is_about_others = picks and any(isinstance(each, str) for each in texts) and not shared
        return None if is_about_others else name
    return next((code for each in sorted(shared) if (code := f"{name}[{each!r}]") in targets), None)


def with_older_definition(mistake: Mistake, used: Sequence[str], history: History) -> Mistake:
    """Tell of a value that was made by a function or class which has been rewritten since."""
    ran = _before(mistake, history)
    for old in (each for each in reversed(ran) if isinstance(each, ast.FunctionDef | ast.ClassDef)):
        later = [each for each in ran if each.lineno > old.lineno and getattr(each, "name", "") == old.name]
        if not later or ast.dump(later[-1]) == ast.dump(old):
            continue
        is_blamed = old.lineno <= mistake.cause.line <= (old.end_lineno or 0)
        told = {span.line for span, _ in mistake.steps}
        for made in (each for each in reversed(ran) if old.lineno < each.lineno < later[0].lineno):
            match made:
                case ast.Assign([ast.Name(name)], value) if old.name in map(called, ast.walk(value)):
                    is_kept = not any(name in targets_of(each) for each in ran if each.lineno > made.lineno)
                case _:
                    continue
            facts = {"name": name, "function": old.name}
            if is_blamed and is_kept and (name in used or made.lineno in told or mistake.calls):
                return replace(
                    mistake,
                    rule=CRASH,
                    variant="older-definition",
                    cause=history.program.document.node_span(made),
                    is_cause_a_guess=False,
                    facts={**facts, "new_line": Line(later[-1].lineno)},
                    steps=(),
                    notes=(),
                    edits=(),
                )
            if is_kept and name in used:
                note = Note("notebook.older", {**facts, "line": Line(made.lineno)})
                return replace(mistake, notes=(*mistake.notes, note))
    return mistake


def _before(mistake: Mistake, history: History) -> list[ast.stmt]:
    """Return the top-level statements that ran before the failing one."""
    line = (*mistake.calls, mistake.effect)[0].line
    return [each for each in history.program.tree.body if (each.end_lineno or 0) < line]
