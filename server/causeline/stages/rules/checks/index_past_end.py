"""An index that goes past the last position of a list or text."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import Loop, can_leave, header_of, is_guarded, is_in_try, is_name, is_stored
from causeline.source.scopes import walk_frame

RULE = "index-past-end"


def check(program: Program) -> Iterator[Mistake]:
    empty: set[str] = set()
    for visit in program.failures(IndexError):
        assert isinstance(visit.node, ast.Subscript) and visit.error
        length, owner = visit.error.args[0], program.code(visit.node.value)
        if length == 0 and owner not in empty and _fills_list_that_stays_empty(program, visit):
            empty.add(owner)
            yield program.crash(RULE, visit, None, "empty", owner=owner)
        elif length and not visit.context.is_conditional:
            index = str(visit.operands[1].constant)
            yield program.crash(
                RULE, visit, None, "fixed", owner=owner, index=index, length=length, last=length - 1
            )
    for node in program.nodes(ast.Subscript):
        if _is_sequence_read(program, node) and _length_of(node.slice) == program.code(node.value):
            yield program.mistake(
                RULE, Label.INDEX_ERROR, node, None, "length", owner=program.code(node.value)
            )
    for loop in program.nodes(ast.For, ast.While):
        assert isinstance(loop, Loop)
        yield from _loop_goes_too_far(program, loop)


def _fills_list_that_stays_empty(program: Program, visit: Visit) -> bool:
    contents = visit.operands[0].contents
    outer = visit.node
    while isinstance(parent := program.scopes.parent[outer], ast.Subscript) and parent.value is outer:
        outer = parent
    is_filling = is_stored(outer) or getattr(parent, "attr", "") == "append"
    literal = contents and contents.literal
    if not literal or program.scopes.scope_of[literal] is not program.scopes.scope_of[visit.node]:
        return False
    return is_filling or not visit.context.is_conditional


def _length_of(node: ast.AST) -> str | None:
    """Return the variable's name if the node is `len(name)`."""
    match node:
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)]):
            return name
    return None


def _is_sequence_read(program: Program, node: ast.Subscript) -> bool:
    """Whether a reached subscript outside `try` may be on a sequence. `table[len(table)] = x` is fine."""
    kind = program.flow.value_of(node.value).kind
    may_be_sequence = kind in (list, tuple, str) or (kind is None and isinstance(node.ctx, ast.Load))
    return may_be_sequence and node in program.flow.visits_of and not is_in_try(program.scopes, node)


def _last_index(loop: Loop) -> tuple[str, str, int] | None:
    """Return the loop's counter, the sequence that bounds it, and its highest value minus that length."""
    match loop:
        case ast.For(target=ast.Name(id=counter), iter=ast.Call(func=ast.Name(id="range"), args=bounds)):
            match bounds:
                case [end] | [_, end] if owner := _length_of(end):
                    return counter, owner, -1
                case [*start, ast.BinOp(end, ast.Add(), ast.Constant(1))] if len(start) < 2:
                    return (counter, owner, 0) if (owner := _length_of(end)) else None
                case [first, _, ast.UnaryOp(op=ast.USub())] if owner := _length_of(first):
                    return counter, owner, 0
        case ast.While(test=ast.Compare(left=ast.Name(id=counter), ops=[ast.LtE()], comparators=[end])):
            match loop.body[-1]:
                case ast.AugAssign(ast.Name(id=name), ast.Add(), ast.Constant(1)) | ast.Assign(
                    [ast.Name(id=name)], ast.BinOp(ast.Name(), ast.Add(), ast.Constant(1))
                ) if name == counter and (owner := _length_of(end)):
                    return counter, owner, 0
    return None


def _loop_goes_too_far(program: Program, loop: Loop) -> Iterator[Mistake]:
    if not (bound := _last_index(loop)):
        return
    counter, owner, excess = bound
    body = list(walk_frame(*(loop.body if isinstance(loop, ast.For) else loop.body[:-1])))
    is_disturbed = any(
        isinstance(node, ast.Continue)
        or (isinstance(node, ast.Name) and node.id in (counter, owner) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Attribute) and is_name(node.value, owner))
        for node in body
    )
    if is_disturbed or can_leave(*loop.body):
        return
    for node in body:
        if not isinstance(node, ast.Subscript) or not is_name(node.value, owner):
            continue
        offset = _offset(node.slice, counter) if _is_sequence_read(program, node) else None
        if offset is not None and excess + offset >= 0 and not is_guarded(program.scopes, node, loop):
            header = header_of(loop)
            facts = {"owner": owner, "counter": counter, "bound": program.code(header)}
            yield program.mistake(RULE, Label.INDEX_ERROR, node, header, "ahead" if offset else "", **facts)
            return


def _offset(index: ast.expr, counter: str) -> int | None:
    """Return n for the index `counter + n`, 0 for the counter alone, and None for anything else."""
    match index:
        case ast.BinOp(left, ast.Add(), ast.Constant(int(offset))) if is_name(left, counter):
            return offset
    return 0 if is_name(index, counter) else None
