"""The model's input: a program as words, one row a statement, marked with what is known about it.

A small model learns little that its input doesn't show. So names are replaced by their roles, and carry their
kind and whether they have a value; operations that can't work and the rules' findings are marked too. The
words follow the tree, operator first, which needs no brackets and is the same under every version of Python.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from causeline.flow import Flow
from causeline.flow.scopes import BUILTIN_NAMES, Function, Variable, bound_name, walk_frame
from causeline.mistake import Mistake
from causeline.parsed import Parsed

MARKING_VERSION = 1
"""A model understands only the marking that it was trained on."""

_MOST_NUMBERED = 12
_METHODS = frozenset(
    name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_")
)
_UNSPOKEN = (ast.Expr, ast.arguments, ast.FormattedValue, ast.withitem, ast.BinOp, ast.UnaryOp, ast.Compare)


@dataclass(frozen=True)
class Row:
    line: int
    words: tuple[str, ...]


@dataclass(frozen=True)
class Marked:
    """`header` says what holds for the whole file, and which evidence there was to mark."""

    header: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def is_open(self) -> bool:
        """Whether the other stages looked and found nothing."""
        return self.header == ("compiles", "rules silent")


def mark(parsed: Parsed, flow: Flow, rule_mistakes: Sequence[Mistake] | None) -> Marked:
    """`rule_mistakes` is None when the rules were not applied."""
    header = [parsed.mistakes[0].label.value if parsed.mistakes else "compiles"]
    if rule_mistakes is None:
        header.append("no rules")
    else:
        header.append(f"rules {rule_mistakes[0].label if rule_mistakes else 'silent'}")
    found = {mistake.effect.line: f"{mistake.certainty} {mistake.rule}" for mistake in rule_mistakes or ()}
    speller = _Speller(flow)
    rows = []
    for depth, node in _statements(parsed.tree, 0):
        line = getattr(node, "lineno", None) or getattr(next(ast.iter_child_nodes(node)), "lineno", 1)
        finding = (found[line],) if line in found else ()
        rows.append(Row(line, (f"depth {min(depth, 6)}", *finding, *speller.spell(node))))
    return Marked(tuple(header), tuple(rows))


@dataclass(frozen=True)
class _Else(ast.AST):
    lineno: int


def _statements(node: ast.AST, depth: int) -> Iterator[tuple[int, ast.AST]]:
    for name, block in ast.iter_fields(node):
        if not (isinstance(block, list) and block and _opens_row(block[0])):
            continue
        if name == "orelse":
            yield depth - 1, _Else(block[0].lineno)
        for statement in block:
            is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not is_docstring:
                yield depth, statement
                yield from _statements(statement, depth + 1)


def _opens_row(node: object) -> bool:
    return isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case)


@dataclass
class _Speller:
    flow: Flow
    numbers: dict[Variable, int] = field(default_factory=dict)

    def spell(self, root: ast.AST) -> Iterator[str]:
        pending = [root]
        while pending:
            node = pending.pop()
            yield from self._own_words(node)
            yield from self._marks(node)
            pending.extend(reversed(_parts(node)))

    def _own_words(self, node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Name() | ast.arg():
                yield self._role(node)
            case ast.Constant():
                yield _constant_word(node.value)
            case ast.Attribute():
                yield f"dot {node.attr}" if node.attr in _METHODS else "dot"
            case ast.Call() | ast.List() | ast.Tuple():
                parts = node.args if isinstance(node, ast.Call) else node.elts
                yield f"{type(node).__name__} of {min(len(parts), 4)}"
            case ast.Slice():
                yield (
                    "slice"
                    + " from" * bool(node.lower)
                    + " to" * bool(node.upper)
                    + " step" * bool(node.step)
                )
            case ast.FunctionDef():
                yield from ("def", self._role(node), _ending_word(node))
            case ast.alias():
                yield self._role(node)
            case _ if not isinstance(node, _UNSPOKEN):
                yield type(node).__name__.lstrip("_")

    def _role(self, node: ast.AST) -> str:
        scopes = self.flow.scopes
        variable = scopes.variable.get(node)
        if variable is None:
            name = getattr(node, "id", "")
            return (
                name
                if name in BUILTIN_NAMES
                else "outside"
                if self.flow.outside.may_define(name)
                else "undefined"
            )
        first = variable.bindings[0]
        if first is scopes.scope_of[node].frame.node:
            return "itself"
        if isinstance(first, ast.arg):
            position = list(variable.scope.variables).index(variable.name)
            role = f"parameter {min(position, 4)}"
        else:
            number = self.numbers.setdefault(variable, len(self.numbers) % _MOST_NUMBERED)
            kind = (
                "function"
                if isinstance(first, Function)
                else "import"
                if isinstance(first, ast.alias)
                else "variable"
            )
            role = f"{kind} {number}"
        return (
            f"shadow {variable.name}"
            if variable.name in BUILTIN_NAMES and self._is_called(variable)
            else role
        )

    def _is_called(self, variable: Variable) -> bool:
        parents = self.flow.scopes.parent
        is_defined = isinstance(variable.bindings[0], Function | ast.alias)
        return not is_defined and any(getattr(parents[read], "func", None) is read for read in variable.reads)

    def _marks(self, node: ast.AST) -> Iterator[str]:
        visits = self.flow.visits_of.get(node, ())
        if failed := next((visit for visit in visits if visit.error), None):
            yield "caught" if failed.is_caught else f"fails {failed.label}"
        elif any(visit.value.may_be_unset for visit in visits):
            yield "maybe unset"
        is_variable = node in self.flow.scopes.variable and not bound_name(node)
        is_own_call = isinstance(node, ast.Call) and node.func in self.flow.scopes.variable
        value = self.flow.value_of(node)
        if (is_variable or is_own_call) and value.kind and not value.definition:
            yield f"is {value.kind.__name__}"


def _parts(node: ast.AST) -> list[ast.AST]:
    parts = [
        part
        for part in ast.iter_child_nodes(node)
        if not _opens_row(part) and not isinstance(part, ast.expr_context)
    ]
    operators = ast.operator | ast.unaryop | ast.cmpop
    return sorted(parts, key=lambda part: not isinstance(part, operators))


def _constant_word(value: object) -> str:
    if isinstance(value, str):
        return (
            "digits"
            if value.isdigit()
            else "text"
            if len(value) > 1
            else "character"
            if value
            else "empty text"
        )
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value) if value < 3 else "number"
    return str(value) if value is None or isinstance(value, bool) else type(value).__name__


def _ending_word(function: ast.FunctionDef) -> str:
    if not any(isinstance(node, ast.Return) and node.value for node in walk_frame(*function.body)):
        return "never returns"
    return "always returns" if _ends_in_return(function.body) else "sometimes returns"


def _ends_in_return(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _ends_in_return(last.body) and _ends_in_return(last.orelse)
    return isinstance(last, ast.Return | ast.Raise)
