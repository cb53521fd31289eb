"""An `if`, `elif` or `else` can never be taken, because of the tests that come before it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.core import Label, Line, Mistake
from causeline.source.inference.claims import Claim, can_hold
from causeline.source.program import Program

RULE = "unreachable-branch"


def check(program: Program) -> Iterator[Mistake]:
    conditions, blamed = program.flow.conditions, set[ast.AST]()
    for branch in program.nodes(ast.If):
        if earlier := conditions.ruling_out(branch.test, True):
            # A wrong order hides several branches, and is one mistake.
            places = {_first_of_chain(program, branch), *(claim.test for claim in earlier)}
            if blamed.isdisjoint(places) and not _is_a_precaution(program, branch, earlier):
                yield _never_true(program, branch, earlier)
                blamed |= places
        elif _has_plain_else(branch) and _first_of_chain(program, branch) not in blamed:
            earlier = conditions.ruling_out(branch.test, False)
            # Tests that share out the values exactly were meant to leave nothing for the `else`.
            if _overlaps(program, branch, earlier) and not _only_complains(branch.orelse):
                mistake = _mistake(program, branch.test, earlier, "else")
                yield replace(mistake, facts={**mistake.facts, "body_line": Line(branch.orelse[0].lineno)})


def _never_true(program: Program, branch: ast.If, earlier: Sequence[Claim]) -> Mistake:
    if any(claim.answer for claim in earlier):
        variant = "inside" if len(earlier) == 1 else "mixed"
    elif len(earlier) > 1:
        variant = "several"
    else:
        is_same = not can_hold(
            replace(earlier[0], answer=True), program.flow.conditions.claim(branch.test, False)
        )
        variant = "repeated" if is_same else ""
    return _mistake(program, branch.test, earlier, variant)


def _mistake(program: Program, test: ast.expr, earlier: Sequence[Claim], variant: str) -> Mistake:
    lines = tuple(Line(claim.test.lineno) for claim in earlier)
    first = program.code(earlier[0].test)
    return program.mistake(RULE, Label.LOGIC_ERROR, test, None, variant, earlier=first, earlier_lines=lines)


def _first_of_chain(program: Program, branch: ast.If) -> ast.If:
    while isinstance(outer := program.parent[branch], ast.If) and outer.orelse == [branch]:
        branch = outer
    return branch


def _has_plain_else(branch: ast.If) -> bool:
    return bool(branch.orelse) and not (len(branch.orelse) == 1 and isinstance(branch.orelse[0], ast.If))


def _overlaps(program: Program, branch: ast.If, earlier: Sequence[Claim]) -> bool:
    taken = program.flow.conditions.claim(branch.test, True)
    return any(not claim.answer and can_hold(replace(claim, answer=True), taken) for claim in earlier)


def _only_complains(block: Sequence[ast.stmt]) -> bool:
    """Whether the block does nothing, or only says that something has gone wrong."""
    texts = (node.value for each in block for node in ast.walk(each) if isinstance(node, ast.Constant))
    said = " ".join(text.lower() for text in texts if isinstance(text, str))
    is_complaint = any(word in said for word in ("error", "invalid", "wrong"))
    return is_complaint or all(isinstance(each, ast.Pass | ast.Raise | ast.Continue) for each in block)


def _is_a_precaution(program: Program, branch: ast.If, earlier: Sequence[Claim]) -> bool:
    """Whether nothing is lost by never taking the branch: it does nothing, or what an earlier one does."""
    if all(isinstance(each, ast.Pass) for each in branch.body):
        return True
    # A loop's own test, asked again inside it.
    is_in_loop = all(isinstance(program.parent[claim.test], ast.While) for claim in earlier)
    if is_in_loop and all(isinstance(each, ast.Break | ast.Continue | ast.Return) for each in branch.body):
        return True
    owners = (program.parent[claim.test] for claim in earlier if not claim.answer)
    done = [list(map(ast.dump, owner.body)) for owner in owners if isinstance(owner, ast.If)]
    return bool(done) and all(each == list(map(ast.dump, branch.body)) for each in done)
