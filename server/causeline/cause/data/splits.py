"""The parts of a train and test split, received in the wrong order."""

import ast
from collections.abc import Iterator

from causeline.cause.data.edits import replacing
from causeline.cause.data.leads import Lead, lead, said
from causeline.cause.data.trails import operands_of
from causeline.cause.data.values import words_in
from causeline.cause.scene import Scene
from causeline.flow.expressions import called


def leads(scene: Scene) -> Iterator[Lead]:
    for event in scene.trace.upstream(*operands_of(scene)):
        match scene.scopes.parent.get(event.node):
            case ast.Assign([ast.Tuple(targets) as received]) if called(event.node) == "train_test_split":
                names = [scene.code(each) for each in targets]
                if (meant := _in_order(names)) and meant != names:
                    facts = {"names": ", ".join(names), "meant": ", ".join(meant), "said": said(scene)}
                    fixed = ast.Tuple([ast.Name(name) for name in meant], ast.Store())
                    mistake = scene.blame("split-order", received, **facts)
                    yield lead(mistake, repairs=[replacing(received, fixed)], needs_proof=True)


def _in_order(names: list[str]) -> list[str] | None:
    """Each input's training part and then its other part, if the names tell which is which."""
    training = [name for name in names if "train" in words_in(name)]
    others = [name for name in names if name not in training]
    if len(training) != len(others):
        return None
    return [name for pair in zip(training, others, strict=True) for name in pair]
