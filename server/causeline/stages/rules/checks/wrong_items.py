"""`sum()` or `join()` is given a list, as it should be, but the items are of the wrong kind."""

import ast
from collections.abc import Iterator

from causeline.core import Mistake
from causeline.source.inference.values import NUMBER_KINDS, Origin, item_of, kind_term
from causeline.source.inference.visits import operands_of
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(TypeError):
        if not isinstance(visit.action, ast.Call) or len(visit.operands) != 2:
            continue
        function, (node, items) = visit.operands[0].builtin, operands_of(visit)[1]
        item = item_of(items)
        if items.kind is str or item.kind is None:
            continue
        facts = {"value": program.code(node)}
        # A list may rightly hold numbers, so the cause is the `join`, which has to convert them.
        if function == "join" and item.kind is not str:
            yield program.crash("wrong-items", visit, None, "join", kind=kind_term(item), **facts)
        elif function == "sum" and item.kind not in NUMBER_KINDS and item.origin is not Origin.TYPED_IN:
            cause = item.source if item.kind is str else None
            variant = "text" if cause else ""
            yield program.crash("wrong-items", visit, cause, variant, kind=kind_term(item), **facts)
