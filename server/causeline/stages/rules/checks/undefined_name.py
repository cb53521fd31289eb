"""A name that nothing in the program defines: often a misspelling, a missing import or missing quotes."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Certainty, Edit, Label, Mistake
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import is_annotation, is_in_try
from causeline.source.scopes import Function
from causeline.stages.rules.name_slips import explain_unset
from causeline.stages.rules.unknown_names import likeliest_reason


def check(program: Program) -> Iterator[Mistake]:
    reported: set[str] = set()
    for visit in program.failures(NameError):
        node = visit.node
        if isinstance(node, ast.Name) and _is_never_set(program, node) and node.id not in reported:
            reported.add(node.id)
            yield explain_unset(program, visit) or _explain(program, node, visit)
    for node in program.nodes(ast.Name):
        if node.id not in reported and _is_undefined_and_unreached(program, node):
            reported.add(node.id)
            yield replace(_explain(program, node, None), certainty=Certainty.POSSIBLE)


def _is_never_set(program: Program, node: ast.Name) -> bool:
    variable = program.scopes.variable.get(node)
    return variable is None or variable.is_set_from_inside


def _is_undefined_and_unreached(program: Program, node: ast.Name) -> bool:
    """Whether the name is undefined in code that inference never reached, but other values might."""
    if node in program.scopes.variable or program.external.may_define(node.id):
        return False
    statement = program.scopes.statement_of(node)
    is_excused = is_annotation(program.scopes, node) or is_in_try(program.scopes, statement)
    return node not in program.flow.visits_of and not is_excused


def _explain(program: Program, node: ast.Name, visit: Visit | None) -> Mistake:
    variant, facts = likeliest_reason(program, node)
    facts["name"] = node.id
    # `argument-count` blames the same `def` for a missing `self`, so the two make one finding.
    method = _method_without_self(program, node)
    if method:
        variant, facts = "no-self", {"name": node.id, "method": method.name}
    if visit:
        mistake = program.crash("undefined-name", visit, method, variant, **facts)
    else:
        mistake = program.mistake("undefined-name", Label.NAME_ERROR, node, method, variant, **facts)
    return replace(mistake, edits=(Edit(mistake.effect, str(facts["near"])),)) if "near" in facts else mistake


def _method_without_self(program: Program, node: ast.Name) -> Function | None:
    function = program.scopes.frame_of(node)
    if node.id != "self" or not isinstance(function, Function) or function.decorator_list:
        return None
    return function if isinstance(program.scopes.parent[function], ast.ClassDef) else None
