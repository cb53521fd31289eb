"""Mistakes in recursion: its base case and its step."""

import ast
from collections.abc import Iterator
from random import Random

from causeline.core.taxonomy import Label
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
                if program.between(test.left, bound).strip() == sign:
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


@mutator(Label.RECURSION_ERROR)
def step_skips_base_case(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(left, ast.Sub() | ast.Add() as sign, ast.Constant(int(step)) as right):
                    yield program.replace(right, str(step + random.choice([1, 1, 2])))
                    if isinstance(sign, ast.Sub):
                        swapped = program.replace(right, program.text(left))
                        yield program.replace(left, str(step)) + swapped
                case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as sign, right):
                    old = "%" if isinstance(sign, ast.Mod) else "//"
                    yield program.replace_between(left, right, old, random.choice(["*", "-", "/"]))


@mutator(Label.RECURSION_ERROR)
def base_case_out_of_reach(program: Program, random: Random) -> Changes:
    """Also where the test guards the call, and the base case is whatever is left."""
    others = {"==": ["!=", ">", "<"], "<=": [">=", "=="], "<": [">", "=="], ">": ["!=", ">=", "<"]}
    others |= {">=": ["==", "<=", "!="], "!=": ["==", ">="]}
    for function, _ in _recursions(program):
        for branch in program.all(ast.If, function):
            if isinstance(branch.test, ast.BoolOp) and isinstance(branch.test.op, ast.Or):
                left, right = branch.test.values[:2]
                yield program.replace_between(left, right, "or", "and")
            for test in (node for node in ast.walk(branch.test) if isinstance(node, ast.Compare)):
                bound = test.comparators[0]
                sign = program.between(test.left, bound).strip()
                if sign in others:
                    yield program.replace_between(test.left, bound, sign, random.choice(others[sign]))
                if isinstance(test.left, ast.Name):
                    yield program.replace(test.left, random.choice(program.variables(function) or ["0"]))
                elif test.left in program.calls("len"):
                    yield program.replace(test.left, program.text(test.left)[4:-1])


@mutator(Label.RECURSION_ERROR)
def wrong_argument_shrinks(program: Program, random: Random) -> Changes:
    for function, calls in _recursions(program):
        parameters = [parameter.arg for parameter in function.args.args]
        for call in calls:
            for argument in call.args:
                for name in (node for node in ast.walk(argument) if isinstance(node, ast.Name)):
                    if name.id in program.variables(function) and parameters:
                        yield program.replace(name, random.choice(parameters))
            match call.args, program.parent[call]:
                case [ast.BinOp(left) as step], ast.BinOp() | ast.Return():
                    outside = program.text(step).removeprefix(program.text(left))
                    if program.text(step).startswith(program.text(left)):
                        yield program.replace(call, f"{function.name}({program.text(left)}){outside}")


@mutator(Label.RECURSION_ERROR, Label.INDEX_ERROR)
def base_case_comes_late(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        for later in program.following(branch):
            is_plain = isinstance(later, ast.Assign | ast.Expr) and program.is_movable(later)
            if is_plain and later in program.ancestors(call) and program.is_movable(branch):
                yield program.insert_before(branch, program.text(later)) + program.delete(later)


@mutator(Label.TYPE_ERROR)
def base_case_of_wrong_kind(program: Program, random: Random) -> Changes:
    for branch, _ in _base_cases(program):
        if isinstance(last := branch.body[-1], ast.Return) and last.value:
            yield program.replace(last, "return" + random.choice(["", " None", " 0", " []", " ''"]))
