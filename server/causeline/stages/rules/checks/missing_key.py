"""A key that a dictionary, written out in the program and never changed, doesn't have."""

from collections.abc import Iterator

from causeline.core import Mistake, near_key
from causeline.source.inference.visits import operand_nodes
from causeline.source.program import Program


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(KeyError):
        if visit.context.is_conditional or not visit.error:
            continue
        keys = [repr(key) for key in visit.error.args]
        key = repr(visit.operands[1].constant)
        near = near_key(key, keys)
        variant = "near" if near else "" if keys else "empty"
        facts = {"owner": program.code(operand_nodes(visit)[0]), "key": key, "keys": ", ".join(keys)}
        yield program.crash("missing-key", visit, None, variant, **facts, near=near or "")
