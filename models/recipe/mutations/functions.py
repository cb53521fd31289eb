"""Mistakes with functions: arguments and results."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.program import Change, Changes, Program, mutator


def _without_last(program: Program, items: list[ast.expr] | list[ast.arg]) -> Change:
    start = program.end(items[-2]) if len(items) > 1 else program.start(items[0])
    return Change(((start, program.end(items[-1]), ""),))


@mutator(Label.TYPE_ERROR)
def wrong_argument_count(program: Program, random: Random) -> Changes:
    own = [node.name for node in program.all(ast.FunctionDef)]
    own += [node.name for node in program.all(ast.ClassDef)]
    methods = [call for call, _ in program.method_calls("append", "replace", "insert", "count", *own)]
    for call in (*program.calls(*own, *program.variables(), "len", "map"), *methods):
        if call.args:
            yield _without_last(program, call.args)
            extra = random.choice([*program.variables(program.function_of(call)), "1"])
            yield program.replace(call.args[-1], f"{program.text(call.args[-1])}, {extra}")


@mutator(Label.TYPE_ERROR)
def wrong_parameter_count(program: Program, random: Random) -> Changes:
    for function in program.all(ast.FunctionDef):
        if parameters := function.args.args:
            last, extra = parameters[-1], random.choice(EVERYDAY_NAMES)
            yield program.replace(last, f"{program.text(last)}, {extra}")
            yield _without_last(program, parameters)
            if parameters[0].arg == "self" and len(parameters) > 1:
                yield Change(((program.start(parameters[0]), program.start(parameters[1]), ""),))


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR, Label.RECURSION_ERROR)
def swapped_arguments(program: Program, random: Random) -> Changes:
    for call in program.all(ast.Call):
        if len(call.args) > 1 and program.text(call.func) != "print":
            left, right = call.args[-2:]
            yield program.swap(left, right)


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR)
def print_for_return(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Return):
        if node.value:
            yield program.replace(node, f"print({program.text(node.value)})")


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR)
def missing_return(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Return):
        if isinstance(node.value, ast.Call | ast.BinOp):
            yield program.replace(node, program.text(node.value))
        elif program.is_movable(node):
            yield program.delete(node, blame=program.function_of(node))


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR)
def not_called(program: Program, random: Random) -> Changes:
    for call in program.all(ast.Call):
        if not call.args and not call.keywords:
            yield program.replace(call, program.text(call.func))


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR)
def argument_of_wrong_kind(program: Program, random: Random) -> Changes:
    for call in program.calls(*(function.name for function in program.all(ast.FunctionDef))):
        for argument in call.args:
            text = program.text(argument)
            if isinstance(argument, ast.Name):
                yield program.replace(argument, random.choice(["str({})", "len({})", "{}[0]"]).format(text))
            elif isinstance(argument, ast.Call) and len(argument.args) == 1:
                yield program.replace(argument, program.text(argument.args[0]))
