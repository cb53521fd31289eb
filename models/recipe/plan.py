"""`Plan`: the options of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to train, and how. With a `start` bundle, `encoder` and `layers` are that bundle's."""

    corpus: Path
    out: Path
    work: Path
    encoder: str
    layers: int
    mutants: int
    trial_mutants: int = 0
    epochs: float
    start: Path | None = None
    exclude: Sequence[str] = ()
    extra: Sequence[Path] = ()
    seed: int = 0
    jobs: int = 1

    @property
    def training_folder(self) -> Path:
        return self.corpus / "train" if (self.corpus / "train").is_dir() else self.corpus
