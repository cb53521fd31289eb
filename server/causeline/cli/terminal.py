"""Printing lines that may hold a user's text, and asking for a yes."""

import sys

from causeline.core import Language, printable
from causeline.explain.catalogue import phrase


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def warn(*lines: str) -> None:
    """Print on stderr, which is for what is said about the checking itself."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def has_keyboard() -> bool:
    """Whether stdin is a terminal. A pipe can't agree to anything: its text was not written as an answer."""
    return bool(sys.stdin) and sys.stdin.isatty()


def is_agreed_on_terminal(question: str, language: Language) -> bool:
    warn(question)
    if not has_keyboard():
        warn("There is no terminal to answer on. To agree, add --yes.")
        return False
    print(phrase("llm.prompt", language), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
