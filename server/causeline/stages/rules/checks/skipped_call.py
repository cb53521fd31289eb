"""A call that has work to do stands after an `and` or an `or` whose left side always settles the answer."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake, Term
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.inference.counters import answer_in_loops
from causeline.source.program import Program
from causeline.source.queries import called_method, called_name
from causeline.source.scopes import walk_frame
from causeline.source.side_effects import Effect, SideEffects, function_called
from causeline.stages.rules.functions import prints_in, returns_in


def check(program: Program) -> Iterator[Mistake]:
    effects = SideEffects(program)
    for node in program.nodes(ast.BoolOp):
        is_or, first = isinstance(node.op, ast.Or), node.values[0]
        # A lesson on this very thing prints the answer.
        if called_name(program.scopes.statement_of(node)) == "print":
            continue
        for call in walk_frame(*node.values[1:]):
            function = function_called(program, call)
            if not function and called_method(call) not in IN_PLACE_METHODS:
                continue
            if _answer(program, first, function) is is_or and (
                not function or _works_quietly(function, effects)
            ):
                yield program.mistake(
                    "skipped-call",
                    Label.LOGIC_ERROR,
                    node,
                    call=program.code(call),
                    first=program.code(first),
                    word="or" if is_or else "and",
                    answer=Term("answer.true" if is_or else "answer.false"),
                )
                break


def _works_quietly(function: ast.FunctionDef, effects: SideEffects) -> bool:
    """Whether the function changes something, and doesn't announce its calls as one in a lesson does."""
    return not prints_in(function) and effects.of_function(function) is Effect.CHANGES


def _answer(program: Program, test: ast.expr, skipped: ast.FunctionDef | None) -> bool | None:
    """Return the one answer that the test gives for as long as `skipped` hasn't run."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        answer = _answer(program, test.operand, skipped)
        return None if answer is None else not answer
    if isinstance(test, ast.Compare) and (answer := program.flow.conditions.fixed_answer(test)) is not None:
        return answer
    if isinstance(test, ast.Constant):
        return bool(test.value)
    if function := function_called(program, test):
        values = [node.value for node in returns_in(function)]
        answers = {bool(value.value) if isinstance(value, ast.Constant) else None for value in values}
        return answers.pop() if len(answers) == 1 and isinstance(function.body[-1], ast.Return) else None
    if settled := answer_in_loops(program.scopes, test):
        return settled[0]
    match test:
        case ast.Compare(left, [op], [ast.Constant(int(bound))]):
            start = _start(program, left, skipped)
            if start is not None:
                return {
                    ast.Eq: start == bound,
                    ast.NotEq: start != bound,
                    ast.Lt: start < bound,
                    ast.LtE: start <= bound,
                    ast.Gt: start > bound,
                    ast.GtE: start >= bound,
                }.get(type(op))
    start = _start(program, test, skipped)
    return None if start is None else bool(start)


def _start(program: Program, node: ast.expr, skipped: ast.FunctionDef | None) -> int | None:
    """Return the number that a variable starts with, if nothing but `skipped` changes it."""
    variable = program.scopes.variable.get(node)
    # A variable that nothing changes is a switch, which is there to be edited.
    if (
        not skipped
        or not variable
        or not variable.is_set_from_inside
        or len(program.scopes.variable[skipped].reads) != 1
    ):
        return None
    match [
        program.parent[each] for each in variable.bindings if program.scopes.frame_of(each) is not skipped
    ]:
        case [ast.Assign([ast.Name()], ast.Constant(int(start)))]:
            return start
    return None
