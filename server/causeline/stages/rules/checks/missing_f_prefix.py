"""Text with a variable in braces is shown as it stands, because the `f` before its quotes is missing."""

import ast
import re
from collections.abc import Iterator
from string import Formatter

from causeline.core import Label, Mistake
from causeline.source.compiler import tree_of
from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.program import Program
from causeline.source.queries import is_call_of
from causeline.source.scopes import Scopes

_MENTIONS_FORMATTING = re.compile(r"""\bf["']|f-string|\bformat|[$\\]\w*\{""")
_FORMAT_SPEC = re.compile(r"(.?[<>^])?[+-]?\d*[,_]?(\.\d+)?[bdefgosx%]?")


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Constant):
        if (
            not isinstance(node.value, str)
            or "{" not in node.value
            or _MENTIONS_FORMATTING.search(node.value)
        ):
            continue
        gaps = _gaps(node.value)
        is_fillable = gaps and all(_is_fillable(program.scopes, node, gap) for gap in gaps)
        if is_fillable and _is_only_shown(program.scopes, node):
            yield program.mistake(
                "missing-f-prefix", Label.LOGIC_ERROR, node, gap=f"{{{gaps[0]}}}", name=gaps[0]
            )


def _gaps(text: str) -> list[str]:
    """Return the text in each pair of braces, or nothing if the text is not valid as an f-string."""
    try:
        fields = [(gap, spec) for _, gap, spec, _ in Formatter().parse(text) if gap is not None]
    except ValueError:
        return []
    return [gap for gap, _ in fields] if all(_FORMAT_SPEC.fullmatch(spec or "") for _, spec in fields) else []


def _is_fillable(scopes: Scopes, text: ast.Constant, gap: str) -> bool:
    """Whether the text in braces is an expression over variables that are visible there."""
    match tree_of(gap):
        case ast.Module([ast.Expr(value)]) if not isinstance(value, ast.Tuple):
            names = {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}
            own = {name for name in names if scopes.scope_of[text].find(name)}
            return bool(own) and names - own <= BUILTIN_NAMES
    return False


def _is_only_shown(scopes: Scopes, node: ast.AST, *, may_be_stored: bool = True) -> bool:
    """Whether the text goes straight to the screen, so that no `format` can fill it in later."""
    match parent := scopes.parent[node]:
        case ast.BinOp(op=ast.Add()):
            return _is_only_shown(scopes, parent, may_be_stored=may_be_stored)
        case ast.Assign(targets=[ast.Name() as name]) if may_be_stored and name in scopes.variable:
            reads = scopes.variable[name].reads
            return bool(reads) and all(_is_only_shown(scopes, read, may_be_stored=False) for read in reads)
    return is_call_of(parent, "print", "input")
