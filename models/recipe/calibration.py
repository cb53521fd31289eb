"""Making scores into honest probabilities, on programs that the model wasn't trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from causeline.stages.model.scorer import as_matrix
from models.recipe.scorers import Choice

# Keeps the offset of a label that the held-out programs lack from running off to minus infinity.
_PULL_TO_ZERO = 2.0
_BRIER_SCALE = 4  # brings that score to about the size of a log loss


def calibrate(
    choices: Sequence[Choice],
    scores: Sequence[Sequence[float]],
    shifted: Sequence[str],
    classes: Sequence[str] = (),
) -> tuple[float, dict[str, float]]:
    """Return one temperature for the scores, and an offset for each of the clues in `shifted`.

    Offsets are needed as the training samples don't come in the mix of labels that the weights stand for.
    Given the clues that put the alternatives in `classes`, it minimises Brier's score over those, and else
    the log loss. That one lets a few errors which no evidence shows make every probability timid.
    """
    if not choices:
        return 1.0, dict.fromkeys(shifted, 0.0)
    sizes = np.array([len(each.alternatives) for each in choices])
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    flat, weights = np.concatenate(scores), np.array([each.weight for each in choices])
    is_right = np.array([at in each.right for each in choices for at in range(len(each.alternatives))])
    rows = [clues for each in choices for clues in each.alternatives]
    marks, members = (
        as_matrix(rows, {name: column for column, name in enumerate(names)}) for names in (shifted, classes)
    )
    truth = np.minimum(np.add.reduceat(members * is_right[:, None], starts), 1)

    def cost(parameters: NDArray[np.float64]) -> float:
        logits = flat / np.exp(parameters[0]) + marks @ parameters[1:]
        powers = np.exp(logits - np.maximum.reduceat(logits, starts)[owner])
        shares = powers / np.add.reduceat(powers, starts)[owner]
        if classes:
            losses = _BRIER_SCALE * ((np.add.reduceat(members * shares[:, None], starts) - truth) ** 2).sum(1)
        else:
            losses = -np.log(np.add.reduceat(shares * is_right, starts) + 1e-9)
        return float(weights @ losses + _PULL_TO_ZERO * (parameters**2).sum())

    scale, *offsets = minimize(cost, np.zeros(len(shifted) + 1), method="L-BFGS-B").x
    rounded = (round(float(each), 4) for each in offsets)
    return round(float(np.exp(scale)), 4), dict(zip(shifted, rounded, strict=True))
