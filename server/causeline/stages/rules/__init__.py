"""The rules stage: mistakes that can be read off the code.

Each module in `checks/` is one rule, with a function `check(program)`. Its words are in the catalogue. One
that sets `IS_GENERAL` gives way to any other that explains the same place.
"""

import importlib
import logging
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from types import ModuleType

from causeline.config.course import Assignment
from causeline.core.candidate import Candidate, FileName, RuleMatch
from causeline.core.mistake import Mistake
from causeline.source.program import Program
from causeline.stages.rules import checks
from causeline.stages.rules.constructs import violations
from causeline.stages.rules.shadowing import name_warning
from causeline.stages.syntax.parsed import Parsed

# Explaining one mistake may take a look at the whole program, and nobody reads so many.
_MOST_OF_A_RULE = 50

_log = logging.getLogger(__name__)


@cache
def rule_modules() -> Sequence[ModuleType]:
    names = (f"{checks.__name__}.{module.name}" for module in pkgutil.iter_modules(checks.__path__))
    return list(map(importlib.import_module, names))


def apply_rules(parsed: Parsed, assignment: Assignment | None) -> list[Candidate]:
    """Return what the rules find, what violates the assignment, and any warning about the file's name."""
    found = list(_matches(parsed.program))
    candidates = [
        Candidate(
            mistake,
            RuleMatch(
                moment=moment,
                is_general=getattr(module, "IS_GENERAL", False),
                is_on_repaired_line=bool({mistake.cause.line, mistake.effect.line} & parsed.repaired_lines),
                predicts_endless_run=mistake.rule == "endless-loop",
                undefined_name=str(mistake.facts["name"]) if mistake.rule == "undefined-name" else "",
            ),
        )
        for (module, mistake), moment in zip(found, _moments(parsed.program, found), strict=True)
    ]
    if assignment:
        candidates += violations(assignment, parsed)
    if warning := name_warning(parsed.program.document, assignment):
        candidates.append(Candidate(warning, FileName()))
    return candidates


def _matches(program: Program) -> Iterator[tuple[ModuleType, Mistake]]:
    program.flow  # noqa: B018 - a fault in the inference is the stage's, not that of each rule in turn.
    for module in rule_modules():
        try:
            for mistake in islice(module.check(program), _MOST_OF_A_RULE):
                yield module, mistake
        except Exception:
            _log.exception("The rule in %s failed", module.__name__)


def _moments(program: Program, found: Sequence[tuple[ModuleType, Mistake]]) -> list[int]:
    """Return when the program would first meet each mistake, or else its line."""
    visits = list(enumerate(program.flow.visits))[::-1] if found else []
    failures = {program.document.node_span(visit.node): moment for moment, visit in visits if visit.error}
    lines = {getattr(visit.node, "lineno", 0): moment for moment, visit in visits}
    return [failures.get(each.effect, lines.get(each.effect.line, len(visits))) for _, each in found]
