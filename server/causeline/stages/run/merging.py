"""Setting what the rules read off the code against what really happened."""

from collections.abc import Sequence
from dataclasses import replace

from causeline.core.mistake import Certainty, Mistake
from causeline.core.taxonomy import Label
from causeline.stages.run.observing import Observations

_READ_OFF_THE_CODE = (Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR, Label.RECURSION_ERROR)


def merge(read: Sequence[Mistake], seen: Sequence[Mistake], observed: Observations) -> list[Mistake]:
    """What was seen comes first. Where a rule foresaw it, the two become one finding."""
    unconfirmed, merged = list(read), []
    for mistake in seen:
        foreseen = next((rule for rule in unconfirmed if _foresees(rule, mistake)), None)
        if foreseen:
            unconfirmed.remove(foreseen)
        merged.append(_confirmed(foreseen, mistake) if foreseen else mistake)
    lines = {
        place.line for mistake in merged for place in (mistake.cause, mistake.effect) if mistake.exception
    }
    rest = [_weighed(rule, observed) for rule in unconfirmed if rule.effect.line not in lines]
    return merged + rest


def without_rules(
    mistakes: Sequence[Mistake], rules_off: Sequence[str], plain: Sequence[Mistake] = ()
) -> list[Mistake]:
    """A failure that really happened stays, as the `plain` mistake on its line."""
    on_line = {mistake.effect.line: mistake for mistake in reversed(plain)}
    kept = (on_line.get(each.effect.line) if each.rule in rules_off else each for each in mistakes)
    return list(filter(None, kept))


def _foresees(rule: Mistake, seen: Mistake) -> bool:
    if rule.label is not seen.label:
        return False
    if rule.label is Label.LOGIC_ERROR:
        return (rule.rule == "endless-loop") == (seen.rule == "endless-run")
    if rule.rule == "undefined-name":
        return f"'{rule.facts['name']}'" in (seen.exception or "")
    return rule.label is Label.RECURSION_ERROR or seen.effect.line in (rule.effect.line, rule.cause.line)


def _confirmed(rule: Mistake, seen: Mistake) -> Mistake:
    """A traced value tells more than a rule can. Of names and recursions, the code tells more."""
    is_traced = seen.exception and seen.rule != "crash"
    if is_traced and rule.label not in _READ_OFF_THE_CODE:
        return replace(seen, certainty=Certainty.PROVEN)
    calls = seen.calls or rule.calls
    return replace(
        rule,
        certainty=Certainty.PROVEN,
        notes=seen.notes,
        calls=calls,
        exception=seen.exception,
        hint=seen.hint,
    )


def _weighed(rule: Mistake, observed: Observations) -> Mistake:
    # A name with no value fails whenever it is reached, though the rest of its line may run without it.
    could_be_refuted = rule.label not in (Label.LOGIC_ERROR, *_READ_OFF_THE_CODE)
    is_refuted = could_be_refuted and rule.effect.line in observed.sound_lines
    return replace(rule, certainty=Certainty.POSSIBLE) if observed.has_passed_all or is_refuted else rule
