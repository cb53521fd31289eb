"""The user's answers to whether a folder's programs may be run, kept outside every workspace."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path

from causeline.config.environment import path_named_by
from causeline.config.settings.answer_files import answer_file, read_answer, write_answer


@dataclass(frozen=True)
class TrustStore:
    place: Path

    def answer(self, folder: Path) -> bool | None:
        """None if there is none that can be read."""
        try:
            kept = read_answer(self.file(folder))
        except (OSError, ValueError):
            return None
        answer = kept.get("trusted") if isinstance(kept, dict) else None
        return answer if isinstance(answer, bool) else None

    def keep(self, folder: Path, answer: bool) -> None:
        """Raises OSError."""
        write_answer(self.file(folder), {"folder": str(folder), "trusted": answer})

    def file(self, folder: Path) -> Path:
        return answer_file(self.place, Path(os.path.realpath(folder)))


def users_trust_store() -> TrustStore:
    return TrustStore(path_named_by("CAUSELINE_TRUST_STORE") or user_state_path("causeline", False) / "trust")
