"""Changes of style that keep a program's meaning, so that no style goes with a label."""

import ast
import re
from random import Random

from causeline.source.program import Program
from models.recipe.mutations.editing import insert_before, replace_all
from models.recipe.mutations.mutator import Changes, mutator, parse_program
from models.recipe.mutations.names import EVERYDAY_NAMES, misspell, rename
from models.recipe.mutations.places import find, text_between, variables_in

# A built-in's name is a fine variable as long as the built-in is not needed.
_BUILTIN_NAMES = ("sum", "list", "max", "min", "str", "dict")
_COMMENTS = ("# my solution", "# main part", "# check this", "# TODO", "# step 1", "#计算", "# 处理数据")


@mutator()
def renamed_variable(program: Program, random: Random) -> Changes:
    words = set(re.findall(r"\w+", program.source))
    pinned = {name for node in find(program, ast.Global) for name in node.names}
    pinned |= {name for node in find(program, ast.Nonlocal) for name in node.names}
    pinned |= {node.arg or "" for node in find(program, ast.keyword)}
    pinned |= {node.name for node in find(program, ast.FunctionDef)}
    for old in variables_in(program):
        new = random.choice([*EVERYDAY_NAMES, *_BUILTIN_NAMES, *[misspell(old, random)] * 8])
        if old != "self" and old not in pinned and new not in words:
            yield rename(program, old, new)


@mutator()
def other_indentation(program: Program, random: Random) -> Changes:
    unit = random.choice(["  ", "\t"])
    code = re.sub(r"(?m)^(?:    )+", lambda indent: unit * (len(indent[0]) // 4), program.source)
    if random.random() < 0.3:  # Most students keep their editor's four spaces.
        yield replace_all(program, code)


@mutator()
def other_quotes(program: Program, random: Random) -> Changes:
    yield replace_all(program, program.source.translate(str.maketrans("'\"", "\"'")))


@mutator()
def tight_spacing(program: Program, random: Random) -> Changes:
    pattern = r"""("[^"\n]*"|'[^'\n]*')| ([-+*/%=<>!]{1,3}) |(,) """
    code = re.sub(pattern, lambda match: match[1] or match[2] or match[3], program.source)
    yield replace_all(program, code)


@mutator()
def spelt_out_update(program: Program, random: Random) -> Changes:
    for node in find(program, ast.AugAssign):
        if isinstance(node.value, ast.Name | ast.Constant | ast.Subscript | ast.Call):
            sign = text_between(program, node.target, node.value)
            target, equals = program.text(node.target), " = " if " " in sign else "="
            if "(" not in sign:
                yield program.patch(
                    node, target + equals + program.text(node).replace(sign, sign.replace("=", ""), 1)
                )


@mutator()
def named_result(program: Program, random: Random) -> Changes:
    name = random.choice(EVERYDAY_NAMES)
    if re.search(rf"\b{name}\b", program.source):
        return
    statements: list[ast.Return | ast.Expr] = [*find(program, ast.Return), *find(program, ast.Expr)]
    for node in statements:
        match node:
            case ast.Return(ast.BinOp() | ast.Call() as value) | ast.Expr(
                ast.Call(ast.Name("print"), [ast.BinOp() | ast.Call() as value])
            ):
                is_alone = program.document.lines[node.lineno - 1].strip() == program.text(node)
                if is_alone:
                    naming = insert_before(program, node, f"{name} = {program.text(value)}")
                    yield naming, program.patch(value, name)


@mutator()
def added_remark(program: Program, random: Random) -> Changes:
    for node in program.tree.body:
        yield insert_before(program, node, random.choice(["", random.choice(_COMMENTS)]))


_REWRITES = (
    *[renamed_variable] * 5,
    *(other_indentation, other_quotes, tight_spacing, spelt_out_update, named_result, added_remark),
)


def restyle(code: str, random: Random) -> str:
    """Return the program as another student might type it. Run the result: odd code can change meaning."""
    for rewrite in random.sample(_REWRITES, random.randint(1, 6)):
        try:
            mutant = rewrite.mutate(parse_program(code), random)
        except SyntaxError:
            break
        code = mutant.code if mutant else code
    return code
