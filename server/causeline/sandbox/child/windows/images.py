"""Images, of which only the size is kept."""

from __future__ import annotations

import os
from typing import Any

from .tcl import NotImitatedError, TclError, pairs, text_of

_UNKNOWN_SIZE = (32, 32)


class Images:
    def __init__(self) -> None:
        self._sizes: dict[str, tuple[int, int]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._sizes

    def size(self, name: Any) -> tuple[int, int]:
        return self._sizes.get(text_of(name), (0, 0))

    def check(self, name: Any) -> None:
        """Reject a file's name in the place of an image. Whether a real image is still alive isn't known."""
        if text_of(name).lower().endswith((".gif", ".png", ".jpg", ".jpeg")) and name not in self:
            raise TclError(f'image "{name}" doesn\'t exist')

    def command(self, verb: str, *words: Any) -> Any:
        if verb == "create":
            self.call(words[1], "configure", *words[2:])
            return words[1]
        if verb in ("width", "height"):
            return self.size(words[0])[verb == "height"]
        return {"delete": "", "names": tuple(self._sizes), "type": "photo"}[verb]

    def call(self, name: str, verb: str, *words: Any) -> str:
        if verb == "configure":
            options = pairs(words)
            size = int(options.get("width", _UNKNOWN_SIZE[0])), int(options.get("height", _UNKNOWN_SIZE[1]))
            self._sizes[name] = _size_of_file(text_of(options["file"])) if options.get("file") else size
        elif verb not in ("blank", "put", "copy"):
            raise NotImitatedError
        return ""


def _size_of_file(path: str) -> tuple[int, int]:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            head = file.read(24)
    except FileNotFoundError:
        raise TclError(f'couldn\'t open "{path}": no such file or directory') from None
    if head.startswith(b"\xff\xd8"):  # JPEG
        raise TclError(f'couldn\'t recognize data in image file "{path}"')
    if head.startswith(b"GIF"):
        return int.from_bytes(head[6:8], "little"), int.from_bytes(head[8:10], "little")
    if head.startswith(b"\x89PNG"):
        return int.from_bytes(head[16:20], "big"), int.from_bytes(head[20:24], "big")
    return _UNKNOWN_SIZE
