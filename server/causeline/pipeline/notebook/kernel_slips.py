"""Mistakes that are mistakes only in a notebook: `__file__`, and a magic whose `%` IPython won't supply."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Document, Edit, Label, Mistake, Span
from causeline.source.program import Program

_FILE = "__file__"
# Not every magic: `time taken = 5` and `save the result` are other slips.
_COMMAND = re.compile(r"(pip|conda|mamba|uv|cd|ls|cat|mkdir|matplotlib|load_ext|autoreload|timeit) +[^\s=(]")
_SURE_TO_RUN = (ast.Module, ast.Expr, ast.Assign, ast.AnnAssign, ast.expr, ast.keyword, ast.withitem)
_MAY_SKIP = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


def uses_of_file(document: Document) -> Iterator[Mistake]:
    """Yield a mistake for the first `__file__` that every run reads. One behind a test may be guarded."""
    if _FILE not in document.source or not (program := Program.of(document)):
        return
    for node in program.nodes(ast.Name):
        if node.id != _FILE or node in program.scopes.variable or program.external.has_unknown_names:
            continue
        around = list(program.scopes.ancestors(node))
        if any(isinstance(each, ast.withitem) for each in around):
            around = [each for each in around if not isinstance(each, ast.With)]
        if all(isinstance(each, _SURE_TO_RUN) and not isinstance(each, _MAY_SKIP) for each in around):
            yield program.mistake("undefined-name", Label.NAME_ERROR, node, None, "notebook-file", name=_FILE)
            return


def is_about_file(mistake: Mistake) -> bool:
    return mistake.label is Label.NAME_ERROR and f"'{_FILE}'" in (mistake.exception or "")


def told_for_jupyter(mistake: Mistake, notebook: Document) -> Mistake:
    """Return the mistake in a notebook's own terms, if it is one of these two."""
    if is_about_file(mistake):
        return replace(mistake, rule="undefined-name", variant="notebook-file", facts={"name": _FILE})
    if not mistake.label.is_compile_error:
        return mistake
    span = notebook.line_span(mistake.effect.line)
    if not (match := _COMMAND.match(notebook.text_at(span))):
        return mistake
    return replace(
        mistake,
        rule="text-without-quotes",
        variant="magic",
        cause=span,
        effect=span,
        facts={"name": match[1]},
        fix=None,
        edits=(Edit(Span(span.line, span.column, span.line, span.column), "%"),),
    )
