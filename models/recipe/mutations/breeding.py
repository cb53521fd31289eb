"""Draws mutants in rounds and runs them, until each label has its share.

A crash that the rules foresee teaches the model little, so most of each share is kept for the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from causeline.core.taxonomy import Category, Label
from models.recipe.labelling import Verdict, foreseen_label
from models.recipe.mutations import Mutator, Program, restyle
from models.recipe.mutations.combining import combine
from models.recipe.mutations.mixes import Mix
from models.recipe.mutations.specimen import Bred, Judge, Specimen
from models.recipe.mutations.stock import Draw, Parent, Stock

_COMBINED_SHARE = 0.1
_FORESEEN_SHARE = 0.25
# Of the correct programs. The rest are twins, which are surely right and not just lucky in their tests.
_SURVIVOR_SHARE = 0.15
_ROUNDS_PER_QUOTA = 40  # rounds that it takes to draw as many mutants as a label wants
_MOST_ROUNDS = 140


def breed(
    parents: Sequence[Specimen], mix: Mix, count: int, known: set[str], judge: Judge, random: Random
) -> Iterator[Bred]:
    """Up to `count` new programs from correct ones: fewer if some label's mutants run out.

    None has its code in `known`.
    """
    combined = round(count * _COMBINED_SHARE)
    breeder = _Breeder(parents, mix, count - combined, set(known), judge, random)
    for _ in range(_MOST_ROUNDS):
        yield from breeder.round()
    yield from combine(breeder.broods, combined, breeder.seen, judge, random)


def _is_crash(label: Label) -> bool:
    return label.category is Category.EXPLICIT_ERROR and not label.is_compile_error


class _Breeder:
    def __init__(
        self, parents: Sequence[Specimen], mix: Mix, count: int, seen: set[str], judge: Judge, random: Random
    ) -> None:
        self.seen = seen
        self.broods: dict[str, list[Bred]] = defaultdict(list)
        """The faulty mutants that were kept, by their parent's code."""
        self._mix, self._judge, self._random = mix, judge, random
        self._stock = Stock(parents, mix.mutators, random)
        self._quotas = Counter({label: int(count * share) for label, share in mix.shares.items()})
        self._quotas[Label.NO_ERROR] += count - self._quotas.total()
        self._kept: Counter[Label] = Counter()
        self._foreseen: Counter[Label] = Counter()
        self._survivors = 0
        self._tries: Counter[str] = Counter()
        self._hits: Counter[tuple[str, Label]] = Counter()

    def round(self) -> Iterator[Bred]:
        batch = [each for label in Label if label.is_error for each in self._draws(label)]
        twins: list[tuple[Parent, Specimen]] = []
        verdicts = self._judge([draw.mutant for draw, _ in batch])
        for (draw, foreseen), verdict in zip(batch, verdicts, strict=True):
            label = verdict.label
            is_hit = label in draw.mutator.aims and not verdict.is_endless
            self._stock.note(draw, is_hit)
            if label is None or not self._is_wanted(draw, label, verdict, label is foreseen):
                continue
            self._kept[label] += 1
            self._foreseen[label] += label is foreseen
            self._hits[draw.mutator.name, label] += 1
            if not label.is_error:
                self._survivors += 1
                yield Bred(draw.mutant)
                continue
            self.broods[draw.parent_code].append(bred := Bred(draw.mutant, (label,), verdict.line))
            yield bred
            if _is_crash(label) and label is not foreseen:
                twins += self._twin(draw.parent, failed_test=len(verdict.outputs))
        yield from self._passing(twins)

    def _draws(self, label: Label) -> Iterator[tuple[Draw, Label]]:
        """Mutants that are worth a run, each with the label that the rules give it."""
        wanted = self._quotas[label] - self._kept[label]
        if wanted <= 0:
            return
        mutators = [mutator for mutator in self._mix.mutators if label in mutator.aims]
        weights = [(self._hits[each.name, label] + 1) / (self._tries[each.name] + 2) for each in mutators]
        count = 1 + min(2 * wanted, self._quotas[label] // _ROUNDS_PER_QUOTA)
        for mutator in self._random.choices(mutators, weights, k=count):
            if promising := self._promising_draw(mutator, label):
                yield promising

    def _promising_draw(self, mutator: Mutator, aim: Label) -> tuple[Draw, Label] | None:
        """Reading a mutant costs far less than running it, so a few are read to find one."""
        for _ in range(3):
            self._tries[mutator.name] += 1
            if not (draw := self._stock.draw(mutator)):
                break
            if draw.mutant.code not in self.seen:
                self.seen.add(draw.mutant.code)
                if aim.is_compile_error:
                    return draw, aim
                foreseen = foreseen_label(draw.mutant.code, draw.mutant.prelude)
                if not _is_crash(foreseen) or self._has_room(foreseen, is_foreseen=True):
                    return draw, foreseen
            self._stock.note(draw, was_wanted=False)
        return None

    def _has_room(self, label: Label, is_foreseen: bool) -> bool:
        if is_foreseen and _is_crash(label) and self._foreseen[label] > _FORESEEN_SHARE * self._kept[label]:
            return False
        return self._kept[label] < self._quotas[label]

    def _is_wanted(self, draw: Draw, label: Label, verdict: Verdict, is_foreseen: bool) -> bool:
        # A corpus's program may be slow without any mistake, and it is run on only some of its tests.
        if (verdict.is_endless or not label.is_error) and not draw.mutant.is_exercise:
            return False
        if not label.is_error and self._survivors >= _SURVIVOR_SHARE * self._quotas[label]:
            return False
        # A compile error that was not meant is an edit gone wrong, or `eval` choking on its input.
        if label.is_compile_error and label not in draw.mutator.aims:
            return False
        return self._has_room(label, is_foreseen)

    def _twin(self, parent: Parent, failed_test: int) -> list[tuple[Parent, Specimen]]:
        """The parent in a new style, to be tried on the test that its mutant failed."""
        if not self._has_room(Label.NO_ERROR, is_foreseen=False):
            return []
        code = restyle(parent.original.code, self._random)
        if code in self.seen:
            return []
        self.seen.add(code)
        tests = (parent.original.tests[failed_test],)
        return [(parent, replace(parent.original, code=code, tests=tests, history="restyled"))]

    def _passing(self, twins: Sequence[tuple[Parent, Specimen]]) -> Iterator[Bred]:
        """Each becomes the parent of later mutants, so that no style goes with a label."""
        for (parent, twin), verdict in zip(twins, self._judge([twin for _, twin in twins]), strict=True):
            if verdict.label is Label.NO_ERROR and self._has_room(Label.NO_ERROR, is_foreseen=False):
                self._kept[Label.NO_ERROR] += 1
                parent.program = Program(twin.code)
                yield Bred(twin)
