"""What an assignment requires or forbids in the code itself, whatever its tests say."""

import ast
import re
from collections.abc import Iterator

from causeline.config.course import Assignment
from causeline.config.course.constructs import CONSTRUCTS
from causeline.core import Certainty, Document, Fact, Label, Mistake, Span, Term
from causeline.core.candidate import Candidate, Violation
from causeline.source.program import Program
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.scopes import Function, Scopes
from causeline.stages.rules.constructs.uses import uses
from causeline.stages.syntax.parsed import Parsed

FORBIDDEN, REQUIRED = "forbidden-construct", "required-construct"
_SHOWING = ("print", "write", "show", "savefig", "display", "to_csv")


def violations(assignment: Assignment, parsed: Parsed) -> list[Candidate]:
    """Return a candidate for each forbidden construct that is used, and each required one that isn't."""
    document, scopes, found = parsed.program.document, parsed.program.scopes, {}
    for entry in assignment.forbid:
        if entry.strip(".()") in parsed.program.lost_names:
            continue  # Code that can't be read may have made the name the student's own.
        places = (_head(node, document) for node in uses(entry, scopes, surely=True))
        if place := next((each for each in places if each.line not in parsed.repaired_lines), None):
            found[place] = _violation(FORBIDDEN, entry, place)
    used = [
        Candidate(each, Violation()) for each in sorted(found.values(), key=lambda each: each.effect.line)
    ]
    if parsed.mistakes or not parsed.program.tree.body or not assignment.require:
        return used
    place = _head(_main_part(assignment, parsed.program.tree), document)
    missing = (
        entry for entry in dict.fromkeys(assignment.require) if not any(uses(entry, scopes, surely=False))
    )
    evidence = Violation(looks_unfinished=not _looks_finished(scopes))
    return used + [Candidate(_violation(REQUIRED, entry, place), evidence) for entry in missing]


def adds_forbidden(assignment: Assignment, source: str, changed: str, python: Python = OUR_PYTHON) -> bool:
    """Whether a trial edit brings in something that the assignment forbids."""

    def used(text: str) -> set[str]:
        program = Program.of(text, python)
        return {
            entry for entry in assignment.forbid if program and any(uses(entry, program.scopes, surely=True))
        }

    return bool(assignment.forbid and used(changed) - used(source))


def _violation(rule: str, entry: str, place: Span) -> Mistake:
    is_construct = entry in CONSTRUCTS
    facts: dict[str, Fact] = {"construct": Term(f"construct.{entry}")} if is_construct else {"name": entry}
    return Mistake.at(
        place,
        rule,
        Label.LOGIC_ERROR,
        Certainty.PROVEN,
        variant=("recursion" if entry == "recursion" else "") if is_construct else "name",
        facts=facts,
    )


def _head(node: ast.AST, document: Document) -> Span:
    """Return the span to mark for a node: of a block, only its first line."""
    span = document.node_span(node)
    return span if span.line == span.end_line else document.line_span(span.line)


def _main_part(assignment: Assignment, tree: ast.Module) -> ast.stmt:
    """Return the definition that the tests call, else the first one, else the first real statement."""
    called = set(re.findall(r"\w+", " ".join(test.call or test.code or "" for test in assignment.tests)))
    definitions = [each for each in tree.body if isinstance(each, Function | ast.ClassDef)]
    working = [each for each in tree.body if not isinstance(each, ast.Import | ast.ImportFrom)]
    tested = [each for each in definitions if each.name in called]
    return [*tested, *definitions, *(each for each in working if not _is_filler(each)), *tree.body][0]


def _looks_finished(scopes: Scopes) -> bool:
    """Whether no function is a placeholder, and something gives a result."""
    nodes = list(scopes.nodes())
    if any(isinstance(node, Function) and all(map(_is_filler, node.body)) for node in nodes):
        return False
    return any(_results(nodes))


def _results(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        match node:
            case ast.Return(value=ast.expr()) | ast.Yield() | ast.YieldFrom() | ast.Lambda():
                yield node
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _SHOWING:
                yield node


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant() | ast.List(elts=[]) | ast.Dict(keys=[])):
            return True
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return False
