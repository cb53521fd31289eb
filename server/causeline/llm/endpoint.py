"""Which LLM to ask, and whether a key may go there."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from causeline.config.course.address import plain_host
from causeline.llm.failure import LlmError

DAILY_LIMIT = 20
_SECONDS = 90
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    daily_limit: int = DAILY_LIMIT
    seconds: float = _SECONDS

    @property
    def host(self) -> str:
        return host_of(self.url)


def host_of(url: str) -> str:
    """The scheme, name and port, to which consent and keys are bound. Raises LlmError."""
    if (host := plain_host(url)) is None:
        raise LlmError("address")
    return host


def find_endpoint(url: str = "", model: str = "", daily_limit: int | None = None) -> Endpoint:
    """From the settings and, for what they leave empty, the environment. Raises LlmError."""
    url, model = url or _variable("URL"), model or _variable("MODEL")
    if not url:
        raise LlmError("off")
    key = _key_for(url)
    if not model:
        raise LlmError("no-model")
    if daily_limit is None:
        daily_limit = _number("DAILY_LIMIT", DAILY_LIMIT)
    return Endpoint(url, model, key, daily_limit, _number("SECONDS", _SECONDS))


def _key_for(url: str) -> str | None:
    """A setting may come from a workspace, so only the environment says where its key belongs."""
    host, key, owner = host_of(url), _variable("KEY"), _variable("KEY_HOST") or _variable("URL")
    if not key or not owner or host_of(owner if "://" in owner else f"https://{owner}") != host:
        return None
    if not re.fullmatch(r"[!-~]+", key):
        raise LlmError("odd-key")
    if host.startswith("http:") and urlsplit(url).hostname not in _THIS_COMPUTER:
        raise LlmError("unencrypted", host=host)
    return key


def _variable(name: str) -> str:
    return os.environ.get(f"CAUSELINE_LLM_{name}", "").strip()


def _number(name: str, default: int) -> int:
    text = _variable(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise LlmError("number", name=f"CAUSELINE_LLM_{name}")
    return int(text)
