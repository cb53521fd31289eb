"""How a user's answers are kept: a file each, so that neither damage nor a second server can lose another."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path


def answer_file(place: Path, subject: Path) -> Path:
    """`subject` is the file or folder that the answer is about."""
    identity = os.fsencode(os.path.normcase(subject))
    return place / f"{hashlib.sha256(identity).hexdigest()[:32]}.json"


def read_answer(file: Path) -> object:
    """Raises OSError if there is none, and ValueError if it is damaged."""
    try:
        return json.loads(file.read_bytes())
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def write_answer(file: Path, answer: Mapping[str, object]) -> None:
    """Whole or not at all. Raises OSError."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(answer) + "\n", "ascii")
    draft.replace(file)
