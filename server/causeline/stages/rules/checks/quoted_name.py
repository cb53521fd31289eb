"""The name of a variable is in quotes where its value was meant, so that nothing reads the variable."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.compiler import tree_of
from causeline.source.dead_stores import can_see_every_read
from causeline.source.program import Program
from causeline.source.queries import called_name, is_test, start_of
from causeline.source.scopes import Variable
from causeline.source.side_effects import Effect, SideEffects
from causeline.stages.rules.functions import returns_in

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
        named = (each for each in variables if each and _has_a_value_at(program, each, text))
        lost = next(
            (each for each in named if _is_unread(program, each) or _decides_nothing(program, each, text)),
            None,
        )
        if lost and _is_code(text.value):
            reported.add(scope.frame.node)
            variant = "" if _is_unread(program, lost) else "fixed"
            yield program.mistake(
                "quoted-name", Label.LOGIC_ERROR, text, None, variant, name=lost.name, text=text.value
            )


def _is_code(text: str) -> bool:
    match tree_of(text):
        case ast.Module([ast.Expr(ast.Name() | ast.BinOp() | ast.Subscript())]):
            return text == text.strip()
    return False


def _needs_a_value(program: Program, text: ast.Constant) -> bool:
    """Whether the text is returned, compared with another constant, or the last thing that is printed."""
    match parent := program.parent[text]:
        case ast.Return():
            return True
        case ast.Compare():
            return not any(isinstance(part, ast.Name) for part in ast.walk(parent))
        case ast.BinOp(_, ast.Add(), last) | ast.Call(args=[*_, last]) if last is text:
            # A single letter is often printed as a mark, whatever the loop's variable is called.
            return len(str(text.value)) > 1 and called_name(program.scopes.statement_of(parent)) == "print"
    return False


def _has_a_value_at(program: Program, variable: Variable, text: ast.Constant) -> bool:
    first = variable.bindings[0]
    is_own = isinstance(first, ast.Name | ast.arg) and variable.scope.node is program.scopes.frame_of(text)
    return is_own and start_of(first) < start_of(text)


def _is_unread(program: Program, variable: Variable) -> bool:
    """Whether the variable is read only to update itself."""
    own = program.liveness.updates.intersection(program.parent[each] for each in variable.bindings)
    return all(program.scopes.statement_of(read) in own for read in variable.reads)


def _decides_nothing(program: Program, variable: Variable, text: ast.Constant) -> bool:
    """Whether the text is in a test without variables, or is all that comes of a function's work."""
    parent, function = program.parent[text], variable.scope.node
    if isinstance(parent, ast.Compare):
        return is_test(program.scopes, parent)
    if not isinstance(function, ast.FunctionDef) or parent is not function.body[-1]:
        return False
    is_the_only_result = len(returns_in(function)) == 1
    return is_the_only_result and SideEffects(program).of_function(function) is Effect.NONE
