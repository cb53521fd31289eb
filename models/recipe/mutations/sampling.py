"""Draws mutants in rounds and runs them, until each label has its share.

A crash that the rules foresee teaches the model little, so most of each share is kept for the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from causeline.core.taxonomy import Category, Label
from causeline.source.program import Program
from models.recipe.labelling import Draft, LabelledDraft, Labeller, RunResult, foreseen_label
from models.recipe.mutations import Mutator, parse_program, restyle
from models.recipe.mutations.combining import combine
from models.recipe.mutations.mixes import Mix

_COMBINED_SHARE = 0.1
_FORESEEN_SHARE = 0.25
# The share of correct programs that are mutants which still pass. The rest are twins (restyled seeds),
# which are surely right and not just lucky in their tests.
_SURVIVOR_SHARE = 0.15
_ROUNDS_PER_QUOTA = 40  # rounds that it takes to draw as many mutants as a label wants
_MOST_ROUNDS = 140
_EXERCISE_CHANCE = 0.65
_MISSES_ALLOWED = 2


def sample_mutants(
    seeds: Sequence[Draft], mix: Mix, count: int, known: set[str], labeller: Labeller, random: Random
) -> Iterator[LabelledDraft]:
    """Yield up to `count` new programs made from correct `seeds`: fewer if some label's mutants run out.

    None has its code in `known`.
    """
    combined = round(count * _COMBINED_SHARE)
    sampler = _Sampler(seeds, mix, count - combined, set(known), labeller, random)
    for _ in range(_MOST_ROUNDS):
        yield from sampler.round()
    yield from combine(sampler.families, combined, sampler.seen, labeller, random)


def _is_crash(label: Label) -> bool:
    return label.category is Category.EXPLICIT_ERROR and not label.is_compile_error


@dataclass(eq=False)
class _Seed:
    """A correct program, and the style in which it is mutated at present."""

    original: Draft
    program: Program


@dataclass(frozen=True)
class _Draw:
    mutator: Mutator
    seed: _Seed
    seed_code: str
    mutant: Draft


class _SeedPool:
    """For each mutator, the seeds in which it may yet make a mistake that is wanted."""

    def __init__(self, programs: Sequence[Draft], mutators: Sequence[Mutator], random: Random) -> None:
        self._random = random
        seeds = []
        for each in programs:
            with suppress(SyntaxError):  # A corpus may have been labelled under a newer Python.
                seeds.append(_Seed(each, parse_program(each.code)))
        self._pools = {
            (mutator.name, is_exercise): [s for s in seeds if s.original.is_exercise is is_exercise]
            for mutator in mutators
            for is_exercise in (True, False)
        }
        self._misses: Counter[tuple[str, _Seed]] = Counter()

    def draw(self, mutator: Mutator) -> _Draw | None:
        from_exercise = self._random.random() < _EXERCISE_CHANCE
        while (
            pool := self._pools[mutator.name, from_exercise] or self._pools[mutator.name, not from_exercise]
        ):
            index = self._random.randrange(len(pool))
            seed = pool[index]
            is_promising = self._misses[mutator.name, seed] < _MISSES_ALLOWED
            if is_promising and (mutant := mutator.mutate(seed.program, self._random)):
                child = replace(seed.original, code=mutant.code, history=mutator.name, lines=(mutant.line,))
                return _Draw(mutator, seed, seed.program.source, child)
            del pool[index]
        return None

    def note(self, draw: _Draw, was_wanted: bool) -> None:
        """Record a hit or a miss. A mutator soon gives up a seed that misses more often than it hits."""
        self._misses[draw.mutator.name, draw.seed] += -1 if was_wanted else 1


class _Sampler:
    def __init__(
        self, seeds: Sequence[Draft], mix: Mix, count: int, seen: set[str], labeller: Labeller, random: Random
    ) -> None:
        self.seen = seen
        self.families: dict[str, list[LabelledDraft]] = defaultdict(list)
        """The faulty mutants that were kept, by their seed's code."""
        self._mix, self._labeller, self._random = mix, labeller, random
        self._pool = _SeedPool(seeds, mix.mutators, random)
        self._quotas = Counter({label: int(count * share) for label, share in mix.shares.items()})
        self._quotas[Label.NO_ERROR] += count - self._quotas.total()
        self._kept: Counter[Label] = Counter()
        self._foreseen: Counter[Label] = Counter()
        self._survivors = 0
        self._tries: Counter[str] = Counter()
        self._hits: Counter[tuple[str, Label]] = Counter()

    def round(self) -> Iterator[LabelledDraft]:
        batch = [each for label in Label if label.is_error for each in self._draws(label)]
        twins: list[tuple[_Seed, Draft]] = []
        results = self._labeller([draw.mutant for draw, _ in batch])
        for (draw, foreseen), result in zip(batch, results, strict=True):
            label = result.label
            is_hit = label in draw.mutator.aims and not result.is_endless
            self._pool.note(draw, is_hit)
            if label is None or not self._is_wanted(draw, label, result, label is foreseen):
                continue
            self._kept[label] += 1
            self._foreseen[label] += label is foreseen
            self._hits[draw.mutator.name, label] += 1
            if not label.is_error:
                self._survivors += 1
                yield LabelledDraft(draw.mutant)
                continue
            labelled = LabelledDraft(draw.mutant, (label,), result.line)
            self.families[draw.seed_code].append(labelled)
            yield labelled
            if _is_crash(label) and label is not foreseen:
                twins += self._twin(draw.seed, failed_test=len(result.outputs))
        yield from self._passing(twins)

    def _draws(self, label: Label) -> Iterator[tuple[_Draw, Label]]:
        """Yield mutants that are worth a run, each with the label that the rules give it."""
        wanted = self._quotas[label] - self._kept[label]
        if wanted <= 0:
            return
        mutators = [mutator for mutator in self._mix.mutators if label in mutator.aims]
        weights = [(self._hits[each.name, label] + 1) / (self._tries[each.name] + 2) for each in mutators]
        count = 1 + min(2 * wanted, self._quotas[label] // _ROUNDS_PER_QUOTA)
        for mutator in self._random.choices(mutators, weights, k=count):
            if promising := self._promising_draw(mutator, label):
                yield promising

    def _promising_draw(self, mutator: Mutator, aim: Label) -> tuple[_Draw, Label] | None:
        """Return a mutant that is worth a run. Checking rules is far cheaper, so a few are checked."""
        for _ in range(3):
            self._tries[mutator.name] += 1
            if not (draw := self._pool.draw(mutator)):
                break
            if draw.mutant.code not in self.seen:
                self.seen.add(draw.mutant.code)
                if aim.is_compile_error:
                    return draw, aim
                foreseen = foreseen_label(draw.mutant.code, draw.mutant.prelude)
                if not _is_crash(foreseen) or self._has_room(foreseen, is_foreseen=True):
                    return draw, foreseen
            self._pool.note(draw, was_wanted=False)
        return None

    def _has_room(self, label: Label, is_foreseen: bool) -> bool:
        if is_foreseen and _is_crash(label) and self._foreseen[label] > _FORESEEN_SHARE * self._kept[label]:
            return False
        return self._kept[label] < self._quotas[label]

    def _is_wanted(self, draw: _Draw, label: Label, result: RunResult, is_foreseen: bool) -> bool:
        # A corpus's program may be slow without any mistake, and it is run on only some of its tests.
        if (result.is_endless or not label.is_error) and not draw.mutant.is_exercise:
            return False
        if not label.is_error and self._survivors >= _SURVIVOR_SHARE * self._quotas[label]:
            return False
        # A compile error that was not meant is an edit gone wrong, or `eval` choking on its input.
        if label.is_compile_error and label not in draw.mutator.aims:
            return False
        return self._has_room(label, is_foreseen)

    def _twin(self, seed: _Seed, failed_test: int) -> list[tuple[_Seed, Draft]]:
        """Return the seed in a new style, to be run on the test that its mutant failed."""
        if not self._has_room(Label.NO_ERROR, is_foreseen=False):
            return []
        code = restyle(seed.original.code, self._random)
        if code in self.seen:
            return []
        self.seen.add(code)
        tests = (seed.original.tests[failed_test],)
        return [(seed, replace(seed.original, code=code, tests=tests, history="restyled"))]

    def _passing(self, twins: Sequence[tuple[_Seed, Draft]]) -> Iterator[LabelledDraft]:
        """Yield the twins that pass. Later mutants are made from them, so that no style goes with a label."""
        for (seed, twin), result in zip(twins, self._labeller([twin for _, twin in twins]), strict=True):
            if result.label is Label.NO_ERROR and self._has_room(Label.NO_ERROR, is_foreseen=False):
                self._kept[Label.NO_ERROR] += 1
                seed.program = parse_program(twin.code)
                yield LabelledDraft(twin)
