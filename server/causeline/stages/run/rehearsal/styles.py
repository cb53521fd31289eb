"""The styles of guess that a rehearsal tries, grouped by their purpose."""

import ast

from causeline.stages.run.rehearsal.case import Guessed
from causeline.stages.run.rehearsal.guesses import Style, kind_of
from causeline.stages.run.rehearsal.shape import Use
from causeline.stages.run.rehearsal.tries import Edge

FIRST = (
    Style(),
    Style(size=4, numbers=(4, 1, 3, 2), choice=1, has_new_words=True, kinds=(list, str)),
)
FOR_MORE_LINES = (
    Style(size=5, numbers=(2, 2, 5, 2, 1), choice=None, kinds=(str,)),
    *(Style(choice=choice, numbers=(3, 1, 2)) for choice in range(2, 8)),
)
_SHORT = Style(size=2, numbers=(1, 2), choice=1, stride=0)
TO_CONFIRM = (
    _SHORT,
    Style(size=2, numbers=(1, 2), surplus=40),
    Style(size=3, numbers=(0, 1, 2), kinds=(list, list, int)),
    Style(size=6, numbers=(6, 5, 4, 3, 2, 1), choice=2, kinds=(str,)),
    Style(size=2, numbers=(2,), stride=0, kinds=(dict, int)),
    Style(size=4, numbers=(1, 2, 3, 4), choice=3, stride=-1),
    Style(size=10, numbers=(10, 20, 30, 15), choice=None),
    Style(size=3, numbers=(100, 7, 64), choice=4, stride=2, has_plain_end=True),
)
# Nearly any program survives a single 1, so this is tried only if a limit of the task may have been broken.
SMALLEST = Style(size=1, numbers=(1,))
OTHER_KINDS = (Style(kinds=(str,)), Style(kinds=(list, str)), Style(kinds=(dict, int)))
EDGES = {
    Edge.ABSENT: Style(numbers=(7, 11, 13, 17, 19, 23, 29), choice=None, has_new_words=True),
    Edge.ONE: SMALLEST,
    Edge.ZERO: Style(numbers=(0,), counts=(0,), choice=None),
    Edge.EMPTY: Style(size=0),
}
"""Input that many tasks rule out, so that a crash on it is only evidence for the model."""
_ALL_ALIKE = Style(numbers=(1,), is_uniform=True)
_ORDERS = (
    Style(size=4, numbers=(1,), is_uniform=True),
    Style(numbers=(1, 2, 3)),
    Style(numbers=(3, 2, 1)),
)
_WITHOUT_KEYS = (Style(tested_keys=slice(0)), Style(tested_keys=slice(1)))
_UNEVEN = (Style(counts=(2, 3)), Style(counts=(3, 2)))


def edge_cases(guessed: Guessed) -> list[Style]:
    """Return only the edge cases that could reveal something in this program, as each costs a run."""
    may_be_unset = any(visit.value.may_be_unset for visit in guessed.flow.visits)
    styles = [_SHORT] if may_be_unset else []
    has_any_length = guessed.has(Use.MEASURED) and not guessed.has(Use.COUNT)
    if has_any_length and (may_be_unset or any(_is_walked(guessed, node) for node in guessed.tainted)):
        styles += [_ALL_ALIKE, *_ORDERS]
    # A `while` may step only past the items that it looks for, and the first guesses hold no others.
    has_while = any(
        isinstance(node, ast.While) and guessed.is_tainted(node.test) for node in guessed.flow.scopes.nodes()
    )
    if has_while and any(shape.any_part and shape.any_part.compared for shape in guessed.inputs):
        styles.append(FOR_MORE_LINES[0])
    if any(shape.tested_members and kind_of(shape) is dict for shape in guessed.shapes):
        styles += _WITHOUT_KEYS
    return styles


def uneven_counts(guessed: Guessed) -> tuple[Style, ...]:
    """Return styles with two unequal counts, for a grid that the program builds rather than reads."""
    counts = sum(Use.COUNT in shape.uses for shape in guessed.shapes)
    has_lookups = any(isinstance(node, ast.Subscript) for node in guessed.flow.scopes.nodes())
    return _UNEVEN if counts == 2 and has_lookups and not guessed.has(Use.MEASURED) else ()


def _is_walked(guessed: Guessed, node: ast.AST) -> bool:
    """Whether the node is indexed at a computed position, or popped from."""
    match guessed.flow.scopes.parent.get(node):
        case ast.Subscript(items, index):
            return items is node and not isinstance(index, ast.Constant)
        case ast.Attribute(attr="pop"):
            return True
    return False
