"""Mistakes with names: their spelling, their first values and their scopes."""

import ast
import keyword
from collections.abc import Iterator
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, insert_after, insert_before, rename_attribute
from models.recipe.mutations.mutator import Changes, mutator
from models.recipe.mutations.places import (
    calls_of,
    find,
    following,
    function_of,
    is_movable,
    reads,
    variables_in,
)

# Rewrites give these same names to correct programs, so none of them betrays a mutant.
EVERYDAY_NAMES = (
    *"abcdijkmnstvwxyz",
    *("ans", "answer", "arr", "cnt", "count", "counter", "cur", "data", "ele", "flag", "index", "item"),
    *("items", "key", "length", "line", "lis", "list1", "ls", "lst", "n1", "name", "new", "num", "num1"),
    *("number", "nums", "out", "output", "pos", "res", "result", "s1", "seq", "size", "str1", "temp"),
    *("text", "tmp", "total", "val", "value", "word", "A", "L", "N", "S"),
)
_SHADOWED = ("sum", "max", "min", "list", "str", "len", "int", "input", "range", "sorted", "set", "dict")


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def misspell(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    slips = [word.swapcase() if len(word) == 1 else word[0].swapcase() + word[1:], word.lower()]
    if len(word) > 2:
        slips += [
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
            word[:-1] if word.endswith("s") else word + "s",
            word.replace("_", ""),
        ]
    usable = [slip for slip in slips if slip != word and _is_name(slip)]
    return random.choice(usable or [word])


def rename(program: Program, old: str, new: str) -> tuple[Patch, ...]:
    places: list[ast.Name | ast.arg] = [name for name in find(program, ast.Name) if name.id == old]
    places += [parameter for parameter in find(program, ast.arg) if parameter.arg == old]
    starts = sorted(map(program.start, places))
    return tuple(Patch(start, start + len(old), new) for start in starts)


def initialisations(program: Program) -> Iterator[tuple[ast.Assign, str]]:
    """Yield the movable assignments of a constant or a written-out collection, each with its name."""
    for node in find(program, ast.Assign):
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant() | ast.List() | ast.Dict() | ast.Tuple()):
                if is_movable(program, node) and node.lineno == node.end_lineno:
                    yield node, name


def _next_use(program: Program, name: str, after: ast.stmt) -> ast.Name | None:
    return next(
        (use for use in find(program, ast.Name) if use.id == name and use.lineno > after.lineno), None
    )


@mutator(Label.NAME_ERROR)
def misspelt_name(program: Program, random: Random) -> Changes:
    for name in reads(program):
        yield program.patch(name, misspell(name.id, random))


@mutator(Label.NAME_ERROR)
def undefined_name(program: Program, random: Random) -> Changes:
    variables = variables_in(program)
    for name in reads(program):
        if name.id in variables:
            yield program.patch(name, random.choice(EVERYDAY_NAMES))


@mutator(Label.NAME_ERROR)
def unquoted_word(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Constant):
        if isinstance(node.value, bool):
            yield program.patch(node, str(node.value).lower())
        elif isinstance(node.value, str) and _is_name(node.value):
            yield program.patch(node, node.value)


@mutator(Label.NAME_ERROR)
def missing_import(program: Program, random: Random) -> Changes:
    for node in program.tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom) and is_movable(program, node):
            alias = node.names[0]
            if use := _next_use(program, alias.asname or alias.name, node):
                yield blame(program, use), delete(program, node)


@mutator(Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def missing_owner(program: Program, random: Random) -> Changes:
    modules = [alias.name for node in find(program, ast.Import) for alias in node.names]
    for node in find(program, ast.Attribute):
        if program.text(node.value) in ("self", *modules):
            yield program.patch(node, node.attr)


@mutator(Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def missing_initialisation(program: Program, random: Random) -> Changes:
    for node, name in initialisations(program):
        if use := _next_use(program, name, node):
            yield blame(program, use), delete(program, node)


@mutator(Label.UNBOUND_LOCAL_ERROR)
def initialised_outside_function(program: Program, random: Random) -> Changes:
    for node, name in initialisations(program):
        if (function := function_of(program, node)) and (use := _next_use(program, name, node)):
            yield (
                blame(program, use),
                delete(program, node),
                insert_before(program, function, program.text(node)),
            )


@mutator(Label.UNBOUND_LOCAL_ERROR)
def missing_global(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Global):
        if is_movable(program, node):
            yield blame(program, _next_use(program, node.names[0], node) or node), delete(program, node)


@mutator(Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def used_before_assignment(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Assign):
        if is_movable(program, node) and isinstance(target := node.targets[0], ast.Name):
            for later in following(program, node)[:1]:
                uses = [use for use in reads(program, later) if use.id == target.id]
                if uses and not isinstance(later, ast.Return):
                    yield (
                        blame(program, uses[0]),
                        delete(program, node),
                        insert_after(program, later, program.text(node)),
                    )


@mutator(Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def update_of_wrong_name(program: Program, random: Random) -> Changes:
    for node in find(program, ast.AugAssign):
        if isinstance(node.target, ast.Name):
            names = [misspell(node.target.id, random), random.choice(EVERYDAY_NAMES)]
            yield program.patch(node.target, random.choice(names))


@mutator(Label.TYPE_ERROR, Label.UNBOUND_LOCAL_ERROR)
def shadowed_builtin(program: Program, random: Random) -> Changes:
    called = [name for name in _SHADOWED if calls_of(program, name)]
    for variable in variables_in(program) if called else ():
        yield rename(program, variable, random.choice(called))


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR, Label.INDEX_ERROR, Label.KEY_ERROR, Label.UNBOUND_LOCAL_ERROR)
def wrong_variable(program: Program, random: Random) -> Changes:
    functions = find(program, ast.FunctionDef)
    scopes: list[ast.AST] = [*functions] if functions else [program.tree]
    for scope in scopes:
        variables = variables_in(program, scope)
        for name in reads(program, scope):
            if name.id in variables:
                yield program.patch(name, random.choice(variables))


@mutator(Label.OTHER_ERROR)
def misspelt_attribute(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Attribute):
        yield rename_attribute(program, node, misspell(node.attr, random))
