"""Which crashes are about a library's values, and the order in which to look for their cause."""

import ast
import sys
from collections.abc import Iterator
from itertools import chain

from causeline.cause.data import (
    arguments,
    attributes,
    columns,
    contents,
    lengths,
    shapes,
    splits,
    suspects,
    truth,
)
from causeline.cause.data.leads import Lead
from causeline.cause.data.trails import operands_of
from causeline.cause.scene import Scene
from causeline.run.guarded import Author

_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "matplotlib", "mpl_toolkits", "seaborn", "statsmodels")
_NEVER_ABOUT_DATA = ("NameError", "FileNotFoundError", "ImportError", "RecursionError", "EOFError")
# From the most telling signs to the least.
_MECHANISMS = (
    truth.leads,
    arguments.named_leads,
    columns.leads,
    attributes.leads,
    splits.leads,
    contents.empty_leads,
    suspects.loading_leads,
    contents.gap_leads,
    contents.text_leads,
    suspects.swapped_leads,
    shapes.dimension_leads,
    shapes.feature_leads,
    lengths.leads,
    arguments.mentioned_leads,
)


def leads_in(scene: Scene) -> Iterator[Lead]:
    """Those that need proof, up to the first that doesn't. Nothing for a crash of plain Python."""
    for lead in _all_leads(scene):
        yield lead
        if not lead.needs_proof:
            return


def _all_leads(scene: Scene) -> Iterator[Lead]:
    if {scene.crash.exception, *scene.crash.bases} & {*_NEVER_ABOUT_DATA}:
        return
    yield from contents.none_leads(scene)
    if isinstance(scene.scopes.statement_of(scene.node), ast.Raise) or "NoneType" in scene.crash.message:
        return
    if _is_about_a_library(scene):
        for mechanism in _MECHANISMS:
            yield from mechanism(scene)
        mentions = arguments.mentioned_leads(scene, with_lists=True)
        described = chain(shapes.misfit_leads(scene), lengths.plain_leads(scene), mentions)
        plain = next(described, None) or suspects.library_error(scene)
        yield suspects.own_line_lead(scene, plain)
        yield from suspects.earlier_leads(scene)
        yield plain
    else:
        yield from truth.leads(scene)
        yield from contents.text_leads(scene)


def _is_about_a_library(scene: Scene) -> bool:
    module = (scene.crash.module or "").partition(".")[0]
    if scene.crash.raised_in is Author.LIBRARY and module not in sys.stdlib_module_names:
        return True
    if scene.crash.raised_in is Author.NEIGHBOUR:
        return False
    for event in operands_of(scene):
        is_one_number = event.value.dtype is not None and event.value.shape is None
        if event.value.library in _LIBRARIES and not is_one_number:
            return True
    return isinstance(scene.node, ast.Call) and _imported_from(scene, scene.node.func) in _LIBRARIES


def _imported_from(scene: Scene, callee: ast.expr) -> str:
    while isinstance(callee, ast.Attribute):
        callee = callee.value
    variable = scene.scopes.variable.get(callee)
    if not variable or not isinstance(alias := variable.bindings[0], ast.alias):
        return ""
    return (getattr(scene.scopes.parent[alias], "module", None) or alias.name).partition(".")[0]
