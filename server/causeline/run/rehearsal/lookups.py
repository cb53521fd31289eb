"""Whose fault it is when a guess leads to a missing key or position."""

import ast

from causeline.flow.expressions import is_call_of
from causeline.flow.reach import literals_of, only_value
from causeline.run.rehearsal.case import Case, Fault
from causeline.run.rehearsal.shape import Use


def looks_up_a_guess(case: Case) -> bool:
    calls = (node for node in case.scopes.nodes() if isinstance(node, ast.Call) and len(node.args) == 1)
    return any(
        getattr(call.func, "attr", "") == "get" and call.args[0] in case.guessed.touched for call in calls
    )


def fault_for_index(case: Case) -> Fault:
    """Only a list of its own positions survives `items[item]` inside `for item in items`."""
    has_positions = any(isinstance(place, int) for shape in case.guessed.shapes for place in shape.parts)
    may_be_dictionary = case.are_kinds_guessed and not has_positions
    if isinstance(case.node, ast.Subscript) and not may_be_dictionary:
        wanted = ast.unparse(case.node.slice), ast.unparse(case.node.value)
        loops = (outer for outer in case.scopes.ancestors(case.node) if isinstance(outer, ast.For))
        if any((ast.unparse(loop.target), ast.unparse(loop.iter)) == wanted for loop in loops):
            return Fault.LIKELY
    # A position that is typed in is the typist's to get right. A count is the program's to use rightly.
    lookups = [case.node] if isinstance(case.node, ast.Subscript) else case.parts()
    indexes = (part.slice for part in lookups if isinstance(part, ast.Subscript))
    shapes = (case.guessed.touched.get(part) for index in indexes for part in ast.walk(index))
    is_typed = any(shape and shape.uses.isdisjoint({Use.COUNT, Use.MEASURED}) for shape in shapes)
    return Fault.GUESS if is_typed else Fault.IF_OFTEN


def fault_for_key(case: Case) -> Fault:
    lookup = next((part for part in case.parts() if isinstance(part, ast.Subscript)), None)
    if lookup is None:
        return Fault.GUESS
    if _starts_empty(case, lookup) and _was_never_filled(case, lookup):
        return Fault.IF_ALWAYS
    if case.guessed.touches(lookup.slice):
        numbers = (key for key in literals_of(case.scopes, lookup.value) if isinstance(key, int))
        if case.crash.message in (repr(str(number)) for number in numbers):
            return Fault.PROGRAM
        # A person may be trusted to type only keys that are there, but a batch of data may not.
        if not case.guessed.has(Use.PYTHON_LITERAL) or case.run.job.call:
            return Fault.GUESS
        if _starts_empty(case, lookup):
            return Fault.LIKELY
        return Fault.IF_OFTEN if lookup.value in case.guessed.touched else Fault.GUESS
    is_key_known = any(
        repr(key) == case.crash.message for shape in case.guessed.shapes for key in shape.parts
    )
    is_data = lookup.value in case.guessed.touched and not isinstance(
        only_value(case.scopes, lookup.value), ast.Dict
    )
    return Fault.GUESS if is_data and not is_key_known else Fault.IF_OFTEN


def _starts_empty(case: Case, lookup: ast.Subscript) -> bool:
    match start := only_value(case.scopes, lookup.value):
        case ast.Dict(keys=[]):
            return True
        case ast.Call(args=[], keywords=[]):
            return is_call_of(start, "dict")
    return False


def _was_never_filled(case: Case, lookup: ast.Subscript) -> bool:
    """Whether this is the line that should fill the table and no other has, so that no key could be right."""
    for read in case.scopes.variable[lookup.value].reads:
        user = case.scopes.parent[read]
        only_looks = isinstance(user, ast.Compare) or isinstance(
            getattr(user, "ctx", None), ast.Load | ast.Del
        )
        may_fill = isinstance(user, ast.Attribute) or not only_looks
        if may_fill and case.has_run(read) and read.lineno != lookup.lineno:
            return False
    statement = case.scopes.statement_of(lookup)
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return any(
        isinstance(part, ast.Subscript) for target in filter(None, targets) for part in ast.walk(target)
    )
