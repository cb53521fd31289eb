"""Shows the generated tests, and lets the instructor drop some."""

import argparse
import ast
import re
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from causeline import Assignment
from causeline.cli.terminal import has_keyboard, say
from causeline.config.course import CourseError, CourseTest
from causeline.core import counted
from causeline.instructor.places import has_test_files
from causeline.instructor.testgen import Generation
from causeline.instructor.testgen.unreached import lines_of, unreached
from causeline.source.queries import is_main_guard

_QUESTION = (
    "Does each input keep to its exercise's rules? "
    "Type y to write the pack, the numbers of tests to drop, or n to stop: "
)


@dataclass(frozen=True)
class Proposal:
    """One assignment's generated tests. They are numbered through the whole course, here from `first`."""

    assignment: Assignment
    generation: Generation
    first: int
    reference: str = ""
    reached: frozenset[int] = frozenset()
    """The lines of the reference's source that the instructor's own tests reach."""

    def unreached(self, dropped: Collection[int] = ()) -> list[str]:
        """Return the lines to print on the parts of the reference that no test reaches, if there are any."""
        kept = (each.lines for n, each in enumerate(self.generation.tests, self.first) if n not in dropped)
        found = unreached(ast.parse(self.reference), self.reached.union(*kept))
        # No test is meant to reach what is under the guard of a file that they import.
        is_imported = self.assignment.imported or has_test_files(self.assignment)
        stretches = sorted(
            (part[0].lineno, lines_of(part[-1])[-1])
            for owner, part in found
            if not (is_imported and is_main_guard(owner))
        )
        code = self.reference.split("\n")
        listed = [
            f"    {f'line {a}' if a == b else f'lines {a}-{b}'}: {code[a - 1].strip()}" for a, b in stretches
        ]
        heading = f"  No test in the pack reaches these lines of {self.assignment.reference}:"
        return [heading, *listed] if listed else []

    def without(self, dropped: Collection[int]) -> Assignment:
        kept = (each.test for n, each in enumerate(self.generation.tests, self.first) if n not in dropped)
        return self.assignment.model_copy(update={"tests": (*self.assignment.tests, *kept)})

    def catch(self, dropped: Collection[int] = ()) -> str:
        generation = self.generation
        kept = (each.caught for n, each in enumerate(generation.tests, self.first) if n not in dropped)
        own = generation.caught_by_examples
        yours = "your tests outside test files" if has_test_files(self.assignment) else "your tests"
        return (
            f"Of {counted(generation.mutants, 'mutant')} (copies of the reference with one slip), "
            f"{yours} catch {len(own)}, and {len(own.union(*kept))} with these."
        )


def numbers(text: str) -> frozenset[int]:
    words = re.split(r"[\s,，]+", text.strip(" ,，\n"))
    if not all(word.isdecimal() and len(word) < 9 for word in words):
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a list of tests' numbers, such as 2,5")
    return frozenset(map(int, words))


def listed_values(generation: Generation) -> str:
    return "; ".join(f"{position} = {kind}" for position, kind in enumerate(generation.values, 1))


def show(proposal: Proposal) -> None:
    generation = proposal.generation
    say(proposal.assignment.name)
    if generation.values:
        say(f"  Its values: {listed_values(generation)}")
    if not generation.tests:
        say(f"  No test was generated. {generation.obstacle}".rstrip(), *proposal.unreached(), "")
        return
    for number, each in enumerate(generation.tests, proposal.first):
        beyond = len(each.caught - generation.caught_by_examples)
        say(f"  Test {number}" + (f", catches {counted(beyond, 'mutant')} that yours miss" if beyond else ""))
        say(*_lines(each.test))
        if each.departures:
            say(f"    check:   unlike the examples, it has {' and '.join(each.departures)}")
    say(f"  {proposal.catch()}", *proposal.unreached(), "")


def _lines(test: CourseTest) -> Iterator[str]:
    if test.arguments:
        yield f"    {'args:':<9}{shlex.join(test.arguments)}"
    for key in ("stdin", "call", "code", "returns", "stdout"):
        text = getattr(test, key)
        if text or (key == "stdout" and text is not None):
            for index, line in enumerate((text.removesuffix("\n") or "(nothing)").split("\n")):
                yield f"    {'' if index else f'{key}:':<9}{line}"


def approved(
    proposals: Sequence[Proposal], dropped: frozenset[int], *, is_agreed: bool
) -> tuple[Assignment, ...] | None:
    """Return the assignments with the approved tests added, or None if the instructor declines."""
    total = sum(len(each.generation.tests) for each in proposals)
    if complaint := _unknown(dropped, total):
        raise CourseError(f"Nothing was written. {complaint}")
    _tell_dropped(proposals, dropped)
    while not is_agreed and len(dropped) < total:
        if not has_keyboard():
            raise CourseError(
                "Nothing was written: there is no terminal on which to approve these tests. "
                "To accept them, add --yes; to leave some out, add --drop with their numbers too."
            )
        print(_QUESTION, end="", flush=True)
        line = sys.stdin.readline()
        answer = line.strip().lower()
        if not line or answer in ("n", "no"):
            return None
        is_agreed = answer in ("y", "yes")
        if answer and not is_agreed:
            dropped = _with_more(proposals, dropped, answer, total)
    return tuple(each.without(dropped) for each in proposals)


def _with_more(
    proposals: Sequence[Proposal], dropped: frozenset[int], answer: str, total: int
) -> frozenset[int]:
    try:
        more = numbers(answer)
    except argparse.ArgumentTypeError as error:
        say(f"{error}.")
        return dropped
    if complaint := _unknown(more, total):
        say(complaint)
        return dropped
    _tell_dropped(proposals, dropped | more)
    return dropped | more


def _unknown(dropped: frozenset[int], total: int) -> str | None:
    unknown = sorted(number for number in dropped if not 1 <= number <= total)
    return f"There is no test {unknown[0]} among the {total} generated." if unknown else None


def _tell_dropped(proposals: Sequence[Proposal], dropped: frozenset[int]) -> None:
    for each in proposals:
        if own := sorted(dropped.intersection(range(each.first, each.first + len(each.generation.tests)))):
            say(f"{each.assignment.name}: dropped {', '.join(map(str, own))}. {each.catch(dropped)}")
            say(*each.unreached(dropped))
