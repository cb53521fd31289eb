"""Whether the student has started on an assignment at all."""

import ast
from contextlib import suppress

from causeline.config.course.on_disk import digest_of
from causeline.config.course.paths import named_file
from causeline.core import Conclusion, Diagnosis, DocumentError, Label, Note, RunStatus, RunSummary, Words
from causeline.pipeline.context import Context
from causeline.source.program import Program
from causeline.source.project.layout import real_path
from causeline.source.queries import is_unwritten
from causeline.source.reading import read_document
from causeline.source.scopes import Function


def not_started(context: Context) -> Conclusion | None:
    """Return the conclusion for an assignment's file that has no work in it yet, or None for any other."""
    assignment, document = context.assignment, context.document
    if not assignment or context.problem:
        return None
    if digest_of(document) not in _starters(context) and not _is_only_an_outline(Program.of(document)):
        return None
    run = RunSummary(
        status=RunStatus.NOT_STARTED,
        words=Words(()),
        assignment=assignment.name,
        tests_total=len(assignment.tests),
    )
    diagnosis = Diagnosis(label=Label.NO_ERROR, findings=(), run=run)
    return Conclusion(document, diagnosis, (), Note(f"status.{RunStatus.NOT_STARTED}"))


def _starters(context: Context) -> set[str | None]:
    assert context.assignment
    digests, name, own = (
        {context.assignment.starter_digest},
        context.assignment.starter,
        context.document.path,
    )
    # A starter that is worked on in place always equals itself.
    if name and own and real_path(starter := named_file(name, context.course_folder)) != real_path(own):
        with suppress(DocumentError):
            digests.add(digest_of(read_document(starter)))
    return digests


def _is_only_an_outline(program: Program | None) -> bool:
    """Whether a program is nothing but imports and placeholders, and perhaps lines that try those out."""
    if not program:
        return False
    functions = [node for node in program.scopes.nodes() if isinstance(node, Function)]
    if not all(is_unwritten(each) or _only_refuses(each) for each in functions):
        return False
    names = {each.name for each in functions}
    return all(_is_given(statement, names) for statement in program.tree.body)


def _only_refuses(function: Function) -> bool:
    *before, last = function.body
    is_refusal = isinstance(last, ast.Raise) and ast.unparse(last).startswith("raise NotImplementedError")
    return is_refusal and all(isinstance(getattr(each, "value", None), ast.Constant) for each in before)


def _is_given(statement: ast.stmt, functions: set[str]) -> bool:
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return all(_is_given(each, functions) for each in statement.body)
    if isinstance(statement, ast.Expr):
        uses = (node.id in functions for node in ast.walk(statement) if isinstance(node, ast.Name))
        return isinstance(statement.value, ast.Constant) or any(uses)
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass | ast.ClassDef | Function)
