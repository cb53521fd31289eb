"""Whose fault a crash on guessed input is."""

import ast
from dataclasses import dataclass
from enum import Enum, auto

from causeline.flow import Flow
from causeline.flow.calls import is_unwritten
from causeline.flow.reach import literals_of, only_value
from causeline.run.failure import node_at
from causeline.run.guarded import Author, Crash
from causeline.run.rehearsal.shape import Shape, Use
from causeline.run.session import Run


class Fault(Enum):
    GUESS = auto()
    """Or nobody's."""
    ON_PURPOSE = auto()
    IF_OFTEN = auto()
    """The program's, if several guesses fail here and none gets past."""
    IF_ALWAYS = auto()
    """The program's, unless some guess gets past."""
    PROGRAM = auto()


@dataclass(frozen=True)
class Judge:
    """`touched` are the expressions that have held a guess, and `shapes` all the guesses' shapes."""

    flow: Flow
    touched: frozenset[ast.AST]
    shapes: list[Shape]

    def fault_in(self, run: Run) -> Fault:
        crash, scopes = run.outcome.crash, self.flow.scopes
        node = node_at(scopes, crash.frames[-1]) if crash and crash.frames else None
        if not crash or not node or self._is_no_evidence(run, crash):
            return Fault.GUESS
        is_guessed = bool(run.outcome.seen.typed or run.job.call or self._uses_arguments())
        statement = scopes.statement_of(node)
        if isinstance(statement, ast.Raise) and crash.exception != "NameError":
            return Fault.GUESS if is_guessed else Fault.ON_PURPOSE
        if not is_guessed or self._was_foreseen(statement, crash):
            return Fault.PROGRAM
        if self._took_branch_that_forgets(run, node, crash) or self._uses_item_as_position(run, node, crash):
            return Fault.PROGRAM
        if any(line == 0 for line, _ in run.outcome.seen.typed):
            return Fault.GUESS
        return self._fault_with_guess(run, node, crash)

    def _is_no_evidence(self, run: Run, crash: Crash) -> bool:
        functions = (node for node in self.flow.scopes.opened_by if isinstance(node, ast.FunctionDef))
        if "NoneType" in crash.message or "None" in crash.message.split():
            stubs = (function.body[-1].lineno for function in functions if is_unwritten(function))
            return any(line in run.outcome.seen.lines for line in stubs)
        # A program that is not saved anywhere has no files beside it.
        has_no_folder = run.job.path is None and "OSError" in crash.bases
        return has_no_folder or crash.exception in ("EOFError", "NotImplementedError", "KeyboardInterrupt")

    def _uses_arguments(self) -> bool:
        names = (
            getattr(node, "attr", None) or getattr(node, "id", None) for node in self.flow.scopes.nodes()
        )
        return any(name in ("argv", "parse_args") for name in names)

    def _was_foreseen(self, statement: ast.AST, crash: Crash) -> bool:
        """Whether it follows from the code alone, whatever the input."""
        visits = (visit for node in ast.walk(statement) for visit in self.flow.visits_of.get(node, ()))
        errors = (
            visit.error for visit in visits if isinstance(visit.error, NameError | TypeError | AttributeError)
        )
        return any(crash.exception in (kind.__name__ for kind in type(error).__mro__) for error in errors)

    def _are_kinds_guessed(self, run: Run) -> bool:
        return bool(run.job.call) or any(shape.uses & {Use.PYTHON_LITERAL, Use.JSON} for shape in self.shapes)

    def _took_branch_that_forgets(self, run: Run, node: ast.AST, crash: Crash) -> bool:
        """A variable is unset although the program had a branch for this very case, beside one that sets
        it.
        """
        scopes = self.flow.scopes
        if "NameError" not in (crash.exception, *crash.bases):
            return False
        names = (
            part
            for part in ast.walk(_header(node))
            if isinstance(part, ast.Name) and repr(part.id) in crash.message
        )
        variable = scopes.variable.get(next(names, node))
        for binding in variable.bindings if variable else ():
            around = list(scopes.ancestors(binding))
            if any(isinstance(outer, ast.For | ast.While) for outer in around):
                continue
            choices = (
                outer for outer in around if isinstance(outer, ast.If) and outer not in scopes.ancestors(node)
            )
            for branch in (branch for choice in choices for branch in _branches(choice)):
                # On the line of its test, a branch looks as if it ran whenever the test did.
                is_taken = branch[0].lineno in run.outcome.seen.lines - {
                    getattr(scopes.parent[branch[0]], "lineno", 0)
                }
                if is_taken and set(branch).isdisjoint(around):
                    return True
        return False

    def _uses_item_as_position(self, run: Run, node: ast.AST, crash: Crash) -> bool:
        """`items[item]` inside `for item in items`, which only a list of its own positions survives."""
        scopes = self.flow.scopes
        has_positions = any(isinstance(place, int) for shape in self.shapes for place in shape.parts)
        may_be_dictionary = self._are_kinds_guessed(run) and not has_positions
        if crash.exception != "IndexError" or not isinstance(node, ast.Subscript) or may_be_dictionary:
            return False
        loops = (outer for outer in scopes.ancestors(node) if isinstance(outer, ast.For))
        return any(
            ast.dump(loop.iter) == ast.dump(node.value) and _same_name(loop.target, node.slice)
            for loop in loops
        )

    def _fault_with_guess(self, run: Run, node: ast.AST, crash: Crash) -> Fault:
        uses = {use for shape in self.shapes for use in shape.uses}
        is_on_a_guess = any(part in self.touched for part in ast.walk(_header(node)))
        is_about_kinds = (
            crash.exception in ("TypeError", "AttributeError") and "NoneType" not in crash.message
        )
        if _evaluates_text(node) or crash.exception == "AssertionError":
            return Fault.GUESS
        if is_about_kinds:
            if not self._are_kinds_guessed(run):
                return Fault.IF_ALWAYS
            return Fault.GUESS if run.job.call or Use.OPAQUE in uses else Fault.IF_OFTEN
        if Use.OPAQUE in uses or self._uses_arguments():
            return Fault.GUESS
        if "NoneType" in crash.message and any(
            self._looks_up_a_guess(part) for part in self.flow.scopes.nodes()
        ):
            return Fault.GUESS
        if crash.exception == "KeyError":
            return self._fault_for_key(node, crash)
        if any(shape.separator and crash.message.endswith(f": {shape.separator!r}") for shape in self.shapes):
            return Fault.PROGRAM  # It converts the very sign that it splits at.
        if crash.message.startswith(("invalid literal", "could not convert")):
            return Fault.GUESS
        is_reading = "ValueError" in (crash.exception, *crash.bases) or "OSError" in crash.bases
        if (
            (is_reading or crash.raised_in is not Author.PROGRAM)
            and is_on_a_guess
            and crash.exception != "RecursionError"
        ):
            return Fault.GUESS
        return Fault.IF_OFTEN

    def _looks_up_a_guess(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(attr="get"), [key]):
                return key in self.touched
        return False

    def _fault_for_key(self, node: ast.AST, crash: Crash) -> Fault:
        lookups = [part for part in ast.walk(_header(node)) if isinstance(part, ast.Subscript)]
        if not lookups:
            return Fault.GUESS
        lookup = lookups[0]
        if any(part in self.touched for part in ast.walk(lookup.slice)):
            numbers = (key for key in literals_of(self.flow.scopes, lookup.value) if isinstance(key, int))
            is_text_for_number = crash.message in (repr(str(number)) for number in numbers)
            return Fault.PROGRAM if is_text_for_number or self._forgets_own_test(lookup) else Fault.GUESS
        is_key_known = any(repr(key) == crash.message for shape in self.shapes for key in shape.parts)
        is_fixed_key = bool(literals_of(self.flow.scopes, lookup.slice))
        if lookup.value in self.touched:
            return (
                Fault.IF_OFTEN
                if is_key_known or (is_fixed_key and not self._is_data(lookup))
                else Fault.GUESS
            )
        return Fault.IF_OFTEN

    def _is_data(self, lookup: ast.Subscript) -> bool:
        return not isinstance(only_value(self.flow.scopes, lookup.value), ast.Dict)

    def _forgets_own_test(self, lookup: ast.Subscript) -> bool:
        """The program knows that its table may lack a key, yet looks up a key from its data without asking.

        A key that a person types is left alone: they may be trusted to ask only for what is there.
        """
        scopes = self.flow.scopes
        table, start = scopes.variable.get(lookup.value), only_value(scopes, lookup.value)
        if not table or not isinstance(start, ast.Dict) or start.keys:
            return False
        users = (scopes.parent[read] for read in table.reads)
        is_tested = any(isinstance(user, ast.Compare) or getattr(user, "attr", "") == "get" for user in users)
        return is_tested and any(shape.uses & {Use.PYTHON_LITERAL, Use.JSON} for shape in self.shapes)


def _branches(choice: ast.If) -> list[list[ast.stmt]]:
    match choice.orelse:
        case [ast.If() as following]:
            return [choice.body, *_branches(following)]
    return [choice.body, choice.orelse] if choice.orelse else [choice.body]


def _same_name(first: ast.AST, second: ast.AST) -> bool:
    return isinstance(first, ast.Name) and isinstance(second, ast.Name) and first.id == second.id


def _header(node: ast.AST) -> ast.AST:
    """Of a compound statement, only what runs on its own line."""
    if isinstance(node, ast.For):
        return ast.Tuple([node.target, node.iter], ast.Load())
    return node.test if isinstance(node, ast.If | ast.While) else node


def _evaluates_text(node: ast.AST) -> bool:
    calls = [node] if isinstance(node, ast.expr) else ast.walk(_header(node))
    names = (
        getattr(c.func, "id", None) or getattr(c.func, "attr", None) for c in calls if isinstance(c, ast.Call)
    )
    return any(name in ("eval", "exec", "literal_eval", "loads") for name in names)
