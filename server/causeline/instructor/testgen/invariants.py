"""What all the examples have in common, any of which may be a rule of the exercise."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

from causeline.instructor.testgen.constants import Constants
from causeline.instructor.testgen.example import EACH, Columns, Example, Place, Value, columns_of, is_number
from causeline.instructor.testgen.risks import Kind

_MOST_RELATED = 8
_ENOUGH_TO_BE_SORTED = 3


@dataclass(frozen=True)
class Invariant:
    kind: Kind
    columns: tuple[Place, ...]
    test: Callable[..., bool]
    """Whether it holds, given the values of each column."""

    def holds(self, columns: Columns) -> bool:
        values = [columns.get(column) for column in self.columns]
        return None in values or self.test(*values)


def find_invariants(example: Example, alike: Sequence[Columns], constants: Constants) -> list[Invariant]:
    """Return the invariants that hold in `alike`, which are all the examples of this form."""
    own = columns_of(example.value)
    seen = {column: [value for other in alike for value in other.get(column, ())] for column in own}
    real = {
        column: values
        for column, values in seen.items()
        if not any(column[: len(start)] == start for start in example.made_up)
    }
    proposed = list(_size_invariants(example, own))
    proposed += list(_relations(example, {column: own[column] for column in real}))
    for column, values in seen.items():
        if column in example.keys:
            proposed += _key_invariants(column, values)
        if is_number(values[0]):
            proposed += _number_invariants(example, column, seen, constants)
        if column not in real and isinstance(values[0], str):
            proposed.append(each(Kind.FIRM, column, bool))
        if column in real:
            if isinstance(values[0], list | str):
                proposed += _length_invariants(example, column, values)
            if isinstance(values[0], str):
                proposed += _text_invariants(column, values, constants)
            if isinstance(values[0], list):
                proposed += _list_invariants(column, values)
    return [invariant for invariant in proposed if all(map(invariant.holds, alike))]


def each(kind: Kind, column: Place, test: Callable[[Value], bool]) -> Invariant:
    return Invariant(kind, (column,), lambda values: all(map(test, values)))


def _are_distinct(values: Sequence[Value]) -> bool:
    return len(set(map(repr, values))) == len(values)


def _size_invariants(example: Example, own: Columns) -> Iterator[Invariant]:
    for size in example.sizes:
        first, *others = (*size.counts, *size.counted)
        for other in others if size.counts else size.counted:
            gap = _measure(own[other][0]) - _measure(own[first][0])
            yield Invariant(
                Kind.FIRM,
                (first, other),
                lambda a, b, gap=gap: all(_measure(value) - _measure(a[0]) == gap for value in b),
            )


def _measure(value: Value) -> int:
    return int(value) if is_number(value) else len(value)


def _key_invariants(column: Place, seen: list[Value]) -> Iterator[Invariant]:
    if EACH not in column[-2:]:
        yield each(Kind.FIRM, column, lambda key: key == seen[0])
    else:
        start = len(column) - 1 - column[::-1].index(EACH)
        is_pair = column[-1] != EACH
        yield each(
            Kind.FIRM, column[:start], lambda row: _are_distinct([i[0] if is_pair else i for i in row])
        )


def _number_invariants(
    example: Example, column: Place, every: Columns, constants: Constants
) -> Iterator[Invariant]:
    seen = every[column]
    own = max(map(abs, seen))
    anywhere = max(abs(value) for values in every.values() for value in values if is_number(value))
    is_item = column[-1] == EACH
    negative = Kind.ITEM_SIGN if is_item and 0 in seen else Kind.SIGN
    yield each(Kind.TESTED_SIGN if constants.tests_sign else negative, column, lambda n: n >= 0)
    if min(seen) > 0 or EACH not in column:
        yield each(Kind.TESTED_SIGN if constants.tests_sign else Kind.ZERO, column, lambda n: n != 0)
    if -1 in seen and len(seen) > 1:  # as a mark for "none"
        yield each(Kind.SIGN, column, lambda n: n >= -1 and n != 0)
    if EACH not in column:
        yield each(Kind.ABOVE_ONE, column, lambda n: n != 1)
        if any(isinstance(part, list | str) for part in example.value):  # as where a recursion starts
            yield each(Kind.START, column, lambda n: n == 0)
    elif len(seen) >= 4 and len(set(seen)) <= min(3, len(seen) / 2):
        yield each(Kind.FIRM if own <= 1 else Kind.FEW_VALUES, column, set(seen).__contains__)
    if least := min(map(abs, seen)) // 100:
        yield each(Kind.LARGE, column, lambda n: abs(n) >= least)
    yield each(Kind.MODEST, column, lambda n: abs(n) <= max(anywhere, 3))
    yield each(
        Kind.SMALL, column, lambda n: abs(n) <= max(9, 10 ** len(str(int(own))) - 1 if own % 10 else own)
    )
    if all(type(n) is int for n in seen):
        if len(seen) >= 4 or EACH not in column:
            yield each(
                Kind.COUNT_PARITY if column in example.counts else Kind.PARITY,
                column,
                lambda n: n % 2 == seen[0] % 2,
            )
        if own:
            yield each(Kind.ROUND, column, lambda n: n % 100 == 0)


def _length_invariants(example: Example, column: Place, seen: list[Value]) -> Iterator[Invariant]:
    is_counted = any(column in size.counted and size.counts for size in example.sizes)
    length = len(seen[0])
    if column == example.looped:
        yield each(Kind.NO_RECORDS, column, bool)
        return
    yield each(Kind.NOT_EMPTY, column, bool)
    yield each(Kind.SEVERAL, column, lambda sized: len(sized) > 1)
    if is_counted:
        yield each(Kind.THREE_OR_MORE, column, lambda sized: len(sized) > 2)
    elif isinstance(seen[0], str) and length == 1:
        yield each(Kind.FIRM, column, lambda sized: len(sized) == 1)
    elif example.is_typed or (EACH in column and len(seen) > 1):
        yield each(Kind.LENGTH, column, lambda sized: len(sized) == length)


def _text_invariants(column: Place, seen: list[str], constants: Constants) -> Iterator[Invariant]:
    letters = set("".join(seen))
    named = letters.union(*(word for word in constants.words if len(word) == 1 or letters >= set(word[:1])))
    yield each(Kind.LETTERS, column, named.issuperset)
    classes = set(map(_class_of, letters))
    other = Kind.TESTED_LETTERS if constants.tests_letters else Kind.OTHER_LETTERS
    yield each(
        other,
        column,
        lambda text: text in constants.phrases or all(c in named or _class_of(c) in classes for c in text),
    )
    if len(letters) <= 3 and letters & set(constants.words):
        yield each(other, column, named.issuperset)
    if len(seen[0]) > 1:
        yield each(Kind.WORDS, column, {*constants.words, *constants.answers}.__contains__)
        yield each(Kind.TESTED_WORDS, column, set(constants.words).__contains__)
        yield each(Kind.FIRM, column, lambda text: text == " ".join(text.split()))
        yield each(Kind.FIRM, column, lambda text: not (text.isdigit() and text[0] == "0"))
        special = letters & set(constants.words)
        if EACH not in column:
            yield each(Kind.ALL_LETTERS, column, special.issubset)
            if special:
                yield each(Kind.ANAGRAM, column, lambda text: sorted(text) == sorted(seen[0]))
            for end in (slice(1), slice(-1, None)):
                if seen[0][end] in special:
                    yield each(Kind.ENDS, column, lambda text, end=end: text[end] == seen[0][end])  # type: ignore[misc]
    if len(classes) > 1 and any(map(str.isdigit, letters)):
        pattern = list(map(_class_of, seen[0].lower()))  # of a date, a time or a code
        yield each(Kind.LENGTH, column, lambda text: list(map(_class_of, text.lower())) == pattern)


def _class_of(letter: str) -> str:
    return "0" if letter.isdigit() else "A" if letter.isupper() else "a" if letter.isalpha() else letter


def _list_invariants(column: Place, seen: list[list[Value]]) -> Iterator[Invariant]:
    longest = max(seen, key=len)
    if not longest:
        return
    first = longest[0]
    if isinstance(first, tuple | list):
        yield each(Kind.DISTINCT_ROWS, column, _are_distinct)
        yield from _table_invariants(column, longest)
    pickers = [operator.itemgetter(n) for n in range(len(first))] if isinstance(first, tuple) else [_itself]
    for pick in pickers:
        is_label = len(longest) == 1 and isinstance(pick(first), str) and len(pick(first)) == 1
        if is_number(pick(first)) or (isinstance(pick(first), str) and not is_label):
            yield from _sequence_invariants(column, len(longest), pick)


def _itself(value: Value) -> Value:
    return value


def _sequence_invariants(column: Place, length: int, pick: Callable[[Value], Value]) -> Iterator[Invariant]:
    def invariant(kind: Kind, test: Callable[[list[Value]], bool]) -> Invariant:
        return each(kind, column, lambda items: test(list(map(pick, items))))

    if pick is not _itself:
        yield invariant(Kind.DISTINCT_IN_ROWS, _are_distinct)
    elif length > 1:
        yield invariant(Kind.DISTINCT, _are_distinct)
    if length == _ENOUGH_TO_BE_SORTED - 1 and pick is _itself:
        yield invariant(Kind.PAIR_SORTED, lambda items: items == sorted(items))
    if length >= _ENOUGH_TO_BE_SORTED:
        yield invariant(Kind.PERMUTATION, lambda items: set(items) == set(range(len(items))))
        yield invariant(Kind.PERMUTATION, lambda items: set(items) == set(range(1, len(items) + 1)))
        yield invariant(Kind.SORTED, lambda items: items == sorted(items))
        yield invariant(Kind.SORTED, lambda items: items == sorted(items, reverse=True))


def _table_invariants(column: Place, rows: list[Value]) -> Iterator[Invariant]:
    if isinstance(rows[0], list):
        if len(rows) > 2:
            yield each(Kind.FIRM, column, lambda grid: grid == list(map(list, zip(*grid, strict=False))))
        return
    numeric = [index for index, part in enumerate(rows[0]) if is_number(part)]
    for left, right in pairwise(numeric):
        pair = (*column, EACH, left), (*column, EACH, right)
        for kind, test in ((Kind.ROW_ORDER, operator.le), (Kind.ROW_ORDER, operator.ne)):
            yield Invariant(kind, pair, lambda a, b, test=test: all(map(test, a, b)))
    if numeric[:2] == [0, 1] and len(rows) > 1:
        yield each(
            Kind.DISTINCT_ROWS, column, lambda edges: len({frozenset(e[:2]) for e in edges}) == len(edges)
        )
        yield each(Kind.DISTINCT_ROWS, column, _is_tree)


def _is_tree(edges: list[Value]) -> bool:
    groups = {node: {node} for node in range(1, len(edges) + 2)}
    for first, second, *_ in edges:
        if first not in groups or second not in groups or groups[first] is groups[second]:
            return False
        joined = groups[first] | groups[second]
        groups |= dict.fromkeys(joined, joined)
    return True


def _relations(example: Example, columns: Columns) -> Iterator[Invariant]:
    numbers = [column for column, values in columns.items() if is_number(values[0])]
    singles = [column for column in numbers if EACH not in column]
    for (first, left), (second, right) in combinations(enumerate(singles), 2):
        if second - first > _MOST_RELATED or (
            {left, right} <= example.counts and columns[left] == columns[right]
        ):
            continue
        kind = Kind.ORDER if second - first == 1 or first == 0 else Kind.FAR_ORDER
        if columns[left] == columns[right]:
            yield Invariant(Kind.EQUAL, (left, right), operator.eq)
        yield Invariant(Kind.UNEQUAL, (left, right), operator.ne)
        for test in (operator.le, operator.ge):
            if not (columns[left] == columns[right] and test is operator.le):
                yield Invariant(kind, (left, right), test)
    for single in singles[:_MOST_RELATED]:
        for column in numbers:
            if EACH in column:
                yield Invariant(Kind.BOUNDED, (single, column), lambda limit, values: max(values) <= limit[0])
                yield Invariant(Kind.BOUNDED, (single, column), lambda limit, values: max(values) < limit[0])
        for column, values in columns.items():
            if isinstance(values[0], list | str) and EACH not in column and single not in example.counts:
                yield Invariant(Kind.BOUNDED, (single, column), lambda n, sized: n[0] <= len(sized[0]))
    texts = [
        column for column, values in columns.items() if isinstance(values[0], str) and EACH not in column
    ]
    for pair in permutations(texts[:_MOST_RELATED], 2):
        if len(columns[pair[0]][0]) > 1:
            yield Invariant(Kind.ORDER, pair, lambda a, b: len(a[0]) <= len(b[0]))
    for single, column in permutations(columns, 2):
        if EACH not in single and column[-1:] == (EACH,) and isinstance(columns[single][0], str):
            yield Invariant(Kind.MEMBER, (single, column), lambda one, values: one[0] in values)
