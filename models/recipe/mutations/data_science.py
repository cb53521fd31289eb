"""Slips with pandas, NumPy and scikit-learn."""

import ast
import re
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.values import with_argument
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import delete, insert_after, rename_attribute, swap
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import misspell
from models.recipe.mutations.places import find, is_movable, method_calls, reads, variables_in

_CONFUSED_KEYWORDS = {
    "ascending": "reverse",
    "axis": "dim",
    "by": "column",
    "columns": "cols",
    "index": "rows",
    "n_clusters": "k",
    "n_neighbors": "k",
    "on": "key",
    "random_state": "seed",
    "subset": "columns",
    "test_size": "test_ratio",
}
_CONFUSED_ATTRIBUTES = {
    "loc": "iloc",
    "iloc": "loc",
    "fit_transform": "transform",
    "fit": "predict",
    "sort_values": "sort",
    "mean": "average",
    "coef_": "coef",
    "tolist": "list",
}


def _columns(program: Program) -> list[ast.Constant]:
    """Return the texts that pick a column: in square brackets, or given to a method that takes columns."""
    takers = method_calls(program, "groupby", "sort_values", "drop", "set_index", "merge", "pivot_table")
    places = [node.slice for node in find(program, ast.Subscript)] + [call for call, _ in takers]
    inside = {node for place in places for node in ast.walk(place)}
    return [node for node in find(program, ast.Constant) if node in inside and isinstance(node.value, str)]


def _with_argument(program: Program, call: ast.Call, argument: str) -> tuple[Patch, ...]:
    return with_argument(program, "function", call, argument).patches


@mutator(Label.KEY_ERROR)
def wrong_column(program: Program, random: Random) -> Changes:
    for node in _columns(program):
        word, quote = str(node.value), program.text(node)[-1]
        slip = random.choice([word.title(), word.upper(), word.replace("_", " "), misspell(word, random)])
        yield program.patch(node, quote + slip + quote)


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def column_not_loaded(program: Program, random: Random) -> Changes:
    used = list(dict.fromkeys(map(program.text, _columns(program))))
    for call, _ in method_calls(program, "read_csv") if used else ():
        kept = random.sample(used, max(1, len(used) - 1))
        options = [f"usecols=[{', '.join(kept)}]", f"index_col={random.choice(used)}", "index_col=0"]
        for option in (*options, random.choice(["header=None", "skiprows=1", "sep=';'"])):
            if not any(option.startswith(f"{keyword.arg}=") for keyword in call.keywords):
                yield _with_argument(program, call, option)


@mutator(Label.KEY_ERROR)
def column_dropped_early(program: Program, random: Random) -> Changes:
    for node in _columns(program):
        lookup = program.parent[node]
        if not isinstance(lookup, ast.Subscript):
            continue
        for made in find(program, ast.Assign):
            table = program.text(made.targets[0])
            if made.lineno < node.lineno and program.text(lookup).startswith(f"{table}["):
                step = random.choice(["drop(columns=[{}])", "drop({}, axis=1)", "set_index({})"])
                dropping = f"{table} = {table}.{step.format(program.text(node))}"
                yield insert_after(program, made, dropping)


@mutator(Label.VALUE_ERROR, Label.KEY_ERROR, Label.INDEX_ERROR, Label.LOGIC_ERROR)
def wrong_axis(program: Program, random: Random) -> Changes:
    for node in find(program, ast.keyword):
        if node.arg == "axis" and isinstance(node.value, ast.Constant):
            yield program.patch(node.value, random.choice(["0" if node.value.value else "1"] * 3 + ["2"]))
    for call, _ in method_calls(program, "mean", "sum", "max", "min", "std", "dropna"):
        if not call.keywords:
            yield _with_argument(program, call, "axis=1")


@mutator(Label.KEY_ERROR, Label.TYPE_ERROR, Label.VALUE_ERROR, Label.LOGIC_ERROR)
def option_left_out(program: Program, random: Random) -> Changes:
    for call in find(program, ast.Call):
        for keyword in call.keywords:
            rest = [program.text(argument) for argument in call.args]
            rest += [f"{k.arg}={program.text(k.value)}" for k in call.keywords if k is not keyword]
            if keyword.arg == "columns":
                rest.append(program.text(keyword.value))
            if keyword.arg != "random_state":  # Without it a label would not repeat.
                yield program.patch(call, f"{program.text(call.func)}({', '.join(rest)})")


@mutator(Label.VALUE_ERROR, Label.KEY_ERROR, Label.INDEX_ERROR)
def wrong_dimensions(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Subscript):
        if isinstance(node.slice, ast.List):
            yield program.patch(node.slice, program.text(node.slice)[1:-1])
        elif isinstance(node.slice, ast.Tuple):
            swapped = ", ".join(map(program.text, reversed(node.slice.elts)))
            yield program.patch(node.slice, random.choice([swapped, f"{program.text(node.slice)}, 0"]))
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, int):
            yield program.patch(node.slice, random.choice([f"{node.slice.value + 2}", ":, 0"]))
    for call, method in method_calls(program, "reshape"):
        yield program.patch(call, program.text(method.value))
        if len(call.args) == 2:
            rows, columns = map(program.text, call.args)
            yield program.patch(call, f"{program.text(method)}({columns}, {rows})")
    for attribute in find(program, ast.Attribute):
        if attribute.attr == "T":
            yield program.patch(attribute, program.text(attribute.value))


@mutator(Label.VALUE_ERROR, Label.LOGIC_ERROR)
def train_and_test_mixed_up(program: Program, random: Random) -> Changes:
    for name in reads(program):
        if part := re.search("train|test", name.id):
            other = name.id.replace(part[0], "test" if part[0] == "train" else "train")
            if other in variables_in(program):
                yield program.patch(name, other)
    for node in find(program, ast.Tuple):
        if isinstance(node.ctx, ast.Store) and len(node.elts) == 4:
            _, left, right, _ = node.elts
            yield swap(program, left, right)
    for call, _ in method_calls(program, "fit", "score"):
        if len(call.args) == 2:
            left, right = call.args
            yield swap(program, left, right)


@mutator(Label.VALUE_ERROR, Label.TYPE_ERROR)
def word_for_mask_sign(program: Program, random: Random) -> Changes:
    for node in find(program, ast.BinOp):
        if isinstance(node.op, ast.BitAnd | ast.BitOr):
            sign = "&" if isinstance(node.op, ast.BitAnd) else "|"
            yield from of_kind(sign_changes(program, node), "lookalike-sign")
            yield program.patch(node, f"{program.text(node.left)} {sign} {program.text(node.right)}")


@mutator(Label.TYPE_ERROR)
def unknown_keyword(program: Program, random: Random) -> Changes:
    for node in find(program, ast.keyword):
        if node.arg:
            start = program.source.rindex(node.arg, 0, program.start(node.value))
            slip = random.choice([misspell(node.arg, random), _CONFUSED_KEYWORDS.get(node.arg, node.arg)])
            yield Patch(start, start + len(node.arg), slip)


@mutator(Label.VALUE_ERROR, Label.OTHER_ERROR, Label.KEY_ERROR, Label.TYPE_ERROR)
def step_left_out(program: Program, random: Random) -> Changes:
    for call, method in method_calls(
        program, "dropna", "fillna", "reset_index", "set_index", "astype", "rename", "drop", "fit", "to_numpy"
    ):
        statement = program.parent[call]
        if isinstance(statement, ast.Expr) and is_movable(program, statement):
            yield delete(program, statement)
        else:
            yield program.patch(call, program.text(method.value))
        if isinstance(statement, ast.Assign) and method.attr not in ("fit", "astype", "to_numpy"):
            yield _with_argument(program, call, "inplace=True")
            yield program.patch(statement, program.text(call))
    for node in find(program, ast.Attribute):
        if node.attr in ("str", "dt"):
            yield program.patch(node, program.text(node.value))


@mutator(Label.OTHER_ERROR, Label.TYPE_ERROR, Label.INDEX_ERROR, Label.KEY_ERROR)
def confused_attribute(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Attribute):
        if node.attr in _CONFUSED_ATTRIBUTES:
            yield rename_attribute(program, node, _CONFUSED_ATTRIBUTES[node.attr])
        elif node.attr in ("shape", "columns", "values", "size"):
            yield rename_attribute(program, node, f"{node.attr}()")


@mutator(Label.VALUE_ERROR, Label.TYPE_ERROR, Label.LOGIC_ERROR)
def another_column(program: Program, random: Random) -> Changes:
    columns = _columns(program)
    for node in columns:
        yield program.patch(node, program.text(random.choice(columns)))
