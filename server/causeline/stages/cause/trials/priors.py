"""How much each piece of evidence counts. The weights are natural logarithms, so they add up.

`KINDS`, `CLUES`, `VERDICTS` and `SKIPS_LINES` were fitted, as one log-linear ranking of lines, to the lines
that authors changed in the wrong answers of the student corpus's train split. Those are judges' exercises,
so the slips of a first course (print-or-return, missing-call, move-in, move-out, accumulation, use-value)
were then raised by judgement. `EXPLAINED`, `MODEL`, `LEAST_MODEL_SCORE`, `DODGING` and the weight of
`Improvement.RUNS`, which only a crash or an endless run can earn, are judgement alone.

The fit was made once, and its script is not in the repository. Give a new kind the weight of the likest one,
and judge any change with `python -m bench students DIR --split dev --tests --causes --run always`.
"""

from collections.abc import Mapping

from causeline.stages.cause.trials.judging import Improvement

# The chance that one given change of this kind is what the author would do.
KINDS: Mapping[str, float] = {
    "respell": -1.2,
    "new-answer": -2.3,
    "lookalike-sign": -2.4,
    "read-input": -2.8,
    "remove-print": -2.9,
    "spell-out": -3.0,
    "print-or-return": -3.0,
    "boundary": -3.1,
    "round-up": -3.4,
    "elif": -3.4,
    "text-to-number": -3.7,
    "print-less": -3.8,
    "file-mode": -4.0,
    "missing-call": -4.0,
    "reword": -4.0,
    "whole-answer": -4.2,
    "use-value": -4.2,
    "used-up": -4.4,
    "bound-by-one": -4.4,
    "remainder": -4.5,
    "other-answer": -4.5,
    "move-out": -4.6,
    "and-or": -4.6,
    "opposite": -4.7,
    "unused-variable": -4.7,
    "drop-condition": -4.7,
    "add-condition": -4.7,
    "drop-one": -4.8,
    "remove-prints": -4.8,
    "negation": -4.9,
    "accumulation": -5.0,
    "brackets": -5.0,
    "swap-operands": -5.2,
    "move-in": -5.4,
    "number-to-text": -5.5,
    "plus-minus": -5.5,
    "truth": -5.6,
    "layout": -5.7,
    "answer-by-one": -5.8,
    "text": -5.9,
    "number-by-one": -6.0,
    "order": -6.0,
    "number-to-variable": -6.1,
    "keyword": -6.2,
    "tidy-text": -6.2,
    "add-method": -7.6,
    "convert-item": -6.3,
    "drop-term": -6.3,
    "unwrap": -6.3,
    "comparison": -6.4,
    "side-by-one": -6.6,
    "index-by-one": -6.7,
    "argument-by-one": -6.7,
    "function": -6.7,
    "stop": -6.7,
    "range-start": -6.9,
    "arithmetic": -7.2,
    "stored-by-one": -7.4,
    "variable": -7.7,
    "number": -7.8,
    "wrap-answer": -7.9,
    "target": -8.3,
    "remove": -8.5,
    "variable-to-number": -9.1,
    "wrap": -9.4,
}

# These can end a crash by leaving out the work or doing some other, so they count only when they pass tests.
DODGING = frozenset(
    {
        *("remove", "remove-print", "remove-prints", "print-less", "print-or-return", "stop", "keyword"),
        *("drop-term", "drop-condition", "variable-to-number", "unwrap", "target", "move-in", "move-out"),
        *("arithmetic", "negation", "truth", "elif", "add-condition"),
        *("new-answer", "other-answer", "reword", "respell", "read-input"),
    }
)

# These put some other value in the place of the one that fails. Almost any will get past a crash.
SUBSTITUTING = frozenset(
    {
        *(
            "variable",
            "number",
            "number-to-variable",
            "text",
            "function",
            "wrap",
            "wrap-answer",
            "whole-answer",
        ),
        *("argument-by-one", "answer-by-one", "stored-by-one"),
    }
)

CLUES: Mapping[str, float] = {
    "gave an answer of the wrong form": 1.4,
    "position": 1.3,
    "ran in failing tests": 0.9,
    "gave an answer, and no test passes": 0.8,
    "ran only in failing tests": 0.6,
    "slices": 0.5,
    "loops": 0.4,
    "calculates": 0.3,
    "gave an answer too long": 0.3,
    "gave an answer too short": 0.2,
    "near the answer": 0.2,
    "size": 0.2,
    "gave an answer of the right form": 0.0,
    "declares": -0.2,
    "reads input": -0.5,
    "prints a constant": -1.7,
    # Only for a file of tests, and set by judgement on mutants of other seeds than the benchmark's.
    "Ochiai's measure": 5.0,
    "left empty": 4.0,
    "returns a variable": -2.5,
}

VERDICTS: Mapping[Improvement, float] = {
    Improvement.PASSES: 10.6,
    Improvement.RUNS: 8.0,
    Improvement.BETTER: 7.0,
    Improvement.TRADE: 6.7,
}

SKIPS_LINES = -2.3
"""A change after which some line never runs has more likely hidden the mistake than fixed it."""

EXPLAINED = 4.0
"""For the lines that a rule has named, so that they are tried first."""

MODEL = 0.5
"""Multiplies the logarithm of the model's probability for a line."""

LEAST_MODEL_SCORE = 0.01
"""Added to that probability, so that the model can rule no line out."""
