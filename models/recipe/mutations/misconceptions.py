"""Wrong ideas about parameters, indexes, lists and calls."""

import ast
from collections.abc import Iterator
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import delete, insert_before, replace_sign
from models.recipe.mutations.mutator import Changes, mutator
from models.recipe.mutations.places import calls_of, find, is_movable, method_calls, reads


def _parameters(program: Program) -> Iterator[tuple[ast.FunctionDef, str]]:
    """Yield each parameter, with its function, where a line can be put at the top of the body."""
    for function in find(program, ast.FunctionDef):
        if function.body[0].lineno > function.lineno:
            yield from ((function, each.arg) for each in function.args.args if each.arg != "self")


@mutator(Label.EOF_ERROR)
def parameter_read_from_input(program: Program, random: Random) -> Changes:
    for function, name in _parameters(program):
        reading = random.choice(["input()", "int(input())", "eval(input())"])
        yield insert_before(program, function.body[0], f"{name} = {reading}")


@mutator(Label.LOGIC_ERROR, Label.TYPE_ERROR, Label.INDEX_ERROR, Label.RECURSION_ERROR)
def parameter_overwritten(program: Program, random: Random) -> Changes:
    for function, name in _parameters(program):
        value = random.choice(["0", "5", "[]", "[1, 2, 3]", "''"])
        yield insert_before(program, function.body[0], f"{name} = {value}")


@mutator(Label.TYPE_ERROR)
def no_parameters(program: Program, random: Random) -> Changes:
    for function in find(program, ast.FunctionDef):
        parameters = function.args.args
        if len(parameters) > 1 and ast.unparse(function.args) == ", ".join(each.arg for each in parameters):
            yield Patch(program.start(parameters[0]), program.end(parameters[-1]))


@mutator(Label.TYPE_ERROR)
def function_indexed(program: Program, random: Random) -> Changes:
    own = [function.name for function in find(program, ast.FunctionDef)]
    for call in calls_of(program, *own, "len", "range", "int", "str", "sum", "max", "min"):
        if call.args and not call.keywords and not isinstance(call.args[0], ast.GeneratorExp):
            arguments = ", ".join(map(program.text, call.args))
            yield program.patch(call, f"{program.text(call.func)}[{arguments}]")


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR)
def index_as_item(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        if isinstance(loop.iter, ast.Name):
            yield program.patch(loop.iter, f"range(len({loop.iter.id}))")
    for node in find(program, ast.Subscript):
        if isinstance(node.ctx, ast.Load) and isinstance(node.slice, ast.Name):
            yield program.patch(node, node.slice.id)


@mutator(Label.TYPE_ERROR)
def list_plus_item(program: Program, random: Random) -> Changes:
    for node in find(program, ast.List) + find(program, ast.Tuple):
        parent = program.parent[node]
        is_added = isinstance(parent, ast.BinOp | ast.AugAssign) and isinstance(parent.op, ast.Add)
        if is_added and len(node.elts) == 1:
            item = program.text(node.elts[0])
            yield program.patch(node, item if isinstance(node, ast.List) else f"({item})")
    for call, method in method_calls(program, "append"):
        is_statement = isinstance(program.parent[call], ast.Expr)
        if is_statement and isinstance(method.value, ast.Name) and len(call.args) == 1:
            form = random.choice(["{0} = {0} + {1}", "{0} += {1}"])
            yield program.patch(call, form.format(method.value.id, program.text(call.args[0])))


@mutator(Label.TYPE_ERROR)
def number_as_sequence(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "range"):
        for bound in call.args:
            if isinstance(bound, ast.Name):
                yield program.patch(bound, f"len({bound.id})")
    for test in find(program, ast.Compare):
        match test:
            case ast.Compare(ast.Name(name), _, [ast.Constant(int())]):
                yield program.patch(test.left, f"len({name})")


@mutator(Label.TYPE_ERROR)
def range_of_list(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        if isinstance(loop.iter, ast.Name):
            yield program.patch(loop.iter, f"range({loop.iter.id})")


@mutator(Label.TYPE_ERROR)
def fraction_as_index(program: Program, random: Random) -> Changes:
    indexes = [node.slice for node in find(program, ast.Subscript)] + calls_of(program, "range")
    names = {name.id for index in indexes for name in ast.walk(index) if isinstance(name, ast.Name)}
    stores = [node for node in find(program, ast.Assign) if program.text(node.targets[0]) in names]
    for node in find(program, ast.BinOp):
        around = [node, *program.scopes.ancestors(node)]
        if isinstance(node.op, ast.FloorDiv) and any(each in indexes or each in stores for each in around):
            yield from replace_sign(program, node.left, node.right, "//", "/")


@mutator(Label.INDEX_ERROR, Label.VALUE_ERROR)
def item_taken_before_check(program: Program, random: Random) -> Changes:
    """Use the first, last or largest item before the check that there is one."""
    for branch in find(program, ast.If):
        if branch.orelse or not is_movable(program, branch) or not isinstance(branch.body[-1], ast.Return):
            continue
        tested = {name.id for name in ast.walk(branch.test) if isinstance(name, ast.Name)}
        for node in find(program, ast.Assign):
            is_next = node.lineno == node.end_lineno == (branch.end_lineno or 0) + 1
            if is_next and is_movable(program, node) and tested & {name.id for name in reads(program, node)}:
                yield insert_before(program, branch, program.text(node)), delete(program, node)


@mutator(Label.INDEX_ERROR)
def shrinking_list_indexed(program: Program, random: Random) -> Changes:
    """Count up to a length that was taken before the loop began to remove items."""
    shrunk = {program.text(method.value) for _, method in method_calls(program, "pop", "remove")}
    for removal in find(program, ast.Delete):
        shrunk |= {program.text(each.value) for each in removal.targets if isinstance(each, ast.Subscript)}
    for loop in find(program, ast.For):
        for name in sorted(shrunk):
            if program.text(loop.iter).replace(" ", "") == f"range(len({name})-1,-1,-1)":
                yield program.patch(loop.iter, f"range(len({name}))")
    for repeat in find(program, ast.While):
        match repeat.test:
            case ast.Compare(ast.Name(index), [ast.Lt()], [ast.Call(ast.Name("len"), [ast.Name(name)])]):
                if name in shrunk:
                    header = f"for {index} in range(len({name}))"
                    yield Patch(program.start(repeat), program.end(repeat.test), header)
