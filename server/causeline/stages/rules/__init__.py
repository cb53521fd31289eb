"""The rules stage: mistakes that can be read off the code.

Each module in `checks/` is one rule, with a function `check(program)`. Its words are in the catalogue.
"""

import importlib
import logging
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from types import ModuleType

from causeline.core.document import Span
from causeline.core.mistake import Mistake
from causeline.core.taxonomy import Label
from causeline.source.program import Program
from causeline.stages.rules import checks
from causeline.stages.syntax.parsed import Parsed

# Explaining one mistake may take a look at the whole program, and nobody reads so many.
_MOST_OF_A_RULE = 50
_log = logging.getLogger(__name__)


@cache
def rule_modules() -> Sequence[ModuleType]:
    """Those that name a misconception first, then the `IS_GENERAL` ones, which explain whatever is left."""
    names = (f"{checks.__name__}.{module.name}" for module in pkgutil.iter_modules(checks.__path__))
    return sorted(
        map(importlib.import_module, names), key=lambda module: getattr(module, "IS_GENERAL", False)
    )


def apply_rules(parsed: Parsed) -> list[Mistake]:
    """One mistake for each cause, crashes first and in the order that the program would meet them."""
    program = parsed.program
    kept: list[Mistake] = []
    lines, causes = set(parsed.repaired_lines), set[object]()
    first_explained: dict[Span, Mistake] = {}
    for mistake in _all_mistakes(program):
        first_explained.setdefault(mistake.effect, mistake)
    for mistake in _in_order_met(program, list(first_explained.values())):
        if (
            mistake.effect.line in lines
            or mistake.cause.line in parsed.repaired_lines
            or mistake.cause in causes
        ):
            continue
        kept.append(mistake)
        lines.add(mistake.effect.line)
        causes.add(mistake.cause)
    return kept


def _all_mistakes(program: Program) -> Iterator[Mistake]:
    for module in rule_modules():
        try:
            yield from islice(module.check(program), _MOST_OF_A_RULE)
        except Exception:
            _log.exception("The rule in %s failed", module.__name__)


def _in_order_met(program: Program, mistakes: list[Mistake]) -> list[Mistake]:
    if len(mistakes) < 2:
        return mistakes
    visits = list(reversed(list(enumerate(program.flow.visits))))
    failures = {program.document.node_span(visit.node): moment for moment, visit in visits if visit.error}
    lines = {getattr(visit.node, "lineno", 0): moment for moment, visit in visits}

    def order(mistake: Mistake) -> tuple[bool, int]:
        moment = failures.get(mistake.effect, lines.get(mistake.effect.line, len(visits)))
        return mistake.label is Label.LOGIC_ERROR, moment

    return sorted(mistakes, key=order)
