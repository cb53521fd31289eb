"""The rules' findings in a project's other files, as far as they bear on the checked one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.core import Label
from causeline.core.candidate import Candidate, RuleMatch
from causeline.sandbox import Run, Session
from causeline.source.project import Project
from causeline.source.queries import lines_at_work
from causeline.stages.rules import apply_rules, apply_rules_to_runs
from causeline.stages.rules.runs import Runs
from causeline.stages.syntax.parsed import Parsed

_MOST_FILES = 6


def apply_rules_elsewhere(project: Project, runs: Sequence[Run], session: Session) -> Iterator[Candidate]:
    """Yield what the rules find in the code of other files that the runs used. Tests are left alone."""
    reached = {
        line for run in runs for line in (*run.outcome.seen.lines, *(f.line for f in run.outcome.frames))
    }
    used = lines_at_work(project.program.scopes, reached)
    stops = {run.line for run in runs}
    files = [
        (part, program)
        for part, program in list(zip(project.document.parts, project.files, strict=False))[1:]
        if not used.isdisjoint(part.lines) and (not part.is_test or not stops.isdisjoint(part.lines))
    ]
    for part, program in sorted(files, key=lambda each: stops.isdisjoint(each[0].lines))[:_MOST_FILES]:
        parsed = Parsed((), program)
        for each in (
            *apply_rules(parsed, None),
            *apply_rules_to_runs(parsed, Runs(runs, session, program, part)),
        ):
            mistake = each.mistake.shifted(part.first_line - 1)
            if isinstance(each.evidence, RuleMatch) and mistake.effect.line in used:
                # A crash that no run met is that file's own affair, and so is a mere possibility.
                stands = mistake.is_error and mistake.label is Label.LOGIC_ERROR and not part.is_test
                yield Candidate(
                    replace(mistake, edits=()), replace(each.evidence, needs_a_failure=not stands)
                )
