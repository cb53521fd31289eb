"""Running a bundle's network.

It is a token classifier. At the first word, its first 14 scores are the labels'. At the first word of each
row, its last score is that row's as the place of the error.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from causeline.cancel import Cancel, raise_if_cancelled
from causeline.model.bundle import NETWORK, TOKENIZER, Manifest, ModelError, read_manifest, read_part
from causeline.model.marking import Marked
from causeline.model.windows import Window, windows
from causeline.taxonomy import Label

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Opinion:
    probabilities: Mapping[Label, float]
    line: int
    """Where the error most likely is, if there is one."""

    @property
    def label(self) -> Label:
        return max(self.probabilities, key=self.probabilities.__getitem__)


@dataclass(frozen=True)
class Classifier:
    manifest: Manifest
    tokenizer: Tokenizer
    session: onnxruntime.InferenceSession

    def classify(self, marked: Marked, cancel: Cancel | None = None) -> Opinion:
        logits, line = self.read(marked, cancel)
        offsets = np.array([self.manifest.offsets.get(label, 0.0) for label in Label])
        probabilities = softmax(logits / self.manifest.temperature + offsets)
        return Opinion(dict(zip(Label, map(float, probabilities), strict=True)), line)

    def read(self, marked: Marked, cancel: Cancel | None = None) -> tuple[Scores, int]:
        """The labels' scores before calibration, and the line, from the window that looks least correct."""
        answers = []
        for window in windows(marked, self.manifest.window):
            raise_if_cancelled(cancel)
            scores = self._run(window)
            rows = scores[list(window.row_starts), -1]
            answers.append((scores[0, : len(Label)], window.lines[int(rows.argmax())] if window.lines else 1))
        return min(answers, key=lambda answer: float(softmax(answer[0])[0]))

    def _run(self, window: Window) -> Scores:
        ids = np.array([self.tokenizer.encode(window.words, is_pretokenized=True).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [scores] = self.session.run(
            None, {wanted.name: given[wanted.name] for wanted in self.session.get_inputs()}
        )
        return np.asarray(scores[0], dtype=np.float64)


def softmax(scores: Scores) -> Scores:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


@lru_cache(maxsize=2)
def load_classifier(folder: Path) -> Classifier:
    manifest = read_manifest(folder)
    network, vocabulary = (read_part(folder, manifest, name) for name in (NETWORK, TOKENIZER))
    options = onnxruntime.SessionOptions()
    # The editor and the student's own program need the other cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_buffer(vocabulary)
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            folder, "its files are not a network and a tokenizer that can be loaded here"
        ) from error
    if session.get_outputs()[0].shape[-1] != len(Label) + 1:
        raise ModelError(folder, f"{NETWORK} doesn't score Causeline's labels")
    return Classifier(manifest, tokenizer, session)
