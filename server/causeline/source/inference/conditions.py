"""`Conditions`: which answers a test can give, by itself and after the tests that lead to it.

Unlike the rest of the inference, this ignores the values that variables were assigned. After `age = 19`,
the test `age >= 18` can give either answer, since the 19 is there to be changed.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from causeline.source.inference.claims import Claim, can_hold
from causeline.source.inference.formulas import Formulas
from causeline.source.queries import changes_an_object, is_call_of, is_exit
from causeline.source.scopes import Function, Scopes, Variable

_MOST_PREMISES = 24
_MOST_LONG_PREMISES = 4
_Premises = tuple[Claim, ...]
_Tested = ast.If | ast.While | ast.IfExp
_Compound = ast.BoolOp | ast.Compare
_Suspending = ast.Yield | ast.YieldFrom | ast.Await


class Conditions:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._formulas = Formulas(scopes)
        self.premises: dict[ast.expr, _Premises] = {}
        """For the test of each `if`, `elif` and `while`, the earlier answers that still hold."""
        self._is_read = False
        with suppress(RecursionError):
            # A subject's representatives depend on all the tests about it.
            for node in scopes.placed:
                if isinstance(node, _Tested):
                    self._formulas.of(node.test)
                elif isinstance(node, _Compound):
                    self._formulas.of(node)
            self._is_read = True
            self._follow(scopes.tree.body, ())

    def claim(self, test: ast.expr, answer: bool) -> Claim:
        return Claim(test, self._formulas.of(test), answer)

    def fixed_answer(self, test: ast.expr) -> bool | None:
        """Return the one answer that the test gives whatever the values are, or None if it can give both."""
        answers = (True, False) if self._is_read else ()
        return next((answer for answer in answers if not can_hold(self.claim(test, not answer))), None)

    def ruling_out(self, test: ast.expr, answer: bool) -> Sequence[Claim]:
        """Return the earlier answers that together keep the test from giving this one. Each is needed."""
        wanted = self.claim(test, answer)
        needed = [each for each in self.premises.get(test, ()) if each.subjects & wanted.subjects]
        # Long tests multiply the cases to try, so only the nearest few count.
        for premise in [each for each in needed if len(each.subjects) > 1][:-_MOST_LONG_PREMISES]:
            needed.remove(premise)
        if not needed or can_hold(*needed, wanted):
            return ()
        # Otherwise the test is to blame by itself, or fails, or lies in a branch that is never taken.
        is_one_too_many = not needed[-1].answer and not can_hold(*needed) and can_hold(*needed[:-1])
        if not can_hold(wanted) or not (is_one_too_many or can_hold(*needed, self.claim(test, not answer))):
            return ()
        for premise in reversed(needed.copy()):
            if not can_hold(*(rest := [each for each in needed if each is not premise]), wanted):
                needed = rest
        return needed

    def _follow(self, block: Sequence[ast.stmt], known: _Premises) -> _Premises | None:
        """Note the premises of the tests in a block. Return those at its end, or None if it has none."""
        for statement in block:
            if isinstance(statement, ast.If):
                after = self._branch(statement, known)
                if after is None:
                    return None
                known = after
            elif _leaves(statement):
                return None
            else:
                known = self._surviving(known, statement)
                if hasattr(statement, "body") or isinstance(statement, ast.Match):
                    self._enter(statement, known)
        return known

    def _branch(self, statement: ast.If, known: _Premises) -> _Premises | None:
        test = statement.test
        self.premises[test] = known = self._surviving(known, test)
        taken = self._follow(statement.body, self._adding(known, test, True))
        skipped = self._follow(statement.orelse, self._adding(known, test, False))
        if taken is None or skipped is None:
            return skipped if taken is None else taken
        in_both = set(map(id, skipped))
        return tuple(each for each in taken if id(each) in in_both)

    def _enter(self, statement: ast.stmt, known: _Premises) -> None:
        """Follow the blocks inside a statement, given premises that nothing in it can change."""
        if isinstance(statement, Function | ast.ClassDef):
            known = ()
        elif isinstance(statement, ast.While):
            self.premises[statement.test] = known
            self._follow(statement.body, self._adding(known, statement.test, True))
            self._follow(statement.orelse, known)
            return
        for part in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
            for block in (getattr(part, name, ()) for name in ("body", "orelse", "finalbody")):
                self._follow(block, known)

    def _adding(self, known: _Premises, test: ast.expr, answer: bool) -> _Premises:
        return (*known[-_MOST_PREMISES:], *self._surviving((self.claim(test, answer),), test))

    def _surviving(self, known: _Premises, node: ast.AST) -> _Premises:
        """Return the premises that running the node can't make untrue."""
        changed = known and self._changes.get(node)
        if not changed:
            return known
        return tuple(
            premise
            for premise in known
            if all(
                changed.isdisjoint(subject.variables) and (subject.is_stable or None not in changed)
                for subject in premise.subjects
            )
        )

    @cached_property
    def _changes(self) -> Mapping[ast.AST, set[Variable | None]]:
        """The variables that each node assigns, with None if it may change any object or global variable."""
        changes: dict[ast.AST, set[Variable | None]] = defaultdict(set)
        for node, changed in self._single_changes():
            for outer in (node, *self._scopes.ancestors(node)):
                if changed in changes[outer]:
                    break
                changes[outer].add(changed)
        return changes

    def _single_changes(self) -> Iterator[tuple[ast.AST, Variable | None]]:
        for scope in self._scopes.opened_by.values():
            for variable in scope.variables.values():
                yield from ((binding, variable) for binding in variable.bindings)
        for node in self._scopes.placed:
            if isinstance(node, ast.Call):
                if not self._formulas.is_pure(node) and not is_call_of(node, "print", "range"):
                    yield node, None
            elif isinstance(node, _Suspending) or changes_an_object(node):
                yield node, None


def _leaves(statement: ast.stmt) -> bool:
    is_jump = isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue)
    return is_jump or (isinstance(statement, ast.Expr) and is_exit(statement.value))
