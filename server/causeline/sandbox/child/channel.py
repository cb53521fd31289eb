"""The pipes to the parent: one JSON object a line."""

from __future__ import annotations

import json
import os
from typing import Any

# Out of a program's way: on Windows, closing a descriptor hangs while another thread reads from it.
_REQUESTS, _REPLIES = 200, 201


class Channel:
    """Takes over the pipes that the process was started with, freeing stdin and stdout for the program."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup2(0, _REQUESTS), "rb")
        self._replies = os.fdopen(os.dup2(1, _REPLIES), "wb")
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
