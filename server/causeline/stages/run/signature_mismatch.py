"""A test that fails before the student's code gets to work: its function is missing, different or empty."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import Document, Fact, Mistake, Note, near_word
from causeline.sandbox import Run
from causeline.source.program import Program
from causeline.source.queries import has_a_result, is_unwritten, node_at
from causeline.source.scopes import Scope, bound_name

_UNKNOWN_NAME = re.compile(r"name '(\w+)' is not defined")
_NOT_IN_MODULE = re.compile(
    r"cannot import name '(?P<imported>\w+)' from '(?P<source>[\w.]+)'"
    r"|module '(?P<owner>[\w.]+)' has no attribute '(?P<used>\w+)'"
)
_REFUSED_CALL = re.compile(r"(?:(\w+)\.)?(\w+)\(\) (?:takes|missing|got)")


def signature_mismatch(mistake: Mistake, run: Run, document: Document) -> Mistake | None:
    """Return a more exact mistake, if any, for a wrong answer or a crash in the test's own code."""
    if not (program := Program.of(document)):
        return None
    scopes, tree, crash = program.scopes, program.tree, run.outcome.crash
    functions = [each for each in program.nodes(ast.FunctionDef) if not run.job.is_test(each.lineno)]

    def at(node: ast.AST, rule: str, variant: str, **facts: Fact) -> Mistake:
        place = document.node_span(node)
        # A test that is written in the project shows the mistake on its own line.
        effect = mistake.effect if run.line and rule != mistake.rule else place
        found = replace(
            mistake, rule=rule, variant=variant, cause=place, effect=effect, is_cause_a_guess=False
        )
        return replace(found, facts={**mistake.facts, **facts})

    if crash and (missing := _missing_name(run, program)):
        name, module = missing
        defined = module.variables
        functions = [each for each in functions if list(scopes.scope_of[each].outwards())[-1] is module]
        if near := near_word(name, defined):
            return at(defined[near].bindings[0], "test-mismatch", "near", name=name, near=near)
        if inner := next((f for f in functions if f.name == name and name not in defined), None):
            return at(inner, "test-mismatch", "inner", name=name)
        if (user := _given_to(name, run.job.call, functions)) and name not in defined:
            return at(user, "test-mismatch", "unquoted", name=name)
        unused = (f for f in functions if f in tree.body and not scopes.variable[f].reads)
        # Beside a file of tests, an unused function may be another file's to test.
        place = node_at(scopes, run.outcome.frames[-1]) if run.line else next(unused, None)
        return at(place, "test-mismatch", "", name=name) if place and name not in defined else None
    if crash and crash.exception == "TypeError" and (refused := _REFUSED_CALL.match(crash.message)):
        for function in reversed(functions):
            if function.name == refused[2] and refused[1] in (None, bound_name(scopes.parent[function])):
                header = f"{function.name}({ast.unparse(function.args)})"
                return at(function, "test-mismatch", "arguments", name=function.name, header=header)
    for function in functions:
        if is_unwritten(function) and function.lineno <= mistake.cause.line <= (function.end_lineno or 0):
            return replace(
                at(function.body[-1], mistake.rule, "not-written", function=function.name), notes=()
            )
    called = (run.job.call or "").partition("(")[0].strip()
    is_missed = not crash and run.job.returns is not None and not run.outcome.returned_matches
    if is_missed and any(each.name == called and not has_a_result(each) for each in functions):
        return replace(mistake, notes=(*mistake.notes, Note("run.no-return", {"function": called})))
    return None


def _given_to(name: str, call: str | None, functions: Sequence[ast.FunctionDef]) -> ast.FunctionDef | None:
    """Return the function that the test's call hands a bare name to, as in `greet(Ada)`."""
    given = re.fullmatch(rf"\s*(\w+)\((?:.*[\s,\[])?{name}\s*[,\])].*", call or "")
    return next((each for each in functions if given and each.name == given[1]), None)


def _missing_name(run: Run, program: Program) -> tuple[str, Scope] | None:
    """Return the name that a test looked for in vain, and the top level of the file that should have it."""
    message = run.outcome.crash.message if run.outcome.crash else ""
    # In a file of tests, an unknown name is the test's own slip.
    if (unknown := _UNKNOWN_NAME.match(message)) and not run.line:
        return unknown[1], program.scopes.module
    if not (lack := _NOT_IN_MODULE.match(message)):
        return None
    stem = (lack["source"] or lack["owner"]).rpartition(".")[2]
    modules = (scope for path, scope in program.scopes.modules.items() if path.stem == stem)
    return (lack["imported"] or lack["used"], module) if (module := next(modules, None)) else None
