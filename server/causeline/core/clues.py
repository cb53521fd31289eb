"""Clues: evidence as named numbers, which is how the model's scorers read it."""

from collections.abc import Callable, Mapping, Sequence

Clues = Mapping[str, float]
"""How strongly each clue holds. One that is left out is 0, and a scorer ignores one that it never learnt."""

Score = Callable[[Sequence[Clues]], Sequence[float]]
"""Scores alternatives. The scores are logarithms: a softmax over them gives each one's probability."""
