"""The user's answers on trusting a folder and on a course's requests, kept outside every workspace.

Each answer has a file of its own, so that neither damage nor a second server can lose another.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path
from pydantic import BaseModel, StrictBool

from causeline.config.settings.files import path_named_by
from causeline.core import Language
from causeline.explain.catalogue import phrase


@dataclass(frozen=True)
class TrustStore:
    """Whether each folder's programs may be run."""

    place: Path

    def answer(self, folder: Path) -> bool | None:
        """Whether the folder is trusted, or None if no answer can be read."""
        try:
            kept = read_stored(self.file(folder))
        except (OSError, ValueError):
            return None
        answer = kept.get("trusted") if isinstance(kept, dict) else None
        return answer if isinstance(answer, bool) else None

    def keep(self, folder: Path, answer: bool) -> None:
        """Raises OSError."""
        write_stored(self.file(folder), {"folder": str(folder), "trusted": answer})

    def file(self, folder: Path) -> Path:
        return answer_file(self.place, Path(os.path.realpath(folder)))


def users_trust_store() -> TrustStore:
    return TrustStore(path_named_by("CAUSELINE_TRUST_STORE") or user_state_path("causeline", False) / "trust")


@dataclass(frozen=True)
class Request:
    """What a course asks for beyond what the student has allowed.

    `wishes` are the values, by key. `server` is the course's LLM server, on which their meaning depends.
    """

    course_file: Path
    wishes: Mapping[str, str]
    server: str | None

    def lines(self, language: Language) -> list[str]:
        return [phrase(f"request.{key}", language, value=value) for key, value in self.wishes.items()]

    def heading(self, language: Language) -> str:
        return phrase("request.heading", language, course=str(self.course_file))


class _StoredAnswer(BaseModel):
    course_file: str
    wishes: dict[str, str]
    server: str | None
    allowed: StrictBool


@dataclass(frozen=True)
class Answers:
    """Whether each course's requests are allowed."""

    place: Path

    def answer(self, request: Request) -> bool | None:
        """Whether the request is allowed, or None if no stored answer covers all that it asks for."""
        try:
            kept = _StoredAnswer.model_validate(read_stored(self._file(request.course_file)))
        except (OSError, ValueError):
            return None
        is_covered = request.wishes.items() <= kept.wishes.items() and request.server == kept.server
        return kept.allowed if is_covered else None

    def keep(self, request: Request, *, allowed: bool) -> None:
        """Raises OSError."""
        kept = _StoredAnswer(
            course_file=str(request.course_file),
            wishes=dict(request.wishes),
            server=request.server,
            allowed=allowed,
        )
        write_stored(self._file(request.course_file), kept.model_dump())

    def forget(self, course_file: Path) -> None:
        """Raises OSError."""
        self._file(course_file).unlink(missing_ok=True)

    def _file(self, course_file: Path) -> Path:
        # Only the folder's links are followed: a link to an agreed course's file must not borrow its answer.
        return answer_file(self.place, Path(os.path.realpath(course_file.parent), course_file.name))


def users_answers() -> Answers:
    return Answers(state_folder() / "requests")


def state_folder() -> Path:
    return path_named_by("CAUSELINE_TRUST_STORE") or user_state_path("causeline", False)


def answer_file(place: Path, subject: Path) -> Path:
    """Return the file for an answer about `subject`, which is a file or a folder."""
    identity = os.fsencode(os.path.normcase(subject))
    return place / f"{hashlib.sha256(identity).hexdigest()[:32]}.json"


def read_stored(file: Path) -> object:
    """Return a stored answer. Raises OSError if there is none, and ValueError if it is damaged."""
    try:
        return json.loads(file.read_bytes())
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def write_stored(file: Path, answer: Mapping[str, object]) -> None:
    """Write an answer atomically. Raises OSError."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(answer) + "\n", "ascii")
    draft.replace(file)
