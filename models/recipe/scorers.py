"""Fitting a scorer to choices whose right alternatives are known, and saving it as ONNX."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from causeline.core.clues import Clues
from causeline.stages.model.scorer import CLUE_NAMES, as_matrix

Weights = NDArray[np.float32]


@dataclass(frozen=True)
class Choice:
    """Alternatives, and the indexes of the right ones. To choose any one of those is enough."""

    alternatives: Sequence[Clues]
    right: Collection[int]
    weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How to fit. `members` networks are fitted from different starts, and averaged."""

    hidden: int = 32
    members: int = 4
    steps: int = 600
    batch: int = 256
    rate: float = 5e-3
    penalty: float = 1e-4
    """Multiplies the sum of the squared weights."""
    dropout: float = 0.1
    """The share of clues that is hidden in each step, so that no single one is relied on."""
    rarest: int = 5
    """A clue that fewer choices have is left out."""


@dataclass(frozen=True)
class Network:
    """A scorer's weights. Its score is `clues @ direct + relu(clues @ inner + bias) @ outer`."""

    names: tuple[str, ...]
    direct: Weights
    inner: Weights
    bias: Weights
    outer: Weights

    def __call__(self, alternatives: Sequence[Clues]) -> list[float]:
        clues = as_matrix(alternatives, {name: column for column, name in enumerate(self.names)})
        return list(map(float, self.scores(clues)))

    def scores(self, clues: Weights) -> Weights:
        return np.asarray(clues @ self.direct + np.maximum(clues @ self.inner + self.bias, 0) @ self.outer)

    def times(self, factor: float) -> "Network":
        return Network(self.names, self.direct * factor, self.inner, self.bias, self.outer * factor)

    def plus(self, other: "Network") -> "Network":
        """Return the network whose scores are the sums of the two's."""
        names = tuple(dict.fromkeys((*self.names, *other.names)))
        first, second = self.over(names), other.over(names)
        return Network(
            names,
            first.direct + second.direct,
            np.hstack([first.inner, second.inner]),
            np.hstack([first.bias, second.bias]),
            np.hstack([first.outer, second.outer]),
        )

    def over(self, names: Sequence[str]) -> "Network":
        """Return the same network for a longer list of clues."""
        rows = [names.index(name) for name in self.names]
        direct, inner = np.zeros(len(names), np.float32), np.zeros((len(names), len(self.bias)), np.float32)
        direct[rows], inner[rows] = self.direct, self.inner
        return Network(tuple(names), direct, inner, self.bias, self.outer)

    @classmethod
    def linear(cls, weights: Clues) -> "Network":
        none = np.zeros(0, np.float32)
        direct = np.array(list(weights.values()), np.float32)
        return cls(tuple(weights), direct, np.zeros((len(weights), 0), np.float32), none, none)

    def to_onnx(self) -> bytes:
        nodes = [
            helper.make_node("Gemm", [CLUE_NAMES, "inner", "bias"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["units"]),
            helper.make_node("MatMul", ["units", "outer"], ["through"]),
            helper.make_node("MatMul", [CLUE_NAMES, "direct"], ["straight"]),
            helper.make_node("Add", ["through", "straight"], ["scores"]),
        ]
        graph = helper.make_graph(
            nodes,
            "scorer",
            [helper.make_tensor_value_info(CLUE_NAMES, onnx.TensorProto.FLOAT, [None, len(self.names)])],
            [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, [None])],
            [numpy_helper.from_array(getattr(self, name).astype(np.float32), name) for name in _PARTS],
        )
        # Old versions, which every onnxruntime that is supported can read.
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        helper.set_model_props(model, {CLUE_NAMES: json.dumps(self.names)})
        return bytes(model.SerializeToString())

    @classmethod
    def from_onnx(cls, content: bytes) -> "Network":
        model = onnx.load_from_string(content)
        stored = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        [names] = (each.value for each in model.metadata_props if each.key == CLUE_NAMES)
        return cls(tuple(json.loads(names)), *(stored[name] for name in _PARTS))


_PARTS = ("direct", "inner", "bias", "outer")


def fit(choices: Sequence[Choice], schedule: Schedule, seed: int, start: Network | None = None) -> Network:
    """Return a network that makes the right alternatives likely. With a `start`, it corrects that one."""
    choices = [each for each in choices if each.right and each.weight]
    counts = Counter(name for each in choices for name in {n for c in each.alternatives for n in c if c[n]})
    common = sorted(name for name, count in counts.items() if count >= schedule.rarest)
    start = start or Network.linear({})
    names = tuple(dict.fromkeys((*start.names, *common)))
    if not choices:
        return start
    table = _Table(choices, start.over(names))
    torch.manual_seed(seed)
    for _ in range(schedule.members):
        start = start.plus(_fit_member(table, names, schedule).times(1 / schedule.members))
    return start


class _Table:
    """All the alternatives as rows, with the rows of each choice."""

    def __init__(self, choices: Sequence[Choice], start: Network) -> None:
        columns = {name: column for column, name in enumerate(start.names)}
        clues = as_matrix([clues for each in choices for clues in each.alternatives], columns)
        self.clues, self.offsets = torch.from_numpy(clues), torch.from_numpy(start.scores(clues))
        self.is_right = torch.tensor([i in c.right for c in choices for i in range(len(c.alternatives))])
        self.rows = torch.arange(len(clues)).split([len(each.alternatives) for each in choices])
        self.weights = torch.tensor([each.weight for each in choices])


def _fit_member(table: _Table, names: tuple[str, ...], schedule: Schedule) -> Network:
    direct, bias = torch.zeros(len(names)), torch.zeros(schedule.hidden)
    inner, outer = 0.1 * torch.randn(len(names), schedule.hidden), 0.1 * torch.randn(schedule.hidden)
    parts = [each.requires_grad_() for each in (direct, inner, bias, outer)]
    optimiser = torch.optim.Adam(parts, lr=schedule.rate)
    for step in range(schedule.steps):
        optimiser.param_groups[0]["lr"] = schedule.rate * min(1, 2 - 2 * step / schedule.steps)
        drawn = torch.multinomial(table.weights, schedule.batch, replacement=True).tolist()
        places = torch.nn.utils.rnn.pad_sequence([table.rows[each] for each in drawn], True, -1)
        rows = places[places >= 0]
        kept = torch.nn.functional.dropout(torch.ones(len(names)), schedule.dropout)
        clues = table.clues[rows] * kept
        scored = table.offsets[rows] + clues @ direct + torch.relu(clues @ inner + bias) @ outer
        scores = torch.full(places.shape, -1e9).masked_scatter(places >= 0, scored)
        of_right = scores.masked_fill(~table.is_right[places], -1e9)
        loss = (scores.logsumexp(1) - of_right.logsumexp(1)).mean()
        loss = loss + schedule.penalty * sum(each.square().sum() for each in (direct, inner, outer))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    return Network(names, *(each.detach().numpy() for each in parts))
