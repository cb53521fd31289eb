"""Groups the class's failures by what they have in common, for the next lesson to cover.

A failure goes with the first of these that it has: the rule that explains it, the trial edit that mends it,
the same wrong result on the same test as a classmate's, or the way in which its answer differs.
"""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files

from causeline.core import Certainty, Words
from causeline.core.mistake import CLASSIC_EXERCISE, CRASH, ENDLESS_RUN, UNUSABLE_RESULT, WRONG_ANSWER
from causeline.instructor.report.results import FileResult, Problem, TestOutcome
from causeline.instructor.report.symptoms import shortened, worded

# These say how a run failed, and not why, so an edit that mends it tells more.
_PLAIN_RULES = (CRASH, "mended-crash", ENDLESS_RUN, WRONG_ANSWER, CLASSIC_EXERCISE, UNUSABLE_RESULT)
_WEIGHT_OF_A_SLIP = 0.5
_SLIDE_LENGTH = 250


class Basis(StrEnum):
    """What puts a file into its group."""

    RULE = "rule"
    EDIT = "edit"
    RESULT = "same result"
    SYMPTOM = "kind of difference"
    NOT_STARTED = "not started"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Member:
    result: FileResult
    problem: Problem | None
    """None in a file that is not started."""
    basis: Basis


@dataclass(frozen=True)
class Group:
    title: Words
    members: tuple[Member, ...]

    @property
    def results(self) -> list[FileResult]:
        return [each.result for each in self.members]

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(each.student for each in self.results))

    @property
    def is_specific(self) -> bool:
        """Whether its title names a mistake."""
        return self.members[0].basis not in (Basis.NOTHING, Basis.NOT_STARTED)

    @property
    def example(self) -> Member:
        """A member from its commonest assignment that is sure, alone in its file, and fits a slide."""
        places = Counter(each.assignment for each in self.results)

        def rank(member: Member) -> tuple[int, ...]:
            if not (problem := member.problem):
                return ()
            length = sum(len(line.text) for line in problem.lines) + sum(len(str(s)) for s in problem.story)
            doubts = (problem.is_cause_a_guess, problem.certainty is not Certainty.PROVEN)
            usual = -places[member.result.assignment]
            return (*doubts, usual, len(member.result.problems), abs(length - _SLIDE_LENGTH))

        return min(self.members, key=rank)


def groups_of(results: Sequence[FileResult]) -> list[Group]:
    """Return the groups in the order in which to cover them. No two have one title."""
    found: dict[Words, dict[int, Member]] = defaultdict(dict)
    for title, member in _titled(results):
        found[title].setdefault(id(member.result), member)
    places = {id(result): index for index, result in enumerate(results)}
    groups = (
        Group(title, tuple(members[key] for key in sorted(members, key=places.__getitem__)))
        for title, members in found.items()
    )
    return sorted(groups, key=_order)


def titles_by_file(groups: Sequence[Group]) -> dict[int, list[Words]]:
    """Return the titles of each file's groups, by the `id` of its result."""
    titles = defaultdict(list)
    for group in groups:
        for result in group.results:
            titles[id(result)].append(group.title)
    return dict(titles)


def _order(group: Group) -> tuple[bool, float, int, str]:
    """Rank by students, so that one student's many files don't make a mistake look common."""
    is_slip = all(each.problem and each.problem.label.is_compile_error for each in group.members)
    weight = len(group.students) * (_WEIGHT_OF_A_SLIP if is_slip else 1)
    return group.members[0].basis is Basis.NOTHING, -weight, -len(group.members), str(group.title)


def _titled(results: Sequence[FileResult]) -> Iterator[tuple[Words, Member]]:
    unexplained: list[tuple[FileResult, Problem]] = []
    for result in results:
        if result.is_unstarted:
            yield worded("Not started"), Member(result, None, Basis.NOT_STARTED)
        for problem in result.errors:
            if explained := _explanation(result, problem):
                yield worded(explained[0], error=problem.error), Member(result, problem, explained[1])
            else:
                unexplained.append((result, problem))
    yield from _by_results(unexplained)


def _explanation(result: FileResult, problem: Problem) -> tuple[str, Basis] | None:
    rules, rule = _titles()["rules"], problem.rule
    if title := rules.get(f"{rule}.{problem.variant}"):
        return title, Basis.RULE
    if rule in _PLAIN_RULES and (title := _titles()["edits"].get(problem.edit)):
        return title, Basis.EDIT
    if rule != WRONG_ANSWER:
        return rules.get(rule, rule.replace("-", " ").capitalize()), Basis.RULE
    # The run itself shows this one: the function printed, and returned nothing.
    return (_titles()["symptoms"]["printed"], Basis.RULE) if _symptom(result) == "printed" else None


def _by_results(wrong: Sequence[tuple[FileResult, Problem]]) -> Iterator[tuple[Words, Member]]:
    """Yield each wrong answer with the wrong result that the most classmates share, or else on its own."""
    sharing: dict[Words, dict[int, str]] = defaultdict(dict)
    for index, (result, _) in enumerate(wrong):
        for test in result.failed_tests:
            if test.result.pieces:
                sharing[_result_title(result, test)][index] = result.student
    left = dict(enumerate(wrong))
    while True:
        # A result that only one student has left can't become a group again.
        alive = ({n: who for n, who in each.items() if n in left} for each in sharing.values())
        sharing = {
            title: each for title, each in zip(sharing, alive, strict=True) if len({*each.values()}) > 1
        }
        if not sharing:
            break
        title = max(sharing, key=lambda each: len(sharing[each]))
        yield from ((title, Member(*left.pop(index), Basis.RESULT)) for index in sharing[title])
    for result, problem in left.values():
        if symptom := _symptom(result):
            yield worded(_titles()["symptoms"][symptom]), Member(result, problem, Basis.SYMPTOM)
        else:
            where = " in {assignment}" if result.assignment else ""
            title = worded(f"Other wrong answers{where}", assignment=result.assignment)
            yield title, Member(result, problem, Basis.NOTHING)


def _symptom(result: FileResult) -> str:
    """Return how the first wrong answer differs, which is the one that the file's finding tells of."""
    return next((each.symptom for each in result.failed_tests if each.was_run), "")


def _result_title(result: FileResult, test: TestOutcome) -> Words:
    subject = test.given.pieces or worded("{name}", name=test.name).pieces
    start = worded("{assignment}: ", assignment=result.assignment).pieces
    return shortened(Words((*start, *subject, *worded(" ").pieces, *test.result.pieces)))


@cache
def _titles() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "titles.toml").read_text("utf-8"))
