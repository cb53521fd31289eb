"""What is kept between runs, outside every workspace: consent, the day's count, and the replies."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from platformdirs import user_cache_path, user_state_path
from pydantic import BaseModel, ValidationError

from causeline.config.endpoint import Endpoint, LlmError
from causeline.config.settings.files import path_named_by
from causeline.llm.question import Question

_SENT, _UNSENT = b"s", b"u"


class Answer(BaseModel):
    """A reply's text, and what it cost."""

    text: str
    tokens_in: int
    tokens_out: int
    seconds: float


@dataclass(frozen=True)
class Replies:
    place: Path

    def find(self, endpoint: Endpoint, question: Question) -> Answer | None:
        try:
            return Answer.model_validate_json(self._file(endpoint, question).read_bytes())
        except (OSError, ValidationError):
            return None

    def keep(self, endpoint: Endpoint, question: Question, answer: Answer) -> None:
        # A reply that can't be kept is still worth showing.
        with suppress(OSError):
            _with_its_folder(self._file(endpoint, question)).write_text(answer.model_dump_json(), "utf-8")

    def _file(self, endpoint: Endpoint, question: Question) -> Path:
        return self.place / f"{_digest(json.dumps([endpoint.url, endpoint.model, asdict(question)]))}.json"


@dataclass(frozen=True)
class Store:
    place: Path
    replies: Replies

    def has_consent(self, host: str) -> bool:
        return os.path.isfile(self._consent(host))  # noqa: PTH113 - Path.is_file raises where it may not look.

    def keep_consent(self, host: str) -> None:
        """Store the consent for a host. If that fails, the user is asked again next time."""
        with suppress(OSError):
            _with_its_folder(self._consent(host)).write_text(f"{host}\n", "utf-8")

    def left_today(self, endpoint: Endpoint) -> int:
        limit, asked, failed = endpoint.daily_limit, _read(self._tally()), _read(self._failures())
        # Failures that the server may charge for are forgiven only so often, or each save could cost money.
        given_back = failed.count(_UNSENT) + min(failed.count(_SENT), limit)
        return max(limit - max(len(asked) - given_back, 0), 0)

    def spend(self) -> None:
        """Count a question by appending one byte, so that two editors can't lose each other's count."""
        try:
            with _with_its_folder(self._tally()).open("ab") as tally:
                tally.write(b".")
        except OSError as error:
            raise LlmError("store", place=str(self.place), reason=str(error.strerror)) from None

    def give_back(self, *, was_sent: bool) -> None:
        """Note that a question which was counted got no usable answer."""
        with suppress(OSError), self._failures().open("ab") as failures:
            failures.write(_SENT if was_sent else _UNSENT)

    def _failures(self) -> Path:
        return self._tally().with_suffix(".failed")

    def _consent(self, host: str) -> Path:
        return self.place / "consent" / _digest(host)

    def _tally(self) -> Path:
        return self.place / "asked" / date.today().isoformat()


def users_store() -> Store:
    if chosen := path_named_by("CAUSELINE_LLM_STORE"):
        return Store(chosen, Replies(chosen / "replies"))
    return Store(
        user_state_path("causeline", False) / "llm", Replies(user_cache_path("causeline", False) / "llm")
    )


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _with_its_folder(file: Path) -> Path:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return file
