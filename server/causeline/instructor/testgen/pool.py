"""The candidates for tests: inputs that the reference gets through, each with the mutants that it catches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest
from random import Random

from causeline.config.course import CourseTest
from causeline.config.course.generating import Generating
from causeline.instructor.testgen.answers import PoolInput, can_be_expected, cases_in, is_oddly_negative
from causeline.instructor.testgen.argument_form import argument_readings
from causeline.instructor.testgen.batch import failures, mutants, results
from causeline.instructor.testgen.call_form import call_readings
from causeline.instructor.testgen.constants import Constants, find_constants
from causeline.instructor.testgen.example import Example, Input, columns_of, outline
from causeline.instructor.testgen.invariants import Invariant, find_invariants
from causeline.instructor.testgen.loops import find_loop
from causeline.instructor.testgen.reaching import Reach, lines_to_reach
from causeline.instructor.testgen.risks import CHANCE_IN_A_GUESS, HIGH, LOW, Kind, risk_of
from causeline.instructor.testgen.stated import describe, stated_ranges, with_stated
from causeline.instructor.testgen.stdin_form import stdin_readings
from causeline.instructor.testgen.varying import Varier, variations
from causeline.sandbox import Ending, Outcome, Session
from causeline.stages.run.attempt import passes

_INPUTS = 300
_SHORTLIST = 80
_MUTANTS = 100
_MOST_EXAMPLES = 8
_MOST_SEARCHES = 4
_LONGEST_EXAMPLE = 1000  # characters
# Work is bounded in lines run, so that every machine makes the same tests.
_STEPS_AN_EXAMPLE = 3_000_000
_STEPS_AN_INPUT = 5_000
_STEPS_IN_ALL = 4_000_000
_HEADROOM = 5
_BACKWARD_SET = """
class set(set):
    def __iter__(self):
        return iter(list(super().__iter__())[::-1])
"""


@dataclass(frozen=True)
class Pool:
    """The examples and the new inputs. `values` says how the first example was read."""

    examples: Sequence[PoolInput] = ()
    candidates: Sequence[PoolInput] = ()
    values: Sequence[str] = ()
    has_example: bool = False


@dataclass(frozen=True)
class _Origin:
    candidate: PoolInput
    example: Example

    def is_like(self, other: "_Origin") -> bool:
        is_same_function = self.candidate.input.function == other.candidate.input.function
        return is_same_function and outline(self.example.value) == outline(other.example.value)


@dataclass(frozen=True)
class _Search:
    """A search for inputs like the examples. The reference may run `steps` lines on each."""

    session: Session
    constants: Constants
    stated: Generating
    random: Random
    steps: int
    are_guessed: bool

    def origins(self, given: Sequence[PoolInput]) -> Iterator[_Origin]:
        inputs = [each.input for each in given]
        small = [
            e for e in given if e.result.seen.steps <= self.steps and len(e.input.text) <= _LONGEST_EXAMPLE
        ]
        for each in small[:_MOST_EXAMPLES]:
            if example := self._reading(each, inputs):
                yield _Origin(each, example)

    def _reading(self, given: PoolInput, others: Sequence[Input]) -> Example | None:
        """Return the first reading under which the reference also accepts the example with other counts."""
        own, constants = given.input, self.constants
        readings = list(call_readings(own, list(chain(*constants.functions)))) if own.call or own.code else []
        if not readings and own.stdin.strip():
            loop = find_loop(own, given.result, self._answers)
            readings = list(stdin_readings(own, others, loop, reads_numbers=constants.reads_numbers))
        readings = readings or list(argument_readings(own))
        if len(readings) < 2:
            return next(iter(readings), None)
        probes = [(example, each) for example in readings for each in _grown(example, constants)]
        seconds = self.session.job.limits.seconds
        replies = results(self.session, [each for _, each in probes], self.steps, seconds)
        for example in readings:
            taken = [
                result.ending is Ending.FINISHED and result.seen.unread <= given.result.seen.unread
                for (other, _), result in zip(probes, replies, strict=True)
                if other is example
            ]
            if all(any(taken[start : start + 3]) for start in range(0, len(taken), 3)):
                return example
        return readings[0]

    def around(self, origin: _Origin, alike: Sequence[_Origin], wanted: int) -> Iterator[PoolInput]:
        varier, invariants = self._varying(origin, alike)
        new = dict(variations(varier, invariants, wanted, is_strict=self._is_strict(origin)))
        usual = [each.candidate.result for each in alike]
        for (given, broken), result in zip(new.items(), self._answers(list(new)), strict=True):
            found = self._judged(origin, alike, given, broken, result)
            if found and found.risk <= HIGH and not is_oddly_negative(given, result, usual, self.constants):
                yield found

    def towards(self, lines: frozenset[int], origin: _Origin, alike: Sequence[_Origin]) -> list[PoolInput]:
        """Return inputs that reach the lines, each as much like the example as will do."""
        varier, invariants = self._varying(origin, alike)
        judge = partial(self._judged, origin, alike)
        reach = Reach(self.session.job.source, varier, invariants, self._answers, judge)
        return reach.search(origin.candidate, lines)

    def _varying(self, origin: _Origin, alike: Sequence[_Origin]) -> tuple[Varier, list[Invariant]]:
        example, constants, stated = origin.example, self.constants, self.stated
        own = columns_of(example.value)
        tables = [own, *(columns_of(each.example.as_given) for each in alike if each is not origin)]
        seen = {column: [value for each in tables for value in each.get(column, ())] for column in own}
        invariants = with_stated(find_invariants(example, tables, constants), example, seen, stated)
        ranges = stated_ranges(example, stated)
        varier = Varier(example, seen, constants, self.random, ranges, stated.letters, stated.lengths)
        return varier, [e for e in invariants if not (self.are_guessed and e.kind in CHANCE_IN_A_GUESS)]

    def _answers(self, inputs: Sequence[Input]) -> list[Outcome]:
        return results(self.session, inputs, self.steps, self.session.job.limits.seconds / _HEADROOM)

    def _is_strict(self, origin: _Origin) -> bool:
        return origin.example.is_typed and not self.are_guessed

    def _judged(
        self,
        origin: _Origin,
        alike: Sequence[_Origin],
        given: Input,
        broken: frozenset[Kind],
        result: Outcome,
    ) -> PoolInput | None:
        form, is_strict = origin.candidate.form, self._is_strict(origin)
        if not can_be_expected(form, result, [each.candidate.result for each in alike], self.constants):
            return None
        risk = risk_of(broken, is_strict=is_strict)
        return PoolInput(given, form, result, cases_in(result, self.constants), broken, risk, is_strict)


def build_pool(
    session: Session, examples: Sequence[CourseTest], stated: Generating, *, are_guessed: bool = False
) -> Pool:
    """Return the examples and inputs like them. The invariants of guessed examples count for less."""
    constants = find_constants(session.job.source, session.job.prelude)
    inputs = [Input(test.stdin, test.call, test.code, test.arguments, test.imported) for test in examples]
    answers = results(session, examples, _STEPS_AN_EXAMPLE, _HEADROOM * session.job.limits.seconds)
    given = [
        PoolInput(
            each,
            test,
            result,
            cases_in(result, constants),
            is_passed_example=not are_guessed and passes(test, result),
        )
        for each, test, result in zip(inputs, examples, answers, strict=True)
        if result.ending is Ending.FINISHED
    ]
    if not given:
        return Pool()
    least = min(each.result.seen.steps for each in given)
    search = _Search(
        session, constants, stated, Random(stated.seed), 2 * least + _STEPS_AN_INPUT, are_guessed
    )
    origins = list(search.origins(given))
    # Values of our own making are a last resort.
    shown = {each.candidate.input.function for each in origins if not each.example.made_up}
    varied = [e for e in origins if not (e.example.made_up and e.candidate.input.function in shown)]
    wanted = max(min(_INPUTS, _STEPS_IN_ALL // (least + 1)) // (len(varied) or 1), 3)
    found = {
        each.input: each
        for origin in varied
        for each in search.around(origin, list(filter(origin.is_like, origins)), wanted)
    }
    sought: list[PoolInput] = []
    for origin in varied[:_MOST_SEARCHES]:
        # To a line that took a risk, there may be a safer way.
        safe = [*([] if are_guessed else given), *(e for e in found.values() if e.risk <= LOW), *sought]
        reached = frozenset[int]().union(*(each.lines for each in safe))
        if lines := lines_to_reach(session.job.source, reached):
            alike = list(filter(origin.is_like, origins))
            sought += search.towards(lines, origin, alike)
            found |= {each.input: each for each in sought}
    known = () if are_guessed else {*inputs, *(each.example.write(each.example.as_given) for each in origins)}
    others = _in_any_order(session, _shortlist([each for each in found.values() if each.input not in known]))
    # The first examples settle most mutants at once. Guesses are no tests, so they settle none.
    settling = [] if are_guessed else given
    judged = _with_catches(session, settling, others + given * (are_guessed and not varied), search.random)
    values = list(describe(varied[0].example)) if varied else []
    return Pool(judged[: len(settling)], judged[len(settling) :], values, has_example=True)


def _grown(example: Example, constants: Constants) -> Iterator[Input]:
    """Yield the example, then its resized copies, in threes, as a new value may be out of range."""
    columns = columns_of(example.value)
    varier = Varier(example, columns, constants, Random(0), is_copying=True)
    yield from [example.write(example.value)] * 3
    for size in example.sizes:
        for growth in (1, 1, -1) if size.counts else ():
            yield example.write(varier.resized(example.value, size, growth, columns))


def _shortlist(candidates: list[PoolInput]) -> list[PoolInput]:
    """Return a varied few, mostly of low risk: one in turn for each risk and path through the reference.

    The safest way to each line is among them.
    """
    groups: dict[object, list[PoolInput]] = defaultdict(list)
    safest: dict[int, PoolInput] = {}
    for each in sorted(candidates, key=lambda each: each.risk):
        groups[each.risk, each.result.seen.jumps, each.cases].append(each)
        safest = dict.fromkeys(each.lines, each) | safest
    mixed = [each for turn in zip_longest(*groups.values()) for each in turn if each]
    risky = [each for each in mixed if each.risk > LOW][: _SHORTLIST // 3]
    listed = [each for each in mixed if each.risk <= LOW][: _SHORTLIST - len(risky)] + risky
    return list({each.input: each for each in (*listed, *safest.values())}.values())


def _failures(session: Session, sources: Sequence[str], inputs: Sequence[PoolInput]) -> list[set[int]]:
    tests = [(each.test, _HEADROOM * each.result.seen.steps + 200) for each in inputs]
    return failures(session, sources, tests, session.job.limits.seconds / _HEADROOM)


def _in_any_order(session: Session, candidates: list[PoolInput]) -> list[PoolInput]:
    """Return the candidates whose answer doesn't depend on the order in which a set gives its items."""
    if "set(" not in session.job.source:
        return candidates
    backwards = replace(session, job=replace(session.job, prelude=f"{session.job.prelude}\n{_BACKWARD_SET}"))
    [failed] = _failures(backwards, [session.job.source], candidates)
    return [each for number, each in enumerate(candidates) if number not in failed]


def _with_catches(
    session: Session, given: list[PoolInput], others: list[PoolInput], random: Random
) -> list[PoolInput]:
    every = [*given, *others]
    wanted = min(_MUTANTS, 2 * _STEPS_IN_ALL // (sum(each.result.seen.steps for each in every) + 1) + 5)
    slips = mutants(session.job.source, wanted, random)
    sources = list(slips)
    failed = _failures(session, sources, given)
    survivors = [mutant for mutant, numbers in enumerate(failed) if not numbers]
    later = _failures(session, [sources[mutant] for mutant in survivors], others)
    for mutant, numbers in zip(survivors, later, strict=True):
        failed[mutant] = {len(given) + number for number in numbers}
    boundaries = {number for number, kind in enumerate(slips.values()) if kind == "boundary"}
    judged = []
    for number, each in enumerate(every):
        caught = frozenset(mutant for mutant, numbers in enumerate(failed) if number in numbers)
        judged.append(replace(each, caught=caught, boundaries=caught & boundaries))
    return judged
