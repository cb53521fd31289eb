"""Which mistakes to make, and how many of each label."""

from collections.abc import Mapping
from dataclasses import dataclass

from causeline.core.taxonomy import Label
from models.recipe.mutations import LIBRARY_MUTATORS, MUTATORS, Mutator, containers, functions, names


@dataclass(frozen=True)
class Mix:
    """Mutators, and each label's share of their mutants. NoError's is for those that pass, and for twins."""

    mutators: tuple[Mutator, ...]
    shares: Mapping[Label, float]


# Real submissions are mostly right or merely wrong, so the mutants favour the crashes that they lack.
FIRST_COURSE = Mix(
    MUTATORS,
    {
        Label.NO_ERROR: 0.29,
        Label.LOGIC_ERROR: 0.12,
        Label.SYNTAX_ERROR: 0.015,
        Label.NAME_ERROR: 0.035,
        Label.TYPE_ERROR: 0.09,
        Label.INDENTATION_ERROR: 0.015,
        Label.UNBOUND_LOCAL_ERROR: 0.045,
        Label.KEY_ERROR: 0.07,
        Label.INDEX_ERROR: 0.09,
        Label.EOF_ERROR: 0.035,
        Label.RECURSION_ERROR: 0.07,
        Label.VALUE_ERROR: 0.07,
        Label.TAB_ERROR: 0.015,
        Label.OTHER_ERROR: 0.04,
    },
)

DATA_SCIENCE = Mix(
    (
        *LIBRARY_MUTATORS,
        *(names.misspelt_attribute, names.missing_import, functions.not_called, containers.wrong_brackets),
    ),
    {
        Label.NO_ERROR: 0.28,
        Label.LOGIC_ERROR: 0.06,
        Label.NAME_ERROR: 0.02,
        Label.TYPE_ERROR: 0.12,
        Label.KEY_ERROR: 0.21,
        Label.INDEX_ERROR: 0.03,
        Label.VALUE_ERROR: 0.18,
        Label.OTHER_ERROR: 0.10,
    },
)
