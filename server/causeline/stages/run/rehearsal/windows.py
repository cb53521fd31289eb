"""Rehearsing a turtle or tkinter program: where it reads typed text, and whose fault a crash is."""

import ast
from collections.abc import Iterator

from causeline.source.queries import called, called_method, line_of, name_quoted_in
from causeline.source.windows import QUESTIONS, is_miscalled, placing_call, reads_a_box, uses_a_window
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.shape import Shape, Use
from causeline.stages.run.rehearsal.uses import UseTracker

_NUMERIC = ("numinput", "askinteger", "askfloat", "IntVar", "DoubleVar")
_GONE = ("invalid command name", "bad window path name", "has been destroyed")


def window_sites(tracker: UseTracker) -> Iterator[tuple[ast.Call, Shape]]:
    """Yield each call that reads a dialog or a box, with its shape. All that read one box share theirs."""
    nodes = tracker.scopes.placed if uses_a_window(tracker.scopes) else []
    stores = (node for node in nodes if isinstance(node, ast.Assign) and called(node.value) in _NUMERIC)
    numeric = {ast.unparse(target) for store in stores for target in store.targets}
    shapes: dict[object, Shape] = {}
    sites = []
    for node in nodes:
        if isinstance(node, ast.Call) and (called(node) in QUESTIONS or reads_a_box(node)):
            box = ast.unparse(node.func).removesuffix(".get") if reads_a_box(node) else node
            is_number = box in numeric or called(node) in _NUMERIC
            shape = shapes.setdefault(box, Shape(uses={Use.WHOLE_NUMBER} if is_number else set()))
            sites.append((node, tracker.shape_of(node, shape)))
    for shape in shapes.values():
        # Leaving a box empty is tried by nobody first, and a number is good text too.
        shape.compared = [value for value in shape.compared if value != ""]
        shape.uses.update([] if shape.compared or shape.uses - {Use.OPAQUE} else [Use.ARITHMETIC])
    yield from sites


def is_from_closing(case: Case) -> bool:
    """Whether the program only went on drawing after its window was closed, which is how games end."""
    window = case.run.outcome.window
    return bool(window and (window.was_closed or (window.gesture and case.is_a("Terminator"))))


def is_miswired(case: Case) -> bool:
    """Whether a callback can't take what it is given, or a widget's variable holds the result of `pack`."""
    if not case.run.outcome.window:
        return False
    is_none = "NoneType" in case.crash.message
    return is_miscalled(case.node, case.crash.message) or (
        is_none and any(placing_call(case.scopes, part) for part in case.parts())
    )


def fault_in_window(case: Case) -> Fault | None:
    """Return the fault for a crash that may come from what was pressed, or None to judge it as any other."""
    window = case.run.outcome.window
    if not window:
        return None
    if case.is_a("TclError", "TurtleGraphicsError"):
        return _fault_for_refusal(case, window.was_blind)
    if not window.gestures and not window.was_blind:
        return None
    if "NoneType" in case.crash.message or _is_set_by_another_callback(case):
        return Fault.GUESS
    is_about_code = case.is_a("NameError", "TypeError", "AttributeError")
    return Fault.GUESS if window.was_blind and not is_about_code else None


def _fault_for_refusal(case: Case, was_blind: bool) -> Fault:
    message = case.crash.message
    if any(words in message for words in _GONE):
        calls = (
            node for node in ast.walk(case.scopes.frame_of(case.node)) if called_method(node) == "destroy"
        )
        is_own_doing = any(case.has_run(call) and line_of(call) < line_of(case.node) for call in calls)
        return Fault.IF_OFTEN if is_own_doing else Fault.GUESS
    texts = (
        node.value for node in case.parts() if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    if (
        "unknown option" in message
        or "geometry manager" in message
        or any(text and text in message for text in texts)
    ):
        return Fault.IF_ALWAYS
    is_quoted = any(word in message for word in case.given.split())
    return Fault.GUESS if was_blind or case.uses_a_guess or is_quoted else Fault.IF_OFTEN


def _is_set_by_another_callback(case: Case) -> bool:
    """Whether a missing name would be there had the buttons been pressed in the order that is meant."""
    if case.is_a("AttributeError"):
        return case.crash.message.rpartition(" ")[2].strip("'") in case.scopes.own_attributes
    variable = case.scopes.variable.get(name_quoted_in(case.crash.message, case.parts()) or case.node)
    return case.crash.exception == "NameError" and variable is not None
