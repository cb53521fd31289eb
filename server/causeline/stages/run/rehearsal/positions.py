"""Decides who is at fault for an IndexError on guessed input."""

import ast

from causeline.source.queries import Loop, header_of, is_call_of, loops_around, mentions, only_value
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.lookups import is_by_own_item
from causeline.stages.run.rehearsal.shape import Shape, Use

_FROM_THE_ENDS = (["0"], ["-1"], ["-1", "0"], ["1:"], [":-1"], ["1:-1"])


def fault_for_index(case: Case) -> Fault:
    if _uses_item_as_position(case) or _runs_off_the_end(case):
        return Fault.LIKELY
    # The user must type a valid position, but the program must use a typed count correctly.
    lookups = [case.node] if isinstance(case.node, ast.Subscript) else case.parts()
    indexes = (part.slice for part in lookups if isinstance(part, ast.Subscript))
    shapes = (case.guessed.tainted.get(part) for index in indexes for part in ast.walk(index))
    is_typed = any(shape and shape.uses.isdisjoint({Use.COUNT, Use.MEASURED}) for shape in shapes)
    is_guaranteed = is_typed or _searches_for_a_guess(case) or _classifies_items(case)
    return Fault.GUESS if is_guaranteed else Fault.IF_OFTEN


def _classifies_items(case: Case) -> bool:
    """Whether a test around the crash asks what sort of character an item is.

    A guess's items are all of one sort, but real input may guarantee that a digit follows a letter.
    """
    tests = (each.test for each in case.scopes.ancestors(case.node) if isinstance(each, ast.If | ast.While))
    items = (node for test in tests for node in ast.walk(test) if isinstance(node, ast.Subscript))
    shapes = filter(None, map(case.guessed.tainted.get, items))
    return any(Use.CLASSIFIED in shape.uses or shape.endings for shape in shapes)


def _searches_for_a_guess(case: Case) -> bool:
    """Whether the crash is in `while items[i] != wanted`, where real input may guarantee a match."""
    match case.scopes.statement_of(case.node):
        case ast.While(ast.Compare(ast.Subscript(ast.Name(items)), [ast.NotEq()], [wanted])):
            return case.guessed.is_tainted(wanted, but=items)
    return False


def _uses_item_as_position(case: Case) -> bool:
    """Whether the crash is `items[item]` inside `for item in items`, which suits hardly any list."""
    has_positions = any(isinstance(place, int) for shape in case.guessed.shapes for place in shape.parts)
    may_be_dictionary = case.are_kinds_guessed and not has_positions
    is_by_item = isinstance(case.node, ast.Subscript) and is_by_own_item(case.scopes, case.node)
    return is_by_item and not may_be_dictionary


def _runs_off_the_end(case: Case) -> bool:
    """Whether the program walks along a guessed list and passes its end, which no contents can excuse."""
    match case.node:
        case ast.Subscript(ast.Name() as items, index):
            pass
        case ast.Call(ast.Attribute(ast.Name() as items, "pop"), arguments):
            index = arguments[0] if arguments else ast.Constant(-1)
        case _:
            return False
    shape = case.guessed.tainted.get(items)
    if shape is None or shape.length or case.guessed.is_tainted(index, but=items.id):
        return False
    loops = loops_around(case.scopes, case.node)
    counting = [loop for loop in loops if _counts_along(case, loop, items, index)]
    if any(_shrinks(loop, items) for loop in counting):
        return True
    # A character that the program looks for may guarantee that more follows, as a backslash does.
    has_marks = any(map(_is_tested_for_values, shape.flatten()))
    if has_marks or not shape.is_guessed or case.guessed.has(Use.COUNT):
        return False
    if counting:
        return not any(map(_tests_parity, counting))
    return len(case.guessed.inputs) == 1 and (
        any(_scans(loop, items, index) or _consumes(loop, items, index) for loop in loops)
        or _recurses_on_less(case, items)
    )


def _is_tested_for_values(shape: Shape) -> bool:
    """Whether the program tests the shape for particular values or sorts of character."""
    return any(
        (shape.compared, shape.bounds, shape.tested_members, shape.endings, Use.CLASSIFIED in shape.uses)
    )


def _tests_parity(loop: Loop) -> bool:
    """Whether the loop applies `%` to its counter, as when it reads pairs that the input may guarantee."""
    return isinstance(loop, ast.For) and f"{ast.unparse(loop.target)} % " in ast.unparse(loop)


def _seeks_another_value(loop: Loop, moving: set[str]) -> bool:
    """Whether the loop is like `while items[i] == biggest`. Real input may guarantee that items differ."""
    match loop:
        case ast.While(ast.Compare(left, [ast.Eq()], [right])):
            names = ({getattr(node, "id", "") for node in ast.walk(side)} for side in (left, right))
            return any(map(moving.isdisjoint, names))
    return False


def _counts_along(case: Case, loop: Loop, items: ast.Name, index: ast.expr) -> bool:
    """Whether `index` is only the counter of a `range` that steps by one up to the length, give or take."""
    match loop:
        case ast.For(ast.Name(counter), ast.Call(args=limits) as call) if is_call_of(call, "range"):
            limits = [only_value(case.scopes, limit) or limit for limit in limits]
        case _:
            return False
    is_stepping_by_one = len(limits) < 3 or ast.unparse(limits[2]) in ("1", "-1")
    is_measured = any(f"len({items.id})" in ast.unparse(limit) for limit in limits)
    return is_stepping_by_one and is_measured and _offset_names(index, items) == {counter}


def _offset_names(index: ast.expr, items: ast.Name) -> set[str] | None:
    """Return the variables in an index that adds up variables, numbers and the length, or else None."""
    match index:
        case ast.Name(name):
            return {name}
        case ast.UnaryOp(ast.USub(), operand):
            return _offset_names(operand, items)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            first, second = _offset_names(left, items), _offset_names(right, items)
            return None if first is None or second is None else first | second
    return set() if isinstance(index, ast.Constant) or ast.unparse(index) == f"len({items.id})" else None


def _scans(loop: Loop, items: ast.Name, index: ast.expr) -> bool:
    """Whether the loop is a `while` that advances the index by one at a time."""
    names = _offset_names(index, items) or set()
    steps = [
        ast.unparse(node)
        for node in ast.walk(loop)
        if isinstance(node, ast.AugAssign | ast.Assign) and not names.isdisjoint(_assigned(node))
    ]
    by_one = {form.format(name) for name in names for form in ("{0} += 1", "{0} = {0} + 1")}
    is_by_one = isinstance(loop, ast.While) and len(steps) == 1 and steps[0] in by_one
    return is_by_one and not _seeks_another_value(loop, names)


def _assigned(statement: ast.Assign | ast.AugAssign) -> list[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def _shrinks(code: ast.AST, items: ast.Name) -> list[str]:
    """Return the argument, index or slice of each operation in `code` that shortens the list, as text."""
    found = []
    for node in ast.walk(code):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "pop" | "remove"), arguments):
                place = ast.unparse(arguments[0]) if arguments else "-1"
            case ast.Subscript(ast.Name(name), index, ast.Del()):
                place = ast.unparse(index)
            case ast.Assign([ast.Name(name)], ast.Subscript(ast.Name(source), ast.Slice() as kept)):
                place = ast.unparse(kept) if name == source else ""
            case _:
                continue
        found += [place] if place and name == items.id else []
    return found


def _consumes(loop: Loop, items: ast.Name, index: ast.expr) -> bool:
    """Whether the loop consumes the list from its ends, an item at a time. Two from one end may be a pair."""
    is_in_header = mentions(header_of(loop), items.id)
    is_at_an_end = ast.unparse(index) in ("0", "-1") and sorted(_shrinks(loop, items)) in _FROM_THE_ENDS
    return is_in_header and is_at_an_end and not _seeks_another_value(loop, {items.id})


def _recurses_on_less(case: Case, items: ast.Name) -> bool:
    """Whether the crash is in a function that calls itself on `items[1:]` or `items[1:-1]`."""
    function = case.scopes.frame_of(case.node)
    calls = (node for node in ast.walk(function) if is_call_of(node, getattr(function, "name", "")))
    given = (argument for call in calls if isinstance(call, ast.Call) for argument in call.args)
    is_on_a_slice = any(
        ast.unparse(argument) in (f"{items.id}[1:]", f"{items.id}[1:-1]") for argument in given
    )
    return is_on_a_slice and len(case.crash.frames) > 1
