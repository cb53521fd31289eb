"""Numbers that are still text are compared or sorted, which goes character by character."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from causeline.core import Label, Mistake
from causeline.source.inference.comparisons import is_demonstration
from causeline.source.inference.values import Origin, Trait, Value, item_of
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import Ordering, called, is_call_of, literals_of, only_value

RULE = "ordered-as-text"
_MOST_PARTS = 100
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_ASKS_FOR_A_NUMBER = re.compile(
    r"(?i)(?<![a-z])(num(ber)?|integer|score|mark|age|price|amount|height|weight|temperature|point|salary|guess"
    r"|cost|total|bid|offer|count|quantity|length|width|distance|speed|balance|budget|goal|vote|sale)"
    r"s?(?![a-z])|[$£€%]|how (old|many|much)|数字|整数|成绩|分数|年龄"
)
_ASKS_FOR_OTHER_TEXT = re.compile(r"(?i)name|word|letter|phone|date|string|text|\bid\b")


_SPEAKS_OF_SIZE = re.compile(
    r"(?i)(bigg|larg|great|high|small|low|old|young|tall|heavi|cheap|fast)(er|est)\b"
)


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.Compare, ast.Call):
        is_ordering = (
            isinstance(node.ops[0], Ordering)
            if isinstance(node, ast.Compare)
            else called(node) in ("max", "min", "sorted", "sort")
        )
        visits = program.flow.visits_of.get(node, ()) if is_ordering else ()
        if not visits or any(keyword.arg == "key" for keyword in getattr(node, "keywords", ())):
            continue
        assert isinstance(node, ast.Compare | ast.Call)
        if texts := _misordered(program, node, visits[0]):
            small, large = map(repr, texts)
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, "written", small=small, large=large)
        elif all(_are_typed_numbers(program, node, _ordered(visit)) for visit in visits):
            typed = next(value for value in _ordered(visits[0]) if value.origin is Origin.TYPED_IN)
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, typed.source)
        elif source := _split_numbers(program, node):
            yield program.mistake(RULE, Label.LOGIC_ERROR, node, source, "split", method=called(source))


def _ordered(visit: Visit) -> Sequence[Value]:
    """Return the values that an operation puts in order. One value stands for all the items of a list."""
    if isinstance(visit.node, ast.Compare):
        return visit.operands
    callee, *given = visit.operands
    if not callee.builtin:
        return []
    collection = callee.receiver or (given[0] if len(given) == 1 else None)
    return [item_of(collection)] if collection else given


def _are_typed_numbers(program: Program, node: ast.AST, values: Sequence[Value]) -> bool:
    if any(value.kind is not str or value.marked(Trait.CHARACTER) for value in values):
        return False
    typed = [value for value in values if value.origin is Origin.TYPED_IN]
    written = [str(value.constant) for value in values if value.is_constant]
    if not typed or len(typed) + len(written) < len(values) or not all(map(_NUMBER.fullmatch, written)):
        return False
    # Beside one digit, the text may well be one character, as in a menu.
    if any(len(text) > 1 for text in written):
        return True
    asked = " ".join(_question(program, value) for value in typed)
    prompts = {value.source for value in typed if _has_a_prompt(value.source)}
    is_a_pair = len(prompts) > 1 and _speaks_of_size(program, node)
    is_number = (is_a_pair or _ASKS_FOR_A_NUMBER.search(asked)) and not _ASKS_FOR_OTHER_TEXT.search(asked)
    return bool(is_number) and not {"0", "1", "9"}.intersection(written)


def _has_a_prompt(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and is_call_of(node, "input") and bool(node.args)


def _speaks_of_size(program: Program, node: ast.AST) -> bool:
    """Whether the node's statement, or a branch of it, has a name or a text such as "bigger"."""
    parts = islice(ast.walk(program.scopes.statement_of(node)), _MOST_PARTS)
    words = (getattr(part, "id", None) or getattr(part, "value", None) for part in parts)
    return any(isinstance(word, str) and _SPEAKS_OF_SIZE.search(word) for word in words)


def _split_numbers(program: Program, node: ast.Compare | ast.Call) -> ast.expr | None:
    """Return the `split()` that made the list which a call orders, if the list is named for numbers."""
    if not isinstance(node, ast.Call) or len(node.args) > 1:
        return None
    given = node.args[0] if node.args else getattr(node.func, "value", node)
    source = only_value(program.scopes, given)
    if (
        not isinstance(source, ast.Call)
        or not isinstance(source.func, ast.Attribute)
        or source.func.attr not in ("split", "splitlines", "readlines")
    ):
        return None
    variable = program.scopes.variable[given]
    if not _ASKS_FOR_A_NUMBER.search(variable.name) or _ASKS_FOR_OTHER_TEXT.search(variable.name):
        return None
    # Anything else may turn the items into numbers where they are.
    others = (program.parent[read] for read in variable.reads if read is not given)
    is_unchanged = all(is_call_of(each, "len", "print", "min", "max", "sorted") for each in others)
    is_known = any(value.is_constant for value in program.flow.values_of(source.func.value))
    return source if is_unchanged and not is_known and not _knows_better(program) else None


def _question(program: Program, typed: Value) -> str:
    """Return the statement that reads the text, with its prompt and the name that it is given."""
    return program.code(program.scopes.statement_of(typed.source)) if typed.source else ""


def _misordered(program: Program, node: ast.Compare | ast.Call, visit: Visit) -> tuple[str, str] | None:
    """Return a smaller and a larger number, written as text, that the operation gets the wrong way round."""
    values = _ordered(visit)
    if not values or any(value.kind is not str or value.marked(Trait.CHARACTER) for value in values):
        return None
    if all(value.is_constant for value in values):
        is_shown = isinstance(node, ast.Compare) and is_demonstration(program.scopes, node)
        texts = [] if is_shown else [str(value.constant) for value in values]
    else:
        callee, *given = visit.operands
        texts = _written_items(program, callee.receiver or given[0]) if len(values) == 1 else []
    if not texts or not all(map(_NUMBER.fullmatch, texts)) or _knows_better(program):
        return None
    by_text, by_number = sorted(texts), sorted(texts, key=float)
    places = {"max": [-1], "min": [0]}.get(called(node), range(len(texts)))
    wrong = next(([by_text[at], by_number[at]] for at in places if by_text[at] != by_number[at]), None)
    return (min(wrong, key=float), max(wrong, key=float)) if wrong else None


def _written_items(program: Program, collection: Value) -> list[str]:
    """Return the texts in a list that is written out, or split from a text that is."""
    source = collection.source
    if not source or not collection.contents or collection.contents.was_changed:
        return []
    match source:
        case ast.Call(ast.Attribute(owner, "split"), [] | [ast.Constant(str())] as given):
            whole = next((value.constant for value in program.flow.values_of(owner)), None)
            separator = next(
                (str(each) for part in given for each in literals_of(program.scopes, part)), None
            )
            return whole.split(separator or None) if isinstance(whole, str) else []
    return list(map(str, literals_of(program.scopes, source)))


def _knows_better(program: Program) -> bool:
    """Whether the program also sorts by number, and so shows the difference on purpose."""
    return any(keyword.arg == "key" for keyword in program.nodes(ast.keyword))
