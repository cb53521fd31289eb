"""The pipes to the parent: one JSON object a line."""

from __future__ import annotations

import json
import os
from typing import Any


class Channel:
    """Takes over the pipes that the process was started with, freeing stdin and stdout for the program."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        os.close(nothing)

    def receive(self) -> dict[str, Any] | None:
        """Return the next request, or None once the parent is gone."""
        line = self._requests.readline()
        return json.loads(line) if line else None

    def send(self, **message: object) -> None:
        self._replies.write(json.dumps(message).encode() + b"\n")
        self._replies.flush()

    def close(self) -> None:
        self._requests.close()
        self._replies.close()
