"""Mistakes with lists, strings and dictionaries."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.program import Changes, Program, mutator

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
    return [node for node in program.all(ast.Subscript) if not isinstance(node.slice, ast.Slice)]


def _dictionary_lookups(program: Program) -> list[ast.Subscript]:
    names = {
        program.text(method.value) for _, method in program.method_calls("get", "items", "keys", "values")
    }
    for node in program.all(ast.Assign):
        if isinstance(node.value, ast.Dict | ast.DictComp) or program.text(node.value) == "dict()":
            names.add(program.text(node.targets[0]))
    for test in program.all(ast.Compare):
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
            yield program.replace(node, f"{program.text(node.value)}({program.text(node.slice)})")
    for call, method in program.method_calls():
        if len(call.args) == 1:
            yield program.replace(call, f"{program.text(method)}[{program.text(call.args[0])}]")


@mutator(Label.OTHER_ERROR, Label.TYPE_ERROR)
def result_of_change_in_place(program: Program, random: Random) -> Changes:
    for call, method in program.method_calls(
        "append", "sort", "reverse", "extend", "remove", "insert", "add"
    ):
        if isinstance(program.parent[call], ast.Expr) and not isinstance(method.value, ast.Call):
            equals = " = " if " = " in program.code else "="
            yield program.replace(call, program.text(method.value) + equals + program.text(call))
    for call in program.calls("sorted"):
        if len(call.args) == 1 and isinstance(call.args[0], ast.Name):
            options = ", ".join(map(ast.unparse, call.keywords))
            yield program.replace(call, f"{call.args[0].id}.sort({options})")


@mutator(Label.LOGIC_ERROR)
def discarded_result(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Assign):
        names = [name.id for name in program.reads(node)]
        if isinstance(node.value, ast.Call) and program.text(node.targets[0]) in names:
            yield program.replace(node, program.text(node.value))


@mutator(Label.OTHER_ERROR, Label.VALUE_ERROR)
def wrong_method(program: Program, random: Random) -> Changes:
    for _, method in program.method_calls(*_CONFUSED_METHODS):
        yield program.rename_attribute(method, random.choice(_CONFUSED_METHODS[method.attr]))


@mutator(Label.OTHER_ERROR)
def function_as_method(program: Program, random: Random) -> Changes:
    for call in program.calls("len", "sum", "max", "min", "sorted"):
        if len(call.args) == 1 and isinstance(call.args[0], ast.Name):
            name = program.text(call.func)
            ending = random.choice(["len()", "length", "size()"]) if name == "len" else f"{name}()"
            yield program.replace(call, f"{call.args[0].id}.{ending}")
    for call, method in program.method_calls("join"):
        if call.args and isinstance(call.args[0], ast.Name):
            yield program.replace(call, f"{call.args[0].id}.join({program.text(method.value)})")


@mutator(Label.NAME_ERROR)
def method_as_function(program: Program, random: Random) -> Changes:
    for call, method in program.method_calls():
        if isinstance(method.value, ast.Name):
            arguments = ", ".join(map(program.text, [method.value, *call.args]))
            yield program.replace(call, f"{method.attr}({arguments})")


@mutator(Label.INDEX_ERROR, Label.TYPE_ERROR)
def item_as_index(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.For):
        match loop:
            case ast.For(iter=ast.Call(ast.Name("range"), [*_, ast.Call(ast.Name("len"), [items])])):
                yield program.replace(loop.iter, program.text(items))
            case ast.For(ast.Name(item), ast.Name(items)):
                for name in program.reads(loop):
                    if name.id == item:
                        yield program.replace(name, f"{items}[{item}]")


@mutator(Label.INDEX_ERROR)
def index_off_by_one(program: Program, random: Random) -> Changes:
    for node in _lookups(program):
        index = program.text(node.slice)
        if index == "-1":
            yield program.replace(node.slice, f"len({program.text(node.value)})")
        elif isinstance(node.slice, ast.BinOp):
            yield program.replace(node.slice, program.text(node.slice.left))
        elif index.isdecimal():
            yield program.replace(node.slice, str(int(index) + 1))
        else:
            yield program.replace(node.slice, index + random.choice(["+1", " + 1"]))


@mutator(Label.INDEX_ERROR)
def assignment_into_empty_list(program: Program, random: Random) -> Changes:
    for call, method in program.method_calls("append"):
        loop = next((outer for outer in program.ancestors(call) if isinstance(outer, ast.For)), None)
        if loop and call.args and loop.iter in program.calls("range"):
            slot = f"{program.text(method.value)}[{program.text(loop.target)}]"
            yield program.replace(call, f"{slot} = {program.text(call.args[0])}")
    for node in program.all(ast.Assign):
        if isinstance(node.value, ast.BinOp) and isinstance(node.value.left, ast.List):
            yield program.replace(node.value, "[]")


@mutator(Label.INDEX_ERROR, Label.VALUE_ERROR)
def removal_while_looping(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.For):
        match loop:
            case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [*_, ast.Call(_, [ast.Name(items)])])):
                removals = [f"{items}.pop({index})", f"del {items}[{index}]", f"{items}.remove({index})"]
                for branch in program.all(ast.If, loop):
                    yield program.replace(branch.body[0], random.choice(removals))


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def missing_membership_check(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        match branch.test:
            case ast.Compare(_, [ast.In()]):
                kept = branch.body
            case ast.Compare(_, [ast.NotIn()]):
                kept = branch.orelse
            case _:
                continue
        if not kept and program.is_movable(branch):
            yield program.delete(branch)
        elif kept and all(node.lineno == node.end_lineno for node in kept):
            yield program.replace(branch, f"\n{program.indent(branch)}".join(map(program.text, kept)))


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def reversed_membership_check(program: Program, random: Random) -> Changes:
    for test in program.all(ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn):
            old, new = ("in", "not in") if isinstance(test.ops[0], ast.In) else ("not in", "in")
            yield program.replace_between(test.left, test.comparators[0], old, new)


@mutator(Label.KEY_ERROR)
def lookup_without_default(program: Program, random: Random) -> Changes:
    for call, method in program.method_calls("get", "setdefault"):
        if call.args:
            yield program.replace(call, f"{program.text(method.value)}[{program.text(call.args[0])}]")
    for call in program.calls("defaultdict"):
        yield program.replace(call, random.choice(["{}", "dict()"]))
    for node in _dictionary_lookups(program):
        if isinstance(store := program.parent[node], ast.Assign) and node in store.targets:
            yield program.replace_between(node, store.value, "=", "+=")
    for test in program.all(ast.Compare):
        if isinstance(test.ops[0], ast.In) and isinstance(owner := test.comparators[0], ast.Name):
            ending = random.choice(["", " > 0", " != None"])
            yield program.replace(test, f"{owner.id}[{program.text(test.left)}]{ending}")


@mutator(Label.KEY_ERROR)
def wrong_key(program: Program, random: Random) -> Changes:
    for node in _dictionary_lookups(program):
        key = program.text(node.slice)
        if isinstance(node.slice, ast.Name):
            others = program.variables(program.function_of(node)) or [key]
            slips = [f"'{key}'", f'"{key}"', f"str({key})", f"int({key})", "0", random.choice(others)]
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            slips = [key.title(), key.lower(), key[:-2] + key[-1], key[:-1] + "s" + key[-1], "0", "1"]
        elif isinstance(node.slice, ast.Call) and node.slice.args:
            slips = [program.text(node.slice.args[0])]
        else:
            continue
        yield program.replace(node.slice, random.choice(slips))


@mutator(Label.KEY_ERROR)
def dictionary_looped_as_list(program: Program, random: Random) -> Changes:
    names = {program.text(node.value) for node in _dictionary_lookups(program)}
    for loop in program.all(ast.For):
        if (name := program.text(loop.iter).removesuffix(".keys()")) in names:
            yield program.replace(loop.iter, random.choice([f"range(len({name}))", f"{name}.values()"]))
