"""A column that isn't there: where it went, or what it was meant to be."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from causeline.core import near_word
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import Repair, method_call, replacing, skipping, with_options
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, step, unless_here
from causeline.stages.cause.dataframes.provenance import data_in, operands_of, place_of, trace_back
from causeline.stages.cause.dataframes.suspects import earlier_hypotheses, option_repairs
from causeline.stages.cause.dataframes.values import is_empty, is_loading, is_table, listed, option, words_in

_ABOUT_A_COLUMN = re.compile(
    r"Could not interpret|Usecols do not|'DataFrame' object has no attr|not a column|Missing column"
)
_QUOTED = re.compile(r"(?<!dtype=)(?<!\w)(['\"`])((?:(?!\1).)+)\1(?! object)")
_SEPARATORS = ";\t,|"


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    is_key = context.crash.exception == "KeyError"
    if not is_key and not _ABOUT_A_COLUMN.search(context.crash.message):
        return
    names, data = _names_in(context), [each for each in data_in(context) if each.value.shape is not None]
    if not names:
        return
    if isinstance(context.node, ast.Call) and called(context.node).startswith("read_"):
        yield _not_in_file(context, context.node, names[0])
        return
    match context.node:
        case ast.Subscript(ast.Attribute(owner, "loc" | "at")):  # Ahead of a condition in the brackets.
            data.sort(key=lambda each: each.node is not owner)
    tables = [each for each in data if is_table(each.value)]
    lacking = [(table, name) for table in tables for name in names if name not in table.value.columns]
    if data and data[0].value.kind == "Series" and is_key:
        yield from _left_behind(context, data[0], names[0])
        yield from _missing_label(context, data[0], names[0])
    elif lacking and _is_among_rows(context, lacking[0][1]):
        yield from _missing_label(context, *lacking[0])
    elif lacking:
        yield from _missing_column(context, *lacking[0])
    elif tables and is_key:
        calls = [context.node] if isinstance(context.node, ast.Call) else []
        repairs = [replacing(call, with_options(call, axis=ast.Constant(1))) for call in calls]
        yield hypothesis(context.blame("column-as-row", name=repr(names[0])), repairs=repairs)


def _is_among_rows(context: CrashContext, name: str) -> bool:
    """Whether the name stands where `.loc` or `.at` takes a row's label."""
    match context.node:
        case ast.Subscript(ast.Attribute(_, "loc" | "at"), ast.Tuple([rows, _]) | rows):
            label = context.trace.value_of(rows)
            return label is not None and repr(name) in (label.value.text, *label.value.items)
    return False


def _names_in(context: CrashContext) -> list[str]:
    message = context.crash.message
    if context.crash.exception == "KeyError" and message[:1] in "'\"" and message.endswith(message[:1]):
        inner = message[1:-1].replace("\\'", "'")
        if bare := re.fullmatch(r"Column not found: (.*)", inner):
            return [bare[1]]
        is_a_sentence = inner.startswith("None of [")  # It lists numbers, and no names.
        return [match[2] for match in _QUOTED.finditer(inner)] or [inner] * (not is_a_sentence)
    return [match[2] for match in _QUOTED.finditer(message)][: 1 if "interpret" in message else None]


def _missing_column(context: CrashContext, table: Event, name: str) -> Iterator[Hypothesis]:
    chain = trace_back(context.trace, table, is_table)
    facts = {"name": repr(name), "table": context.code(table.node), "columns": listed(table.value.columns)}
    position = next((i for i, each in enumerate(chain) if name in each.value.columns), None)
    if position:
        yield _lost(context, chain[position - 1], chain[position], name, facts)
        return
    indexed = [each for each in chain if name in each.value.index]
    if indexed:
        yield _lost(context, indexed[-1], None, name, facts)
        return
    yield from _left_behind(context, table, name)
    near = _near_column(name, table.value.columns)
    if is_loading(chain[-1]) and isinstance(call := chain[-1].node, ast.Call):
        yield from _misread(context, call, chain[-1].value.columns, name, facts)
    yield from _never_stored(context, chain, name, facts)
    if near and not _is_alike(name, near):
        # A step such as `get_dummies` makes several names that are near each other.
        yield from earlier_hypotheses(context, context.blame("missing-column", **facts))
    if near:
        texts = (node for node in context.scopes.nodes() if isinstance(node, ast.Constant))
        changes = tuple((node, ast.Constant(near)) for node in texts if node.value == name)
        mistake = context.blame("missing-column", _spelt_at(context, name), "near", near=repr(near), **facts)
        yield hypothesis(mistake, repairs=[Repair(changes)] * bool(changes))
    elif context.crash.exception != "AttributeError":
        yield hypothesis(
            context.blame("missing-column", None, "" if table.value.columns else "none", **facts)
        )


def _spelt_at(context: CrashContext, name: str) -> ast.AST | None:
    """Return the earlier line's text that a misspelt name comes from, as in a list of columns."""
    texts = (each.node for each in context.trace.upstream(*operands_of(context)))
    found = next((each for each in texts if isinstance(each, ast.Constant) and each.value == name), None)
    return unless_here(context, found)


def _near_column(name: str, columns: tuple[str, ...]) -> str | None:
    return next((each for each in columns if _is_alike(name, each)), None) or near_word(name, columns)


def _is_alike(name: str, other: str) -> bool:
    """Whether two names differ only in capitals, spaces and signs."""
    return bool(words_in(name)) and "".join(words_in(name)) == "".join(words_in(other))


def _left_behind(context: CrashContext, data: Event, name: str) -> Iterator[Hypothesis]:
    """Yield a hypothesis for an earlier line that went on with one column, where the name is another's."""
    chain = trace_back(context.trace, data, lambda value: value.kind in ("DataFrame", "Series"))
    for after, before in pairwise(chain):
        if name in after.value.columns:
            return
        if is_table(before.value) and name in before.value.columns:
            if unless_here(context, after.node):
                facts = {"name": repr(name), "table": context.code(data.node)}
                yield _lost(context, after, before, name, facts)
            return


def _lost(
    context: CrashContext, after: Event, before: Event | None, name: str, facts: dict[str, str]
) -> Hypothesis:
    place = place_of(context.trace, after)
    statement = context.scopes.statement_of(place)
    new = tuple(each for each in after.value.columns if before and each not in before.value.columns)
    is_renamed = new and is_table(after.value)
    variant = "index" if name in after.value.index else "renamed" if is_renamed else ""
    repairs = skipping(statement)
    if isinstance(place, ast.Call) and variant == "index":
        has_option = option(place, "index_col") is not None
        kept = with_options(place, ["index_col"]) if has_option else method_call(place, "reset_index")
        repairs = [replacing(place, kept)]
    elif isinstance(place, ast.Subscript) and isinstance(place.slice, ast.List):
        repairs = [replacing(place.slice, _with_name(place.slice, name))]
    elif isinstance(place, ast.Subscript) and after.value.kind == "Series":
        repairs = [replacing(place, place.value, is_faithful=False)]
    told = step(context, place, f"lost-{variant or 'dropped'}", name=repr(name), new=listed(new))
    cause = unless_here(context, place)
    return hypothesis(context.blame("lost-column", cause, variant, **facts), [told], repairs)


def _with_name(names: ast.expr, name: str) -> ast.List:
    return ast.List([ast.Starred(names, ast.Load()), ast.Constant(name)], ast.Load())


def _misread(
    context: CrashContext, call: ast.Call, loaded: tuple[str, ...], name: str, facts: dict[str, str]
) -> Iterator[Hypothesis]:
    """Yield hypotheses that blame how the file was read. Mostly, only reading it again can confirm them."""
    if chosen := option(call, "usecols"):
        names = context.trace.value_of(chosen.value)
        written = context.trace.lineage(names)[-1].place if names else chosen.value
        told = step(context, written, "not-loaded", name=repr(name))
        repairs = [replacing(chosen.value, _with_name(chosen.value, name))]
        repairs.append(replacing(call, with_options(call, ["usecols"]), is_faithful=False))
        mistake = context.blame("lost-column", written, "not-loaded", **facts)
        yield hypothesis(mistake, [told], repairs, needs_proof=True)
    told = step(context, call, "loaded", columns=listed(loaded))
    signs = [sign for sign in _SEPARATORS if len(loaded) == 1 and sign in loaded[0]]
    if signs:
        mistake = context.blame("lost-column", call, "separator", sign=repr(signs[0]), **facts)
        fixed = with_options(call, ["delimiter"], sep=ast.Constant(signs[0]))
        yield hypothesis(mistake, [told], [replacing(call, fixed)])
    for setting, repair in option_repairs(call):
        mistake = context.blame("lost-column", call, "misread", argument=context.code(setting), **facts)
        yield hypothesis(mistake, [told], [repair], needs_proof=True)


def _never_stored(
    context: CrashContext, chain: list[Event], name: str, facts: dict[str, str]
) -> Iterator[Hypothesis]:
    """Yield a hypothesis for an earlier call that would have made the column, had its result been kept."""
    identities = {each.identity for each in chain}
    for event in reversed(context.trace.events):
        statement = context.scopes.parent.get(event.node)
        if isinstance(statement, ast.Expr) and is_table(event.value) and name in event.value.columns:
            owners = context.trace.operands(event.node, event)[:1]
            if any(each.identity in identities and name not in each.value.columns for each in owners):
                told = step(context, statement, "not-stored", name=repr(name))
                yield hypothesis(context.blame("lost-column", statement, "not-stored", **facts), [told])
                return


def _missing_label(context: CrashContext, column: Event, name: str) -> Iterator[Hypothesis]:
    if is_empty(column.value):
        return
    labels, near = column.value.labels, _near_column(name, column.value.labels)
    facts = {"name": repr(name), "table": context.code(column.node), "labels": listed(labels)}
    variant = "near" if near else "" if labels else "numbered" if is_table(column.value) else "one-column"
    key = context.node.slice if isinstance(context.node, ast.Subscript) else None
    key = key.elts[0] if isinstance(key, ast.Tuple) else key
    repairs = [replacing(key, ast.Constant(near))] if key and near else []
    if isinstance(context.node, ast.Subscript) and (name,) == column.value.columns:
        repairs = [replacing(context.node, context.node.value)]
    yield hypothesis(context.blame("missing-label", None, variant, near=repr(near), **facts), repairs=repairs)


def _not_in_file(context: CrashContext, call: ast.Call, name: str) -> Hypothesis:
    dropped = [each.arg for each in call.keywords if each.arg in ("usecols", "parse_dates")]
    repair = replacing(call, with_options(call, dropped), is_faithful=False)
    return hypothesis(context.blame("missing-column", None, "in-file", name=repr(name)), repairs=[repair])
