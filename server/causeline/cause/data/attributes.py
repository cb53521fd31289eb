"""A method or attribute that a library's object doesn't have."""

import ast
from collections.abc import Iterator

from causeline.cause.data.edits import replacing
from causeline.cause.data.leads import Lead, lead, step, unless_here
from causeline.cause.data.trails import place_of, sources, trail
from causeline.cause.data.values import shape_facts
from causeline.cause.scene import Scene
from causeline.cause.trace import Event
from causeline.spelling import near_word

_TO_ARRAY = ("values", "to_numpy")
_OF_PANDAS = (
    *("columns", "index", "values", "loc", "iloc", "head", "describe", "drop", "dropna", "fillna", "isna"),
    *("isnull", "apply", "map", "groupby", "corr", "median", "quantile", "unique", "value_counts", "plot"),
)


def leads(scene: Scene) -> Iterator[Lead]:
    node = scene.node.func if isinstance(scene.node, ast.Call) else scene.node
    if not isinstance(node, ast.Attribute) or f"has no attribute '{node.attr}'" not in scene.crash.message:
        return
    if not (owner := scene.trace.value_of(node.value)):
        return
    facts = {"value": scene.code(node.value), "name": node.attr, "type": owner.value.kind}
    if owner.value.kind == "ndarray":
        yield from _no_longer_a_table(scene, owner, facts)
    if near := near_word(node.attr, owner.value.members):
        repair = replacing(node, ast.Attribute(node.value, near, ast.Load()), is_faithful=False)
        yield lead(scene.blame("library-attribute", None, "near", near=near, **facts), repairs=[repair])
    else:
        yield lead(scene.blame("library-attribute", **facts))


def _no_longer_a_table(scene: Scene, owner: Event, facts: dict[str, str]) -> Iterator[Lead]:
    origin = trail(scene.trace, owner, lambda value: value.kind == "ndarray")[-1]
    if facts["name"] not in _OF_PANDAS or all(
        e.value.library != "pandas" for e in sources(scene.trace, origin)
    ):
        return
    place = place_of(scene.trace, origin)
    taken = place.func if isinstance(place, ast.Call) else place
    is_undoable = isinstance(taken, ast.Attribute) and taken.attr in _TO_ARRAY
    repairs = [replacing(place, taken.value)] if is_undoable and isinstance(taken, ast.Attribute) else []
    told = step(scene, place, "gives", **shape_facts(origin.value))
    mistake = scene.blame("library-attribute", unless_here(scene, place), "array", **facts)
    yield lead(mistake, [told], repairs, is_guess=not is_undoable)
