"""An argument, method or attribute that a library rejects, at once or only when the object is used."""

import ast
import re
from collections.abc import Iterator

from causeline.core import near_word
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing, with_options
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said, step, unless_here
from causeline.stages.cause.dataframes.provenance import operands_of, place_of, sources, trace_back
from causeline.stages.cause.dataframes.values import is_sized, shape_facts

_UNKNOWN = re.compile(r"unexpected keyword argument '(\w+)'|keyword '?(\w+)'? is not recognized")
_REFUSED = re.compile(r"The '(\w+)' parameter of (\w+)")
_TO_ARRAY = ("values", "to_numpy")
_OF_PANDAS = (
    *("columns", "index", "values", "loc", "iloc", "head", "describe", "drop", "dropna", "fillna", "isna"),
    *("isnull", "apply", "map", "groupby", "corr", "median", "quantile", "unique", "value_counts", "plot"),
)


def named_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    """Yield a hypothesis for a keyword argument that the library's message calls unknown or invalid."""
    unknown, refused = _UNKNOWN.search(context.crash.message), _REFUSED.search(context.crash.message)
    name = (unknown[1] or unknown[2]) if unknown else refused[1] if refused else None
    options = [(call, each, at) for call, at in _calls(context) for each in call.keywords if each.arg == name]
    if name and options:
        owners = (each for each in options if refused and called(each[0]) == refused[2])
        yield _rejected(context, *next(owners, options[0]), is_unknown=bool(unknown))


def mentioned_hypotheses(context: CrashContext, *, with_lists: bool = False) -> Iterator[Hypothesis]:
    """Yield a hypothesis for an argument whose name or value is in the library's message.

    Lists count only `with_lists`, since a list may just not fit the data.
    """
    message = said(context)
    for call, at in _calls(context):
        arguments: list[ast.keyword | ast.expr] = [*call.keywords, *call.args]
        for argument in arguments:
            name = argument.arg if isinstance(argument, ast.keyword) else None
            given = context.trace.value_of(_value_node(argument), at)
            if given is None or given.value.shape is not None or (is_sized(given.value) and not with_lists):
                continue
            is_named = name and len(name) > 1 and re.search(rf"\b{name}\b", message)
            text = re.escape(given.value.text[1:-1])
            is_quoted = given.value.kind == "str" and text and re.search(f"['\"`]{text}['\"`]", message)
            if is_named or is_quoted:
                yield _rejected(context, call, argument, at, is_unknown=False)
                return


def _calls(context: CrashContext) -> Iterator[tuple[ast.Call, Event | None]]:
    """Yield the failing call, then the calls that made its models, which keep their options for later."""
    if isinstance(context.node, ast.Call):
        yield context.node, None
    pending, seen = operands_of(context), set()
    while pending:
        event = pending.pop(0)
        origin = context.trace.lineage(event)[-1]
        is_model = event.value.library not in ("builtins", "pandas", "numpy", "matplotlib")
        is_holder = event.value.kind in ("list", "tuple", "dict")
        if origin not in seen and (is_model or is_holder):
            seen.add(origin)
            if is_model and isinstance(origin.node, ast.Call):
                yield origin.node, origin
            pending += context.trace.ingredients(origin)


def _value_node(argument: ast.keyword | ast.expr) -> ast.expr:
    return argument.value if isinstance(argument, ast.keyword) else argument


def _rejected(
    context: CrashContext,
    call: ast.Call,
    argument: ast.keyword | ast.expr,
    at: Event | None,
    *,
    is_unknown: bool,
) -> Hypothesis:
    name = argument.arg if isinstance(argument, ast.keyword) else None
    facts = {"argument": context.code(argument), "function": called(call), "name": name or ""}
    repairs = (
        [replacing(call, with_options(call, [name]), is_faithful=is_unknown or bool(at))] if name else []
    )
    cause, steps = unless_here(context, argument), [step(context, argument, "given", **facts)] * bool(at)
    given = context.trace.value_of(_value_node(argument), at)
    if given and not is_unknown and (binding := _written_at(context, given)):
        cause = context.scopes.statement_of(binding.node)
        steps.insert(
            0, step(context, cause, "stored", name=context.code(binding.node), value=given.value.text)
        )
    variant = "unknown" if is_unknown else "later" if at and unless_here(context, call) else ""
    mistake = context.blame("rejected-argument", cause, variant, said=said(context), **facts)
    return hypothesis(mistake, steps, repairs, is_guess=bool(given and is_sized(given.value)))


def _written_at(context: CrashContext, given: Event) -> Event | None:
    """Return the assignment in which the student wrote out this very value, if any."""
    *passed, origin = context.trace.lineage(given)
    bindings = (each for each in reversed(passed) if each.role is Role.BOUND)
    first = next(bindings, None) if isinstance(origin.node, ast.Constant | ast.UnaryOp | ast.List) else None
    return first if first and isinstance(first.node, ast.Name) else None


def attribute_hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    node = context.node.func if isinstance(context.node, ast.Call) else context.node
    if not isinstance(node, ast.Attribute) or f"has no attribute '{node.attr}'" not in context.crash.message:
        return
    if not (owner := context.trace.value_of(node.value)):
        return
    facts = {"value": context.code(node.value), "name": node.attr, "type": owner.value.kind}
    if owner.value.kind == "ndarray":
        yield from _no_longer_a_table(context, owner, facts)
    if near := near_word(node.attr, owner.value.members):
        repair = replacing(node, ast.Attribute(node.value, near, ast.Load()), is_faithful=False)
        yield hypothesis(
            context.blame("library-attribute", None, "near", near=near, **facts), repairs=[repair]
        )
    else:
        yield hypothesis(context.blame("library-attribute", **facts))


def _no_longer_a_table(context: CrashContext, owner: Event, facts: dict[str, str]) -> Iterator[Hypothesis]:
    origin = trace_back(context.trace, owner, lambda value: value.kind == "ndarray")[-1]
    if facts["name"] not in _OF_PANDAS or all(
        e.value.library != "pandas" for e in sources(context.trace, origin)
    ):
        return
    place = place_of(context.trace, origin)
    taken = place.func if isinstance(place, ast.Call) else place
    repairs = []
    if isinstance(place, ast.expr) and isinstance(taken, ast.Attribute) and taken.attr in _TO_ARRAY:
        repairs.append(replacing(place, taken.value))
    told = step(context, place, "gives", **shape_facts(origin.value))
    mistake = context.blame("library-attribute", unless_here(context, place), "array", **facts)
    yield hypothesis(mistake, [told], repairs, is_guess=not repairs)
