"""Finds the test of a loop or a recursion that should have stopped it before the crash."""

import ast
from collections.abc import Sequence
from itertools import pairwise

from causeline.sandbox import Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import calls_of, line_of, mentions
from causeline.source.scopes import walk_frame
from causeline.stages.cause.crash_context import CrashContext


def loop_that_moved(context: CrashContext, *events: Event) -> ast.While | None:
    """Return the `while` whose body gave one of these variables its value, if its test is about them.

    A `while True` is about none. The loop may be over by now, if the crash is in the same call.
    """
    scopes, frame = context.scopes, context.scopes.frame_of(context.node)
    for event in events:
        if event.role is not Role.BOUND or scopes.frame_of(event.node) is not frame:
            continue
        for loop in scopes.enclosing(event.node, ast.While):
            names = [
                node.id for node in ast.walk(scopes.statement_of(event.node)) if isinstance(node, ast.Name)
            ]
            if any(mentions(loop.test, name) for name in names):
                return loop
    return None


def is_within(context: CrashContext, loop: ast.While) -> bool:
    return loop in context.scopes.ancestors(context.node)


def base_case_for(context: CrashContext, trail: Sequence[Event]) -> ast.expr | None:
    """Return the stopping test that a value got past, if a function passed it to itself."""
    function = context.scopes.frame_of(context.node)
    for event, earlier in pairwise(trail):
        if isinstance(event.node, ast.arg) and isinstance(function, ast.FunctionDef):
            if context.scopes.frame_of(earlier.node) is not function:
                return None
            tests = stopping_tests(context, function, [name_of(event)])
            return next((test for test in tests if test.lineno < line_of(context.node)), None)
    return None


def stopping_tests(context: CrashContext, function: ast.FunctionDef, names: Sequence[str]) -> list[ast.expr]:
    """Return a recursive function's tests of these parameters that have a branch without a call of it."""
    calls = set(calls_of(context.scopes, function))

    def recurses(block: Sequence[ast.AST]) -> bool:
        return any(node in calls or getattr(node, "attr", "") == function.name for node in walk_frame(*block))

    tests = []
    for node in walk_frame(*function.body):
        if isinstance(node, ast.If | ast.IfExp) and any(mentions(node.test, name) for name in names):
            branches = [each if isinstance(each, list) else [each] for each in (node.body, node.orelse)]
            if not all(map(recurses, branches)):
                tests.append(node.test)
    return sorted(tests, key=line_of)
