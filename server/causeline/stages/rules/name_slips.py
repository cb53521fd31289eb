"""The reasons why a name has no value that all the rules about names share."""

import ast
from collections.abc import Callable
from dataclasses import replace

from causeline.core import Edit, Fact, Line, Mistake, near_word
from causeline.source.external_names import public_names
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.queries import Loop, header_of, is_callee, is_deleted, line_of
from causeline.source.scopes import Scopes, Variable

# Not `os`, `re` and the like, whose names, such as `name` and `search`, a beginner means as their own.
_WORTH_SUGGESTING = (
    *("math", "random", "collections", "datetime", "statistics", "fractions", "decimal", "pathlib"),
    *("itertools", "functools", "dataclasses", "copy", "string", "time"),
)


def home_of(name: str, python: Python = OUR_PYTHON) -> str | None:
    """Return the commonly taught module that has this name, if there is one."""
    return next(
        (module for module in _WORTH_SUGGESTING if len(name) > 1 and name in public_names(module, python)),
        None,
    )


def explain_unset(program: Program, visit: Visit) -> Mistake | None:
    """Return the mistake if a line meant to assign the name: it has `==`, was skipped, or misspells it."""
    node = visit.node
    if not isinstance(node, ast.Name):
        return None
    match program.scopes.parent[node]:
        case ast.Compare(left, [ast.Eq()]) as compared if left is node:
            if isinstance(program.scopes.parent[compared], ast.Expr):
                return program.crash("undefined-name", visit, None, "double-equals", name=node.id)
    return (
        _never_stored(program, node, visit)
        or _own_result(program, node, visit)
        or _misspelt_earlier(program, node, visit)
        or _skipped(program, node, visit)
    )


def _never_stored(program: Program, node: ast.Name, visit: Visit) -> Mistake | None:
    """Return the mistake if the name only has a type hint, as in `total: 0`, or is only deleted."""
    variable = program.scopes.variable.get(node)
    stores = [each for each in variable.bindings if not is_deleted(each)] if variable else None
    if stores == []:
        return program.crash("undefined-name", visit, None, "", name=node.id)
    hints = [program.scopes.parent[each] for each in stores or ()]
    if hints and all(isinstance(each, ast.AnnAssign) and not each.value for each in hints):
        return program.crash("undefined-name", visit, hints[0], "only-a-hint", name=node.id)
    return None


def _own_result(program: Program, node: ast.Name, visit: Visit) -> Mistake | None:
    """Return the mistake if the name is called, and only the result of that call is ever stored in it."""
    scopes, variable = program.scopes, program.scopes.variable.get(node)
    statements = [scopes.statement_of(each) for each in variable.bindings] if variable else []
    if not is_callee(scopes, node) or statements != [scopes.statement_of(node)]:
        return None
    module = home_of(node.id, program.python)
    variant = "in-a-module" if module else "own-result"
    return program.crash("undefined-name", visit, None, variant, name=node.id, module=module or "")


def _misspelt_earlier(program: Program, node: ast.Name, visit: Visit) -> Mistake | None:
    if not (binding := misspelt_assignment(program, node)):
        return None
    mistake = program.crash(
        "undefined-name", visit, binding, "misspelt-earlier", name=node.id, near=binding.id
    )
    return replace(mistake, edits=(Edit(mistake.cause, node.id),))


def misspelt_assignment(program: Program, node: ast.Name) -> ast.Name | None:
    """Return an earlier, unread variable that is spelt nearly like a name which is repeated."""
    if program.name_counts[node.id] < 2:
        return None
    unused = {
        variable.name: binding
        for scope in program.scopes.scope_of[node].outwards()
        for variable in scope.variables.values()
        if not variable.reads and len(variable.bindings) == 1
        if isinstance(binding := variable.bindings[0], ast.Name) and binding.lineno < node.lineno
        if not isinstance(program.scopes.parent[binding], ast.AugAssign)
    }
    near = near_word(node.id, unused)
    # `total1` and `total2` are two variables, and a function can't update one that stands outside it.
    variable = program.scopes.variable.get(node)
    if not near or near[-1].isdigit():
        return None
    if variable and variable.scope is not program.scopes.scope_of[unused[near]]:
        return None
    # Where the name is only read, a dropped letter is the likelier slip, however often it is repeated.
    if not variable and len(near) > len(node.id):
        return None
    return unused[near]


def _skipped(program: Program, node: ast.Name, visit: Visit) -> Mistake | None:
    """Return the mistake if a test or loop kept the program from the name's assignment."""

    def was_reached(header: ast.AST) -> bool:
        visits = (each for part in ast.walk(header) for each in program.flow.visits_of.get(part, ()))
        return any(each.context.calls == visit.context.calls for each in visits)

    variable = program.scopes.variable.get(node)
    if not variable or any(map(is_deleted, variable.bindings)):
        return None
    if not (found := find_skipping_test(program, variable, node, was_reached)):
        return None
    header, variant, facts = found
    return program.crash("assignment-skipped", visit, header, variant, **facts)


def find_skipping_test(
    program: Program, variable: Variable, use: ast.AST, was_reached: Callable[[ast.AST], bool]
) -> tuple[ast.AST, str, dict[str, Fact]] | None:
    """Find the test or loop header that kept the program from an assignment above `use`.

    Return it with the variant and the facts of `assignment-skipped` that describe it.
    """
    scopes, line = program.scopes, line_of(use)
    # The name after `except ... as` is gone once that block ends, however the program got there.
    if any(isinstance(each, ast.ExceptHandler) for each in variable.bindings):
        return None
    around = set(scopes.ancestors(use))
    for binding in reversed([node for node in variable.bindings if line_of(node, line) < line]):
        deciding = (outer for outer in scopes.ancestors(binding) if isinstance(outer, ast.If | Loop))
        # Of nested tests, the innermost that was reached is the one that skipped the assignment.
        for outer in deciding:
            header = header_of(outer)
            if outer not in around and was_reached(header):
                facts: dict[str, Fact] = {"name": variable.name, "assigned_line": Line(line_of(binding))}
                return header, _variant(scopes, outer), {**facts, "test": program.code(header)}
    return None


def _variant(scopes: Scopes, statement: ast.If | Loop) -> str:
    if not isinstance(statement, ast.If):
        return "loop"
    above = scopes.parent[statement]
    is_elif = (
        isinstance(above, ast.If) and above.orelse == [statement] and above.col_offset == statement.col_offset
    )
    return "no-branch" if is_elif and not statement.orelse else ""
