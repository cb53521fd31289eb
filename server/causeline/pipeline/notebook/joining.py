"""A notebook's cells as one plain program. What Jupyter provides goes on the empty line above a cell."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from causeline.core import Cell, Document, Mistake
from causeline.pipeline.notebook.magics import stop, stop_with_any_names
from causeline.pipeline.notebook.translation import translate
from causeline.source.cells import CELL_MARK
from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.scopes import Scopes
from causeline.stages.syntax import Compiler, parse
from causeline.stages.syntax.parsed import Parsed

_JUPYTER_NAME = re.compile(r"display|get_ipython|In|Out|__IPYTHON__|_{1,3}|_i{1,3}|_i?\d+|_[iod]h")
_MAY_USE_ONE = re.compile(rf"\b(?:{_JUPYTER_NAME.pattern})\b")
# Inside `eval`, so that the rules conclude nothing from our stand-in.
_DISPLAY = 'display = eval("lambda *shown, **options: None")'
# A script has this name, and a kernel doesn't.
_NO_FILE = """eval("globals().pop('__file__')")"""
_FUTURE_ANNOTATIONS = re.compile(r"^from\s+__future__\s+import\b[\w\s,(]*?\bannotations\b", re.MULTILINE)
_UNUSED_VALUE_RULES = ("discarded-result", "comparison-as-assignment", "missing-call")


@dataclass(frozen=True)
class JoinedCells:
    """A notebook as a plain program, in which every line has the number that it has in the notebook."""

    document: Document
    """The text to analyse. A cell with a syntax error is empty here."""
    cells: Mapping[Cell, Parsed]
    """Each cell parsed on its own, so that nothing left open in one can reach into the next."""
    translated: Document
    """The same text, but with the cells that have syntax errors."""
    needs: Mapping[Cell, str]
    """For each cell that only Jupyter can run, the name or keyword that needs it."""


def join_cells(notebook: Document, compiler: Compiler | None) -> JoinedCells:
    lines, cells = list(notebook.lines), notebook.cells or ()
    needs: dict[Cell, str] = {}
    earlier: list[str] = []
    for cell in cells:
        translation = translate(lines[cell.rows], cell.first_line, earlier)
        earlier.append("\n".join(translation.lines))
        lines[cell.rows] = translation.lines
        if translation.awaits:
            needs[cell] = "await"
    translated = Document("\n".join(lines), notebook.path)
    parsed = _parse_cells(translated, cells, compiler)

    defined: set[str] = set()
    for cell in cells:
        above, code = cell.first_line - 1, "\n".join(lines[cell.rows])
        opening = []
        if cell is cells[0] and _FUTURE_ANNOTATIONS.search(notebook.source):
            opening.append("from __future__ import annotations")
        if cell is cells[0] and "__file__" in notebook.source:
            opening.append(_NO_FILE)
        if parsed[cell].mistakes:
            lines[cell.rows] = [""] * len(lines[cell.rows])
            unknown = _names_at_stake(code)
            opening += [stop_with_any_names(above)] if re.search(r"import\s*\*|globals\(", code) else []
        else:
            unknown, bound = _names_from_jupyter(parsed[cell].program.scopes, code, defined)
            defined |= bound.union(unknown)
            if "display" in unknown and "display_id" not in notebook.source:
                unknown.remove("display")
                opening.append(_DISPLAY)
            if unknown:
                needs[cell] = unknown[0]
        if parsed[cell].mistakes or cell in needs:
            opening.append(" = ".join([*unknown, stop(above)]))
        lines[above - 1] = f"{'; '.join(opening)}  {CELL_MARK}".lstrip()
    return JoinedCells(Document("\n".join(lines), notebook.path), parsed, translated, needs)


def with_values_shown(joined: JoinedCells, mistakes: Iterable[Mistake]) -> Document:
    """Return the text in which no rule calls a cell's last value unused, as Jupyter shows that value.

    A comma after it makes a tuple, which changes nothing else and which those rules pass over.
    """
    unused = [mistake.effect for mistake in mistakes if mistake.rule in _UNUSED_VALUE_RULES]
    lines = list(joined.document.lines)
    for cell, parsed in joined.cells.items():
        last = parsed.program.tree.body[-1] if parsed.program.tree.body else None
        if isinstance(last, ast.Expr) and not parsed.mistakes:
            spans = [cell.in_document(parsed.program.document.node_span(node)) for node in (last, last.value)]
            if any(span in unused for span in spans):
                index, column = spans[0].end_line - 1, spans[0].end_column
                lines[index] = f"{lines[index][:column]},{lines[index][column:]}"
    return replace(joined.document, text="\n".join(lines))


def _parse_cells(
    translated: Document, cells: Sequence[Cell], compiler: Compiler | None
) -> dict[Cell, Parsed]:
    # Asking the student's Python takes a process, so a cell that both accept is not asked about again.
    is_whole_valid = compiler is None or compiler.judge(translated.source) is None
    parsed = {}
    for cell in cells:
        document = Document("\n".join(translated.lines[cell.rows]))
        parsed[cell] = parse(document)
        if compiler and (parsed[cell].mistakes or not is_whole_valid):
            parsed[cell] = parse(document, compiler)
    return parsed


def _names_from_jupyter(scopes: Scopes, code: str, defined: set[str]) -> tuple[list[str], set[str]]:
    """Return the names of Jupyter's that a cell reads, and the names that it sets for later cells."""
    if not _MAY_USE_ONE.search(code):
        return [], set()
    free = {node.id for node in scopes.nodes() if isinstance(node, ast.Name) and node not in scopes.variable}
    return sorted(filter(_JUPYTER_NAME.fullmatch, free - defined)), set(scopes.module.variables)


def _names_at_stake(code: str) -> list[str]:
    """Return every name that an unreadable cell may have set or changed."""
    assigned = set(re.findall(r"(\w+)\s*=(?!=)", code)) | set(re.findall(r"\b(?:def|for)\s+(\w+)", code))
    names = set(re.findall(r"\w+", code)) - (BUILTIN_NAMES - assigned) - {"__debug__"}
    return sorted(name for name in names if name.isidentifier() and not keyword.iskeyword(name))
