"""Tells what the code alone shows of a crash on guessed input: that any input meets it, or that none need.

A script's guess has the right kinds, and patterns that the training data is too thin to teach can excuse it
or point at the program. A call's guess may be of any kind, so most of that is left to the model.
"""

import ast

from causeline.sandbox import Author, Run
from causeline.source.external_names import PLAIN_ATTRIBUTES
from causeline.source.queries import called, is_unwritten, loops_around, node_at
from causeline.stages.run.rehearsal.arguments import fault_for_arguments
from causeline.stages.run.rehearsal.case import Case, Fault, Guessed
from causeline.stages.run.rehearsal.contents import fault_for_content, has_a_broken_template
from causeline.stages.run.rehearsal.keys import fault_for_key, looks_up_a_guess
from causeline.stages.run.rehearsal.positions import fault_for_index
from causeline.stages.run.rehearsal.shape import Use
from causeline.stages.run.rehearsal.unset import (
    fault_for_unset,
    missed_a_case,
    stored_no_result,
    used_no_result,
)
from causeline.stages.run.rehearsal.windows import fault_in_window, is_from_closing, is_miswired

_UNCALLED_METHOD = "builtin_function_or_method"


def case_of(run: Run, guessed: Guessed) -> Case | None:
    """Return the run's crash as a case, if it has one in the program."""
    crash = run.outcome.crash
    node = node_at(guessed.flow.scopes, crash.frames[-1]) if crash and crash.frames else None
    return Case(guessed, run, crash, node) if crash and node else None


def fault_in(run: Run, guessed: Guessed) -> Fault:
    """Return who is at fault for a run's crash. A run that didn't crash gives `Fault.GUESS`."""
    if not (case := case_of(run, guessed)) or _is_no_evidence(case):
        return Fault.GUESS
    crash, node, scopes = case.crash, case.node, case.scopes
    # A command line that is parsed out of sight, and input that is read where we didn't foresee it.
    reads_arguments = not scopes.words.isdisjoint({"argv", "parse_args"})
    is_unguessable = (reads_arguments and not guessed.has_arguments) or any(
        not line for line, _ in run.outcome.seen.typed
    )
    is_guessed = is_unguessable or reads_arguments or has_guesses(run)
    if isinstance(node, ast.Raise) and crash.exception != "NameError":
        return Fault.GUESS if is_guessed else Fault.ON_PURPOSE
    fails_on_any_input = (_was_inferred, has_a_broken_template, stored_no_result, used_no_result, is_miswired)
    if not is_guessed or any(shows(case) for shows in fails_on_any_input):
        return Fault.PROGRAM
    if is_unguessable:
        return Fault.GUESS
    if fault := fault_for_arguments(case) or fault_in_window(case):
        return fault
    if _evaluates_text(case) or case.is_a("AssertionError") or _needs_a_longer_guess(case):
        return Fault.GUESS
    is_about_none = "NoneType" in crash.message
    if is_about_none and (guessed.has(Use.OPAQUE) or looks_up_a_guess(case) or missed_a_case(case)):
        return Fault.GUESS
    fault = _fault_with_guess(case)
    return Fault.UNSURE if fault is Fault.GUESS and run.job.call else fault


def has_guesses(run: Run) -> bool:
    window = run.outcome.window
    is_window_used = window and (window.gestures or window.typed or window.was_blind)
    return bool(run.outcome.seen.typed or run.job.call or is_window_used)


def _is_no_evidence(case: Case) -> bool:
    """Whether the crash comes from unfinished code, an interruption, or missing input or files."""
    if is_from_closing(case):
        return True
    if "None" in case.crash.message:
        functions = (node for node in case.scopes.opened_by if isinstance(node, ast.FunctionDef))
        return any(is_unwritten(function) and case.has_run(function.body[-1]) for function in functions)
    # A program that is not saved anywhere has no files beside it.
    has_no_folder = case.run.job.path is None and (
        (case.is_a("OSError") and not case.is_a("UnsupportedOperation"))
        or "couldn't open" in case.crash.message
    )
    return has_no_folder or case.is_a("EOFError", "NotImplementedError", "KeyboardInterrupt")


def _was_inferred(case: Case) -> bool:
    """Whether inference predicted this exception in this statement, so that any input would raise it."""
    nodes = ast.walk(case.scopes.statement_of(case.node))
    errors = (visit.error for node in nodes for visit in case.guessed.flow.visits_of.get(node, ()))
    of_code = (error for error in errors if isinstance(error, NameError | TypeError | AttributeError))
    return any(case.crash.exception == kind.__name__ for error in of_code for kind in type(error).__mro__)


def _fault_with_guess(case: Case) -> Fault:
    """Return the fault for a crash that may depend on the guess, by its kind of exception."""
    if case.is_a("TypeError", "AttributeError") and "NoneType" not in case.crash.message:
        return _fault_for_kind(case)
    if case.is_a("NameError"):
        return fault_for_unset(case)
    if case.guessed.has(Use.OPAQUE):
        return Fault.GUESS
    is_from_outside = case.crash.raised_in is not Author.PROGRAM or case.is_a("OSError")
    if is_from_outside and case.uses_a_guess and not case.is_a("RecursionError"):
        return Fault.GUESS
    if case.is_a("KeyError"):
        return fault_for_key(case)
    if case.is_a("IndexError"):
        return fault_for_index(case)
    return fault_for_content(case) if case.is_a("ValueError") else Fault.IF_OFTEN


def _needs_a_longer_guess(case: Case) -> bool:
    """Whether the code takes a fixed number of items from a guess, one by one, and the guess had too few."""
    takes = (part for part in case.parts() if called(part) in ("pop", "popleft", "popitem", "next"))
    is_repeated = loops_around(case.scopes, case.node) or len(
        {each.function for each in case.crash.frames}
    ) < sum(each.repeats for each in case.crash.frames)
    has_run_out = (
        "empty" in case.crash.message or case.is_a("StopIteration") or "pop index" in case.crash.message
    )
    is_fixed = any(
        case.guessed.is_tainted(take)
        and all(isinstance(each, ast.Constant | ast.UnaryOp) or called(take) == "next" for each in take.args)
        for take in takes
        if isinstance(take, ast.Call)
    )
    return has_run_out and is_fixed and not is_repeated and not _is_emptied_by_a_loop(case)


def _is_emptied_by_a_loop(case: Case) -> bool:
    """Whether a `while` has taken items too, which would use up a guess of any length."""
    loops = (node for node in ast.walk(case.scopes.frame_of(case.node)) if isinstance(node, ast.While))
    return any(called(node) in ("pop", "popleft", "remove") for loop in loops for node in ast.walk(loop))


def _fault_for_kind(case: Case) -> Fault:
    """Return the fault for a TypeError or AttributeError that is not about None."""
    is_no_plain_attribute = isinstance(case.node, ast.Attribute) and case.node.attr not in PLAIN_ATTRIBUTES
    if not case.are_kinds_guessed and _mixes_text_and_numbers(case):
        return Fault.LIKELY
    is_of_any_kind = _UNCALLED_METHOD in case.crash.message or (
        is_no_plain_attribute and not case.run.job.call
    )
    if not case.are_kinds_guessed or is_of_any_kind:
        return Fault.IF_ALWAYS
    return Fault.GUESS if case.run.job.call or case.guessed.has(Use.OPAQUE) else Fault.IF_OFTEN


def _mixes_text_and_numbers(case: Case) -> bool:
    """Whether the crash adds text to a number, which is never meant, even if some input gets past."""
    operator = getattr(case.node, "op", None)
    # A function that returned a message in place of a number has rejected the guessed arguments.
    returns = (node for node in case.scopes.nodes() if isinstance(node, ast.Return) and case.has_run(node))
    if any(isinstance(node.value, ast.Constant) and _has_letters(node.value.value) for node in returns):
        return False
    return isinstance(operator, ast.Add) and "str" in case.crash.message and "int" in case.crash.message


def _has_letters(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def _evaluates_text(case: Case) -> bool:
    """Whether the crash is in a call that parses text as code or JSON."""
    calls = [case.node] if isinstance(case.node, ast.expr) else case.parts()
    return any(called(call) in ("eval", "exec", "literal_eval", "loads") for call in calls)
