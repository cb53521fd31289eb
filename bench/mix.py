"""PyMETA's mix of labels, to which the model's probabilities are calibrated."""

from collections import Counter
from collections.abc import Sequence

from causeline import Label

# Percentages. Those of the explicit errors are the natural shares that the PyMETA sample's weights restore,
# and wrong answers are 45% of all of PyMETA's errors.
PYMETA_MIX = {
    Label.NO_ERROR: 33.7,
    Label.LOGIC_ERROR: 29.8,
    Label.SYNTAX_ERROR: 14.1,
    Label.NAME_ERROR: 6.9,
    Label.TYPE_ERROR: 5.9,
    Label.INDENTATION_ERROR: 2.8,
    Label.UNBOUND_LOCAL_ERROR: 1.3,
    Label.KEY_ERROR: 0.8,
    Label.INDEX_ERROR: 1.4,
    Label.EOF_ERROR: 0.8,
    Label.RECURSION_ERROR: 0.8,
    Label.VALUE_ERROR: 0.5,
    Label.TAB_ERROR: 0.8,
    Label.OTHER_ERROR: 0.3,
}


def mix_weights(labels: Sequence[Label]) -> list[float]:
    """Return a weight for each program, 1 on average, under which their labels come in PyMETA's mix."""
    counts = Counter(labels)
    total = sum(PYMETA_MIX[label] for label in counts)
    return [PYMETA_MIX[label] / total * len(labels) / counts[label] for label in labels]
