"""A column that isn't there: where it went, or what it was meant to be."""

import ast
import re
from collections.abc import Iterator

from causeline.cause.data.edits import Repair, method_call, replacing, skipping, with_options
from causeline.cause.data.leads import Lead, lead, step, unless_here
from causeline.cause.data.loading import option_repairs
from causeline.cause.data.trails import data_in, place_of, trail
from causeline.cause.data.values import is_empty, is_loading, is_table, listed, option, words_in
from causeline.cause.scene import Scene
from causeline.cause.trace import Event
from causeline.flow.expressions import called
from causeline.spelling import near_word

_ABOUT_A_COLUMN = re.compile(
    r"Could not interpret|Usecols do not|'DataFrame' object has no attr|not a column|Missing column"
)
_QUOTED = re.compile(r"(?<!dtype=)(?<!\w)(['\"`])((?:(?!\1).)+)\1(?! object)")
_SEPARATORS = ";\t,|"


def leads(scene: Scene) -> Iterator[Lead]:
    is_key = scene.crash.exception == "KeyError"
    if not is_key and not _ABOUT_A_COLUMN.search(scene.crash.message):
        return
    names, data = _names_in(scene), [each for each in data_in(scene) if each.value.shape is not None]
    if not names:
        return
    if isinstance(scene.node, ast.Call) and called(scene.node).startswith("read_"):
        yield _not_in_file(scene, scene.node, names[0])
        return
    tables = [each for each in data if is_table(each.value)]
    lacking = [(table, name) for table in tables for name in names if name not in table.value.columns]
    if data and data[0].value.kind == "Series" and is_key:
        yield from _missing_label(scene, data[0], names[0])
    elif lacking:
        yield from _missing_column(scene, *lacking[0])
    elif tables and is_key:
        call, mistake = scene.node, scene.blame("column-as-row", name=repr(names[0]))
        fixed = [with_options(call, axis=ast.Constant(1))] if isinstance(call, ast.Call) else []
        yield lead(mistake, repairs=[replacing(call, each) for each in fixed])


def _names_in(scene: Scene) -> list[str]:
    message = scene.crash.message
    if scene.crash.exception == "KeyError" and message[:1] in "'\"" and message.endswith(message[:1]):
        inner = message[1:-1].replace("\\'", "'")
        if bare := re.fullmatch(r"Column not found: (.*)", inner):
            return [bare[1]]
        return [match[2] for match in _QUOTED.finditer(inner)] or [inner]
    return [match[2] for match in _QUOTED.finditer(message)][: 1 if "interpret" in message else None]


def _missing_column(scene: Scene, table: Event, name: str) -> Iterator[Lead]:
    chain = trail(scene.trace, table, is_table)
    facts = {"name": repr(name), "table": scene.code(table.node), "columns": listed(table.value.columns)}
    position = next((i for i, each in enumerate(chain) if name in each.value.columns), None)
    if position:
        yield _lost(scene, chain[position - 1], chain[position], name, facts)
        return
    indexed = [each for each in chain if name in each.value.index]
    if indexed:
        yield _lost(scene, indexed[-1], None, name, facts)
        return
    near = _near_column(name, table.value.columns)
    if is_loading(chain[-1]) and isinstance(call := chain[-1].node, ast.Call):
        yield from _misread(scene, call, chain[-1].value.columns, name, facts)
    yield from _never_stored(scene, chain, name, facts)
    if near:
        texts = (node for node in scene.scopes.nodes() if isinstance(node, ast.Constant))
        changes = tuple((node, ast.Constant(near)) for node in texts if node.value == name)
        mistake = scene.blame("missing-column", None, "near", near=repr(near), **facts)
        yield lead(mistake, repairs=[Repair(changes)] * bool(changes))
    elif scene.crash.exception != "AttributeError":
        yield lead(scene.blame("missing-column", None, "" if table.value.columns else "none", **facts))


def _near_column(name: str, columns: tuple[str, ...]) -> str | None:
    alike = (
        each for each in columns if words_in(name) and "".join(words_in(each)) == "".join(words_in(name))
    )
    return next(alike, None) or near_word(name, columns)


def _lost(scene: Scene, after: Event, before: Event | None, name: str, facts: dict[str, str]) -> Lead:
    place = place_of(scene.trace, after)
    statement = scene.scopes.statement_of(place)
    new = tuple(each for each in after.value.columns if before and each not in before.value.columns)
    variant = "index" if name in after.value.index else "renamed" if new else ""
    repairs = skipping(statement)
    if isinstance(place, ast.Call) and variant == "index":
        has_option = option(place, "index_col") is not None
        kept = with_options(place, ["index_col"]) if has_option else method_call(place, "reset_index")
        repairs = [replacing(place, kept)]
    elif isinstance(place, ast.Subscript) and isinstance(place.slice, ast.List):
        repairs = [replacing(place.slice, _with_name(place.slice, name))]
    told = step(scene, place, f"lost-{variant or 'dropped'}", name=repr(name), new=listed(new))
    cause = unless_here(scene, place)
    return lead(scene.blame("lost-column", cause, variant, **facts), [told], repairs)


def _with_name(names: ast.expr, name: str) -> ast.List:
    return ast.List([ast.Starred(names, ast.Load()), ast.Constant(name)], ast.Load())


def _misread(
    scene: Scene, call: ast.Call, loaded: tuple[str, ...], name: str, facts: dict[str, str]
) -> Iterator[Lead]:
    """Only reading the file in another way can tell whether it has the column."""
    if chosen := option(call, "usecols"):
        names = scene.trace.value_of(chosen.value)
        written = scene.trace.lineage(names)[-1].place if names else chosen.value
        told = step(scene, written, "not-loaded", name=repr(name))
        repairs = [replacing(chosen.value, _with_name(chosen.value, name))]
        repairs.append(replacing(call, with_options(call, ["usecols"]), is_faithful=False))
        mistake = scene.blame("lost-column", written, "not-loaded", **facts)
        yield lead(mistake, [told], repairs, needs_proof=True)
    told = step(scene, call, "loaded", columns=listed(loaded))
    signs = [sign for sign in _SEPARATORS if len(loaded) == 1 and sign in loaded[0]]
    if signs:
        mistake = scene.blame("lost-column", call, "separator", sign=repr(signs[0]), **facts)
        fixed = with_options(call, ["delimiter"], sep=ast.Constant(signs[0]))
        yield lead(mistake, [told], [replacing(call, fixed)])
    for setting, repair in option_repairs(call):
        mistake = scene.blame("lost-column", call, "misread", argument=scene.code(setting), **facts)
        yield lead(mistake, [told], [repair], needs_proof=True)


def _never_stored(scene: Scene, chain: list[Event], name: str, facts: dict[str, str]) -> Iterator[Lead]:
    """An earlier call would have made the column, had its result been kept."""
    identities = {each.identity for each in chain}
    for event in reversed(scene.trace.events):
        statement = scene.scopes.parent.get(event.node)
        if isinstance(statement, ast.Expr) and is_table(event.value) and name in event.value.columns:
            owners = scene.trace.operands(event.node, event)[:1]
            if any(each.identity in identities and name not in each.value.columns for each in owners):
                told = step(scene, statement, "not-stored", name=repr(name))
                yield lead(scene.blame("lost-column", statement, "not-stored", **facts), [told])
                return


def _missing_label(scene: Scene, column: Event, name: str) -> Iterator[Lead]:
    if is_empty(column.value):
        return
    labels, near = column.value.labels, _near_column(name, column.value.labels)
    facts = {"name": repr(name), "table": scene.code(column.node), "labels": listed(labels)}
    variant = "near" if near else "" if labels else "one-column"
    key = scene.node.slice if isinstance(scene.node, ast.Subscript) else None
    repairs = [replacing(key, ast.Constant(near))] if key and near else []
    if isinstance(scene.node, ast.Subscript) and (name,) == column.value.columns:
        repairs = [replacing(scene.node, scene.node.value)]
    yield lead(scene.blame("missing-label", None, variant, near=repr(near), **facts), repairs=repairs)


def _not_in_file(scene: Scene, call: ast.Call, name: str) -> Lead:
    dropped = [each.arg for each in call.keywords if each.arg in ("usecols", "parse_dates")]
    repair = replacing(call, with_options(call, dropped), is_faithful=False)
    return lead(scene.blame("missing-column", None, "in-file", name=repr(name)), repairs=[repair])
