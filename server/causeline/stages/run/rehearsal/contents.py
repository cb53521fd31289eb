"""Decides who is at fault for a ValueError, or a broken format string, on guessed input."""

import ast
import re

from causeline.source.inference.values import item_of
from causeline.source.queries import has_starred, is_call_of
from causeline.stages.run.rehearsal.case import Case, Fault
from causeline.stages.run.rehearsal.shape import Use

_NOT_A_NUMBER = re.compile(r"""(?:invalid literal|could not convert).*?: b?['"](.*)['"]$""")
_BROKEN_TEMPLATE = re.compile(r"incomplete format|unsupported format character|Replacement index|Single '")
_NUMBERS = (Use.WHOLE_NUMBER, Use.DECIMAL_NUMBER)


def has_a_broken_template(case: Case) -> bool:
    """Whether the program's own format string fails in `%` or `format`, whatever is put into it."""
    match case.node:
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return bool(_BROKEN_TEMPLATE.match(case.crash.message))
        case ast.Call(ast.Attribute(ast.Constant(str() as text), "format"), _, keywords):
            lacks_a_name = case.is_a("KeyError") and "{" + case.crash.message.strip("'") in text
            is_spelt_out = all(keyword.arg for keyword in keywords) and not has_starred(case.parts())
            return is_spelt_out and (lacks_a_name or bool(_BROKEN_TEMPLATE.match(case.crash.message)))
    return False


def fault_for_content(case: Case) -> Fault:
    if found := _NOT_A_NUMBER.match(case.crash.message):
        return _fault_for_number(case, found[1])
    if case.crash.message.startswith("Unknown format code") and not case.are_kinds_guessed:
        return Fault.IF_ALWAYS
    match case.node:
        case ast.Call(ast.Attribute(items, "remove" | "index"), [wanted, *_]):
            return _fault_for_search(case, items, wanted)
    loop = case.scopes.statement_of(case.node)
    if "unpack" in case.crash.message and isinstance(loop, ast.For) and case.is_a_guessed_dict(loop.iter):
        return Fault.LIKELY  # A loop over a dictionary gives its keys alone.
    return Fault.GUESS if case.uses_a_guess and not is_call_of(case.node, "range") else Fault.IF_OFTEN


def _fault_for_number(case: Case, text: str) -> Fault:
    """Return the fault when `int` or `float` can't convert `text`."""
    separators = case.guessed.separators
    if text in separators:
        return Fault.LIKELY  # It converts the very separator that it splits at.
    is_rejoined = any(getattr(part, "attr", "") == "join" for part in case.parts())
    if is_rejoined and any(separator in text for separator in separators):
        return Fault.IF_OFTEN
    # Where only numbers are typed, an empty text must have been made by the program.
    is_all_numbers = all(
        not shape.uses.isdisjoint(_NUMBERS) and not shape.parts for shape in case.guessed.shapes
    )
    if is_all_numbers and not text and not case.uses_a_guess:
        return Fault.IF_OFTEN
    return Fault.GUESS if set(text.casefold()) <= {*case.given.casefold(), "\\", "n"} else Fault.IF_OFTEN


def _fault_for_search(case: Case, items: ast.expr, wanted: ast.expr) -> Fault:
    """Return the fault when `remove` or `index` finds nothing. Real input may hold what a guess lacks."""
    if not case.uses_a_guess:
        return Fault.IF_OFTEN
    if _is_no_text_among_texts(case):
        return Fault.PROGRAM
    match wanted:
        case ast.Constant(str() as text) if isinstance(items, ast.Name) and f"{items.id}[" in text:
            return Fault.LIKELY  # Code in quotes.
    return Fault.GUESS


def _is_no_text_among_texts(case: Case) -> bool:
    """Whether a list of texts is searched for something that is known not to be text."""
    visits = case.guessed.flow.visits_of.get(case.node, ())
    receivers = [visit.operands[0].receiver for visit in visits if visit.operands]
    are_texts = bool(receivers) and all(each and item_of(each).kind is str for each in receivers)
    kinds = {visit.operands[1].kind for visit in visits if len(visit.operands) > 1}
    return are_texts and bool(kinds) and kinds.isdisjoint({str, None})
