"""Mistakes with functions: arguments, results and recursion."""

import ast
from collections.abc import Iterator
from random import Random

from causeline.taxonomy import Label
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.program import Change, Changes, Program, mutator


def _recursions(program: Program) -> Iterator[tuple[ast.FunctionDef, list[ast.Call]]]:
    for function in program.all(ast.FunctionDef):
        if calls := program.calls(function.name, inside=function):
            yield function, calls


def _base_cases(program: Program) -> Iterator[tuple[ast.If, ast.Call]]:
    for function, calls in _recursions(program):
        for branch in program.all(ast.If, function):
            last = branch.body[-1]
            if isinstance(last, ast.Return) and not program.calls(function.name, inside=last):
                yield branch, calls[0]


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
            yield program.replace(left, program.text(right)) + program.replace(right, program.text(left))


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


@mutator(Label.RECURSION_ERROR)
def missing_base_case(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        start = program.start(branch)
        if not branch.orelse:
            if program.is_movable(branch):
                yield program.delete(branch, blame=call)
        elif program.text(branch.orelse[0]).startswith("elif"):
            keyword = "elif" if program.text(branch).startswith("elif") else "if"
            yield Change(((start, program.start(branch.orelse[0]) + len("elif"), keyword),))
        elif not program.text(branch).startswith("elif"):
            kept = f"\n{program.indent(branch)}".join(map(program.text, branch.orelse))
            if all(node.lineno == node.end_lineno for node in branch.orelse):
                yield program.replace(branch, kept)


@mutator(Label.RECURSION_ERROR, Label.INDEX_ERROR)
def wrong_base_case(program: Program, random: Random) -> Changes:
    for branch, _ in _base_cases(program):
        for test in program.all(ast.Compare, branch):
            if test.lineno != branch.lineno:
                continue
            bound = test.comparators[0]
            if isinstance(bound, ast.Constant) and isinstance(bound.value, int):
                yield program.replace(bound, str(bound.value + random.choice([1, 1, 2])))
            elif isinstance(bound, ast.Constant | ast.List):
                yield program.replace(bound, random.choice(["0", "None", "1"]))
            for sign in ("<=", ">=", "<", ">"):
                if program.code[program.end(test.left) : program.start(bound)].strip() == sign:
                    yield program.replace_between(test.left, bound, sign, "==")
        if isinstance(branch.test, ast.BoolOp):
            yield program.replace(branch.test, program.text(random.choice(branch.test.values)))


@mutator(Label.RECURSION_ERROR)
def base_case_goes_on(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        last = branch.body[-1]
        if isinstance(last, ast.Return) and last.value and len(call.args) == 1:
            yield program.replace(last.value, f"{program.text(call.func)}({program.text(last.value)})")
        if isinstance(last, ast.Return) and last.value and not branch.orelse:
            yield program.replace(last, f"print({program.text(last.value)})")


@mutator(Label.RECURSION_ERROR)
def recursion_does_not_shrink(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(left=whole) | ast.Subscript(value=whole):
                    yield program.replace(argument, program.text(whole))


@mutator(Label.RECURSION_ERROR)
def recursion_goes_astray(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(left, ast.Sub(), right):
                    yield program.replace_between(left, right, "-", "+")
                    yield program.replace(right, "2")
                case ast.BinOp(left, ast.Add(), right):
                    yield program.replace_between(left, right, "+", "-")
                case ast.BinOp(left, ast.FloorDiv(), right):
                    yield program.replace_between(left, right, "//", random.choice(["%", "/"]))
                case ast.Subscript(slice=ast.Slice() as part):
                    yield program.replace(part, random.choice(["0:", ":1", "-1:", "::-1"]))


@mutator(Label.RECURSION_ERROR)
def accidental_recursion(program: Program, random: Random) -> Changes:
    for function in program.all(ast.FunctionDef):
        call = f"{function.name}({', '.join(parameter.arg for parameter in function.args.args)})"
        last = function.body[-1]
        if isinstance(last, ast.Return) and last.value and isinstance(program.parent[function], ast.Module):
            yield program.replace(last.value, call)
        for inner in program.all(ast.Call, function):
            if isinstance(inner.func, ast.Name) and len(inner.args) == len(function.args.args) > 0:
                yield program.replace(inner.func, function.name)
