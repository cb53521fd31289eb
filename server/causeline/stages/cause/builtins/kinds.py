"""Explains a value of the wrong kind, by giving the static rules the real values of the failed operation."""

import ast
from dataclasses import replace
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType

from causeline.core import Mistake
from causeline.sandbox import Author, Role
from causeline.sandbox.trace import Event
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.inference.values import UNKNOWN, Method, Origin, Value
from causeline.source.inference.visits import Context, Visit, operand_nodes
from causeline.source.queries import called_method, is_call_of, is_division, is_stored
from causeline.stages.cause.builtins import origins
from causeline.stages.cause.builtins.objects import blame_member
from causeline.stages.cause.builtins.stopping import base_case_for, is_within, loop_that_moved
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import path_to, path_to_input, with_steps
from causeline.stages.cause.trail import follow, maker_of, value_before_update
from causeline.stages.rules.checks import (
    comma_in_number,
    divided_position,
    function_as_value,
    none_as_value,
    shadowed_builtin,
    text_as_number,
    unknown_attribute,
    wrong_kind,
)

_KNOWN: tuple[type, ...] = (
    *(bool, int, float, str, list, tuple, dict, set, range, map, type),
    *(NoneType, FunctionType, BuiltinFunctionType, ModuleType),
)
_KINDS = {kind.__name__: kind for kind in _KNOWN} | {"method": Method}
_RULES = (
    text_as_number,
    none_as_value,
    shadowed_builtin,
    function_as_value,
    divided_position,
    comma_in_number,
    wrong_kind,
    unknown_attribute,
)
_GENERAL = ("wrong-kind", "unknown-attribute", "no-such-member")


def blame(context: CrashContext) -> Mistake | None:
    """Return what a rule makes of the values. If that tells only what failed, look for where it began."""
    mistake = _by_the_rules(context) or _missing_result(context)
    if not mistake or mistake.rule in _GENERAL:
        mistake = _uncalled_method(context) or mistake
    is_general = not mistake or (mistake.rule in _GENERAL and not mistake.facts.get("near"))
    if mistake and (not is_general or mistake.cause.line != mistake.effect.line):
        return mistake
    if traced := origins.blame_comma(context) or origins.blame(context):
        return traced
    trails = [each.trail for each in origins.misfits(context) if len(each.trail) > 1] if mistake else []
    if mistake and not trails and not mistake.steps:
        # With one operand, its history is the one to tell.
        node, action = _operation(context)
        sole = (
            node.value if isinstance(node, ast.Attribute) else node if isinstance(action, ast.For) else None
        )
        trails = [follow(context.trace, event)] if sole and (event := context.trace.value_of(sole)) else []
    return with_steps(context, mistake, trails[0]) if mistake and trails else mistake


def _missing_result(context: CrashContext) -> Mistake | None:
    """Explain the None of a call without a result where no rule knows the operation, as in a format."""
    nones = [(node, event) for node, event in origins.operands(context) if event.value.kind == "NoneType"]
    if "NoneType" not in context.crash.message or len(nones) != 1:
        return None
    [(node, event)] = nones
    trail = follow(context.trace, event)
    if (origin := _origin_of_none(trail[-1])) is Origin.PLAIN:
        return None
    cause, variant, facts = none_as_value.cause_of_none(context.program, trail[-1].node, origin)
    mistake = context.blame("none-as-value", cause, variant, value=context.code(node), **facts)
    return with_steps(context, mistake, trail)


def _uncalled_method(context: CrashContext) -> Mistake | None:
    """Explain a method that is passed without its brackets, as in `map(int, text.split)`."""
    named = [
        node
        for node, event in origins.operands(context)
        if isinstance(node, ast.Attribute) and event.value.kind.endswith("method")
        if f"'{event.value.kind}'" in context.crash.message
    ]
    if len(named) != 1:
        return None
    return context.blame("function-as-value", value=context.code(named[0]), function=context.code(named[0]))


def _by_the_rules(context: CrashContext) -> Mistake | None:
    node, action = _operation(context)
    blank = Visit(node, action, (), UNKNOWN, None, Context())
    events = [_operand(context, part) for part in _operand_nodes(blank)]
    if none := next((event for event in events if event and event.value.kind == "NoneType"), None):
        if isinstance(none.node, ast.Constant):
            return None
        lineage = follow(context.trace, none)
        if "NoneType" in context.crash.message and _origin_of_none(lineage[-1]) is Origin.PLAIN:
            return _none_from_elsewhere(context, none, lineage)
    if context.crash.exception == "AttributeError" and isinstance(node, ast.Attribute) and events[0]:
        if events[0].value.kind in ("module", "type") or events[0].value.kind not in _KINDS:
            return blame_member(context, node, events[0])
        error: Exception = AttributeError(*events[0].value.members)
    elif context.crash.exception == "TypeError" and context.crash.raised_in is Author.PROGRAM:
        error = TypeError(context.crash.message)
    else:
        return None
    values, paths = zip(*(_value(context, event) for event in events), strict=True)
    if isinstance(action, ast.Call) and isinstance(action.func, ast.Attribute) and events[0]:
        is_builtin_method = values[0].kind in (str, list, dict, tuple, set)
        values = (Value(Method, builtin=action.func.attr) if is_builtin_method else UNKNOWN, *values[1:])
    if not _is_explicable(action, values) or _is_about_something_else(context, action, values):
        return None
    return _ask_the_rules(context, replace(blank, operands=values, error=error), paths)


def _operation(context: CrashContext) -> tuple[ast.AST, ast.AST]:
    """Return the failed operation's node and action, as inference would record them in a `Visit`."""
    match node := context.node:
        case ast.For(iter=collection) | ast.ListComp(generators=[ast.comprehension(iter=collection), *_]):
            return collection, node if isinstance(node, ast.For) else node.generators[0]
        case ast.Compare(ops=ops, comparators=comparators):
            reached = max(sum(context.trace.value_of(each) is not None for each in comparators), 1)
            return node, ops[reached - 1]
        case ast.Assign(targets=[ast.Tuple() as names]):
            return names, names
    loop = context.scopes.parent.get(node)
    is_loop = isinstance(loop, ast.For | ast.comprehension)
    is_looped_over = is_loop and context.crash.message.endswith("not iterable")
    return (node, loop) if loop and is_looped_over and context.trace.value_of(node) else (node, node)


def _operand_nodes(visit: Visit) -> list[ast.AST]:
    """Return the nodes of a visit's operands, with a method's object in place of the method."""
    nodes = operand_nodes(visit)
    if isinstance(visit.action, ast.Call) and isinstance(nodes[0], ast.Attribute):
        return [nodes[0].value, *nodes[1:]]
    return nodes


def _operand(context: CrashContext, node: ast.AST) -> Event | None:
    parent = context.scopes.parent[node]
    if isinstance(node, ast.Slice):
        bounds = context.trace.operands(node)
        return next((bound for bound in bounds if bound.value.kind not in ("int", "NoneType")), None)
    if is_stored(node):
        if isinstance(parent, ast.Assign):
            return context.trace.value_of(parent.value)
        return value_before_update(context.trace, node)
    return context.trace.value_of(node)


def _value(context: CrashContext, event: Event | None) -> tuple[Value, list[Event]]:
    """Return an operand as a `Value` for the rules, and the path of events back to its origin."""
    if event is None:
        return UNKNOWN, []
    kind, lineage = _KINDS.get(event.value.kind), follow(context.trace, event)
    if kind is NoneType:
        return Value(kind, lineage[-1].node, _origin_of_none(lineage[-1]), constant=None), lineage
    if kind is str and (path := path_to_input(context.trace, event)):
        return Value(str, path[-1].node, Origin.TYPED_IN), path
    if kind is float and (path := _path_to_division(context, event)):
        return Value(float, path[-1].node), path
    name = event.node
    builtin = name.id if isinstance(name, ast.Name) and name not in context.scopes.variable else None
    return Value(kind, None if kind is float else lineage[-1].node, builtin=builtin), lineage


def _path_to_division(context: CrashContext, event: Event) -> list[Event]:
    return path_to(
        context.trace, event, lambda each: is_division(each.node), lambda each: each.value.kind == "float"
    )


def _origin_of_none(maker: Event) -> Origin:
    if maker.role is Role.RETURNED:
        return Origin.NOT_RETURNED
    if is_call_of(maker.node, "print"):
        return Origin.PRINTED
    method = called_method(maker.node)
    return Origin.CHANGED_IN_PLACE if method in (*IN_PLACE_METHODS, "add", "update") else Origin.PLAIN


def _is_explicable(action: ast.AST, values: tuple[Value, ...]) -> bool:
    """Whether the operands' kinds are enough for a rule to explain the failure."""
    if isinstance(action, ast.Call):
        # Kinds alone don't show what the student's or a library's function expects.
        is_callable = values[0].kind in (None, FunctionType, BuiltinFunctionType, Method, type)
        return not is_callable or (values[0].builtin is not None and all(value.kind for value in values))
    known = ast.BinOp | ast.AugAssign | ast.UnaryOp | ast.cmpop | ast.Subscript | ast.Attribute | ast.Tuple
    is_known = isinstance(action, known | ast.For | ast.comprehension)
    return is_known and (
        all(value.kind for value in values) or any(value.kind is NoneType for value in values)
    )


def _is_about_something_else(context: CrashContext, action: ast.AST, values: tuple[Value, ...]) -> bool:
    """Whether the fault is in an argument's items or in a `%` template, so that the kinds would mislead."""
    if isinstance(action, ast.BinOp) and isinstance(action.op, ast.Mod):
        return values[0].kind is str and values[0].origin is not Origin.TYPED_IN
    # `list(map(f, items))` fails in `f`, which only runs once the items are asked for.
    if any(value.kind is map for value in values) and "'map'" not in context.crash.message:
        return True
    return wrong_kind.is_about_items(action, context.crash.message)


def _ask_the_rules(context: CrashContext, visit: Visit, paths: tuple[list[Event], ...]) -> Mistake | None:
    program = replace(context.program, observed=[visit])
    effect = context.document.node_span(visit.node)
    found = next((each for rule in _RULES for each in rule.check(program) if each.effect == effect), None)
    if found is None:
        return None
    mistake = replace(
        context.plain,
        rule=found.rule,
        variant=found.variant,
        cause=found.cause,
        facts=found.facts,
        is_cause_a_guess=False,
    )
    leading = [path for path in paths if any(event.line == found.cause.line for event in path[1:])]
    with_origin = [
        path for path, value in zip(paths, visit.operands, strict=True) if value.origin is not Origin.PLAIN
    ]
    return with_steps(
        context, mistake, next(iter(with_origin or (leading if found.cause != found.effect else [])), [])
    )


def _none_from_elsewhere(context: CrashContext, event: Event, trail: list[Event]) -> Mistake:
    """Explain a None that no rule covers, such as an initial value or the result of `get`."""
    last, value = trail[-1].node, context.code(event.node)
    # In `node.next.value`, it is `node` that a loop or a recursion has moved too far.
    owner = context.trace.value_of(event.node.value) if isinstance(event.node, ast.Attribute) else None
    moved = [*trail[:2], *(context.trace.lineage(owner)[:2] if owner else ())]
    is_lookup = called_method(last) in ("get", "match", "search", "fullmatch", "fetchone")
    is_link = any(isinstance(each.node, ast.Attribute) for each in trail[:3])
    if is_link and (loop := loop_that_moved(context, *moved)):
        variant = "loop" if is_within(context, loop) else "loop-ended"
        mistake = context.blame("still-none", loop.test, variant, value=value, test=context.code(loop.test))
        return with_steps(context, mistake, trail[:2])
    is_passed = len(trail) > 2 and isinstance(trail[1].node, ast.arg)
    if (
        is_link
        and is_passed
        and context.scopes.frame_of(trail[2].node) is context.scopes.frame_of(context.node)
    ):
        mistake = context.blame("still-none", base_case_for(context, trail), "recursion", value=value)
        return with_steps(context, mistake, trail[:3])
    if is_lookup or maker_of(trail):
        variant = "not-found" if is_lookup else "call" if isinstance(last, ast.Call) else ""
        mistake = context.blame("still-none", last, variant, value=value, maker=context.code(last))
    else:
        mistake = context.blame("still-none", None, "untraced", value=value)
    return with_steps(context, mistake, trail)
