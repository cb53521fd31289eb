"""The rules stage: mistakes that can be read off the code.

Each module in `checks/` is one rule, whose words are in the catalogue. It has a function `check(program)`
that reads the code, `check_runs(program, runs)` that also reads the runs,
`check_installed(program, installed)` that asks about libraries, or several of these. It may set
`IS_GENERAL`, `OUTRANKS_TRACE`, `FOLLOWS_DATA` or `PREDICTS_ENDLESS_RUN`, which become `RuleMatch` fields.
"""

import importlib
import logging
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from types import ModuleType

from causeline.config.course import Assignment
from causeline.core import CancelledError, Mistake, UnavailableError
from causeline.core.candidate import Candidate, FileName, RuleMatch
from causeline.sandbox.installed import Installed
from causeline.source.program import Program
from causeline.source.queries import line_of
from causeline.stages.rules import checks
from causeline.stages.rules.constructs import violations
from causeline.stages.rules.runs import Runs
from causeline.stages.rules.shadowing import name_warning
from causeline.stages.syntax.parsed import Parsed

# Explaining one mistake may take a look at the whole program, and nobody reads so many.
_MOST_OF_A_RULE = 50
_AFTER_ALL = 10**9

_log = logging.getLogger(__name__)


@cache
def rule_modules() -> Sequence[ModuleType]:
    names = (f"{checks.__name__}.{module.name}" for module in pkgutil.iter_modules(checks.__path__))
    return list(map(importlib.import_module, names))


def apply_rules(parsed: Parsed, assignment: Assignment | None) -> list[Candidate]:
    """Return what the rules find, what violates the assignment, and any warning about the file's name."""
    parsed.program.flow  # noqa: B018 - a fault in the inference is the stage's, not each rule's in turn.
    candidates = _candidates(parsed, list(_matches("check", parsed.program)))
    if assignment:
        candidates += violations(assignment, parsed)
    if warning := name_warning(parsed.program.document, assignment):
        candidates.append(Candidate(warning, FileName()))
    return candidates


def apply_rules_to_runs(parsed: Parsed, runs: Runs) -> list[Candidate]:
    """Return what the rules find in runs of the program as it is written."""
    return _candidates(parsed, list(_matches("check_runs", parsed.program, runs)), was_seen=True)


def apply_rules_to_libraries(parsed: Parsed, installed: Installed) -> list[Candidate]:
    """Return what the rules find by asking about the libraries in the student's Python."""
    return _candidates(parsed, list(_matches("check_installed", parsed.program, installed)))


def _candidates(
    parsed: Parsed, found: Sequence[tuple[ModuleType, Mistake]], *, was_seen: bool = False
) -> list[Candidate]:
    return [
        Candidate(
            mistake,
            RuleMatch(
                # What was only seen comes after the rules that read the code, which name the misconception.
                moment=moment + _AFTER_ALL * (was_seen and getattr(module, "IS_GENERAL", False)),
                was_seen=was_seen,
                is_general=getattr(module, "IS_GENERAL", False),
                outranks_trace=getattr(module, "OUTRANKS_TRACE", False),
                follows_data=getattr(module, "FOLLOWS_DATA", False),
                is_on_repaired_line=parsed.rests_on_a_repair(mistake),
                predicts_endless_run=getattr(module, "PREDICTS_ENDLESS_RUN", False),
                undefined_name=str(mistake.facts["name"]) if mistake.rule == "undefined-name" else "",
            ),
        )
        for (module, mistake), moment in zip(found, _moments(parsed.program, found), strict=True)
    ]


def _matches(function: str, *arguments: object) -> Iterator[tuple[ModuleType, Mistake]]:
    """Yield what each rule that has the function finds with it. One rule's fault doesn't stop the others."""
    for module in (each for each in rule_modules() if hasattr(each, function)):
        try:
            for mistake in islice(getattr(module, function)(*arguments), _MOST_OF_A_RULE):
                yield module, mistake
        except (CancelledError, UnavailableError):
            raise
        except Exception:
            _log.exception("The rule in %s failed", module.__name__)


def _moments(program: Program, found: Sequence[tuple[ModuleType, Mistake]]) -> list[int]:
    """Return when the program would first meet each mistake, or else its line."""
    visits = list(enumerate(program.flow.visits))[::-1] if found else []
    failures = {program.document.node_span(visit.node): moment for moment, visit in visits if visit.error}
    lines = {line_of(visit.node, 0): moment for moment, visit in visits}
    return [failures.get(each.effect, lines.get(each.effect.line, len(visits))) for _, each in found]
