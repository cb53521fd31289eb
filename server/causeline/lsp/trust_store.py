"""The user's answers to whether a folder's programs may be run, kept outside every workspace.

Each answer has a file of its own, so that neither damage nor a second server can lose another one.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path


@dataclass(frozen=True)
class TrustStore:
    place: Path

    def answer(self, folder: Path) -> bool | None:
        """None if there is none that can be read."""
        try:
            kept = json.loads(self.file(folder).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        answer = kept.get("trusted") if isinstance(kept, dict) else None
        return answer if isinstance(answer, bool) else None

    def keep(self, folder: Path, answer: bool) -> None:
        """Raises OSError."""
        self.place.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.file(folder).write_text(json.dumps({"folder": str(folder), "trusted": answer}) + "\n", "ascii")

    def file(self, folder: Path) -> Path:
        identity = os.fsencode(os.path.normcase(os.path.realpath(folder)))
        return self.place / f"{hashlib.sha256(identity).hexdigest()[:32]}.json"


def users_trust_store() -> TrustStore:
    chosen = Path(os.environ.get("CAUSELINE_TRUST_STORE", ""))
    # A relative path would start at the working directory, which is often the workspace.
    return TrustStore(chosen if chosen.is_absolute() else user_state_path("causeline", False) / "trust")
