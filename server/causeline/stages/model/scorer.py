"""Running one of a bundle's scorers: a small network that gives each of several alternatives a score."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from causeline.core.clues import Clues

CLUE_NAMES = "clues"
"""The key of the network's metadata that lists, in JSON, the clue for each column of its input."""


@dataclass(frozen=True)
class Scorer:
    session: onnxruntime.InferenceSession
    columns: Mapping[str, int]

    @classmethod
    def of(cls, network: bytes) -> "Scorer":
        session = session_of(network)
        names = json.loads(session.get_modelmeta().custom_metadata_map[CLUE_NAMES])
        return cls(session, {name: column for column, name in enumerate(names)})

    def __call__(self, alternatives: Sequence[Clues]) -> list[float]:
        [scores] = self.session.run(None, {CLUE_NAMES: as_matrix(alternatives, self.columns)})
        return list(map(float, scores))


def as_matrix(alternatives: Sequence[Clues], columns: Mapping[str, int]) -> NDArray[np.float32]:
    matrix = np.zeros((len(alternatives), len(columns)), dtype=np.float32)
    for row, clues in zip(matrix, alternatives, strict=True):
        for name in clues.keys() & columns.keys():
            row[columns[name]] = clues[name]
    return matrix


def session_of(network: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The editor and the student's own program need the other cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
