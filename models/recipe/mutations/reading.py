"""Mistakes in reading input."""

import ast
import re
from itertools import pairwise
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.program import Changes, Program, mutator


def _readings(program: Program) -> list[ast.Assign]:
    return [
        node
        for node in program.all(ast.Assign)
        if program.calls("input", inside=node) and not program.code[: program.start(node)].endswith(";")
    ]


def _unused_name(program: Program, random: Random) -> str:
    words = set(re.findall(r"\w+", program.code))
    return random.choice([name for name in EVERYDAY_NAMES if name not in words] or EVERYDAY_NAMES)


@mutator(Label.EOF_ERROR)
def extra_input(program: Program, random: Random) -> Changes:
    for node in _readings(program)[-1:]:
        yield program.insert_after(node, program.text(node))
        target = program.text(node.targets[0])
        yield program.insert_after(node, program.text(node).replace(target, _unused_name(program, random), 1))


@mutator(Label.EOF_ERROR)
def input_read_again(program: Program, random: Random) -> Changes:
    for node in _readings(program):
        for name in program.reads():
            if name.id == program.text(node.targets[0]) and name.lineno > node.lineno:
                yield program.replace(name, program.text(node.value))


@mutator(Label.EOF_ERROR)
def input_for_parameter(program: Program, random: Random) -> Changes:
    for function in program.all(ast.FunctionDef):
        for parameter in function.args.args:
            if parameter.arg != "self" and function.body[0].lineno > function.lineno:
                reading = random.choice(["input()", "int(input())", "eval(input())"])
                equals = " = " if " = " in program.code or "=" not in program.code else "="
                yield program.insert_before(function.body[0], parameter.arg + equals + reading)


@mutator(Label.EOF_ERROR, Label.VALUE_ERROR)
def one_line_read_as_many(program: Program, random: Random) -> Changes:
    for node in _readings(program):
        if isinstance(targets := node.targets[0], ast.Tuple):
            kind = next((name.id for name in program.reads(node) if name.id in ("int", "float", "eval")), "")
            reading = f"{kind}(input())" if kind and random.random() < 0.7 else "input()"
            equals = " = " if " = " in program.text(node) else "="
            lines = [program.text(target) + equals + reading for target in targets.elts]
            yield program.replace(node, f"\n{program.indent(node)}".join(lines))


@mutator(Label.EOF_ERROR)
def reads_too_many_lines(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.For):
        match loop.iter:
            case ast.Call(ast.Name("range"), [count]) if program.calls("input", inside=loop):
                yield program.replace(count, program.text(count) + random.choice(["+1", " + 1"]))
    for repeat in program.all(ast.While):
        if program.calls("input", inside=repeat):
            yield program.replace(repeat.test, "True")
            for stop in program.all(ast.Break, repeat):
                yield program.replace(stop, "continue")


@mutator(Label.VALUE_ERROR)
def many_lines_read_as_one(program: Program, random: Random) -> Changes:
    readings = [node for node in _readings(program) if isinstance(node.targets[0], ast.Name)]
    for first, second in pairwise(readings):
        if second.lineno == first.lineno + 1 and program.text(first.value) == program.text(second.value):
            value = "map(int, input().split())" if program.calls("int", inside=first) else "input().split()"
            names = f"{program.text(first.targets[0])}, {program.text(second.targets[0])}"
            yield program.replace(first, f"{names} = {value}") + program.delete(second)


@mutator(Label.VALUE_ERROR, Label.TYPE_ERROR)
def number_from_any_text(program: Program, random: Random) -> Changes:
    for call in program.calls("input"):
        if isinstance(program.parent[call], ast.Assign):
            yield program.replace(call, f"{random.choice(['int', 'int', 'float'])}({program.text(call)})")
    for node in _readings(program):
        if ".split(" in program.text(node.value):
            yield program.replace(node.value, random.choice(["int(input())", "int(input().split())"]))


@mutator(Label.VALUE_ERROR, Label.INDEX_ERROR)
def wrong_split(program: Program, random: Random) -> Changes:
    quote = "'" if "'" in program.code else '"'
    for call, method in program.method_calls("split"):
        owner = program.text(method.value)
        separator = random.choice(["", "", f"{quote},{quote}", f"{quote},{quote}", quote * 2])
        yield program.replace(call, f"{owner}.split({separator})")
        yield program.replace(call, owner)


@mutator(Label.VALUE_ERROR)
def wrong_unpacking(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Tuple):
        if isinstance(node.ctx, ast.Store) and len(node.elts) > 1:
            comma = ", " if ", " in program.text(node) else ","
            last = node.elts[-1]
            yield program.replace(last, program.text(last) + comma + _unused_name(program, random))
            if len(node.elts) > 2:
                yield program.replace(node, comma.join(map(program.text, node.elts[:-1])))
    for call, method in program.method_calls("items"):
        yield program.replace(call, program.text(method.value))


@mutator(Label.VALUE_ERROR, Label.INDEX_ERROR)
def skipped_input(program: Program, random: Random) -> Changes:
    for node in _readings(program)[:-1]:
        if program.is_movable(node):
            yield program.delete(node)
