"""Makes mutants of the reference, and runs it and them on many inputs, as batches of the sandbox."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from causeline.config.course import CourseTest
from causeline.instructor.testgen.example import Input
from causeline.sandbox import Batch, Ending, Job, Outcome, Session, Watch
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.mutations.values import value_changes
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.model.bundle import ModelError, read_manifest, shipped_folder
from causeline.stages.run.attempt import job_for, passes

_LONGEST_OUTPUT = 4000  # bytes
_MOST_OVERRUNS = 2
# How much the slips that students make often are preferred. At 1, the rare kinds would never be drawn.
_PREFERENCE = 0.7


def results(
    session: Session, inputs: Sequence[Input | CourseTest], steps: int, seconds: float
) -> list[Outcome]:
    """Return the reference's outcome on each input. It may take so many steps and seconds on each."""
    like = session.job
    tests = (
        each if isinstance(each, CourseTest) else CourseTest.model_construct(**vars(each)) for each in inputs
    )
    jobs = [job_for(test, like) for test in tests]
    batch = Batch([like.source], [_limited(job, steps, seconds) for job in jobs])
    return session.runner.run_batch(batch, session.cancel)[0]


def failures(
    session: Session, sources: Sequence[str], tests: Sequence[tuple[CourseTest, int]], seconds: float
) -> list[set[int]]:
    """Return for each source the numbers of the tests that it fails. Each test comes with its most steps.

    A source is tried no further once two limits or guards stop it. A lost or blocked run counts neither way.
    """
    jobs = [_limited(job_for(test, session.job), steps, seconds) for test, steps in tests]
    return [
        {
            number
            for number, outcome in enumerate(outcomes)
            if outcome.ending not in (Ending.LOST, Ending.BLOCKED) and not passes(tests[number][0], outcome)
        }
        for outcomes in session.runner.run_batch(Batch(sources, jobs, _MOST_OVERRUNS), session.cancel)
    ]


def _limited(job: Job, steps: int, seconds: float) -> Job:
    limits = replace(job.limits, seconds=seconds, output=_LONGEST_OUTPUT)
    return replace(job, watch=Watch(steps=steps, coverage=True), limits=limits)


def mutants(source: str, wanted: int, random: Random) -> dict[str, str]:
    """Return the sources of up to `wanted` mutants, each with its kind of slip."""
    program = Program.of_valid(source)
    changes = [
        change
        for line in sorted(program.nodes_on)
        for node in program.nodes_on[line]
        for find in (sign_changes, value_changes, statement_changes)
        for change in find(program, node)
    ]

    kinds = _edit_kinds()
    rarest = min(kinds.values(), default=0.0)

    def turn(change: Mutation) -> float:
        return random.expovariate(change.share * math.exp(_PREFERENCE * kinds.get(change.kind, rarest)))

    found: dict[str, str] = {}
    for change in sorted(changes, key=turn):
        if len(found) == wanted:
            break
        if (mutant := change.applied_to(source)) != source and _compiles(mutant):
            found[mutant] = change.kind
    return found


def _edit_kinds() -> dict[str, float]:
    """Return the logarithm of each kind's chance. Without the model, all kinds are alike."""
    try:
        return read_manifest(shipped_folder()).edit_kinds
    except ModelError:
        return {}


def _compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
