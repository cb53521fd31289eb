"""A path through the program on which a name is never set, or a function returns nothing."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.statements import statement_changes
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, replace_line
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.places import (
    find,
    following,
    function_of,
    is_movable,
    reads,
    text_between,
    variables_in,
)

# The opposite as a beginner writes it, which leaves a case out.
_ALMOST_OPPOSITE = {"<": ">", ">": "<", "<=": ">", ">=": "<", "==": ">", "!=": "<"}


def _stores(program: Program, name: str, inside: ast.AST | None) -> list[ast.Name]:
    return [n for n in find(program, ast.Name, inside) if n.id == name and isinstance(n.ctx, ast.Store)]


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR, Label.TYPE_ERROR)
def case_left_out(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        if branch.orelse and isinstance(test := branch.test, ast.Compare):
            line = branch.orelse[0].lineno - 1
            sign = text_between(program, test.left, test.comparators[0]).strip()
            if program.document.lines[line - 1].strip() == "else:" and sign in _ALMOST_OPPOSITE:
                other = program.text(test).replace(sign, _ALMOST_OPPOSITE[sign], 1)
                yield replace_line(program, line, f"{program.indentation(branch.lineno)}elif {other}:")


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def no_default(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Assign):
        if isinstance(target := node.targets[0], ast.Name) and is_movable(program, node):
            stores = _stores(program, target.id, function_of(program, node))
            if later := [n for n in stores if n.lineno > node.lineno and n.col_offset > node.col_offset]:
                yield blame(program, later[0]), delete(program, node)


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def branch_sets_nothing(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Assign):
        is_in_branch = isinstance(program.parent[node], ast.If | ast.ExceptHandler)
        target, function = node.targets[0], function_of(program, node)
        if is_in_branch and isinstance(target, ast.Name) and len(_stores(program, target.id, function)) > 1:
            yield program.patch(node, f"print({program.text(node.value)})")
            yield program.patch(target, random.choice(variables_in(program, function)))


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def loop_variable_used_after(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        inner = variables_in(program, loop)
        for after in following(program, loop)[:1]:
            for name in reads(program, after):
                if name.id in inner:
                    yield program.patch(name, random.choice(inner))


@mutator(Label.TYPE_ERROR, Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def slid_into_branch(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        last = (branch.orelse or branch.body)[-1]
        for after in following(program, branch)[:1]:
            if isinstance(after, ast.Return | ast.Assign) and not isinstance(last, ast.Return | ast.If):
                yield from of_kind(statement_changes(program, after), "move-in")
