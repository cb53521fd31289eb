"""A crash on a table, an array or a model that inference foresees. The fault names the rule for its words."""

from collections.abc import Iterator

from causeline.core import Mistake
from causeline.sandbox.installed import Installed
from causeline.source.inference.faults import Fault
from causeline.source.program import Program
from causeline.stages.rules.faults import mistakes_of

FOLLOWS_DATA = True


def check(program: Program) -> Iterator[Mistake]:
    return mistakes_of(program, (visit for visit in program.failures(Fault) if not _versions(visit.error)))


def check_installed(program: Program, installed: Installed) -> Iterator[Mistake]:
    """Yield the crashes that only some versions of pandas have."""
    if visits := [visit for visit in program.failures(Fault) if _versions(visit.error)]:
        version = installed.major_version("pandas")
        yield from mistakes_of(program, (visit for visit in visits if version in _versions(visit.error)))


def _versions(error: Exception | None) -> range:
    return (isinstance(error, Fault) and error.pandas) or range(0)
