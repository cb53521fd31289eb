"""A `while` loop that never ends, as its code shows or as the values of a run do."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Label, Mistake
from causeline.sandbox import Ending, Run
from causeline.source.inference.values import NUMBER_KINDS
from causeline.source.program import Program
from causeline.source.queries import (
    Ordering,
    called,
    can_leave,
    changes_an_object,
    is_call_of,
    is_exit,
    is_in_try,
)
from causeline.source.scopes import bound_name, walk_frame
from causeline.source.windows import uses_a_window
from causeline.stages.rules.loops.blame import Stuck, why_stuck
from causeline.stages.rules.loops.exits import Exits
from causeline.stages.rules.loops.passes import Passes
from causeline.stages.rules.runs import Runs, guess_notes

RULE = "endless-loop"
_PURE_PARTS = (ast.Name, ast.Constant, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)
_STOPPED = (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY, Ending.TOO_MUCH_OUTPUT)
# The log of the first holds a short loop from its start. The second gives a slow one time to settle.
_STEPS = (500, 8000)
_LARGEST_LOOP = 1500
_ACTING_FROM_OUTSIDE = frozenset({"Thread", "Timer", "signal", "KeyboardInterrupt"})
_FRAME_CALLS = frozenset({"update", "sleep", "after", "mainloop"})

PREDICTS_ENDLESS_RUN = True


def check(program: Program) -> Iterator[Mistake]:
    for loop in program.nodes(ast.While):
        parts = [part for part in ast.walk(loop.test) if isinstance(part, ast.expr)]
        if not all(isinstance(part, _PURE_PARTS) or is_call_of(part, "len") for part in parts):
            continue
        reads = [part for part in parts if part in program.scopes.variable]
        if not reads or can_leave(*loop.body) or is_in_try(program.scopes, loop) or _may_exit(program, loop):
            continue
        if not _is_entered(program, loop) or _animates(program, loop):
            continue
        if step := _step_away(program, loop):
            yield program.mistake(
                RULE, Label.LOGIC_ERROR, loop.test, step, "moves-away", step=program.code(step)
            )
        elif not any(_may_change(program, loop, read) for read in reads):
            names = dict.fromkeys(map(program.code, sorted(reads, key=lambda read: read.col_offset)))
            variant = "several" if len(names) > 1 else ""
            yield program.mistake(RULE, Label.LOGIC_ERROR, loop.test, None, variant, names=", ".join(names))


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    stopped = [run for run in runs if _was_stopped(run) and _loops_running(program, run)]
    if not stopped or not program.scopes.words.isdisjoint(_ACTING_FROM_OUTSIDE):
        return
    # One run for each loop is enough.
    for run in {_loops_running(program, run)[-1]: run for run in reversed(stopped)}.values():
        if found := _find_stuck(program, runs, run):
            loop, stuck = found
            notes = guess_notes(run) if run.job.watch else []
            # A guessed table may have a cycle in it, which real input is promised not to.
            is_cycle = stuck.variant in ("goes-round", "repeats")
            if notes and is_cycle and any(isinstance(node, ast.Subscript) for node in ast.walk(loop)):
                continue
            if not notes or stuck.suits_any_input or _stops_every_guess(program, runs, run, loop):
                facts = stuck.facts
                mistake = program.mistake(
                    RULE, Label.LOGIC_ERROR, loop.test, stuck.cause, stuck.variant, **facts
                )
                yield replace(mistake, notes=tuple(notes))


def _was_stopped(run: Run) -> bool:
    """Whether a run met a limit, or a rehearsal's used up all its answers."""
    if run.outcome.window:  # A game may wait for any number of keys.
        return False
    crash = run.outcome.crash
    return run.outcome.ending in _STOPPED or bool(run.job.watch and crash and crash.exception == "EOFError")


def _loops_running(program: Program, run: Run) -> list[ast.While]:
    """Return the `while` loops in which a run ended, innermost first."""
    return [
        loop
        for frame in reversed(run.outcome.frames)
        for loop in reversed(list(program.nodes(ast.While)))
        if loop.lineno <= frame.line <= (loop.end_lineno or 0)
    ]


def _find_stuck(program: Program, runs: Runs, run: Run) -> tuple[ast.While, Stuck] | None:
    loops = [loop for loop in dict.fromkeys(_loops_running(program, run)) if _is_worth_a_run(program, loop)]
    for steps in _STEPS if loops else ():
        if not (replay := runs.replay(run, steps)):
            break
        for loop in (each for each in _loops_running(program, replay.run) if each in loops):
            passes = Passes.of(replay.trace, loop)
            if stuck := why_stuck(Exits(program, loop, passes.has_run, passes.may_be_changed), passes):
                return loop, stuck
    return None


def _is_worth_a_run(program: Program, loop: ast.While) -> bool:
    """Whether the loop is meant to end, and not when the user, a clock or chance says so."""
    exits = Exits(program, loop, lambda part: True, lambda variable: False)
    if len(exits.nodes) > _LARGEST_LOOP or not exits.can_be_followed or not exits.conditions:
        return False
    calls = (node for part in exits.parts for node in ast.walk(part) if isinstance(node, ast.Call))
    return all(exits.is_repeatable(call) or is_exit(call) for call in calls if not _is_leaving(exits, call))


def _is_leaving(exits: Exits, call: ast.Call) -> bool:
    return isinstance(exits.program.scopes.statement_of(call), ast.Return | ast.Raise)


def _stops_every_guess(program: Program, runs: Runs, run: Run, loop: ast.While) -> bool:
    """Whether several guesses are stuck in the loop, and none has been through it."""
    entered = [each for each in runs if loop.body[0].lineno in each.outcome.seen.lines]
    stuck = [each for each in entered if _was_stopped(each) and loop in _loops_running(program, each)]
    guesses = {(each.job.call, each.outcome.seen.typed) for each in stuck}
    return len(stuck) == len(entered) and (len(guesses) > 1 or (run.job.call or "").endswith("()"))


def _step_away(program: Program, loop: ast.While) -> ast.AugAssign | None:
    """Return the loop's only change to its counter, if that moves it away from a fixed bound."""
    match loop.test:
        case ast.Compare(ast.Name() as counter, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [bound]):
            variable = program.scopes.variable.get(counter)
        case _:
            return None
    if not variable or variable.is_set_from_inside:
        return None
    limits = (
        part for part in ast.walk(bound) if isinstance(part, ast.Name) and part in program.scopes.variable
    )
    if any(_may_change(program, loop, limit) for limit in limits):
        return None
    uses = (node for node in ast.walk(loop) if program.scopes.variable.get(node) is variable)
    match [program.scopes.parent[node] for node in uses if bound_name(node)]:
        case [ast.AugAssign(_, ast.Add() | ast.Sub() as direction, ast.Constant()) as step]:
            return step if isinstance(op, ast.Lt | ast.LtE) == isinstance(direction, ast.Sub) else None
    return None


def _animates(program: Program, loop: ast.While) -> bool:
    """Whether the loop may be meant to last until its window closes: it shows frames, or counts nothing."""
    is_counting = isinstance(loop.test, ast.Compare) and isinstance(loop.test.ops[0], Ordering)
    calls = set(filter(None, map(called, ast.walk(loop)))) - program.python.builtin_names
    return uses_a_window(program.scopes) and bool(calls & _FRAME_CALLS if is_counting else calls)


def _is_entered(program: Program, loop: ast.While) -> bool:
    return any(node in program.flow.visits_of for node in walk_frame(*loop.body))


def _may_exit(program: Program, loop: ast.While) -> bool:
    """Whether the loop calls something that could end it, or waits on a flag until the program is closed."""
    for node in walk_frame(*loop.body):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            variable = program.scopes.variable.get(node.func)
            if node.func.id in ("next", "exec") or (
                not variable and node.func.id not in program.python.builtin_names
            ):
                return True
            if variable and program.has_way_out:
                return True
    return isinstance(loop.test, ast.Name) and program.flow.value_of(loop.test).kind is bool


def _may_change(program: Program, loop: ast.While, read: ast.expr) -> bool:
    variable = program.scopes.variable[read]
    if variable.is_set_from_inside or variable in program.scopes.bound_within(*loop.body):
        return True
    return not _is_unchangeable(program, read) and _may_be_mutated(loop)


def _is_unchangeable(program: Program, read: ast.expr) -> bool:
    parent = program.scopes.parent[read]
    is_ordered = isinstance(parent, ast.Compare) and isinstance(parent.ops[0], Ordering)
    return is_ordered or program.flow.value_of(read).kind in (*NUMBER_KINDS, str)


def _may_be_mutated(loop: ast.While) -> bool:
    """Whether the loop could change any object at all. Aliases aren't tracked here."""
    return any(
        (isinstance(node, ast.Call) and not is_call_of(node, "print", "len", "str", "int"))
        or changes_an_object(node)
        for node in walk_frame(*loop.body)
    )
