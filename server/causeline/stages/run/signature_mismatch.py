"""A test that fails before the student's code gets to work: its function is missing, different or empty."""

import ast
import re
from dataclasses import replace

from causeline.core import Document, Fact, Mistake, near_word
from causeline.sandbox import Crash
from causeline.source.program import Program
from causeline.source.queries import is_unwritten
from causeline.source.scopes import bound_name

_UNKNOWN_NAME = re.compile(r"name '(\w+)' is not defined")
_REFUSED_CALL = re.compile(r"(?:(\w+)\.)?(\w+)\(\) (?:takes|missing|got)")


def signature_mismatch(mistake: Mistake, crash: Crash | None, document: Document) -> Mistake | None:
    """Return a more exact mistake, if any. `crash` is in the test's own code, or None for a wrong answer."""
    if not (program := Program.of(document)):
        return None
    scopes, tree = program.scopes, program.tree
    functions = [node for node in scopes.opened_by if isinstance(node, ast.FunctionDef)]

    def at(node: ast.AST, rule: str, variant: str, **facts: Fact) -> Mistake:
        place = document.node_span(node)
        return replace(
            mistake, rule=rule, variant=variant, cause=place, effect=place, facts={**mistake.facts, **facts}
        )

    if crash and (unknown := _UNKNOWN_NAME.match(crash.message)):
        name, defined = unknown[1], scopes.module.variables
        if near := near_word(name, defined):
            return at(defined[near].bindings[0], "test-mismatch", "near", name=name, near=near)
        if inner := next((f for f in functions if f.name == name and name not in defined), None):
            return at(inner, "test-mismatch", "inner", name=name)
        unused = (f for f in functions if f in tree.body and not scopes.variable[f].reads)
        return (
            at(place, "test-mismatch", "", name=name)
            if name not in defined and (place := next(unused, None))
            else None
        )
    if crash and crash.exception == "TypeError" and (refused := _REFUSED_CALL.match(crash.message)):
        for function in reversed(functions):
            if function.name == refused[2] and refused[1] in (None, bound_name(scopes.parent[function])):
                header = f"{function.name}({ast.unparse(function.args)})"
                return at(function, "test-mismatch", "arguments", name=function.name, header=header)
    for function in functions:
        if is_unwritten(function) and function.lineno <= mistake.effect.line <= (function.end_lineno or 0):
            return replace(
                at(function.body[-1], mistake.rule, "not-written", function=function.name), notes=()
            )
    return None
