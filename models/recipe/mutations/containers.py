"""Mistakes with lists, strings and dictionaries."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.values import off_by_one
from causeline.source.program import Program
from models.recipe.mutations.editing import delete, rename_attribute, replace_sign
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.places import (
    calls_of,
    find,
    function_of,
    is_movable,
    method_calls,
    reads,
    variables_in,
)

_CONFUSED_METHODS = {
    "append": ("add", "push", "extend", "insert"),
    "add": ("append",),
    "count": ("find", "index"),
    "extend": ("add", "append"),
    "find": ("index", "search"),
    "index": ("find", "indexOf"),
    "isdigit": ("isnumber", "isint"),
    "items": ("item", "values", "keys"),
    "keys": ("key", "values"),
    "lower": ("lowercase", "tolower"),
    "pop": ("remove", "delete"),
    "remove": ("pop", "delete"),
    "replace": ("remove",),
    "sort": ("sorted",),
    "split": ("strip",),
    "strip": ("trim", "split"),
    "upper": ("uppercase", "toupper"),
    "values": ("value", "keys"),
}


def _lookups(program: Program) -> list[ast.Subscript]:
    return [node for node in find(program, ast.Subscript) if not isinstance(node.slice, ast.Slice)]


def _dictionary_lookups(program: Program) -> list[ast.Subscript]:
    names = {
        program.text(method.value) for _, method in method_calls(program, "get", "items", "keys", "values")
    }
    for node in find(program, ast.Assign):
        if isinstance(node.value, ast.Dict | ast.DictComp) or program.text(node.value) == "dict()":
            names.add(program.text(node.targets[0]))
    for test in find(program, ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn):
            names.add(program.text(test.comparators[0]))
    return [
        node
        for node in _lookups(program)
        if program.text(node.value) in names or program.text(node.slice)[0] in "'\""
    ]


@mutator(Label.TYPE_ERROR)
def wrong_brackets(program: Program, random: Random) -> Changes:
    for node in _lookups(program):
        if isinstance(node.ctx, ast.Load):
            yield program.patch(node, f"{program.text(node.value)}({program.text(node.slice)})")
    for call, method in method_calls(program):
        if len(call.args) == 1:
            yield program.patch(call, f"{program.text(method)}[{program.text(call.args[0])}]")


@mutator(Label.OTHER_ERROR, Label.TYPE_ERROR)
def result_of_change_in_place(program: Program, random: Random) -> Changes:
    for call, method in method_calls(
        program, "append", "sort", "reverse", "extend", "remove", "insert", "add"
    ):
        if isinstance(program.parent[call], ast.Expr) and not isinstance(method.value, ast.Call):
            equals = " = " if " = " in program.source else "="
            yield program.patch(call, program.text(method.value) + equals + program.text(call))
    for call in calls_of(program, "sorted"):
        if len(call.args) == 1 and isinstance(call.args[0], ast.Name):
            options = ", ".join(map(ast.unparse, call.keywords))
            yield program.patch(call, f"{call.args[0].id}.sort({options})")


@mutator(Label.LOGIC_ERROR)
def discarded_result(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Assign):
        names = [name.id for name in reads(program, node)]
        if isinstance(node.value, ast.Call) and program.text(node.targets[0]) in names:
            yield program.patch(node, program.text(node.value))


@mutator(Label.OTHER_ERROR, Label.VALUE_ERROR)
def wrong_method(program: Program, random: Random) -> Changes:
    for _, method in method_calls(program, *_CONFUSED_METHODS):
        yield rename_attribute(program, method, random.choice(_CONFUSED_METHODS[method.attr]))


@mutator(Label.OTHER_ERROR)
def function_as_method(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "len", "sum", "max", "min", "sorted"):
        if len(call.args) == 1 and isinstance(call.args[0], ast.Name):
            name = program.text(call.func)
            ending = random.choice(["len()", "length", "size()"]) if name == "len" else f"{name}()"
            yield program.patch(call, f"{call.args[0].id}.{ending}")
    for call, method in method_calls(program, "join"):
        if call.args and isinstance(call.args[0], ast.Name):
            yield program.patch(call, f"{call.args[0].id}.join({program.text(method.value)})")


@mutator(Label.NAME_ERROR)
def method_as_function(program: Program, random: Random) -> Changes:
    for call, method in method_calls(program):
        if isinstance(method.value, ast.Name):
            arguments = ", ".join(map(program.text, [method.value, *call.args]))
            yield program.patch(call, f"{method.attr}({arguments})")


@mutator(Label.INDEX_ERROR, Label.TYPE_ERROR)
def item_as_index(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        match loop:
            case ast.For(iter=ast.Call(ast.Name("range"), [*_, ast.Call(ast.Name("len"), [items])])):
                yield program.patch(loop.iter, program.text(items))
            case ast.For(ast.Name(item), ast.Name(items)):
                for name in reads(program, loop):
                    if name.id == item:
                        yield program.patch(name, f"{items}[{item}]")


@mutator(Label.INDEX_ERROR)
def index_off_by_one(program: Program, random: Random) -> Changes:
    for node in _lookups(program):
        index = program.text(node.slice)
        if index == "-1":
            yield program.patch(node.slice, f"len({program.text(node.value)})")
        elif isinstance(node.slice, ast.BinOp):
            yield program.patch(node.slice, program.text(node.slice.left))
        elif index.isdecimal():
            yield program.patch(node.slice, str(int(index) + 1))
        else:
            yield off_by_one(program, "index", node.slice, "+").patches


@mutator(Label.INDEX_ERROR)
def assignment_into_empty_list(program: Program, random: Random) -> Changes:
    for call, method in method_calls(program, "append"):
        loop = next((outer for outer in program.scopes.ancestors(call) if isinstance(outer, ast.For)), None)
        if loop and call.args and loop.iter in calls_of(program, "range"):
            slot = f"{program.text(method.value)}[{program.text(loop.target)}]"
            yield program.patch(call, f"{slot} = {program.text(call.args[0])}")
    for node in find(program, ast.Assign):
        if isinstance(node.value, ast.BinOp) and isinstance(node.value.left, ast.List):
            yield program.patch(node.value, "[]")


@mutator(Label.INDEX_ERROR, Label.VALUE_ERROR)
def removal_while_looping(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.For):
        match loop:
            case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [*_, ast.Call(_, [ast.Name(items)])])):
                removals = [f"{items}.pop({index})", f"del {items}[{index}]", f"{items}.remove({index})"]
                for branch in find(program, ast.If, loop):
                    yield program.patch(branch.body[0], random.choice(removals))


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def missing_membership_check(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        match branch.test:
            case ast.Compare(_, [ast.In()]):
                kept = branch.body
            case ast.Compare(_, [ast.NotIn()]):
                kept = branch.orelse
            case _:
                continue
        if not kept and is_movable(program, branch):
            yield delete(program, branch)
        elif kept and all(node.lineno == node.end_lineno for node in kept):
            yield program.patch(
                branch, f"\n{program.indentation(branch.lineno)}".join(map(program.text, kept))
            )


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def reversed_membership_check(program: Program, random: Random) -> Changes:
    for test in find(program, ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn):
            yield from of_kind(sign_changes(program, test), "opposite")


@mutator(Label.KEY_ERROR)
def lookup_without_default(program: Program, random: Random) -> Changes:
    for call, method in method_calls(program, "get", "setdefault"):
        if call.args:
            yield program.patch(call, f"{program.text(method.value)}[{program.text(call.args[0])}]")
    for call in calls_of(program, "defaultdict"):
        yield program.patch(call, random.choice(["{}", "dict()"]))
    for node in _dictionary_lookups(program):
        if isinstance(store := program.parent[node], ast.Assign) and node in store.targets:
            yield from replace_sign(program, node, store.value, "=", "+=")
    for test in find(program, ast.Compare):
        if isinstance(test.ops[0], ast.In) and isinstance(owner := test.comparators[0], ast.Name):
            ending = random.choice(["", " > 0", " != None"])
            yield program.patch(test, f"{owner.id}[{program.text(test.left)}]{ending}")


@mutator(Label.KEY_ERROR)
def wrong_key(program: Program, random: Random) -> Changes:
    for node in _dictionary_lookups(program):
        key = program.text(node.slice)
        if isinstance(node.slice, ast.Name):
            others = variables_in(program, function_of(program, node)) or [key]
            slips = [f"'{key}'", f'"{key}"', f"str({key})", f"int({key})", "0", random.choice(others)]
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            slips = [key.title(), key.lower(), key[:-2] + key[-1], key[:-1] + "s" + key[-1], "0", "1"]
        elif isinstance(node.slice, ast.Call) and node.slice.args:
            slips = [program.text(node.slice.args[0])]
        else:
            continue
        yield program.patch(node.slice, random.choice(slips))


@mutator(Label.KEY_ERROR)
def dictionary_looped_as_list(program: Program, random: Random) -> Changes:
    names = {program.text(node.value) for node in _dictionary_lookups(program)}
    for loop in find(program, ast.For):
        if (name := program.text(loop.iter).removesuffix(".keys()")) in names:
            yield program.patch(loop.iter, random.choice([f"range(len({name}))", f"{name}.values()"]))
