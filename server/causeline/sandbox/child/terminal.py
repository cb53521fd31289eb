"""A make-believe terminal with a size. Commands that only clear or style it succeed without running."""

from __future__ import annotations

import os
import re
from typing import Any

_SIZE = (80, 24)
_COMMAND = r"(?:(?:/usr)?/bin/)?(?:cmd /c )?(?:clear|cls|reset|tput (?:clear|reset)|color \w+|title [\w ]*|)"


def adapt_os(module: Any) -> None:
    real = module.system

    def system(command: Any) -> int:
        return 0 if _only_styles(command) else int(real(command))

    module.system = system
    module.get_terminal_size = lambda descriptor=1, /: os.terminal_size(_SIZE)


def adapt_subprocess(subprocess: Any) -> None:
    real = subprocess.Popen._execute_child
    names = real.__code__.co_varnames[1:]

    def execute_child(process: Any, *arguments: Any) -> None:
        given = dict(zip(names, arguments))
        asks_size = _text_of(given["args"]) == "stty size" and os.name == "posix"
        if not asks_size and not _only_styles(given["args"]):
            return real(process, *arguments)  # type: ignore[no-any-return]
        if asks_size and given["c2pwrite"] != -1:
            os.write(given["c2pwrite"], b"%d %d\n" % _SIZE[::-1])
        pipes = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        process._close_pipe_fds(*(given[name] for name in pipes))
        process.returncode = 0
        return None

    subprocess.Popen._execute_child = execute_child


def _text_of(command: Any) -> str | None:
    words = command if isinstance(command, (list, tuple)) else [command]
    return " ".join(words) if all(isinstance(word, str) for word in words) else None


def _only_styles(command: Any) -> bool:
    text = _text_of(command)
    parts = re.split(r"[;&|]+", text) if text is not None else ["?"]
    return all(re.fullmatch(_COMMAND, part.strip(), re.IGNORECASE) for part in parts)
