"""A running product, minimum or maximum starts at a value that its loop can never get away from."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.values import Value
from causeline.source.program import Program
from causeline.source.queries import (
    Loop,
    header_of,
    is_call_of,
    literals_of,
    loops_around,
    mentions,
    start_of,
)
from causeline.source.scopes import Variable
from causeline.stages.rules.functions import calls_itself, returns_in

RULE = "wrong-start"


def check(program: Program) -> Iterator[Mistake]:
    for start in program.nodes(ast.Assign):
        match start:
            case ast.Assign([ast.Name() as target], ast.Constant(0 | 1)):
                yield from _of_variable(program, start, target)
            case ast.Assign([ast.Attribute() as target], ast.Constant(0)):
                yield from _of_attribute(program, start, target)
    for function in program.nodes(ast.FunctionDef):
        yield from _of_recursion(program, function)


def _of_variable(program: Program, start: ast.Assign, target: ast.Name) -> Iterator[Mistake]:
    variable = program.scopes.variable.get(target)
    found = _only_update(program, variable, start) if variable and not variable.is_set_from_inside else None
    if not found:
        return
    update, loop = found
    facts = {"name": target.id, "update": program.code(update)}
    factor, is_zero = _factor(program, update, target.id), program.code(start.value) in ("0", "0.0")
    if factor and is_zero:
        yield program.mistake(RULE, Label.LOGIC_ERROR, update, start, **facts)
    elif factor and _counts_from_zero(program, loop, factor) and update in loop.body:
        facts["counter"] = program.code(factor)
        yield program.mistake(RULE, Label.LOGIC_ERROR, update, header_of(loop), "zero-factor", **facts)
    elif is_zero and (variant := _unbeaten(program, update, target.id)):
        yield program.mistake(RULE, Label.LOGIC_ERROR, update, start, variant, **facts)


def _of_attribute(program: Program, start: ast.Assign, target: ast.Attribute) -> Iterator[Mistake]:
    stores, name = program.flow.stores_of[target.attr], program.code(target)
    if (
        len(stores) == 2
        and stores[0] is target
        and _factor(program, update := program.parent[stores[1]], name)
    ):
        yield program.mistake(RULE, Label.LOGIC_ERROR, update, start, name=name, update=program.code(update))


def _of_recursion(program: Program, function: ast.FunctionDef) -> Iterator[Mistake]:
    """Yield the mistake of a function that returns either 0, or a multiple of its own result."""
    if not calls_itself(program.scopes, function):
        return
    match returns_in(function):
        case [
            ast.Return(ast.Constant(0)) as start,
            ast.Return(ast.BinOp(left, ast.Mult(), right)) as update,
        ] | [
            ast.Return(ast.BinOp(left, ast.Mult(), right)) as update,
            ast.Return(ast.Constant(0)) as start,
        ] if is_call_of(left, function.name) or is_call_of(right, function.name):
            yield program.mistake(RULE, Label.LOGIC_ERROR, update, start, "recursion", name=function.name)


def _only_update(program: Program, variable: Variable, start: ast.Assign) -> tuple[ast.AST, Loop] | None:
    """Return the next assignment to the variable and its loop, if that is a later loop and has no other."""
    position = variable.bindings.index(start.targets[0])
    following = variable.bindings[position + 1 : position + 3]
    loops = loops_around(program.scopes, following[0]) if following else []
    later = [loop for loop in loops if start_of(loop) > start_of(start)]
    if not later or program.parent[later[-1]] is not program.parent[start]:
        return None
    if len(following) > 1 and later[-1] in program.scopes.ancestors(following[1]):
        return None
    return program.parent[following[0]], later[0]


def _factor(program: Program, update: ast.AST, name: str) -> ast.expr | None:
    """Return what the statement multiplies the variable by, if that is all it does."""
    match update:
        case ast.AugAssign(op=ast.Mult(), value=factor):
            return factor
        case ast.Assign(value=ast.BinOp(left, ast.Mult(), right)):
            return {program.code(right): left, program.code(left): right}.get(name)
    return None


def _counts_from_zero(program: Program, loop: Loop, factor: ast.expr) -> bool:
    match loop:
        case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [_] | [ast.Constant(0), *_]), body):
            is_skipped = any(isinstance(each, ast.If) for each in body)
            is_kept = program.scopes.variable.get(factor) not in program.scopes.bound_within(*body)
            return isinstance(factor, ast.Name) and factor.id == counter and is_kept and not is_skipped
    return False


def _unbeaten(program: Program, update: ast.AST, name: str) -> str:
    """Return the variant if the update keeps a minimum or maximum, and its candidates don't beat 0."""
    if not isinstance(update, ast.Assign):
        return ""
    candidate, outer = update.value, program.parent[update]
    match candidate, outer:
        case ast.Call(ast.Name("min" | "max" as which), [first, second]), _ if mentions(candidate, name):
            candidate, seeks_least = second if program.code(first) == name else first, which == "min"
        case _, ast.If(ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [right])) if (
            update in outer.body
            and {program.code(left), program.code(right)} == {name, program.code(candidate)}
        ):
            seeks_least = isinstance(op, ast.Lt | ast.LtE) == (program.code(right) == name)
        case _:
            return ""
    if seeks_least and is_call_of(candidate, "len", "abs"):
        return "minimum"
    numbers = _candidates(program, candidate)
    if seeks_least and not numbers and _is_typed_number(program, candidate):
        return "typed"
    if not numbers or not all(number > 0 if seeks_least else number < 0 for number in numbers):
        return ""
    return "minimum" if seeks_least else "maximum"


def _is_typed_number(program: Program, node: ast.expr) -> bool:
    """Whether the value is a text that has just been made a number, and so no difference or running sum."""
    values = program.flow.values_of(node)
    return bool(values) and all(
        value.source and is_call_of(value.source, "int", "float", "map") for value in values
    )


def _candidates(program: Program, node: ast.expr) -> list[float]:
    """Return all the numbers that an item of a list can be, if the program writes them out."""
    variable = program.scopes.variable.get(node)
    loops = (loop for loop in program.scopes.enclosing(node, ast.For))
    loop = next(
        (each for each in loops if variable and program.scopes.variable.get(each.target) is variable), None
    )
    holder = loop or (node if isinstance(node, ast.Subscript) else None)
    visits = program.flow.visits_of.get(holder, ()) if holder else ()
    lists = [_written_numbers(program, visit.operands[0]) for visit in visits]
    return [number for numbers in lists for number in numbers] if all(lists) else []


def _written_numbers(program: Program, collection: Value) -> list[float]:
    contents = collection.contents
    if not contents or contents.was_changed or not isinstance(contents.literal, ast.List | ast.Tuple):
        return []
    numbers = [each for each in literals_of(program.scopes, contents.literal) if not isinstance(each, str)]
    return numbers if len(numbers) == len(contents.literal.elts) else []
