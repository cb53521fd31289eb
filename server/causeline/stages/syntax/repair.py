"""Finds what is wrong with one statement, by trying repairs until Python accepts one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from causeline.source.compiler import Rejection
from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip
from causeline.stages.syntax.slips import characters, headers, names, operators, quotes, values

_Diagnoser = Callable[[Fragment], Iterator[Slip]]

# What these see is wrong whatever else is, and spoils the tokens for every diagnoser after them.
_EVIDENT: tuple[_Diagnoser, ...] = (
    characters.odd_characters,
    quotes.unclosed_quote,
    operators.stray_backslash,
    headers.block_braces,
    characters.unpaired_bracket,
)
# These see that a stretch is no code at all, so nothing inside it is evident.
_NOT_CODE: tuple[_Diagnoser, ...] = (
    operators.foreign_comment,
    names.line_of_prose,
    quotes.unreadable_text,
)
# The first that a trial confirms wins, so the more specific come first.
_SUSPECTED: tuple[_Diagnoser, ...] = (
    headers.else_slips,
    headers.for_slips,
    headers.missing_colon,
    quotes.apostrophe,
    names.print_without_brackets,
    names.keyword_as_name,
    names.declaration,
    names.misspelt_keyword,
    operators.foreign_operator,
    operators.equals_for_comparison,
    values.leading_zero,
    headers.def_slips,
    headers.missing_keyword,
    values.assignment_target,
    values.argument_order,
    names.text_without_quotes,
    quotes.doubled_quotes,
    operators.two_statements,
    operators.missing_separator,
    operators.unfinished_line,
    operators.sign_out_of_place,
)
_MOST_SLIPS = 4
_MOST_PROPOSALS = 40
_MOST_TRIALS = 150
_FEWEST_TRIALS = 6
_CHARACTERS_TO_TRY = 100_000


@dataclass(frozen=True)
class FragmentRepair:
    """A statement's slips, placed in its original text, and its new text unless that would be a guess."""

    slips: tuple[Slip, ...]
    text: str | None


@dataclass(frozen=True)
class _Step:
    slip: Slip
    before: Fragment
    after: Fragment


def repair_fragment(fragment: Fragment) -> FragmentRepair:
    if fragment.rejection and fragment.rejection.is_too_deep:
        return FragmentRepair((unexplained(fragment, fragment.rejection),), None)
    trials = min(max(_CHARACTERS_TO_TRY // len(fragment.text), _FEWEST_TRIALS), _MOST_TRIALS)
    steps = _search(fragment, _MOST_SLIPS, iter(range(trials)))
    if not steps:
        if evident := _evident(fragment):
            # No trial confirmed any of them, so report the plainest.
            slip = min(evident, key=lambda slip: slip.rule == "unclosed-quote" and slip.variant != "")
            return FragmentRepair((replace(slip, is_mechanical=False),), None)
        return FragmentRepair((unexplained(fragment, fragment.rejection),), None)
    text = steps[-1].after.text
    is_guess = any(step.slip.is_guess for step in steps) or text.count("\n") != fragment.text.count("\n")
    return FragmentRepair(tuple(_reported(steps)), None if is_guess else text)


def unexplained(fragment: Fragment, rejection: Rejection | None) -> Slip:
    """Return the fallback slip: Python's own words, at the token where it gave up."""
    if rejection and rejection.is_too_deep:
        return Slip("nested-too-deeply", 0, fragment.last.end, ())
    token = fragment.at(min(fragment.stop, len(fragment.tokens) - 1))
    message = rejection.message if rejection else ""
    # Python's line numbers would be those of the statement on its own.
    variant = "near" if message == "invalid syntax" or " line " in message else ""
    facts = {"message": message, "near": token.text}
    return Slip("invalid-syntax", token.start, max(token.end, 1), (), variant, facts)


def _evident(fragment: Fragment) -> list[Slip]:
    for diagnoser in _EVIDENT:
        if slips := list(islice(diagnoser(fragment), _MOST_PROPOSALS)):
            return slips
    return []


def _search(fragment: Fragment, depth: int, trials: Iterator[int]) -> list[_Step]:
    """Return the steps that lead to a text which Python accepts. All depths share the same `trials`."""
    evident = _evident(fragment)
    slips = [slip for diagnoser in _NOT_CODE for slip in diagnoser(fragment)]
    if evident and evident[0].rule in ("wrong-punctuation", "unknown-character"):
        slips += names.text_without_quotes(fragment)
    elif evident and evident[0].rule == "unclosed-quote":
        slips = [slip for slip in slips if slip.rule != "broken-f-string"]
    slips += evident or islice((slip for find in _SUSPECTED for slip in find(fragment)), _MOST_PROPOSALS)
    failed = []
    for slip, _ in zip(slips, trials, strict=False):
        step = _Step(slip, fragment, fragment.patched(slip.patches))
        if not step.after.rejection:
            return [step]
        # A guess that doesn't work is no ground to build on.
        if depth > 1 and (evident or not slip.is_guess):
            failed.append(step)
    for step in failed[:3]:
        rest = _search(step.after, depth - 1, trials)
        if rest and (evident or not _is_vague(rest[0].slip)):
            return [step, *rest]
    return []


def _is_vague(slip: Slip) -> bool:
    """Whether a slip's repair would fit nearly any text, and so confirms no repair before it."""
    return slip.rule in ("missing-operator", "missing-value", "stray-sign", "unfinished-line")


def _reported(steps: list[_Step]) -> Iterator[Slip]:
    """Yield the steps' slips up to the first guess, as later ones may only result from that guess."""
    seen = set()
    for step in steps:
        slip = step.slip
        if slip.rule not in seen:
            start, end = step.before.original(slip.start, slip.end)
            patches = [Patch(*step.before.original(c.start, c.end), c.text) for c in slip.patches]
            yield replace(slip, start=start, end=end, patches=patches)
        seen.add(slip.rule)
        if slip.is_guess:
            return
