"""Decides who is at fault for a KeyError on guessed input."""

import ast

from causeline.source.queries import called_method, is_call_of, is_deleted, is_stored, literals_of, only_value
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.lookups import is_by_position, quotes_its_key
from causeline.stages.run.rehearsal.shape import Use


def looks_up_a_guess(case: Case) -> bool:
    """Whether the program calls `get` with a guessed key and no default, which may give None."""
    calls = (node for node in case.scopes.nodes() if isinstance(node, ast.Call) and len(node.args) == 1)
    return any(called_method(call) == "get" and call.args[0] in case.guessed.tainted for call in calls)


def fault_for_key(case: Case) -> Fault:
    if _was_known_to_be_optional(case):
        return Fault.LIKELY
    lookup = next((part for part in case.parts() if isinstance(part, ast.Subscript)), None)
    if lookup is None:
        return Fault.GUESS
    if _could_hold_no_such_key(case, lookup):
        return Fault.PROGRAM
    is_read_like_a_list = is_by_position(case.scopes, lookup) and case.is_a_guessed_dict(lookup.value)
    if is_read_like_a_list or quotes_its_key(case.scopes, lookup):
        return Fault.LIKELY
    if _starts_empty(case, lookup) and _was_never_filled(case, lookup):
        return Fault.IF_ALWAYS
    if case.guessed.is_tainted(lookup.slice):
        numbers = (key for key in literals_of(case.scopes, lookup.value) if isinstance(key, int))
        if case.crash.message in (repr(str(number)) for number in numbers):
            return Fault.PROGRAM
        # A person may be trusted to type only keys that are there, but a batch of data may not.
        if not case.guessed.has(Use.PYTHON_LITERAL) or case.run.job.call:
            return Fault.GUESS
        if _starts_empty(case, lookup):
            return Fault.LIKELY
        return Fault.IF_OFTEN if lookup.value in case.guessed.tainted else Fault.GUESS
    if _is_filled_from_input(case, lookup):
        return Fault.GUESS
    is_key_known = any(
        repr(key) == case.crash.message for shape in case.guessed.shapes for key in shape.parts
    )
    # The guess isn't at fault if it had the key and the program removed it, or if the index is several keys.
    is_key_known |= f"{case.crash.message}: " in case.given or _is_a_list_of_keys(lookup.slice)
    return Fault.GUESS if _has_guessed_keys(case, lookup.value) and not is_key_known else Fault.IF_OFTEN


def _is_filled_from_input(case: Case, lookup: ast.Subscript) -> bool:
    """Whether a constant key could have come from input. A variable's name in quotes is a slip instead."""
    variable = case.scopes.variable.get(lookup.value)
    if variable is None or not isinstance(lookup.slice, ast.Constant):
        return False
    users = (case.scopes.parent[read] for read in variable.reads if case.has_run(read))
    keys = [user.slice for user in users if isinstance(user, ast.Subscript) and is_stored(user)]
    is_quoted = lookup.slice.value in set(map(ast.unparse, keys))
    return not is_quoted and any(map(case.guessed.is_tainted, keys))


def _has_guessed_keys(case: Case, table: ast.expr) -> bool:
    """Whether a dictionary is typed in or filled from input, unlike a literal with guessed values."""
    shape = case.guessed.tainted.get(table)
    if shape is None or isinstance(only_value(case.scopes, table), ast.Dict):
        return False
    return case.are_kinds_guessed or not shape.is_guessed


def _was_known_to_be_optional(case: Case) -> bool:
    """Whether the program itself tests its input for the missing key, so that input without it is valid."""
    tested = (key for shape in case.guessed.shapes if shape.is_guessed for key in shape.tested_members)
    # Under a test for another key, real input may guarantee this one whenever that test holds.
    tests = [ast.unparse(outer.test) for outer in case.scopes.enclosing(case.node, ast.If)]
    is_removal = is_deleted(case.node) or isinstance(case.node, ast.Call)
    is_unrelated = is_removal or not tests or any(case.crash.message in test for test in tests)
    return case.are_kinds_guessed and case.crash.message in map(repr, tested) and is_unrelated


def _could_hold_no_such_key(case: Case, lookup: ast.Subscript) -> bool:
    """Whether the dictionary is a literal that is only read, and has no key of the type looked up."""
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
    """Whether the index looks like several keys at once. It takes three, as two may be a point."""
    return isinstance(index, ast.Tuple) and len(index.elts) > 2


def _starts_empty(case: Case, lookup: ast.Subscript) -> bool:
    match start := only_value(case.scopes, lookup.value):
        case ast.Dict(keys=[]):
            return True
        case ast.Call(args=[], keywords=[]):
            return is_call_of(start, "dict")
    return False


def _was_never_filled(case: Case, lookup: ast.Subscript) -> bool:
    """Whether the failing line is the first to store in the dictionary, so that no key could be there."""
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
