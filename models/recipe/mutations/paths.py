"""A path through the program on which a name is never set, or a function returns nothing."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.program import Changes, Program, mutator

# The opposite as a beginner writes it, which leaves a case out.
_ALMOST_OPPOSITE = {"<": ">", ">": "<", "<=": ">", ">=": "<", "==": ">", "!=": "<"}


def _stores(program: Program, name: str, inside: ast.AST | None) -> list[ast.Name]:
    return [n for n in program.all(ast.Name, inside) if n.id == name and isinstance(n.ctx, ast.Store)]


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR, Label.TYPE_ERROR)
def case_left_out(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        if branch.orelse and isinstance(test := branch.test, ast.Compare):
            line = branch.orelse[0].lineno - 1
            sign = program.between(test.left, test.comparators[0]).strip()
            if program.lines[line - 1].strip() == "else:" and sign in _ALMOST_OPPOSITE:
                other = program.text(test).replace(sign, _ALMOST_OPPOSITE[sign], 1)
                yield program.replace_line(line, f"{program.indent(branch)}elif {other}:")


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def no_default(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Assign):
        if isinstance(target := node.targets[0], ast.Name) and program.is_movable(node):
            stores = _stores(program, target.id, program.function_of(node))
            if later := [n for n in stores if n.lineno > node.lineno and n.col_offset > node.col_offset]:
                yield program.delete(node, blame=later[0])


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def branch_sets_nothing(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Assign):
        is_in_branch = isinstance(program.parent[node], ast.If | ast.ExceptHandler)
        target, function = node.targets[0], program.function_of(node)
        if is_in_branch and isinstance(target, ast.Name) and len(_stores(program, target.id, function)) > 1:
            yield program.replace(node, f"print({program.text(node.value)})")
            yield program.replace(target, random.choice(program.variables(function)))


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def loop_variable_used_after(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.For):
        inner = program.variables(loop)
        for after in program.following(loop)[:1]:
            for name in program.reads(after):
                if name.id in inner:
                    yield program.replace(name, random.choice(inner))


@mutator(Label.TYPE_ERROR, Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR)
def slid_into_branch(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        last = (branch.orelse or branch.body)[-1]
        for after in program.following(branch)[:1]:
            if isinstance(after, ast.Return | ast.Assign) and not isinstance(last, ast.Return | ast.If):
                yield program.reindent(after, last)
