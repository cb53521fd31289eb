"""Crashes that no single mechanism explains: each earlier step that reshapes the data is a suspect."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from causeline.cause.data.edits import Repair, replacing, with_options
from causeline.cause.data.leads import Lead, holds, lead, said, step, unless_here
from causeline.cause.data.loading import option_repairs
from causeline.cause.data.trails import operands_of
from causeline.cause.data.values import is_loading, option, shape_facts
from causeline.cause.plain.encodings import blame_encoding
from causeline.cause.scene import Scene
from causeline.cause.trace import name_of
from causeline.flow.expressions import called
from causeline.run.guarded import Role

_CONVERSIONS = ("flatten", "ravel", "reshape", "squeeze", "transpose", "astype", "tolist", "to_frame")
_MOST_SHOWN = 3
_LAYOUT_OPTIONS = ("as_index", "drop", "drop_first", "keepdims", "sparse_output", "expand", "prefix")


def undoing(node: ast.AST) -> Iterator[Repair]:
    """The small edits that take back what an expression did to the shape or type of its data."""
    match node:
        case ast.Call(ast.Attribute(owner, name)) if name in _CONVERSIONS:
            yield replacing(node, owner)
        case ast.Attribute(owner, "T"):
            yield replacing(node, owner)
        case ast.Subscript(_, ast.List([only])):
            yield replacing(node.slice, only)
        case ast.Call():
            axis = option(node, "axis")
            if axis and isinstance(axis.value, ast.Constant) and axis.value.value in (0, 1):
                yield replacing(axis.value, ast.Constant(int(not axis.value.value)))
            elif called(node) == "concat" and not axis:
                yield replacing(node, with_options(node, axis=ast.Constant(1)))
            for name in _LAYOUT_OPTIONS:
                if option(node, name):
                    yield replacing(node, with_options(node, [name]))


def own_line_lead(scene: Scene, plain: Lead) -> Lead:
    """An edit of the failing call that gets past clears the earlier lines, and `plain` then stands."""
    repairs = [repair for node in ast.walk(scene.node) for repair in undoing(node)]
    if isinstance(call := scene.node, ast.Call):
        settings = [each.arg for each in call.keywords if isinstance(each.value, ast.Constant)]
        repairs += [replacing(call, with_options(call, settings))] * bool(settings)
    guesses = [Repair(each.changes, is_faithful=False) for each in repairs[:2]]
    return Lead(plain.mistake, tuple(guesses), needs_proof=True)


def swapped_leads(scene: Scene) -> Iterator[Lead]:
    if not isinstance(call := scene.node, ast.Call) or len(call.args) != 2:
        return
    first, second = (scene.trace.value_of(each) for each in call.args)
    if first and second and [len(each.value.shape or ()) for each in (first, second)] == [1, 2]:
        swapped = copy(call)
        swapped.args = call.args[::-1]
        facts = {"first": scene.code(first.node), "second": scene.code(second.node)}
        mistake = scene.blame("wrong-dimensions", None, "swapped", function=called(call), **facts)
        yield lead(mistake, repairs=[replacing(call, swapped)], needs_proof=True)


def loading_leads(scene: Scene) -> Iterator[Lead]:
    for event in scene.trace.upstream(*operands_of(scene)):
        if is_loading(event) and isinstance(call := event.node, ast.Call):
            for setting, repair in option_repairs(call):
                told = step(scene, call, "read-with", argument=scene.code(setting))
                mistake = scene.blame("library-error", call, "earlier", **_facts(scene))
                yield lead(mistake, [told], [repair], needs_proof=True)


def earlier_leads(scene: Scene) -> Iterator[Lead]:
    for event in scene.trace.upstream(*operands_of(scene)):
        is_earlier = event.role is Role.READ and event.value.shape and unless_here(scene, event.node)
        if is_earlier and (repairs := list(undoing(event.node))):
            told = step(scene, event.node, "gives", **shape_facts(event.value))
            mistake = scene.blame("library-error", event.node, "earlier", **_facts(scene))
            yield lead(mistake, [told], repairs, needs_proof=True, is_guess=True)


def library_error(scene: Scene) -> Lead:
    """What can be said of any crash in a library: its own words, and the data that it was given."""
    data = {scene.code(each.node): each for each in operands_of(scene) if each.value.shape is not None}
    notes = [holds(scene, each) for each in data.values()][:_MOST_SHOWN]
    variant = "" if said(scene) else "silent"
    mistake = blame_encoding(scene) or scene.blame("library-error", None, variant, **_facts(scene))
    return Lead(replace(mistake, notes=(*notes, *mistake.notes)), tuple(_without_repeats(scene)))


def _without_repeats(scene: Scene) -> Iterator[Repair]:
    """Where one variable is passed twice, the second was likely meant to be its partner from a split."""
    match scene.node:
        case ast.Call(args=[ast.Name(first), ast.Name(second) as repeated]) if first == second:
            rows = [each.value.length for each in scene.trace.history(repeated)][-1:]
            for event in reversed(scene.trace.events):
                if event.role is Role.BOUND and name_of(event) != first and [event.value.length] == rows:
                    yield replacing(repeated, ast.Name(name_of(event)), is_faithful=False)
                    return


def _facts(scene: Scene) -> dict[str, str]:
    return {"said": said(scene), "exception": scene.crash.exception}
