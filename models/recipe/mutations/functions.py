"""Mistakes with functions: arguments and results."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.statements import statement_changes
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, swap
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.places import calls_of, find, function_of, is_movable, method_calls, variables_in


def _without_last(program: Program, items: list[ast.expr] | list[ast.arg]) -> Patch:
    start = program.end(items[-2]) if len(items) > 1 else program.start(items[0])
    return Patch(start, program.end(items[-1]))


@mutator(Label.TYPE_ERROR)
def wrong_argument_count(program: Program, random: Random) -> Changes:
    own = [node.name for node in find(program, ast.FunctionDef)]
    own += [node.name for node in find(program, ast.ClassDef)]
    methods = [call for call, _ in method_calls(program, "append", "replace", "insert", "count", *own)]
    for call in (*calls_of(program, *own, *variables_in(program), "len", "map"), *methods):
        if call.args:
            yield _without_last(program, call.args)
            extra = random.choice([*variables_in(program, function_of(program, call)), "1"])
            yield program.patch(call.args[-1], f"{program.text(call.args[-1])}, {extra}")


@mutator(Label.TYPE_ERROR)
def wrong_parameter_count(program: Program, random: Random) -> Changes:
    for function in find(program, ast.FunctionDef):
        if parameters := function.args.args:
            last, extra = parameters[-1], random.choice(EVERYDAY_NAMES)
            yield program.patch(last, f"{program.text(last)}, {extra}")
            yield _without_last(program, parameters)
            if parameters[0].arg == "self" and len(parameters) > 1:
                yield Patch(program.start(parameters[0]), program.start(parameters[1]))


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR, Label.RECURSION_ERROR)
def swapped_arguments(program: Program, random: Random) -> Changes:
    for call in find(program, ast.Call):
        if len(call.args) > 1 and program.text(call.func) != "print":
            left, right = call.args[-2:]
            yield swap(program, left, right)


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR)
def print_for_return(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Return):
        yield from of_kind(statement_changes(program, node), "print-or-return")


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR)
def missing_return(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Return):
        if isinstance(node.value, ast.Call | ast.BinOp):
            yield program.patch(node, program.text(node.value))
        elif is_movable(program, node):
            yield blame(program, function_of(program, node) or node), delete(program, node)


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR)
def not_called(program: Program, random: Random) -> Changes:
    for call in find(program, ast.Call):
        if not call.args and not call.keywords:
            yield program.patch(call, program.text(call.func))


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR)
def argument_of_wrong_kind(program: Program, random: Random) -> Changes:
    for call in calls_of(program, *(function.name for function in find(program, ast.FunctionDef))):
        for argument in call.args:
            text = program.text(argument)
            if isinstance(argument, ast.Name):
                yield program.patch(argument, random.choice(["str({})", "len({})", "{}[0]"]).format(text))
            elif isinstance(argument, ast.Call) and len(argument.args) == 1:
                yield program.patch(argument, program.text(argument.args[0]))
