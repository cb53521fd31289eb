"""An import loads a file of the student's instead of the module that was meant, and it lacks what is used."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from causeline.core import DocumentError, Label, Mistake
from causeline.source.external_names import KNOWN_MODULES, public_names
from causeline.source.program import Program
from causeline.source.queries import is_name, is_stored, start_of
from causeline.source.reading import read_document
from causeline.source.scopes import Scopes
from causeline.stages.rules.shadowing import RULE, file_shadowing


class _Need(NamedTuple):
    """A place that needs a name from a module, and the exception that it raises if the name is missing."""

    node: ast.AST
    name: str
    exception: str


def check(program: Program) -> Iterator[Mistake]:
    path = program.document.path
    for statement, module, needs in _imports(program):
        if not (file := file_shadowing(module, path)):
            continue
        defined = _names_in(file, program)
        unmet = (need for need in needs if defined is not None and need.name not in defined)
        if need := next((need for need in unmet if not _expects_import_failure(program, need.node)), None):
            label, variant = Label.of_exception(need.exception), "itself" if file == path else ""
            found = program.mistake(RULE, label, need.node, statement, variant)
            yield replace(found, facts={"name": module, "missing": need.name, "exception": need.exception})


def _imports(program: Program) -> Iterator[tuple[ast.AST, str, Iterator[_Need]]]:
    """Yield each import statement with its top-level module and the names that are needed from it."""
    for plain in program.nodes(ast.Import):
        for alias in plain.names:
            module, _, part = alias.name.partition(".")
            of_package = iter([_Need(plain, part, "ModuleNotFoundError")])
            yield plain, module, of_package if part else _attributes(program, alias.asname or module)
    for statement in program.nodes(ast.ImportFrom):
        if statement.module and not statement.level:
            module, _, part = statement.module.partition(".")
            needs = [_Need(statement, part, "ModuleNotFoundError")] if part else []
            needs += [_Need(statement, alias.name, "ImportError") for alias in statement.names]
            yield statement, module, _bare_names(program, module) if needs[0].name == "*" else iter(needs)


def _attributes(program: Program, module: str) -> Iterator[_Need]:
    owned = [node for node in program.nodes(ast.Attribute) if is_name(node.value, module)]
    given = {node.attr for node in owned if is_stored(node)}
    for node in sorted(owned, key=start_of):
        variable = program.scopes.variable.get(node.value)
        is_there_anyway = node.attr in given or node.attr.startswith("__")
        if variable and len(variable.bindings) == 1 and not is_there_anyway:
            yield _Need(node, node.attr, "AttributeError")


def _bare_names(program: Program, module: str) -> Iterator[_Need]:
    """Yield the undefined names that only `from module import *` can have been meant to provide."""
    if not _starred(program.scopes) <= {module, *KNOWN_MODULES}:
        return
    python = program.python
    others = {name for each in _starred(program.scopes) - {module} for name in public_names(each, python)}
    for node in sorted(program.nodes(ast.Name), key=start_of):
        if node in program.scopes.variable or node.id in python.builtin_names or node.id in others:
            continue
        is_given = node.id in program.external.names
        if node.id in public_names(module, python) if module in KNOWN_MODULES else not is_given:
            yield _Need(node, node.id, "NameError")


def _starred(scopes: Scopes) -> set[str]:
    """Return the modules that are imported with `*`."""
    imports = (node for node in scopes.nodes() if isinstance(node, ast.ImportFrom))
    return {node.module or "" for node in imports if node.names[0].name == "*"}


def _expects_import_failure(program: Program, node: ast.AST) -> bool:
    """Whether a handler around the node expects a missing or different module. A catch-all doesn't count."""
    tries = program.scopes.enclosing(node, ast.Try)
    caught = " ".join(
        program.code(handler.type) for each in tries for handler in each.handlers if handler.type
    )
    return any(name in caught for name in ("ImportError", "ModuleNotFoundError", "AttributeError"))


def _names_in(file: Path, program: Program) -> set[str] | None:
    """Return the global names that a file defines, or None if some can't be known."""
    scopes = program.scopes if file == program.document.path else None
    with suppress(DocumentError, RecursionError):
        if not scopes and (other := Program.of(read_document(file), program.python)):
            scopes = other.scopes
    if not scopes or not _starred(scopes) <= {file.stem, *KNOWN_MODULES}:
        return None
    starred = (public_names(each, program.python) for each in _starred(scopes) - {file.stem})
    names = set(scopes.module.variables).union(*starred)
    return None if "__getattr__" in names else names
