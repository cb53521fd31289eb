"""Whose fault it is when a guess leaves a variable without a value, or with None."""

import ast

from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.shape import Use

_FEWEST_PIECES = 2


def fault_for_unset(case: Case) -> Fault:
    names = (
        part for part in case.parts() if isinstance(part, ast.Name) and repr(part.id) in case.crash.message
    )
    variable = case.scopes.variable.get(next(names, case.node))
    inside = set(case.scopes.ancestors(case.node))
    for binding in variable.bindings if variable else ():
        around = [outer for outer in case.scopes.ancestors(binding) if outer not in inside]
        loops = [outer for outer in around if isinstance(outer, ast.For | ast.While)]
        if loops and _made_no_pass_on_real_input(case, loops[-1]):
            return Fault.LIKELY
        if loops and _waits_for_an_order(case, around):
            return Fault.LIKELY
        if not loops and _took_a_branch_beside(case, around):
            return Fault.PROGRAM
    # The guess may simply have matched none of the cases that the program expects.
    earlier = (node for node in (variable.bindings if variable else ()) if _comes_first(case, node))
    return Fault.GUESS if any(earlier) else Fault.IF_OFTEN


def _comes_first(case: Case, binding: ast.AST) -> bool:
    is_elsewhere = case.scopes.scope_of[binding] is not case.scopes.scope_of[case.node]
    return is_elsewhere or getattr(binding, "lineno", 0) < getattr(case.node, "lineno", 0)


def _waits_for_an_order(case: Case, around: list[ast.AST]) -> bool:
    """A biggest so far that is set only once one item beats another, which no list can promise."""
    match around:
        case [ast.Assign(value=kept), ast.If(ast.Compare(left, [order], [right]) as test, body), *outer]:
            is_ranking = isinstance(order, ast.Lt | ast.Gt | ast.LtE | ast.GtE) and case.has_run(test)
            keeps_one = ast.unparse(kept) in map(ast.unparse, (left, right))
            is_a_search = isinstance(body[-1], ast.Break) or any(isinstance(each, ast.If) for each in outer)
            is_the_only_input = case.guessed.pieces == 1 and not case.guessed.has(Use.COUNT)
            are_items = case.guessed.touches(left) and case.guessed.touches(right)
            return is_ranking and keeps_one and are_items and is_the_only_input and not is_a_search
    return False


def missed_a_case(case: Case) -> bool:
    """Whether the None could be for want of a `return` or an assignment that the guess didn't reach."""
    scopes = case.scopes
    for node in scopes.nodes():
        match node:
            case ast.Return(value) if value and not case.has_own_run(node):
                function = scopes.scope_of[node].node
                if any(case.has_run(statement) for statement in getattr(function, "body", ())):
                    return True
            case ast.Assign([target], ast.Constant(None)) if target in scopes.variable and case.has_run(node):
                others = (scopes.statement_of(binding) for binding in scopes.variable[target].bindings)
                if not all(case.has_own_run(other) for other in others):
                    return True
    return False


def _took_a_branch_beside(case: Case, around: list[ast.AST]) -> bool:
    """The program had a branch for this very case, beside the one that sets the variable."""
    for choice in (outer for outer in around if isinstance(outer, ast.If)):
        for first, *rest in _branches(choice):
            if case.has_own_run(first) and {first, *rest}.isdisjoint(around):
                return True
    return False


def _made_no_pass_on_real_input(case: Case, loop: ast.For | ast.While) -> bool:
    """A list of one item may be too short for the task, but a program should cope with two."""
    separators = [shape.separator for shape in case.guessed.shapes if shape.separator]
    typed = (text for _, text in case.run.outcome.seen.typed)
    has_a_list = any(
        len(text.split(separator)) >= _FEWEST_PIECES for text in typed for separator in separators
    )
    is_over_input = isinstance(loop, ast.For) and loop.body[0].lineno > loop.lineno
    return has_a_list and is_over_input and case.has_run(loop) and not case.has_run(loop.body[0])


def _branches(choice: ast.If) -> list[list[ast.stmt]]:
    match choice.orelse:
        case [ast.If() as following]:
            return [choice.body, *_branches(following)]
    return [choice.body, choice.orelse] if choice.orelse else [choice.body]
