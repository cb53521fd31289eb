"""Explains the crashes that are particular to turtle and tkinter programs."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from causeline.core import Fact, Mistake, near_word
from causeline.sandbox import Author
from causeline.sandbox.child.windows.colours import colour_names
from causeline.sandbox.trace import Event
from causeline.source.external_names import BUILTIN_NAMES
from causeline.source.queries import called, called_method, find_method
from causeline.source.windows import QUESTIONS, handlers_given, is_miscalled, placing_call, reads_a_box
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import path_to, with_steps
from causeline.stages.rules.checks import callback_called

_SHAPES = ("arrow", "blank", "circle", "classic", "square", "triangle", "turtle")
_KEYS = ("Up", "Down", "Left", "Right", "space", "Return", "Escape", "BackSpace", "Tab", "Button", "Key")
_OTHER_KEY_NAMES = {"enter": "Return", "esc": "Escape", "spacebar": "space", "ctrl": "Control"}
_NUMBER_KINDS = ("int", "float", "bool", "Vec2D")
_HOLDERS = ("Entry", "StringVar", "IntVar", "DoubleVar", "BooleanVar", "Scale", "Spinbox", "Combobox")
# Each is a rule, its variant, and Tk's or turtle's words, with the value that was refused.
_REFUSALS = (
    ("bad-colour", "", r'(?:bad color string: |(?:unknown|invalid) color name ")(.*?)"?$'),
    ("bad-colour", "numbers", r"bad color (?:sequence|arguments): (.*)"),
    ("window-refuses", "shape", r"There is no shape named (.*)"),
    ("window-refuses", "option", r'(?:unknown|bad) option "-(.*?)"'),
    ("window-refuses", "key", r'bad event type or keysym "(.*)"'),
    ("window-refuses", "size", r'bad geometry specifier "(.*)"'),
    ("window-refuses", "no-image", r'couldn\'t open "(.*)":'),
    ("window-refuses", "closed", r'(?:invalid command name|bad window path name|can\'t invoke) "(.*)"'),
    ("window-refuses", "", r'(?:[^"]*"(.*?)")?'),
)


def blame(context: CrashContext) -> Mistake | None:
    if not context.failure.run.outcome.window:
        return None
    explainers: Sequence[Callable[[CrashContext], Mistake | None]] = (
        *(_called_too_early, _miscalled_handler, _placed_widget, _class_not_called, _mixed_layouts),
        *(_refusal, _typed_text, _holder_as_value, _wrong_arguments, _replaced_method, _inside_tkinter),
    )
    return next(filter(None, (explain(context) for explain in explainers)), None)


def _called_too_early(context: CrashContext) -> Mistake | None:
    """Explain a crash in a callback that runs at once, because it was called instead of handed over."""
    for slip in callback_called.check(context.program):
        frames = [frame for frame in context.crash.frames for _ in range(min(frame.repeats, 2))]
        calls = ((outer.line, inner.function) for outer, inner in pairwise(frames))
        if (slip.effect.line, str(slip.facts["function"]).rpartition(".")[2]) in calls:
            variant = f"crashes-{slip.variant}".rstrip("-")
            return replace(context.plain, rule=slip.rule, variant=variant, cause=slip.cause, facts=slip.facts)
    return None


def _miscalled_handler(context: CrashContext) -> Mistake | None:
    if not is_miscalled(context.node, context.crash.message):
        return None
    giver = next(part for part in ast.walk(context.node) if any(handlers_given(part)))
    taker = called(giver)
    is_click = taker in ("onclick", "onscreenclick", "ondrag", "onrelease")
    variant = "event" if "bind" in taker else "point" if is_click else ""
    if not variant and "missing" not in context.crash.message:
        variant = "more"
    handler = next(handlers_given(giver))
    return context.blame("callback-parameters", None, variant, function=context.code(handler))


def _placed_widget(context: CrashContext) -> Mistake | None:
    nones = (each for each in _operands(context) if each.value.kind == "NoneType")
    for event in nones if "NoneType" in context.crash.message else ():
        maker = placing_call(context.scopes, event.node) or context.trace.lineage(event)[-1].node
        if called_method(maker) in ("pack", "grid", "place"):
            return context.blame(
                "widget-is-none", maker, value=context.code(event.node), method=called(maker)
            )
    return None


def _class_not_called(context: CrashContext) -> Mistake | None:
    """Explain a use of `t` after `t = turtle.Turtle`."""
    for event in (each for each in _operands(context) if each.value.kind in ("type", "function")):
        store = context.trace.binding_of(event.node) if isinstance(event.node, ast.Name) else None
        match store and context.scopes.parent[store.node]:
            case ast.Assign(value=ast.Name(id=name) | ast.Attribute(attr=name) as maker) if name[0].isupper():
                is_meant = getattr(context.node, "func", None) is event.node
                if not is_meant:
                    return context.blame(
                        "class-not-called", maker, value=context.code(event.node), maker=context.code(maker)
                    )
    return None


def _mixed_layouts(context: CrashContext) -> Mistake | None:
    found = re.fullmatch(r"cannot use geometry manager (\w+) .* managed by (\w+)", context.crash.message)
    return (
        context.blame("window-refuses", None, "layouts", method=found[1], other=found[2]) if found else None
    )


def _refusal(context: CrashContext) -> Mistake | None:
    if context.crash.exception == "Terminator":
        return context.blame("window-refuses", None, "closed")
    if context.crash.exception not in ("TclError", "TurtleGraphicsError"):
        return None
    matches = ((rule, variant, re.match(words, context.crash.message)) for rule, variant, words in _REFUSALS)
    rule, variant, value = next((rule, variant, found[1] or "") for rule, variant, found in matches if found)
    facts: dict[str, Fact] = {"value": value}
    if near := _meant(rule, variant, value):
        variant, facts["near"] = f"{variant}-near".lstrip("-"), near
    holders = (each for each in _operands(context) if value and each.value.text in (repr(value), value))
    path = context.trace.lineage(holder) if (holder := next(holders, None)) else []
    cause = _source_of(context, path[-1], value) if path and variant != "numbers" else None
    return with_steps(context, context.blame(rule, cause, variant, **facts), path)


def _meant(rule: str, variant: str, value: str) -> str | None:
    if variant == "key":
        return _OTHER_KEY_NAMES.get(value.lower()) or near_word(
            value.lower().removeprefix("arrow").upper(), _KEYS
        )
    if rule == "bad-colour" and not variant:
        return f"#{value}" if re.fullmatch("[0-9a-fA-F]{6}", value) else near_word(value, colour_names())
    return near_word(value, _SHAPES) if variant == "shape" else None


def _source_of(context: CrashContext, origin: Event, value: str) -> ast.AST:
    """Return the literal that spells a value out, as in a list of colours, or else where it came from."""
    if isinstance(origin.node, ast.Constant):
        return origin.node
    literals = [node for node in context.program.nodes(ast.Constant) if node.value == value]
    return literals[0] if len(literals) == 1 else origin.node


def _typed_text(context: CrashContext) -> Mistake | None:
    """Explain text from a box or a dialog that is used as a number, or is read before anything is typed."""
    operands, window = _operands(context), context.failure.run.outcome.window
    for event in (each for each in operands if each.value.kind == "str"):
        path = path_to(
            context.trace, event, lambda each: _reads_text(each.node), lambda each: each.value.kind == "str"
        )
        if not path or not window:
            continue
        facts: dict[str, Fact] = {"value": context.code(event.node), "reader": context.code(path[-1].node)}
        if context.crash.exception == "ValueError" and event.value.text == "''" and not window.gesture:
            return with_steps(context, context.blame("box-read-too-early", path[-1].node, **facts), path)
        is_joined = (
            isinstance(getattr(context.node, "op", None), ast.Add) and '"int"' in context.crash.message
        )
        is_computed = isinstance(context.node, ast.BinOp | ast.AugAssign | ast.Compare | ast.UnaryOp)
        wants_number = is_computed or context.crash.module == "turtle" or "integer" in context.crash.message
        has_prose = is_joined and any(isinstance(each.node, ast.BinOp | ast.JoinedStr) for each in path)
        if (
            context.crash.exception == "TypeError"
            and wants_number
            and not has_prose
            and _has_only_plain(operands, context)
        ):
            return with_steps(context, context.blame("box-text-as-number", path[-1].node, **facts), path)
    return None


def _has_only_plain(operands: Sequence[Event], context: CrashContext) -> bool:
    return isinstance(context.node, ast.Call) or all(
        each.value.kind in ("str", *_NUMBER_KINDS) for each in operands
    )


def _reads_text(node: ast.AST) -> bool:
    return reads_a_box(node) or called(node) in QUESTIONS


def _holder_as_value(context: CrashContext) -> Mistake | None:
    if context.crash.exception != "TypeError":
        return None
    for event in _operands(context):
        if event.value.kind in _HOLDERS and re.search(
            rf"\b{event.value.kind}\b(?!\.)", context.crash.message
        ):
            return context.blame("box-as-value", value=context.code(event.node), kind=event.value.kind)
    return None


def _wrong_arguments(context: CrashContext) -> Mistake | None:
    """Explain a call of one of the library's functions with too few, too many or the wrong kind of values."""
    call, crash = context.node, context.crash
    own_names = {getattr(each, "name", "") for each in context.scopes.opened_by}
    if crash.exception != "TypeError" or not isinstance(call, ast.Call) or called(call) in own_names:
        return None
    is_inside = crash.raised_in is Author.LIBRARY and (crash.module or "").startswith(("turtle", "tkinter"))
    arguments = filter(None, map(context.trace.value_of, call.args))
    odd = next((each for each in arguments if each.value.kind in ("str", "NoneType", "list", "method")), None)
    if (
        is_inside
        and crash.module == "turtle"
        and odd
        and "argument" not in crash.message.partition("*")[0][:40]
    ):
        path = context.trace.lineage(odd)
        facts = {"function": called(call), "value": odd.value.text, "argument": context.code(odd.node)}
        variant = "text" if odd.value.kind == "str" else ""
        return with_steps(
            context, context.blame("turtle-needs-number", path[-1].place, variant, **facts), path
        )
    is_miscounted = (
        re.search(r"\(\) (?:missing|takes|got) ", crash.message) and called(call) not in BUILTIN_NAMES
    )
    return (
        context.blame("window-refuses", None, "call", function=context.code(call.func))
        if is_inside or is_miscounted
        else None
    )


def _replaced_method(context: CrashContext) -> Mistake | None:
    """Explain a call of `t.speed` after `t.speed = 3`."""
    if isinstance(context.node, ast.Call) and context.crash.message.endswith("object is not callable"):
        method, store = context.code(context.node.func), context.store_to(context.node.func)
        if store and not method.startswith("self."):
            return context.blame("window-refuses", store, "replaced", function=method)
    return None


def _inside_tkinter(context: CrashContext) -> Mistake | None:
    crash = context.crash
    if crash.raised_in is not Author.LIBRARY or not (crash.module or "").startswith("tkinter"):
        return None
    if crash.message.startswith("Too early"):
        return context.blame("window-refuses", None, "too-early")
    owner = next(context.scopes.enclosing(context.node, ast.ClassDef), None)
    is_unmade = crash.exception == "RecursionError" or crash.message.endswith(("'tk'", "'_w'"))
    if (
        is_unmade
        and owner
        and owner.bases
        and not any(called(node) == "__init__" for node in ast.walk(owner))
    ):
        start = find_method(context.scopes, owner, "__init__")
        return context.blame("window-refuses", start, "no-super", parent=context.code(owner.bases[0]))
    if isinstance(context.node, ast.Call) and crash.exception != "RecursionError":
        return context.blame("window-refuses", None, "call", function=context.code(context.node.func))
    return None


def _operands(context: CrashContext) -> list[Event]:
    node = context.node
    events = context.trace.operands(node)
    updated = context.trace.binding_of(node.target) if isinstance(node, ast.AugAssign) else None
    return [*events, *filter(None, [updated])]
