"""Our side of the harness: what the reference does with many inputs, and which of them each mutant fails."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from typing import Any

from causeline.instructor.testgen.example import Input
from causeline.sandbox.session import Session

_SECONDS_A_JOB = 20.0
_MOST_JOBS = 3
_OUTPUT = 32 << 20


@dataclass(frozen=True)
class Answer:
    """`jumps` are from line to line, and `unread` counts the words of input that were left over."""

    ending: str
    stdout: str = ""
    returned: str = ""
    steps: int = 0
    jumps: frozenset[tuple[int, int]] = frozenset()
    unread: int = 0

    @property
    def has_finished(self) -> bool:
        return self.ending == "finished"

    @property
    def lines(self) -> frozenset[int]:
        return frozenset(line for _, line in self.jumps)


@dataclass(frozen=True)
class Expectation:
    input: Input
    stdout: str | None
    returns: str | None
    steps: int


def results(session: Session, inputs: Sequence[Input], steps: int, seconds: float) -> list[Answer]:
    """Of the session's own program, which may take so many steps and seconds on each."""
    cases = [{**asdict(each), "steps": steps, "seconds": seconds} for each in inputs]
    replies = _ask(session, len(cases), lambda done: ([session.job.source], cases[done:]), None)
    return [
        Answer(**{**reply, "jumps": frozenset(map(tuple, reply["jumps"]))}) if reply else Answer("slow")
        for reply in replies
    ]


def failures(
    session: Session, programs: Sequence[str], expected: Sequence[Expectation], settling: int, seconds: float
) -> list[frozenset[int] | None]:
    """For each program, the expectations that it fails, or None if it brought the harness down.

    A program that fails one of the first `settling` is tried no further.
    """
    cases = [{**asdict(each), **asdict(each.input), "seconds": seconds} for each in expected]
    replies = _ask(session, len(programs), lambda done: (programs[done:], cases), settling)
    return [None if reply is None else frozenset(reply) for reply in replies]


def _ask(
    session: Session,
    count: int,
    rest: Callable[[int], tuple[Sequence[str], Sequence[object]]],
    settling: int | None,
) -> list[Any]:
    source = files(__package__).joinpath("harness.py").read_text(encoding="utf-8")
    job = session.job
    limits = replace(job.limits, seconds=max(_SECONDS_A_JOB, job.limits.seconds), output=_OUTPUT)
    replies: list[Any] = []
    for _ in range(_MOST_JOBS):
        if len(replies) >= count:
            break
        programs, cases = rest(len(replies))
        request = {"programs": programs, "cases": cases, "settling": settling}
        stdin = json.dumps({**request, "prelude": job.prelude, "prompts": job.echo_prompts})
        output = session.run(source=source, prelude="", stdin=stdin, limits=limits).outcome.stdout
        for line in output.split("\n")[:-1]:
            try:
                replies.append(json.loads(line))
            except ValueError:  # The program wrote to the descriptor itself.
                return (replies + [None] * count)[:count]
        replies.append(None)  # for the one that ended the job, if any did
    return (replies + [None] * count)[:count]
