"""An attribute, an option or an option's value that the installed library doesn't have."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from causeline.core import Mistake, near_word
from causeline.sandbox.installed import Answer, Installed
from causeline.source.inference.faults import Facts, Fault
from causeline.source.inference.libraries import DATA_LIBRARIES
from causeline.source.inference.libraries.data import Form, Thing, data_of
from causeline.source.inference.libraries.knowledge import section
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import called, is_annotation, is_callee
from causeline.stages.rules.faults import mistakes_of

_PATH = re.compile(r"[a-z_]+(\.[A-Za-z]\w{0,60}(\(\))?){1,6}", re.ASCII)
_DRAWING = re.compile(
    r"matplotlib\.(pyplot|axes\.Axes\(\))\."
    r"(plot|barh?|hist|scatter|ax[hv]line|fill_between|text|annotate|(set_)?(title|[xy]label))"
)
_COLOUR_OPTIONS = ("color", "edgecolor", "facecolor")
# Letters may each be a colour, and some options take a word that is none.
_NO_COLOUR_NAME = re.compile(r"[bgrcmykw]*|none|auto|face|inherit|match", re.IGNORECASE)
_LONGEST_VALUE = 40


def check_installed(program: Program, installed: Installed) -> Iterator[Mistake]:
    uses = [(visit, thing) for visit in program.flow.visits if (thing := _thing_used(program, visit))]
    tried = {question for visit, thing in uses for question, _ in _arguments_to_try(program, visit, thing)}
    answers = installed.ask([*(thing.path for _, thing in uses), *tried])
    faults = (
        replace(visit, error=fault)
        for visit, thing in uses
        if (fault := _fault(program, visit, thing, answers))
    )
    return mistakes_of(program, faults)


def _thing_used(program: Program, visit: Visit) -> Thing | None:
    """Return the library's thing that a visit reads as an attribute, or calls."""
    if visit.error or not isinstance(visit.node, ast.Attribute | ast.Call) or visit.action is not visit.node:
        return None
    thing = (visit.operands[0] if isinstance(visit.node, ast.Call) else visit.value).data
    if not isinstance(thing, Thing) or not _PATH.fullmatch(thing.path) or thing.path.endswith("()"):
        return None
    may_be_guarded = visit.context.is_conditional and not {"__version__", "version"}.isdisjoint(
        program.scopes.words
    )
    is_own = not program.scopes.assigned_attributes.isdisjoint(thing.path.split(".")[-1:])
    is_known = thing.path.partition(".")[0] in DATA_LIBRARIES
    return (
        thing
        if is_known and not (may_be_guarded or is_own or is_annotation(program.scopes, visit.node))
        else None
    )


def _fault(program: Program, visit: Visit, thing: Thing, answers: Mapping[str, Answer]) -> Fault | None:
    node, answer = visit.node, answers[thing.path]
    if isinstance(node, ast.Attribute):
        return _missing(program, node, thing, answer) if answer.is_missing else None
    assert isinstance(node, ast.Call)
    if (
        answer.setter
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in ("title", "figure", "axes")
    ):
        return Fault(
            "TypeError", "not-a-method", "setter", value=node.func, name=node.func.attr, setter=answer.setter
        )
    for keyword in node.keywords if answer.keywords is not None else ():
        if keyword.arg and keyword.arg not in (answer.keywords or ()):
            near = near_word(keyword.arg, answer.keywords or ())
            facts: Facts = {
                "function": called(node),
                "name": keyword.arg,
                "argument": keyword,
                "near": near or "",
            }
            return Fault("TypeError", "rejected-argument", "misspelt" if near else "unknown", **facts).about(
                keyword
            )
    for question, argument in _arguments_to_try(program, visit, thing):
        if refusal := answers[question].refusal:
            call = program.parent[argument]
            if thing.path.startswith("sklearn"):
                facts = {"function": called(call), "argument": argument, "said": refusal}
                fault = Fault(
                    "InvalidParameterError", "rejected-argument", "" if call is node else "ahead", **facts
                )
                return fault.caused_by(argument).about(argument)
            exception, variant = ("OSError", "style") if called(call) == "use" else ("ValueError", "")
            written = argument.value if isinstance(argument, ast.keyword) else argument
            return Fault(exception, "unknown-colour", variant, name=written, near=repr(refusal)).about(
                argument
            )
    return None


def _missing(program: Program, node: ast.Attribute, thing: Thing, answer: Answer) -> Fault | None:
    data, is_called = data_of(thing.receiver), is_callee(program.scopes, node)
    if not isinstance(node.ctx, ast.Load) or node.attr.endswith("_") or (answer.is_open and not is_called):
        return None
    # Other libraries add their own methods to tables, arrays and axes.
    if "()" in thing.path and program.external.libraries - DATA_LIBRARIES - {"statsmodels", "IPython"}:
        return None
    # Without brackets, the name may be a column's or a row's.
    is_no_label = is_called or (data and data.form is Form.COLUMN and data.index == ())
    if data and is_no_label and thing.path.endswith(f"().{node.attr}"):
        for variant, names in section("misplaced").get(data.form.name.lower(), {}).items():
            if node.attr in names.split():
                fault = Fault("AttributeError", "column-method", variant, value=node.value, name=node.attr)
                return fault.about(thing.path)
    if data and data.form is not Form.ARRAY and not is_called:
        return thing.as_column if not answer.near or (thing.as_column and thing.as_column.variant) else None
    facts: Facts = {"value": node.value, "name": node.attr, "type": answer.owner, "near": answer.near}
    if "()" not in thing.path:
        variant = "module-near" if answer.near else "module"
    else:
        variant = "near" if answer.near else ""
    return Fault("AttributeError", "library-attribute", variant, **facts).about(thing.path)


def _arguments_to_try(program: Program, visit: Visit, thing: Thing) -> Iterator[tuple[str, ast.AST]]:
    """Yield the question for each constant argument that the library can test, with that argument."""
    call, path = visit.node, thing.path
    if not isinstance(call, ast.Call):
        return
    if path.endswith("style.use"):
        match call.args:
            case [ast.Constant(str(name)) as style] if re.fullmatch(r"[\w-]{1,40}", name):
                if program.external.libraries <= DATA_LIBRARIES:
                    yield f"{path} style {name!r}", style
        return
    # A model tests its options only when it is fitted.
    if path.startswith("sklearn") and thing.made and path.endswith(("().fit", "().fit_transform")):
        call, path = thing.made, path.partition("()")[0]
        if "set_params" in program.scopes.words:
            return
    elif not _DRAWING.fullmatch(path) and not (path.startswith("sklearn") and called(call)[:1].islower()):
        return
    for keyword in call.keywords:
        texts = {
            repr(each.constant) if each.is_constant else "" for each in program.flow.values_of(keyword.value)
        }
        text = texts.pop() if len(texts) == 1 else ""
        if not 0 < len(text) <= _LONGEST_VALUE or keyword.arg in (None, *program.scopes.assigned_attributes):
            continue
        is_colour = (
            keyword.arg in _COLOUR_OPTIONS and text[0] == "'" and not _NO_COLOUR_NAME.fullmatch(text[1:-1])
        )
        if is_colour or (path.startswith("sklearn") and "()" not in path):
            yield f"{path} {keyword.arg} {text}", keyword
