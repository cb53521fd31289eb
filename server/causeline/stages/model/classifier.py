"""Running a bundle's network."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from causeline.core import Cancel, Label, raise_if_cancelled
from causeline.stages.model.bundle import (
    DECIDER,
    MANIFEST,
    NETWORK,
    TOKENIZER,
    Manifest,
    ModelError,
    read_manifest,
    read_part,
    read_scorers,
)
from causeline.stages.model.features import (
    ERROR_KINDS,
    KIND_SCORES,
    LABEL_SCORES,
    ROW_SCORE,
    Features,
    Window,
    windows,
)
from causeline.stages.model.prediction import Prediction
from causeline.stages.model.scorer import Scorer, session_of

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Reading:
    """The network's scores for a whole program, before calibration."""

    labels: Scores
    kinds: Scores
    lines: Mapping[int, float]


@dataclass(frozen=True)
class Classifier:
    manifest: Manifest
    tokenizer: Tokenizer
    session: onnxruntime.InferenceSession
    scorers: Mapping[str, Scorer]
    """By their files' names, less `.onnx`."""
    _latest: dict[tuple[str, ...], Scores] = field(default_factory=dict, init=False, compare=False)
    """The scores of the last program's windows, most of which an edit leaves as they are."""

    def classify(self, features: Features, cancel: Cancel | None = None) -> Prediction:
        reading, manifest = self.read(features, cancel), self.manifest
        offsets = np.array([manifest.offsets.get(label, 0.0) for label in Label])
        probabilities = softmax(reading.labels / manifest.temperature + offsets)
        return Prediction(
            probabilities=dict(zip(Label, map(float, probabilities), strict=True)),
            kinds=dict(zip(ERROR_KINDS, map(float, 1 / (1 + np.exp(-reading.kinds))), strict=True)),
            lines=reading.lines,
        )

    def read(self, features: Features, cancel: Cancel | None = None) -> Reading:
        """Return the raw scores. The window that looks least correct gives the labels, and weighs most."""
        firsts, lines = [], defaultdict[int, float](float)
        pieces = list(windows(features, self.manifest.window))
        for words in self._latest.copy().keys() - {each.words for each in pieces}:
            self._latest.pop(words, None)
        for window in pieces:
            raise_if_cancelled(cancel)
            if (scores := self._latest.get(window.words)) is None:
                scores = self._latest[window.words] = self._run(window)
            firsts.append(scores[0])
            if window.lines:
                chance_of_error = 1 - softmax(scores[0, LABEL_SCORES])[0]
                for line, share in zip(
                    window.lines, softmax(scores[list(window.row_starts), ROW_SCORE]), strict=True
                ):
                    lines[line] += float(chance_of_error * share)
        total = sum(lines.values()) or 1.0
        return Reading(
            labels=min((first[LABEL_SCORES] for first in firsts), key=lambda each: float(softmax(each)[0])),
            kinds=np.max([first[KIND_SCORES] for first in firsts], axis=0),
            lines={line: score / total for line, score in lines.items()},
        )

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
    encoder = load_encoder(folder)
    manifest, networks = read_scorers(folder, encoder.manifest)
    if DECIDER not in networks:
        raise ModelError(folder, f"{MANIFEST} names no {DECIDER}.onnx")
    with _loading(folder):
        scorers = {name: Scorer.of(network) for name, network in networks.items()}
    return replace(encoder, manifest=manifest, scorers=scorers)


def load_encoder(folder: Path) -> Classifier:
    """Return a bundle's classifier without its scorers."""
    manifest = read_manifest(folder)
    network, vocabulary = (read_part(folder, manifest, name) for name in (NETWORK, TOKENIZER))
    with _loading(folder):
        session, tokenizer = session_of(network), Tokenizer.from_buffer(vocabulary)
    if session.get_outputs()[0].shape[-1] != ROW_SCORE + 1:
        raise ModelError(folder, f"{NETWORK} doesn't score Causeline's labels")
    return Classifier(manifest, tokenizer, session, {})


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            folder, "its files are not networks and a tokenizer that can be loaded here"
        ) from error
