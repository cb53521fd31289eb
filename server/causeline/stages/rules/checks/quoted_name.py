"""The name of a variable is in quotes where its value was meant, so that nothing reads the variable."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.compiler import tree_of
from causeline.source.dead_stores import can_see_every_read
from causeline.source.liveness import liveness_of
from causeline.source.program import Program
from causeline.source.queries import called_name, start_of
from causeline.source.scopes import Variable

_WORD = re.compile(r"[^\W\d]\w*")
_LONGEST = 40


def check(program: Program) -> Iterator[Mistake]:
    reported: set[ast.AST] = set()
    for text in program.nodes(ast.Constant) if can_see_every_read(program) else ():
        if not isinstance(text.value, str) or len(text.value) > _LONGEST or not _needs_a_value(program, text):
            continue
        scope = program.scopes.scope_of[text]
        variables = [scope.find(word) for word in _WORD.findall(text.value)]
        if not all(variables) or scope.frame.node in reported:
            continue
        lost = next((each for each in variables if each and _is_unread_at(program, each, text)), None)
        if lost and _is_code(text.value):
            reported.add(scope.frame.node)
            yield program.mistake("quoted-name", Label.LOGIC_ERROR, text, name=lost.name, text=text.value)


def _is_code(text: str) -> bool:
    match tree_of(text):
        case ast.Module([ast.Expr(ast.Name() | ast.BinOp() | ast.Subscript())]):
            return text == text.strip()
    return False


def _needs_a_value(program: Program, text: ast.Constant) -> bool:
    """Whether the text is returned, compared with another constant, or the last thing that is printed."""
    match parent := program.parent[text]:
        case ast.Return() | ast.Compare(ast.Constant(), _, [ast.Constant()]):
            return True
        case ast.BinOp(_, ast.Add(), last) | ast.Call(args=[*_, last]) if last is text:
            # A single letter is often printed as a mark, whatever the loop's variable is called.
            return len(str(text.value)) > 1 and called_name(program.scopes.statement_of(parent)) == "print"
    return False


def _is_unread_at(program: Program, variable: Variable, text: ast.Constant) -> bool:
    """Whether the variable gets a value above the text, and is read only to update itself."""
    first = variable.bindings[0]
    if not isinstance(first, ast.Name | ast.arg) or variable.scope.node is not program.scopes.frame_of(text):
        return False
    updates = (program.parent[each] for each in variable.bindings)
    own = liveness_of(program).updates.intersection(updates)
    return start_of(first) < start_of(text) and all(
        program.scopes.statement_of(read) in own for read in variable.reads
    )
