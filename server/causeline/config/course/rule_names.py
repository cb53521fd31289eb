"""The rules that a course file may name."""

from functools import cache

from causeline.core.spelling import near_word
from causeline.explain.catalogue import load_catalogue


@cache
def rule_names() -> tuple[str, ...]:
    return tuple(sorted({rule for rule, _ in load_catalogue("en").messages} - {"unexplained"}))


def known_rule(name: str) -> str:
    if name in rule_names():
        return name
    near = near_word(name, rule_names())
    remedy = f"write `{near}`" if near else "`causeline check --format json` names the rule of each finding"
    raise ValueError(f"is not the name of a rule; {remedy}")
