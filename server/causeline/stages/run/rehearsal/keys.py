"""Whose fault it is when a guess leads to a missing key."""

import ast

from causeline.source.queries import called_method, is_call_of, is_deleted, is_stored, literals_of, only_value
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.lookups import is_by_position, quotes_its_key
from causeline.stages.run.rehearsal.shape import Use


def looks_up_a_guess(case: Case) -> bool:
    calls = (node for node in case.scopes.nodes() if isinstance(node, ast.Call) and len(node.args) == 1)
    return any(called_method(call) == "get" and call.args[0] in case.guessed.touched for call in calls)


def fault_for_key(case: Case) -> Fault:
    if _was_known_to_be_optional(case):
        return Fault.LIKELY
    lookup = next((part for part in case.parts() if isinstance(part, ast.Subscript)), None)
    if lookup is None:
        return Fault.GUESS
    if _could_hold_no_such_key(case, lookup):
        return Fault.PROGRAM
    is_read_like_a_list = is_by_position(case.scopes, lookup) and case.is_a_typed_table(lookup.value)
    if is_read_like_a_list or quotes_its_key(case.scopes, lookup):
        return Fault.LIKELY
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
    if _is_filled_from_input(case, lookup):
        return Fault.GUESS
    is_key_known = any(
        repr(key) == case.crash.message for shape in case.guessed.shapes for key in shape.parts
    )
    # A key that was in the guess has been taken out by the program, and several keys at once are never one.
    is_key_known |= f"{case.crash.message}: " in case.given or _is_a_list_of_keys(lookup.slice)
    return Fault.GUESS if _has_guessed_keys(case, lookup.value) and not is_key_known else Fault.IF_OFTEN


def _is_filled_from_input(case: Case, lookup: ast.Subscript) -> bool:
    """Whether the fixed key could have been typed. The name of a variable in quotes is a slip instead."""
    variable = case.scopes.variable.get(lookup.value)
    if variable is None or not isinstance(lookup.slice, ast.Constant):
        return False
    users = (case.scopes.parent[read] for read in variable.reads if case.has_run(read))
    keys = [user.slice for user in users if isinstance(user, ast.Subscript) and is_stored(user)]
    is_quoted = lookup.slice.value in set(map(ast.unparse, keys))
    return not is_quoted and any(map(case.guessed.touches, keys))


def _has_guessed_keys(case: Case, table: ast.expr) -> bool:
    """A table that is typed in or filled from input has. A record that only holds typed values has not."""
    shape = case.guessed.touched.get(table)
    if shape is None or isinstance(only_value(case.scopes, table), ast.Dict):
        return False
    return case.are_kinds_guessed or not shape.is_guessed


def _was_known_to_be_optional(case: Case) -> bool:
    """The program itself asks whether its input has this key, so input without it is fair."""
    tested = (key for shape in case.guessed.shapes if shape.is_guessed for key in shape.tested_members)
    # Under a test for another key, the two may well come together, or one in place of the other.
    tests = [ast.unparse(outer.test) for outer in case.scopes.enclosing(case.node, ast.If)]
    is_removal = is_deleted(case.node) or isinstance(case.node, ast.Call)
    is_unrelated = is_removal or not tests or any(case.crash.message in test for test in tests)
    return case.are_kinds_guessed and case.crash.message in map(repr, tested) and is_unrelated


def _could_hold_no_such_key(case: Case, lookup: ast.Subscript) -> bool:
    """A table that is only ever read, and has no key of the kind that was looked up."""
    table = only_value(case.scopes, lookup.value)
    if not isinstance(table, ast.Dict) or not all(isinstance(key, ast.Constant) for key in table.keys):
        return False
    users = (case.scopes.parent[read] for read in case.scopes.variable[lookup.value].reads)
    if not all(isinstance(getattr(user, "ctx", None), ast.Load) and _is_lookup(user) for user in users):
        return False
    is_text = case.crash.message.startswith(("'", '"'))
    keys = literals_of(case.scopes, table)
    is_plain = len(keys) == len(table.keys)
    return is_plain and not case.are_kinds_guessed and all(isinstance(key, str) != is_text for key in keys)


def _is_lookup(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) or getattr(node, "attr", "") in ("get", "keys", "values", "items")


def _is_a_list_of_keys(index: ast.expr) -> bool:
    """Two numbers may well be a point."""
    return isinstance(index, ast.Tuple) and len(index.elts) > 2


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
