"""Mistakes in reading input."""

import ast
import re
from itertools import pairwise
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.statements import statement_changes
from causeline.source.mutations.values import off_by_one
from causeline.source.program import Program
from models.recipe.mutations.editing import delete, insert_after, insert_before
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.places import calls_of, find, is_movable, method_calls, reads


def _readings(program: Program) -> list[ast.Assign]:
    return [
        node
        for node in find(program, ast.Assign)
        if calls_of(program, "input", inside=node) and not program.source[: program.start(node)].endswith(";")
    ]


def _unused_name(program: Program, random: Random) -> str:
    words = set(re.findall(r"\w+", program.source))
    return random.choice([name for name in EVERYDAY_NAMES if name not in words] or EVERYDAY_NAMES)


@mutator(Label.EOF_ERROR)
def extra_input(program: Program, random: Random) -> Changes:
    for node in _readings(program)[-1:]:
        yield insert_after(program, node, program.text(node))
        target = program.text(node.targets[0])
        yield insert_after(
            program, node, program.text(node).replace(target, _unused_name(program, random), 1)
        )


@mutator(Label.EOF_ERROR)
def input_read_again(program: Program, random: Random) -> Changes:
    for node in _readings(program):
        for name in reads(program):
            if name.id == program.text(node.targets[0]) and name.lineno > node.lineno:
                yield program.patch(name, program.text(node.value))


@mutator(Label.EOF_ERROR)
def input_for_parameter(program: Program, random: Random) -> Changes:
    for function in find(program, ast.FunctionDef):
        for parameter in function.args.args:
            if parameter.arg != "self" and function.body[0].lineno > function.lineno:
                reading = random.choice(["input()", "int(input())", "eval(input())"])
                equals = " = " if " = " in program.source or "=" not in program.source else "="
                yield insert_before(program, function.body[0], parameter.arg + equals + reading)


@mutator(Label.EOF_ERROR, Label.VALUE_ERROR)
def one_line_read_as_many(program: Program, random: Random) -> Changes:
    for node in _readings(program):
        if isinstance(targets := node.targets[0], ast.Tuple):
            kind = next((name.id for name in reads(program, node) if name.id in ("int", "float", "eval")), "")
            reading = f"{kind}(input())" if kind and random.random() < 0.7 else "input()"
            equals = " = " if " = " in program.text(node) else "="
            lines = [program.text(target) + equals + reading for target in targets.elts]
            yield program.patch(node, f"\n{program.indentation(node.lineno)}".join(lines))


@mutator(Label.EOF_ERROR)
def reads_too_many_lines(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        match loop.iter:
            case ast.Call(ast.Name("range"), [count]) if calls_of(program, "input", inside=loop):
                yield off_by_one(program, "bound", count, "+").patches
    for repeat in find(program, ast.While):
        if calls_of(program, "input", inside=repeat):
            yield program.patch(repeat.test, "True")
            for stop in find(program, ast.Break, repeat):
                yield from of_kind(statement_changes(program, stop), "keyword")


@mutator(Label.VALUE_ERROR)
def many_lines_read_as_one(program: Program, random: Random) -> Changes:
    readings = [node for node in _readings(program) if isinstance(node.targets[0], ast.Name)]
    for first, second in pairwise(readings):
        if second.lineno == first.lineno + 1 and program.text(first.value) == program.text(second.value):
            value = (
                "map(int, input().split())" if calls_of(program, "int", inside=first) else "input().split()"
            )
            names = f"{program.text(first.targets[0])}, {program.text(second.targets[0])}"
            yield program.patch(first, f"{names} = {value}"), delete(program, second)


@mutator(Label.VALUE_ERROR, Label.TYPE_ERROR)
def number_from_any_text(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "input"):
        if isinstance(program.parent[call], ast.Assign):
            yield program.patch(call, f"{random.choice(['int', 'int', 'float'])}({program.text(call)})")
    for node in _readings(program):
        if ".split(" in program.text(node.value):
            yield program.patch(node.value, random.choice(["int(input())", "int(input().split())"]))


@mutator(Label.VALUE_ERROR, Label.INDEX_ERROR)
def wrong_split(program: Program, random: Random) -> Changes:
    quote = "'" if "'" in program.source else '"'
    for call, method in method_calls(program, "split"):
        owner = program.text(method.value)
        separator = random.choice(["", "", f"{quote},{quote}", f"{quote},{quote}", quote * 2])
        yield program.patch(call, f"{owner}.split({separator})")
        yield program.patch(call, owner)


@mutator(Label.VALUE_ERROR)
def wrong_unpacking(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Tuple):
        if isinstance(node.ctx, ast.Store) and len(node.elts) > 1:
            comma = ", " if ", " in program.text(node) else ","
            last = node.elts[-1]
            yield program.patch(last, program.text(last) + comma + _unused_name(program, random))
            if len(node.elts) > 2:
                yield program.patch(node, comma.join(map(program.text, node.elts[:-1])))
    for call, method in method_calls(program, "items"):
        yield program.patch(call, program.text(method.value))


@mutator(Label.VALUE_ERROR, Label.INDEX_ERROR)
def skipped_input(program: Program, random: Random) -> Changes:
    for node in _readings(program)[:-1]:
        if is_movable(program, node):
            yield delete(program, node)
