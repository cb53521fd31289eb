"""The parts of a train and test split, received in the wrong order."""

import ast
from collections.abc import Iterator

from causeline.source.queries import called
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said
from causeline.stages.cause.dataframes.provenance import operands_of
from causeline.stages.cause.dataframes.values import words_in


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    for event in context.trace.upstream(*operands_of(context)):
        match context.scopes.parent.get(event.node):
            case ast.Assign([ast.Tuple(targets) as received]) if called(event.node) == "train_test_split":
                names = [context.code(each) for each in targets]
                if (meant := _in_order(names)) and meant != names:
                    facts = {"names": ", ".join(names), "meant": ", ".join(meant), "said": said(context)}
                    fixed = ast.Tuple([ast.Name(name) for name in meant], ast.Store())
                    mistake = context.blame("split-order", received, **facts)
                    yield hypothesis(mistake, repairs=[replacing(received, fixed)], needs_proof=True)


def _in_order(names: list[str]) -> list[str] | None:
    """Return the names as a split orders them, each training part first, if they tell which is which."""
    training = [name for name in names if "train" in words_in(name)]
    others = [name for name in names if name not in training]
    if len(training) != len(others):
        return None
    return [name for pair in zip(training, others, strict=True) for name in pair]
