"""Every place where a program asks whether two values are equal, however it is written."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from causeline.source.inference.values import Mark, Origin, Trait, Value, constant
from causeline.source.inference.visits import Visit
from causeline.source.queries import called, called_method, is_call_of, literals_of, only_value
from causeline.source.scopes import Scopes

_MOST_LOOKED_AT = 50


class Flow(Protocol):
    """The part of the inference's result that is needed here."""

    @property
    def scopes(self) -> Scopes: ...
    @property
    def visits_of(self) -> Mapping[ast.AST, list[Visit]]: ...
    @property
    def stores_of(self) -> Mapping[str, list[ast.Attribute]]: ...
    def values_of(self, node: ast.AST) -> list[Value]: ...


@dataclass(frozen=True)
class Side:
    """An expression, with its value each time that it is compared."""

    node: ast.expr
    values: Sequence[Value]
    are_items: bool = False
    """Whether the expression is a collection, and the values are its items."""

    def quoted(self, code: Callable[[ast.AST], str]) -> str:
        """Return the text for a message, given the means to quote a node."""
        return f"{code(self.node)}[...]" if self.are_items else code(self.node)

    @property
    def kind(self) -> type | None:
        """The kind that it has every time, if there is one."""
        kinds = {value.kind for value in self.values}
        return kinds.pop() if len(kinds) == 1 else None

    def marked(self, *traits: Trait) -> Mark | None:
        """Return the mark for one of the traits, if it has that one every time."""
        marks = {value.marked(*traits) for value in self.values}
        return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True)
class Comparison:
    """`test` asks whether `subject` equals `other`, or with `is_partial` whether one contains the other."""

    test: ast.expr
    subject: Side
    other: Side
    is_partial: bool = False

    @property
    def is_among_letters(self) -> bool:
        """Whether it looks for the subject in the other text, as `letter in "aeiou"` does."""
        return self.is_partial and self.subject.node is getattr(self.test, "left", None)

    @property
    def is_plain(self) -> bool:
        """Whether it is written with `==` or `!=`."""
        return isinstance(self.test, ast.Compare) and isinstance(self.test.ops[0], ast.Eq | ast.NotEq)


def find_comparisons(flow: Flow) -> Iterator[Comparison]:
    """Yield those of `==` and `!=` (both ways round), `in`, `match`, and methods such as `count`."""
    for node in flow.scopes.placed:
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            found = list(_of_operator(flow, node))
            values = (value for each in found for value in each.subject.values)
            if not is_demonstration(flow.scopes, node) or any(v.origin is Origin.TYPED_IN for v in values):
                yield from found
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            yield from _of_method(flow, node, node.func)
        elif isinstance(node, ast.Match):
            subject = _side(flow, node.subject)
            for pattern in (case.pattern for case in node.cases):
                choices = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
                for value in (each.value for each in choices if isinstance(each, ast.MatchValue)):
                    yield Comparison(value, subject, _side(flow, value))


def is_demonstration(scopes: Scopes, node: ast.expr) -> bool:
    """Whether the expression is there only to be shown or asserted, as in `print(x == y)`."""
    for outer in scopes.ancestors(node):
        if isinstance(outer, ast.IfExp | ast.comprehension):
            return False
        if isinstance(outer, ast.stmt):
            is_shown = isinstance(outer, ast.Expr) and (
                is_call_of(outer.value, "print") or not isinstance(outer.value, ast.Call)
            )
            return (
                is_shown
                or isinstance(outer, ast.Assert)
                or called_method(getattr(outer, "value", outer)).startswith("assert")
            )
    return False


def has_a_twin(scopes: Scopes, comparison: Comparison, spelling: object) -> bool:
    """Whether the same test also allows this other spelling, as `x == "y" or x == "Y"` does."""
    whole: ast.AST = comparison.test
    while isinstance(outer := scopes.parent[whole], ast.BoolOp | ast.UnaryOp | ast.MatchValue | ast.MatchOr):
        whole = outer
    return any(spelling in literals_of(scopes, part) for part in ast.walk(whole))


def _of_operator(flow: Flow, test: ast.Compare) -> Iterator[Comparison]:
    operands = [visit.operands for visit in flow.visits_of.get(test, ())]
    left = _side(flow, test.left, [pair[0] for pair in operands])
    right = _side(flow, test.comparators[0], [pair[1] for pair in operands])
    if isinstance(test.ops[0], ast.Eq | ast.NotEq):
        yield Comparison(test, left, right)
        yield Comparison(test, right, left)
    elif isinstance(test.ops[0], ast.In | ast.NotIn) and operands:
        yield from _of_search(flow, test, left, right)


def _of_method(flow: Flow, call: ast.Call, method: ast.Attribute) -> Iterator[Comparison]:
    if method.attr in ("startswith", "endswith"):
        yield Comparison(call, _side(flow, method.value), _side(flow, call.args[0]), is_partial=True)
    elif method.attr in ("count", "index", "find", "get") and method.attr not in flow.scopes.own_attributes:
        yield from _of_search(flow, call, _side(flow, call.args[0]), _side(flow, method.value))


def _of_search(flow: Flow, test: ast.expr, sought: Side, searched: Side) -> Iterator[Comparison]:
    if items := _written_items(flow.scopes, searched.node):
        yield from (Comparison(test, sought, Side(item, [constant(item.value, item)])) for item in items)
    elif searched.kind is str or searched.marked(Trait.LOWER, Trait.UPPER):
        yield Comparison(test, searched, sought, is_partial=True)
        if isinstance(test, ast.Compare) and all(value.is_constant for value in searched.values):
            yield Comparison(test, sought, searched, is_partial=True)
    elif all(held := [value.contents.item if value.contents else None for value in searched.values]):
        yield Comparison(test, Side(searched.node, list(filter(None, held)), are_items=True), sought)


def _written_items(scopes: Scopes, node: ast.expr) -> list[ast.Constant]:
    """Return the items or keys of a literal, or of a variable that is assigned one, if all are constants."""
    literal = only_value(scopes, node) or node
    items = literal.keys if isinstance(literal, ast.Dict) else getattr(literal, "elts", [])
    reads = scopes.variable[node].reads if literal is not node else []
    if not items or max(len(items), len(reads)) > _MOST_LOOKED_AT or any(_may_add(scopes, r) for r in reads):
        return []
    constants = [item for item in items if isinstance(item, ast.Constant)]
    return constants if len(constants) == len(items) else []


def _may_add(scopes: Scopes, read: ast.Name) -> bool:
    """Whether this use of a collection could put something in it."""
    match scopes.parent[read]:
        case ast.Compare() | ast.For() | ast.comprehension() | ast.FormattedValue():
            return False
        case (
            ast.Subscript(ctx=ast.Load()) | ast.Attribute(attr="get" | "index" | "keys" | "items" | "values")
        ):
            return False
    return called(scopes.parent[read]) not in ("print", "len", "choice", "join", "sorted")


def _side(flow: Flow, node: ast.expr, values: Sequence[Value] | None = None) -> Side:
    """Return an operand. Where its values say nothing of a text, look at what is assigned to it."""
    values = flow.values_of(node) if values is None else values
    if any(map(_is_telling, values)):
        return Side(node, values)
    given = [flow.values_of(source) for source in _sources(flow, node)]
    assigned = [value for each in given for value in each]
    return Side(node, assigned if given and all(given) and all(map(_is_telling, assigned)) else values)


def _is_telling(value: Value) -> bool:
    return bool(value.marks) or value.origin is Origin.TYPED_IN


def _sources(flow: Flow, node: ast.expr) -> list[ast.expr]:
    """Return what is assigned to an attribute of `self`, or inside a `while` to the variable it tests."""
    scopes, variable = flow.scopes, flow.scopes.variable.get(node)
    targets: Sequence[ast.AST] = ()
    match node:
        case ast.Attribute(ast.Name("self"), name) if name not in scopes.member_counts:
            targets = flow.stores_of.get(name, ())
        case ast.Name() if variable and isinstance(loop := scopes.statement_of(node), ast.While):
            if variable.is_set_from_inside or len(variable.bindings) > _MOST_LOOKED_AT:
                return []
            targets = [each for each in variable.bindings if loop in scopes.ancestors(each)]
            # Otherwise the test may still see the value from before the loop.
            targets = (
                targets if any(scopes.parent.get(scopes.parent[each]) is loop for each in targets) else ()
            )
    statements = [scopes.parent[target] for target in targets[:_MOST_LOOKED_AT]]
    sources = [each.value for each in statements if isinstance(each, ast.Assign)]
    return sources if len(sources) == len(targets) else []
