"""Follows an operand of the wrong kind back along its trail, to the line that brought it in.

The failing line may be the slip itself, so another line is blamed only on evidence: how the value was
written, that the same code has had the right kind before, or that nothing else uses the value as what it is.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from causeline.core import Fact, Mistake, Term
from causeline.sandbox import Role
from causeline.sandbox.trace import Event, name_of
from causeline.source.queries import called, is_stored, mentions
from causeline.stages.cause.builtins.needs import NUMBER, SET, Need, classes_with, need_of
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import (
    is_argument,
    path_to_file,
    path_to_input,
    path_to_method,
    receiver_of,
    with_steps,
)
from causeline.stages.cause.trail import follow, maker_of, put_into, value_before_update
from causeline.stages.rules.kinds import PLAIN_KINDS

_DIGITS = re.compile(r"'\s*-?\d[\d,]*(\.\d+)?(\\n)?'")
_ABOUT_A_FORMAT = re.compile(r"format code|format specifier|Cannot specify")

# The place to blame, a variant of `wrong-value`, and its facts.
_Reason = tuple[ast.AST, str, dict[str, Fact]]


@dataclass(frozen=True)
class Misfit:
    """An operand whose kind the failed operation can't use. `node` is the operand on the failing line."""

    node: ast.AST
    need: Need
    trail: Sequence[Event]

    @property
    def kind(self) -> str:
        return self.trail[0].value.kind


def blame_comma(context: CrashContext) -> Mistake | None:
    """Explain a tuple of one value that a comma at the end of a line has made."""
    is_about_one = "tuple" in context.crash.message or context.crash.message.endswith(",)")
    found = (stray_comma(context, *each) for each in (operands(context) if is_about_one else ()))
    return next(filter(None, found), None)


def stray_comma(context: CrashContext, node: ast.AST, event: Event) -> Mistake | None:
    trail = follow(context.trace, event)
    made = trail[-1].node
    if isinstance(made, ast.Tuple) and len(made.elts) == 1 and context.code(made).endswith(","):
        facts = {"value": context.code(node), "written": context.code(made)}
        return with_steps(context, context.blame("stray-comma", made, **facts), trail)
    return None


def blame_update(context: CrashContext) -> Mistake | None:
    """Explain `{}` taken for a set, where it is given items with `update`, which a dictionary has too."""
    if called(context.node) != "update" or "dictionary update sequence" not in context.crash.message:
        return None
    owner = context.trace.operands(context.node)[0]
    misfit = Misfit(owner.node, SET, follow(context.trace, owner))
    reason = _handed_over(context, misfit)
    return _as_mistake(context, misfit, reason) if reason and reason[1] == "braces" else None


def blame_format(context: CrashContext) -> Mistake | None:
    return blame(context) if _ABOUT_A_FORMAT.search(context.crash.message) else None


def blame(context: CrashContext) -> Mistake | None:
    """Return the crash with the line that brought in a value of the wrong kind, if the evidence names one."""
    here = context.scopes.statement_of(context.node)
    found = misfits(context)
    if from_outside := next(filter(None, (_text_from_outside(context, each) for each in found)), None):
        return from_outside
    for reason_for in (_digits, _odd_one_out, _replaced, _lone_item, _characters, _handed_over):
        for misfit in found:
            if (reason := reason_for(context, misfit)) and context.scopes.statement_of(reason[0]) is not here:
                return _as_mistake(context, misfit, reason)
    # Any operation on a format is the student's own, and no rule knows it.
    is_percent = isinstance(getattr(context.node, "op", None), ast.Mod)  # The tables word those.
    unformatted = [each for each in found if "format" in context.crash.message and not is_percent]
    return _as_mistake(context, unformatted[0], (context.node, "format", {})) if unformatted else None


def misfits(context: CrashContext) -> list[Misfit]:
    """Return the operands that the failed operation can't use, with those that hold digits first."""
    found = []
    for node, event in operands(context):
        kind = event.value.kind
        need = need_of(context.trace, node, kind)
        is_known = kind in PLAIN_KINDS or kind in _own_classes(context)
        if need and is_known and kind not in need.kinds and _is_named_by_python(context, kind):
            found.append(Misfit(node, need, follow(context.trace, event)))
    return sorted(found, key=lambda each: not _DIGITS.fullmatch(each.trail[0].value.text))


def _is_named_by_python(context: CrashContext, kind: str) -> bool:
    """Whether Python's message is about this kind of value, and not about something else in the line."""
    aliases = {"str": "str|string|sequence|'s'", "list": "list|sequence", "tuple": "tuple|sequence"}
    pattern = rf"(?<!\w)({aliases.get(kind, re.escape(kind))})(?!\w)"
    return bool(re.search(pattern, context.crash.message))


def _own_classes(context: CrashContext) -> list[str]:
    return [getattr(scope.node, "name", "") for scope in context.scopes.classes]


def operands(context: CrashContext) -> Iterator[tuple[ast.AST, Event]]:
    """Yield each operand of the failed operation, with the latest event that shows its value."""
    node, trace = context.node, context.trace
    # Python places a failed format somewhere in the f-string. It is that of the last field worked out.
    if trace.events and any(
        isinstance(each, ast.JoinedStr) for each in (node, *context.scopes.ancestors(node))
    ):
        last = trace.events[-1]
        if "format" in context.crash.message and isinstance(
            context.scopes.parent[last.node], ast.FormattedValue
        ):
            yield last.node, last
            return
    if isinstance(node, ast.AugAssign) and (before := value_before_update(trace, node.target)):
        yield node.target, before
    if isinstance(node, ast.Tuple) and is_stored(node):
        node = context.scopes.parent[node]
    # Python may place a failure to loop on the very value.
    if "not iterable" in context.crash.message and (looped := trace.value_of(node)):
        yield node, looped
    for event in trace.operands(node):
        yield event.node, event
        is_formatted = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)
        if is_formatted and isinstance(event.node, ast.Tuple):
            yield from ((each.node, each) for each in trace.operands(event.node))


def _text_from_outside(context: CrashContext, misfit: Misfit) -> Mistake | None:
    """Explain typed text, or text from a file, where only a number will do."""
    event, value = misfit.trail[0], context.code(misfit.node)
    if misfit.kind != "str" or misfit.need.kinds != NUMBER.kinds:
        return None
    has_digits = _DIGITS.fullmatch(event.value.text)
    if (has_digits or misfit.need is NUMBER) and (path := path_to_input(context.trace, event)):
        is_position = isinstance(context.scopes.parent[misfit.node], ast.Subscript)
        if has_digits or not is_position:
            return with_steps(context, context.blame("text-as-number", path[-1].node, value=value), path)
    if has_digits and (path := path_to_file(context.trace, event)):
        # Text that is filed away for later is best made a number before that.
        here = context.scopes.statement_of(context.node)
        stores = [each.node for each in path if each.role is Role.READ and _files_away(context, each)]
        store = next(
            (each for each in reversed(stores) if context.scopes.statement_of(each) is not here), None
        )
        cause, variant = (store, "stored") if store else (path[-1].node, "")
        return with_steps(context, context.blame("file-text-as-number", cause, variant, value=value), path)
    return None


def _files_away(context: CrashContext, event: Event) -> bool:
    holder = put_into(context.scopes, event.node)
    if isinstance(holder, ast.Call):
        return called(holder) in _own_classes(context)
    return holder is not None


def _digits(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame the place where a number was written in quotes, or was turned into text."""
    maker = maker_of(misfit.trail)
    if misfit.kind != "str" or misfit.need.kinds != NUMBER.kinds:
        return None
    if not maker:
        is_a_number = _DIGITS.fullmatch(misfit.trail[0].value.text)
        path = path_to_method(context.trace, misfit.trail[0], "split") if is_a_number else []
        return (misfit.trail[-1].node, "split", {}) if path else None
    facts: dict[str, Fact] = {"written": context.code(maker.node)}
    has_digits = _DIGITS.fullmatch(maker.value.text)
    if isinstance(maker.node, ast.Constant):
        return (maker.node, "quoted", facts) if has_digits else None
    is_percent = isinstance(getattr(maker.node, "op", None), ast.Mod)
    is_formatted = isinstance(maker.node, ast.JoinedStr) or called(maker.node) == "format" or is_percent
    if is_formatted and (has_digits or not misfit.need.is_often_a_slip):
        return maker.node, "made-text", facts
    is_converted = (
        called(maker.node) == "str" and has_digits and not _is_used_as_it_is(context, misfit, maker)
    )
    return (maker.node, "made-text", facts) if is_converted else None


def _odd_one_out(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame where this value's path differs, if the failing line has had the right kind before."""

    def has_fitted(event: Event) -> bool:
        return any(e.value.kind in misfit.need.kinds for e in context.trace.history(event.node, event.role))

    if not has_fitted(misfit.trail[0]):
        return None
    odd = next((each for each in misfit.trail if not has_fitted(each)), None)
    return (odd.place, "odd", {}) if odd else None


def _replaced(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame an assignment that put something unrelated where the right kind of value was."""
    for event in misfit.trail:
        statement = context.scopes.statement_of(event.node)
        if event.role is Role.BOUND and not isinstance(event.node, ast.arg):
            target, variable = event.node, context.scopes.variable.get(event.node)
            earlier = [
                e for n in (variable.bindings if variable else ()) for e in _bindings(context, n, event)
            ]
            if isinstance(statement, ast.Assign | ast.AugAssign) and mentions(
                statement.value, name_of(event)
            ):
                return None
        elif isinstance(statement, ast.Assign) and statement.value is event.node:
            if not isinstance(target := statement.targets[0], ast.Attribute):
                continue
            earlier = _stores(context, target, event)
        else:
            continue
        last = max(earlier, key=lambda each: each.moment, default=None)
        if last and last.value.kind in misfit.need.kinds and not _is_used_as_it_is(context, misfit, event):
            facts: dict[str, Fact] = {"name": context.code(target), "before": _term(last.value.kind)}
            return target, "replaced", facts
    return None


def _bindings(context: CrashContext, node: ast.AST, before: Event) -> list[Event]:
    history = context.trace.history(node, Role.BOUND)
    return [each for each in history if each.moment < before.moment and each.frame in (before.frame, 0)]


def _stores(context: CrashContext, target: ast.Attribute, before: Event) -> list[Event]:
    """Return the values that were assigned to the same attribute of the same object before an event."""
    trace, owner = context.trace, context.trace.next_value_of(target.value, before)
    return [
        value
        for node in context.program.nodes(ast.Assign)
        if isinstance(place := node.targets[0], ast.Attribute) and place.attr == target.attr
        for value in trace.history(node.value)
        if value.moment < before.moment and (other := trace.next_value_of(place.value, value))
        if owner and other.identity == owner.identity
    ]


def _lone_item(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame the storing of one item where a collection of them belongs, as in `marks[name] = mark`."""
    match context.scopes.parent[context.scopes.parent[misfit.node]], misfit.trail:
        case ast.Call(ast.Attribute(ast.Subscript(), "append" | "add"), [item]), [_, stored, *_]:
            if isinstance(item, ast.Name) and item.id == name_of(stored):
                return stored.node, "", {}
    return None


def _characters(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame a text that was passed where a list belongs, so that a loop got its characters."""
    loop = context.scopes.parent[misfit.trail[-1].node]
    looped = context.trace.value_of(loop.iter) if isinstance(loop, ast.For) else None
    if not looped or looped.value.kind != "str" or misfit.need.is_often_a_slip:
        return None
    # In a run of digits, each was probably meant, and only its `int()` is missing.
    if misfit.need.kinds == NUMBER.kinds and _DIGITS.fullmatch(looped.value.text):
        return None
    for event, earlier in pairwise(follow(context.trace, looped)):
        if isinstance(event.node, ast.arg) and is_argument(context, earlier):
            return earlier.node, "characters", {"name": name_of(event), "text": looped.value.text}
    return None


def _handed_over(context: CrashContext, misfit: Misfit) -> _Reason | None:
    """Blame the earliest call, store or literal, as far back as no other use agrees with the value's kind."""
    needs = [need for event in misfit.trail for need in _other_needs(context, misfit, event)]
    is_backed = any(misfit.kind not in need.kinds and need.kinds & misfit.need.kinds for need in needs)
    # A text that is built up with `+=` starts where it is built, not in a caller.
    is_given_total = is_stored(misfit.node) and any(isinstance(each.node, ast.arg) for each in misfit.trail)
    if misfit.need.is_often_a_slip and not is_backed and not (is_given_total and misfit.kind == "str"):
        return None
    reason: _Reason | None = None
    for event, earlier in pairwise([*misfit.trail, None]):
        assert event
        if _disagrees(context, misfit, event):
            return reason
        parent = context.scopes.parent[event.node]
        if isinstance(event.node, ast.arg) and earlier and is_argument(context, earlier):
            facts: dict[str, Fact] = {
                "function": receiver_of(context, event, earlier),
                "name": name_of(event),
            }
            reason = earlier.node, "passed", facts
        elif misfit.need.term == "object" and event.role is Role.RETURNED:
            reason = event.node, "", {}
        elif (
            misfit.need.term == "object" and event.role is Role.READ and put_into(context.scopes, event.node)
        ):
            if not isinstance(parent, ast.Call) or isinstance(parent.func, ast.Attribute):
                reason = event.node, "", {}
            if _had_a_better_one(context, misfit, event):
                return reason
    maker = maker_of(misfit.trail)
    return (maker and _wrong_start(context, misfit, maker, is_passed=bool(reason))) or reason


def _wrong_start(context: CrashContext, misfit: Misfit, maker: Event, *, is_passed: bool) -> _Reason | None:
    """Blame a starting value of the wrong kind, or a collection written with the wrong brackets."""
    node, facts = maker.node, dict[str, Fact](written=context.code(maker.node))
    if isinstance(node, ast.Dict) and not node.keys and misfit.need.term == "set":
        return node, "braces", facts
    is_blank = maker.value.length == 0 or maker.value.text == "0"
    is_written = (
        isinstance(node, ast.Constant | ast.List | ast.Dict | ast.Tuple) or called(node) in PLAIN_KINDS
    )
    is_mistaken = isinstance(node, ast.Tuple | ast.Set) and misfit.need.term in ("list", "dict", "indexed")
    is_returned = any(each.role is Role.RETURNED for each in misfit.trail)
    if is_passed or not (is_mistaken or (is_blank and is_written)) or (is_returned and not is_blank):
        return None
    return node, "start", facts


def _had_a_better_one(context: CrashContext, misfit: Misfit, stored: Event) -> bool:
    """Whether a function stored a part of an object in place of the object, or had such an object at hand."""
    is_a_part = not misfit.need.kinds.isdisjoint(classes_with(context.scopes, name_of(stored)))
    around = (each for each in context.trace.events if each.frame == stored.frame and name_of(each) != "self")
    return is_a_part or any(each.value.kind in misfit.need.kinds for each in around)


def _is_used_as_it_is(context: CrashContext, misfit: Misfit, last: Event) -> bool:
    """Whether other code on the trail, back to an event, takes the value for the kind that it is."""
    return any(_disagrees(context, misfit, each) for each in misfit.trail if each.moment >= last.moment)


def _disagrees(context: CrashContext, misfit: Misfit, event: Event) -> bool:
    """Whether the event's variable is annotated or used in a way that suits its kind, and not the needed."""
    annotation = getattr(event.node, "annotation", None)
    if annotation and context.code(annotation).lower().startswith(misfit.kind.lower()):
        return True
    needs = _other_needs(context, misfit, event)
    return any(misfit.kind in need.kinds and need.kinds.isdisjoint(misfit.need.kinds) for need in needs)


def _other_needs(context: CrashContext, misfit: Misfit, event: Event) -> list[Need]:
    """Return what the other uses of an event's variable or attribute need."""
    scopes, node = context.scopes, misfit.node if event is misfit.trail[0] else event.node
    uses: list[ast.AST] = []
    if isinstance(node, ast.Attribute):
        uses = [each for each in scopes.placed if isinstance(each, ast.Attribute) and each.attr == node.attr]
    elif variable := scopes.variable.get(node):
        uses = [*variable.reads, *variable.bindings]
    here = (
        context.code(scopes.parent[misfit.node]) if isinstance(scopes.parent[misfit.node], ast.expr) else ""
    )
    others = (each for each in uses if each is not misfit.node and _is_a_use(context, each, here))
    return list(filter(None, (need_of(context.trace, each, misfit.kind) for each in others)))


def _is_a_use(context: CrashContext, node: ast.AST, failing_code: str) -> bool:
    """Whether a node's value is used, and not by a mere copy of the failing operation."""
    parent = context.scopes.parent[node]
    if not isinstance(parent, ast.expr):
        return isinstance(node, ast.expr) and (not is_stored(node) or isinstance(parent, ast.AugAssign))
    return not is_stored(node) and context.code(parent) != failing_code


def _as_mistake(context: CrashContext, misfit: Misfit, reason: _Reason) -> Mistake:
    cause, variant, facts = reason
    scopes, need = context.scopes, misfit.need
    around = (each for each in scopes.ancestors(misfit.node) if isinstance(each, ast.expr | ast.stmt))
    use = next(each for each in around if not isinstance(each, ast.FormattedValue | ast.Tuple))
    is_loop = isinstance(use, ast.For)
    facts |= {
        "value": context.code(misfit.node),
        "kind": _term(misfit.kind),
        "use": context.document.lines[use.lineno - 1].strip().partition(":")[0]
        if is_loop
        else context.code(use),
        "needed": Term(f"kind.{need.term}"),
    }
    if need.term == "object" and misfit.kind not in PLAIN_KINDS:
        variant, facts = "class", {**facts, "actual": misfit.kind, "wanted": min(need.kinds)}
    return with_steps(context, context.blame("wrong-value", cause, variant, **facts), misfit.trail)


def _term(kind: str) -> Term:
    return Term(f"kind.{kind if kind in PLAIN_KINDS else 'object'}")
