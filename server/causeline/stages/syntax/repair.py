"""Finds what is wrong with one statement, by trying repairs until Python accepts one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from causeline.source.compiler import Rejection
from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip
from causeline.stages.syntax.objections import INVALID_SYNTAX, named_by
from causeline.stages.syntax.slips import (
    characters,
    commands,
    forms,
    habits,
    headers,
    names,
    newer,
    operators,
    quotes,
    values,
)
from causeline.stages.syntax.slips.small_edits import small_edit
from causeline.stages.syntax.tokens import names_in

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
    commands.command,
    habits.not_code,
    operators.foreign_comment,
    quotes.unreadable_text,
)
# The first that a trial confirms wins, so the more specific come first.
_SUSPECTED: tuple[_Diagnoser, ...] = (
    operators.broken_line,
    headers.else_slips,
    headers.missing_colon,
    quotes.apostrophe,
    names.print_without_brackets,
    newer.newer_syntax,
    operators.missing_comma_in_dictionary,
    habits.foreign_habit,
    forms.misused_form,
    names.keyword_as_name,
    names.declaration,
    names.misspelt_keyword,
    names.spaced_name,
    names.line_of_prose,
    operators.equals_for_comparison,
    values.leading_zero,
    headers.def_slips,
    headers.missing_keyword,
    values.assignment_target,
    values.argument_order,
    names.text_without_quotes,
    names.misspelt_inner_keyword,
    habits.word_for_sign,
    headers.for_slips,
    quotes.doubled_quotes,
    operators.two_statements,
    operators.missing_separator,
    operators.unfinished_line,
    operators.sign_out_of_place,
)
# The facts that quote the statement. So does `right`, beside a `left`.
_QUOTED = ("wrong", "left", "last", "sign", "text", "target", "name", "value", "key", "keyword")
_MOST_SLIPS = 4
_MOST_PROPOSALS = 50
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
    if (not steps or _is_vague(steps[0].slip)) and (slip := _named_by_python(fragment)):
        return FragmentRepair((slip,), None)
    if not steps:
        if evident := _evident(fragment):
            # No trial confirmed any of them, so report the plainest.
            slip = min(evident, key=lambda slip: slip.rule == "unclosed-quote" and slip.variant != "")
            return FragmentRepair((replace(slip, is_mechanical=False),), None)
        edits = islice(small_edit(fragment), trials)
        edit = next((slip for slip in edits if not fragment.patched(slip.patches).rejection), None)
        return FragmentRepair((edit or unexplained(fragment, fragment.rejection),), None)
    text = steps[-1].after.text
    is_guess = any(step.slip.is_guess for step in steps) or text.count("\n") != fragment.text.count("\n")
    # No later stage may see a name that the student never wrote.
    is_guess |= not names_in(text) <= names_in(fragment.text)
    return FragmentRepair(tuple(_reported(steps)), None if is_guess else text)


def unexplained(fragment: Fragment, rejection: Rejection | None) -> Slip:
    """Return the fallback slip: Python's own words, at the token where it gave up."""
    if rejection and rejection.is_too_deep:
        return Slip("nested-too-deeply", 0, fragment.last.end, ())
    token = fragment.at(min(fragment.stop, len(fragment.tokens) - 1))
    # Python's line numbers would be those of the statement on its own.
    facts = {"said": re.sub(r" (on|\(detected at) line \d+\)?", "", str(rejection)), "near": token.text}
    return Slip(INVALID_SYNTAX, token.start, max(token.end, 1), (), "near" if token.text else "", facts)


def _named_by_python(fragment: Fragment) -> Slip | None:
    if not (named := fragment.rejection and named_by(fragment.rejection)):
        return None
    rule, variant, facts = named
    token = fragment.at(min(fragment.stop, len(fragment.tokens) - 1))
    return Slip(rule, token.start, token.end, (), variant, facts, is_guess=True)


def _evident(fragment: Fragment) -> list[Slip]:
    for diagnoser in _EVIDENT:
        if slips := list(islice(diagnoser(fragment), _MOST_PROPOSALS)):
            return slips
    return []


def _search(fragment: Fragment, depth: int, trials: Iterator[int]) -> list[_Step]:
    """Return the steps that lead to a text which Python accepts. All depths share the same `trials`."""
    evident = _evident(fragment)
    slips = [slip for diagnoser in _NOT_CODE for slip in diagnoser(fragment)]
    if evident:
        slips += names.line_of_prose(fragment)
    if evident and evident[0].rule in ("wrong-punctuation", "unknown-character"):
        slips += names.text_without_quotes(fragment)
    elif evident and evident[0].rule == "unclosed-quote":
        slips = [slip for slip in slips if slip.rule != "broken-f-string"]
    suspected = evident or islice((slip for find in _SUSPECTED for slip in find(fragment)), _MOST_PROPOSALS)
    failed: list[_Step] = []
    vague: list[_Step] = []
    for _, slip in zip(trials, chain(slips, suspected), strict=False):
        step = _Step(slip, fragment, fragment.patched(slip.patches))
        if not step.after.rejection:
            if not _is_vague(slip):
                return [step]
            vague = [step]
            break
        # A guess that doesn't work is no ground to build on.
        if depth > 1 and (evident or not slip.is_guess):
            failed.append(step)
    for step in failed[:3]:
        rest = _search(step.after, depth - 1, trials)
        # Several sure slips tell more than one vague one, but a further guess doesn't.
        is_better = not vague or not any(each.slip.is_guess for each in rest)
        if rest and is_better and (evident or not _is_vague(rest[0].slip)):
            return [step, *rest]
    return vague


def _is_vague(slip: Slip) -> bool:
    """Whether a slip's repair would fit nearly any text, and so confirms no repair before it."""
    return slip.rule in ("missing-operator", "missing-value", "stray-sign", "unfinished-line")


def _reported(steps: list[_Step]) -> Iterator[Slip]:
    """Yield the steps' slips up to the first guess, as later ones may only result from that guess.

    One that would quote what an earlier step put in is left out.
    """
    seen, written, has_only_look_alikes = set(), steps[0].before.text, True
    for step in steps:
        slip = step.slip
        start, end = step.before.original(slip.start, slip.end)
        if slip.rule not in seen and (has_only_look_alikes or _quotes_only(written, step)):
            patches = [Patch(*step.before.original(c.start, c.end), c.text) for c in slip.patches]
            yield replace(slip, start=start, end=end, patches=patches)
        seen.add(slip.rule)
        has_only_look_alikes &= slip.rule in ("wrong-punctuation", "invisible-character")
        if slip.is_guess:
            return


def _quotes_only(written: str, step: _Step) -> bool:
    """Whether all that a step's message quotes, and the token at which it points, are in `written`."""
    slip = step.slip
    keys = (*_QUOTED, "right") if "left" in slip.facts else _QUOTED
    quoted = [str(slip.facts[key]) for key in keys if key in slip.facts]
    marked = [token.text for token in step.before.tokens if token.start == slip.start]
    return slip.is_mechanical or all(each.lower() in written.lower() for each in (*quoted, *marked))
