"""Mistakes in recursion: its base case and its step."""

import ast
from collections.abc import Iterator
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, insert_before, replace_sign
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.places import calls_of, find, following, is_movable, text_between, variables_in


def _recursions(program: Program) -> Iterator[tuple[ast.FunctionDef, list[ast.Call]]]:
    for function in find(program, ast.FunctionDef):
        if calls := calls_of(program, function.name, inside=function):
            yield function, calls


def _base_cases(program: Program) -> Iterator[tuple[ast.If, ast.Call]]:
    for function, calls in _recursions(program):
        for branch in find(program, ast.If, function):
            last = branch.body[-1]
            if isinstance(last, ast.Return) and not calls_of(program, function.name, inside=last):
                yield branch, calls[0]


@mutator(Label.RECURSION_ERROR)
def missing_base_case(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        start = program.start(branch)
        if not branch.orelse:
            if is_movable(program, branch):
                yield blame(program, call), delete(program, branch)
        elif program.text(branch.orelse[0]).startswith("elif"):
            keyword = "elif" if program.text(branch).startswith("elif") else "if"
            yield Patch(start, program.start(branch.orelse[0]) + len("elif"), keyword)
        elif not program.text(branch).startswith("elif"):
            kept = f"\n{program.indentation(branch.lineno)}".join(map(program.text, branch.orelse))
            if all(node.lineno == node.end_lineno for node in branch.orelse):
                yield program.patch(branch, kept)


@mutator(Label.RECURSION_ERROR, Label.INDEX_ERROR)
def wrong_base_case(program: Program, random: Random) -> Changes:
    for branch, _ in _base_cases(program):
        for test in find(program, ast.Compare, branch):
            if test.lineno != branch.lineno:
                continue
            bound = test.comparators[0]
            if isinstance(bound, ast.Constant) and isinstance(bound.value, int):
                yield program.patch(bound, str(bound.value + random.choice([1, 1, 2])))
            elif isinstance(bound, ast.Constant | ast.List):
                yield program.patch(bound, random.choice(["0", "None", "1"]))
            for sign in ("<=", ">=", "<", ">"):
                if text_between(program, test.left, bound).strip() == sign:
                    yield from replace_sign(program, test.left, bound, sign, "==")
        if isinstance(branch.test, ast.BoolOp):
            yield program.patch(branch.test, program.text(random.choice(branch.test.values)))


@mutator(Label.RECURSION_ERROR)
def base_case_goes_on(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        last = branch.body[-1]
        if isinstance(last, ast.Return) and last.value and len(call.args) == 1:
            yield program.patch(last.value, f"{program.text(call.func)}({program.text(last.value)})")
        if not branch.orelse:
            yield from of_kind(statement_changes(program, last), "print-or-return")


@mutator(Label.RECURSION_ERROR)
def recursion_does_not_shrink(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(left=whole) | ast.Subscript(value=whole):
                    yield program.patch(argument, program.text(whole))


@mutator(Label.RECURSION_ERROR)
def recursion_goes_astray(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(op=ast.Sub() | ast.Add()):
                    yield from of_kind(sign_changes(program, argument), "plus-minus")
                    if isinstance(argument.op, ast.Sub):
                        yield program.patch(argument.right, "2")
                case ast.BinOp(op=ast.FloorDiv()):
                    yield random.choice(of_kind(sign_changes(program, argument), "arithmetic"))
                case ast.Subscript(slice=ast.Slice() as part):
                    yield program.patch(part, random.choice(["0:", ":1", "-1:", "::-1"]))


@mutator(Label.RECURSION_ERROR)
def accidental_recursion(program: Program, random: Random) -> Changes:
    for function in find(program, ast.FunctionDef):
        call = f"{function.name}({', '.join(parameter.arg for parameter in function.args.args)})"
        last = function.body[-1]
        if isinstance(last, ast.Return) and last.value and isinstance(program.parent[function], ast.Module):
            yield program.patch(last.value, call)
        for inner in find(program, ast.Call, function):
            if isinstance(inner.func, ast.Name) and len(inner.args) == len(function.args.args) > 0:
                yield program.patch(inner.func, function.name)


@mutator(Label.RECURSION_ERROR)
def step_skips_base_case(program: Program, random: Random) -> Changes:
    for _, calls in _recursions(program):
        for argument in (argument for call in calls for argument in call.args):
            match argument:
                case ast.BinOp(left, ast.Sub() | ast.Add() as sign, ast.Constant(int(step)) as right):
                    yield program.patch(right, str(step + random.choice([1, 1, 2])))
                    if isinstance(sign, ast.Sub):
                        swapped = program.patch(right, program.text(left))
                        yield program.patch(left, str(step)), swapped
                case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as sign, right):
                    old = "%" if isinstance(sign, ast.Mod) else "//"
                    yield from replace_sign(program, left, right, old, random.choice(["*", "-", "/"]))


@mutator(Label.RECURSION_ERROR)
def base_case_out_of_reach(program: Program, random: Random) -> Changes:
    """Spoil a test in a recursive function, whether it guards the base case or the call."""
    for function, _ in _recursions(program):
        for branch in find(program, ast.If, function):
            if isinstance(branch.test, ast.BoolOp) and isinstance(branch.test.op, ast.Or):
                yield from of_kind(sign_changes(program, branch.test), "and-or")
            for test in (node for node in ast.walk(branch.test) if isinstance(node, ast.Compare)):
                if signs := of_kind(sign_changes(program, test), "opposite"):
                    yield random.choice(signs)
                if isinstance(test.left, ast.Name):
                    yield program.patch(test.left, random.choice(variables_in(program, function) or ["0"]))
                elif test.left in calls_of(program, "len"):
                    yield program.patch(test.left, program.text(test.left)[4:-1])


@mutator(Label.RECURSION_ERROR)
def wrong_argument_shrinks(program: Program, random: Random) -> Changes:
    for function, calls in _recursions(program):
        parameters = [parameter.arg for parameter in function.args.args]
        for call in calls:
            for argument in call.args:
                for name in (node for node in ast.walk(argument) if isinstance(node, ast.Name)):
                    if name.id in variables_in(program, function) and parameters:
                        yield program.patch(name, random.choice(parameters))
            match call.args, program.parent[call]:
                case [ast.BinOp(left) as step], ast.BinOp() | ast.Return():
                    outside = program.text(step).removeprefix(program.text(left))
                    if program.text(step).startswith(program.text(left)):
                        yield program.patch(call, f"{function.name}({program.text(left)}){outside}")


@mutator(Label.RECURSION_ERROR, Label.INDEX_ERROR)
def base_case_comes_late(program: Program, random: Random) -> Changes:
    for branch, call in _base_cases(program):
        for later in following(program, branch):
            is_plain = isinstance(later, ast.Assign | ast.Expr) and is_movable(program, later)
            if is_plain and later in program.scopes.ancestors(call) and is_movable(program, branch):
                yield insert_before(program, branch, program.text(later)), delete(program, later)


@mutator(Label.TYPE_ERROR)
def base_case_of_wrong_kind(program: Program, random: Random) -> Changes:
    for branch, _ in _base_cases(program):
        if isinstance(last := branch.body[-1], ast.Return) and last.value:
            yield program.patch(last, "return" + random.choice(["", " None", " 0", " []", " ''"]))


@mutator(Label.RECURSION_ERROR, Label.INDEX_ERROR)
def base_case_too_narrow(program: Program, random: Random) -> Changes:
    """Stop at 1 or at one item, with an answer that is right there, so that only 0 or nothing fails."""
    for branch, _ in _base_cases(program):
        match branch.test:
            case ast.Compare(left, [ast.LtE()], [ast.Constant(1)]) | ast.Compare(
                left, [ast.Lt()], [ast.Constant(2)]
            ):
                yield program.patch(branch.test, f"{program.text(left)} == 1")
            case test if narrower := _at_one(test):
                yield from _answered_at_one(program, branch, *narrower)


def _at_one(test: ast.expr) -> tuple[str, str] | None:
    """Return the name that a test finds to be 0 or empty, and the test for 1 or one item."""
    match test:
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.LtE()], [ast.Constant(0)]):
            return name, f"{name} == 1"
        case (
            ast.UnaryOp(ast.Not(), ast.Name(name))
            | ast.Compare(ast.Name(name), [ast.Eq()], [ast.List([]) | ast.Constant("")])
            | ast.Compare(ast.Call(ast.Name("len"), [ast.Name(name)]), [ast.Eq()], [ast.Constant(0)])
        ):
            return name, f"len({name}) == 1"
    return None


def _answered_at_one(program: Program, branch: ast.If, name: str, test: str) -> Changes:
    """Yield the new test with each answer that is usual for it. Only a run tells which is right."""
    narrowed = program.patch(branch.test, test)
    yield narrowed
    if isinstance(last := branch.body[-1], ast.Return) and last.value:
        for answer in (name, f"{name}[0]", "1") if test.startswith("len(") else ("1",):
            yield narrowed, program.patch(last.value, answer)


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR)
def recursive_result_dropped(program: Program, random: Random) -> Changes:
    for function, _ in _recursions(program):
        for node in find(program, ast.Return, function):
            if node.value and calls_of(program, function.name, inside=node):
                form = random.choice(["{}", "print({})"])
                yield program.patch(node, form.format(program.text(node.value)))


@mutator(Label.TYPE_ERROR)
def recursion_drops_argument(program: Program, random: Random) -> Changes:
    for function, calls in _recursions(program):
        for call in calls:
            for dropped in call.args if len(call.args) > 1 else ():
                kept = ", ".join(program.text(each) for each in call.args if each is not dropped)
                yield program.patch(call, f"{function.name}({kept})")
