"""A value is stored in an attribute that nothing reads, and is spelt nearly like one that is read."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake, near_word
from causeline.source.program import Program
from causeline.source.queries import is_name, is_stored

_MOST_NAMES_COMPARED = 20


def check(program: Program) -> Iterator[Mistake]:
    scopes = program.scopes
    if not scopes.classes or not scopes.assigned_attributes or program.lost_names:
        return
    attributes = list(program.nodes(ast.Attribute))
    read = {each.attr for each in attributes if not is_stored(each)}
    # What `__init__` or the class sets up is a real attribute, whether or not this file reads it.
    declared = {
        name
        for each in scopes.classes
        for name, variable in each.variables.items()
        if not variable.definitions
    }
    declared |= {each.attr for each in attributes if is_stored(each) and _is_in_init(program, each)}
    compared = set()
    for node in attributes:
        if node.attr in read or node.attr in declared or node.attr in compared or not _is_own(program, node):
            continue
        compared.add(node.attr)
        if len(compared) > _MOST_NAMES_COMPARED:
            return
        near = near_word(node.attr, declared)
        if near and not (near[-1].isdigit() or node.attr[-1].isdigit()):
            yield program.mistake("misspelt-attribute", Label.LOGIC_ERROR, node, name=node.attr, near=near)


def _is_in_init(program: Program, node: ast.AST) -> bool:
    return getattr(program.scopes.frame_of(node), "name", "") == "__init__"


def _is_own(program: Program, node: ast.Attribute) -> bool:
    """Whether the object is of the student's own class, so that no library reads the attribute."""
    if not program.external.libraries:
        return True
    around = next(program.scopes.enclosing(node, ast.ClassDef), None)
    return is_name(node.value, "self") and around is not None and not around.bases
