"""What a course asks for beyond what the student has allowed, and the answers, kept outside the workspace."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path
from pydantic import BaseModel, StrictBool

from causeline.config.environment import path_named_by
from causeline.config.settings.answer_files import answer_file, read_answer, write_answer
from causeline.explain.catalogue import phrase
from causeline.explain.voice import Language


@dataclass(frozen=True)
class Request:
    """`wishes` are by key. `server` is the course's LLM server, on which their meaning depends."""

    course_file: Path
    wishes: Mapping[str, str]
    server: str | None

    def lines(self, language: Language) -> list[str]:
        return [phrase(f"request.{key}", language, value=value) for key, value in self.wishes.items()]

    def heading(self, language: Language) -> str:
        return phrase("request.heading", language, course=str(self.course_file))


class _Kept(BaseModel):
    course_file: str
    wishes: dict[str, str]
    server: str | None
    allowed: StrictBool


@dataclass(frozen=True)
class Answers:
    place: Path

    def answer(self, request: Request) -> bool | None:
        """None if the course now asks for anything that the answer wasn't about."""
        try:
            kept = _Kept.model_validate(read_answer(self._file(request.course_file)))
        except (OSError, ValueError):
            return None
        is_covered = request.wishes.items() <= kept.wishes.items() and request.server == kept.server
        return kept.allowed if is_covered else None

    def keep(self, request: Request, *, allowed: bool) -> None:
        """Raises OSError."""
        kept = _Kept(
            course_file=str(request.course_file),
            wishes=dict(request.wishes),
            server=request.server,
            allowed=allowed,
        )
        write_answer(self._file(request.course_file), kept.model_dump())

    def forget(self, course_file: Path) -> None:
        """Raises OSError."""
        self._file(course_file).unlink(missing_ok=True)

    def _file(self, course_file: Path) -> Path:
        # Only the folder's links are followed: a link to an agreed course's file must not borrow its answer.
        return answer_file(self.place, Path(os.path.realpath(course_file.parent), course_file.name))


def users_answers() -> Answers:
    folder = path_named_by("CAUSELINE_TRUST_STORE") or user_state_path("causeline", False)
    return Answers(folder / "requests")
