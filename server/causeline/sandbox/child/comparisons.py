"""Describes a comparison that failed in a test: what it expected, what it got, and its author's message."""

from __future__ import annotations

import ast
import builtins
import re
from contextlib import suppress
from types import FrameType
from typing import Any

from .frames import TEST, Authors, Step, traceback_steps
from .report import bounded_repr, message_of, shortened

_NOTE = "__causeline_operand__"
_EXPECTATION = re.compile(r"expect|want|correct|solution", re.IGNORECASE)
_NOT_RAISED = re.compile(r"(\w+) not raised|DID NOT RAISE (?:<class '(?:[\w.]+\.)?)?(\w+)")
_NOT_TRUE = re.compile(r"^.*? is not (?:true|false)(?: : |$)", re.DOTALL)
# The names that unittest's methods have for what they compare.
_PAIRS = (("first", "second"), ("expr1", "expr2"), ("list1", "list2"), ("tuple1", "tuple2"), ("set1", "set2"))
_MORE_PAIRS = (("seq1", "seq2"), ("d1", "d2"), ("member", "container"), ("a", "b"))
_EQUALITIES = re.compile(r"assert(?:\w*(?<!Not)(?<!NotAlmost)(?<!Less)(?<!Greater)Equals?|Is)")
_CONSTANTS = {"assertTrue": "True", "assertFalse": "False", "assertIsNone": "None"}


class Comparisons:
    def __init__(self, texts: dict[str, str], authors: Authors) -> None:
        self._texts, self._authors = texts, authors
        self._operands: dict[tuple[str, int, int], Any] = {}
        self._trees: dict[str, ast.Module] = {}

    def noting_operands(self, tree: ast.Module, filename: str) -> ast.Module:
        """Return the tree with each `assert` of a test keeping its operands, which Python would drop."""
        vars(builtins)[_NOTE] = self._note
        for node in ast.walk(tree):
            if not isinstance(node, ast.Assert) or not self._authors.is_test(filename, node.lineno):
                continue
            test = node.test
            if isinstance(test, ast.Compare):
                test.left, *test.comparators = (_noted(filename, each) for each in _operands_of(test))
            elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
                test.operand = _noted(filename, test.operand)
            elif not isinstance(test, ast.Tuple):
                node.test = _noted(filename, test)
        return tree

    def failed(self, error: BaseException, *, in_detail: bool) -> dict[str, Any] | None:
        """Return the facts of a failed comparison, or None if the error is anything else."""
        is_pytests = type(error).__name__ == "Failed" and not isinstance(error, Exception)
        steps = traceback_steps(error.__traceback__)
        authors = [self._authors.of(frame.f_code.co_filename) for frame, _, _ in steps]
        own = [index for index, author in enumerate(authors) if author not in (None, "library")]
        if not (isinstance(error, AssertionError) or is_pytests) or not own:
            return None
        frame, line, _ = steps[own[-1]]
        filename = frame.f_code.co_filename
        if authors[own[-1]] == "program" and not self._authors.is_test(filename, line):
            return None
        offset = self._authors.offsets.get(filename)
        facts: dict[str, Any] = {"line": 0 if offset is None else line + offset}
        if in_detail:
            facts["said"] = message_of(error).strip().partition("\n")[0]
            with suppress(Exception):  # The values are the student's, and may do anything.
                facts.update(self._details(error, filename, line, steps[own[-1] + 1 :]))
        return {key: shortened(value) if isinstance(value, str) else value for key, value in facts.items()}

    def _note(self, place: tuple[str, int, int], value: Any) -> Any:
        self._operands[place] = value
        return value

    def _details(self, error: BaseException, filename: str, line: int, below: list[Step]) -> dict[str, Any]:
        said, statement = message_of(error), self._statement(filename, line)
        if missing := _NOT_RAISED.match(said):
            tried = statement.body[-1] if isinstance(statement, ast.With) else statement
            code = self._code(filename, tried)
            return {
                "code": code,
                "raises": missing[1] or missing[2],
                "message": said.partition(" : ")[2],
                "said": "",
            }
        if isinstance(statement, ast.Assert) and not below:
            return {**self._of_assert(filename, statement.test), "message": said, "said": ""}
        call = getattr(statement, "value", None)
        return self._of_method(filename, call if isinstance(call, ast.Call) else None, below[0][0])

    def _of_assert(self, filename: str, test: ast.expr) -> dict[str, Any]:
        def value(node: ast.expr) -> Any:
            return self._operands[filename, node.lineno, node.col_offset]

        facts = {"code": self._code(filename, test)}
        with suppress(KeyError):  # A chain of comparisons stops at the first that is false.
            if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
                return self._pair(filename, test.operand, bounded_repr(value(test.operand)), "False")
            if not isinstance(test, ast.Compare):
                is_simple = isinstance(test, (ast.Call, ast.Name, ast.Attribute))
                return self._pair(filename, test, bounded_repr(value(test)), "True") if is_simple else facts
            nodes = _operands_of(test)
            texts = [bounded_repr(value(node)) for node in nodes]
            if len(nodes) == 2 and isinstance(test.ops[0], (ast.Eq, ast.Is)):
                return self._ordered(filename, list(nodes), texts)
            left, *others = (ast.Name(text) for text in texts)
            return {**facts, "values": ast.unparse(ast.Compare(left, test.ops, list(others)))}
        return facts

    def _of_method(self, filename: str, call: ast.Call | None, method: FrameType) -> dict[str, Any]:
        name, given = method.f_code.co_name, method.f_locals
        nodes: list[ast.expr | None] = [*(call.args if call else ()), None, None]
        message = given.get("msg") or given.get("reason")
        # These two have put unittest's own words before the author's.
        text = (
            _NOT_TRUE.sub("", str(message)) if name in ("assertTrue", "assertFalse") else str(message or "")
        )
        facts = {"code": self._code(filename, call), "message": text}
        if name in _CONSTANTS:
            got = bounded_repr(given.get("expr", given.get("obj")))
            return {**facts, **self._pair(filename, nodes[0], got, _CONSTANTS[name]), "said": ""}
        pair = next((each for each in (*_PAIRS, *_MORE_PAIRS) if set(each) <= set(given)), None)
        if pair and _EQUALITIES.fullmatch(name):
            texts = [bounded_repr(given[each]) for each in pair]
            return {**facts, **self._ordered(filename, nodes[:2], texts), "said": ""}
        return {**facts, "said": ""} if name == "fail" else facts

    def _ordered(self, filename: str, nodes: list[ast.expr | None], texts: list[str]) -> dict[str, Any]:
        """Tell the expected value from the actual one. Authors write them in either order."""
        first, second = map(_likeness_to_expected, nodes)
        actual = int(first > second)
        return self._pair(filename, nodes[actual], texts[actual], texts[1 - actual])

    def _pair(self, filename: str, actual: ast.expr | None, got: str, expected: str) -> dict[str, Any]:
        return {"code": self._code(filename, actual), "got": got, "expected": expected}

    def _statement(self, filename: str, line: int) -> ast.stmt | None:
        if filename not in self._trees:
            self._trees[filename] = ast.parse(self._text(filename))
        statements = (node for node in ast.walk(self._trees[filename]) if isinstance(node, ast.stmt))
        around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
        return around[-1] if around else None

    def _code(self, filename: str, node: ast.AST | None) -> str:
        text = ast.get_source_segment(self._text(filename), node) if node else None
        if node and text and "\n" in text and "#" in text:  # On one line, a comment would swallow the rest.
            text = ast.unparse(node)
        return " ".join(line.strip() for line in (text or "").split("\n"))[:500]

    def _text(self, filename: str) -> str:
        if filename not in self._texts and filename != TEST:
            import linecache

            self._texts[filename] = "".join(linecache.getlines(filename))
        return self._texts[filename]


def _operands_of(test: ast.Compare) -> list[ast.expr]:
    return [test.left, *test.comparators]


def _noted(filename: str, node: ast.expr) -> ast.expr:
    place: Any = filename, node.lineno, node.col_offset
    call = ast.Call(ast.Name(_NOTE, ast.Load()), [ast.Constant(place), node], [])
    return ast.fix_missing_locations(ast.copy_location(call, node))


def _likeness_to_expected(node: ast.expr | None) -> int:
    parts = list(ast.walk(node)) if node else []
    names = [getattr(part, "id", "") or getattr(part, "attr", "") for part in parts]
    if node and not any(names):
        return 3
    if "approx" in names or (isinstance(node, (ast.Name, ast.Attribute)) and _EXPECTATION.search(names[0])):
        return 2
    return int(not any(isinstance(part, ast.Call) for part in parts))
