"""Which LLM to ask, whether a key may go there, and why it can't be asked."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from causeline.core import Language
from causeline.explain.catalogue import phrase

DAILY_LIMIT = 20
_SECONDS = 300  # A model on a laptop may reason for minutes.
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}
NO_CONNECTION = frozenset(
    {
        *("unreachable", "encryption", "proxy-unreachable", "proxy-login", "proxy-refused"),
        *("certificate", "certificate-date", "certificate-name", "certificate-file", "no-certificate"),
    }
)
"""The reasons of an `LlmError` for which the question never reached the server."""


class LlmError(Exception):
    """Why there is no second opinion.

    `reason` names a phrase of the catalogue. No fact is a server's own text, which may quote the key.
    """

    def __init__(self, reason: str, /, **facts: str | int) -> None:
        self.reason, self.facts = reason, facts
        super().__init__(self.say(Language.ENGLISH))

    def say(self, language: Language) -> str:
        return phrase(f"llm.failure.{self.reason}", language, **self.facts)


@dataclass(frozen=True)
class Proxy:
    """A proxy's address as it was set. As text it is only the host, since it may hold a password."""

    address: str = field(repr=False)

    @property
    def host(self) -> str | None:
        """Its scheme, name and port, or None if the address can't be used."""
        scheme, _, host = self._parts
        return None if "/" in host.rstrip("/") else plain_host(f"{scheme}://{host}")

    @property
    def login(self) -> tuple[str, str] | None:
        user, _, password = self._parts[1].partition(":")
        return (unquote(user), unquote(password)) if user else None

    @property
    def _parts(self) -> tuple[str, str, str]:
        found = re.fullmatch(r"(?:(\w+)://)?(?:(.*)@)?(.*)", self.address, re.DOTALL)
        assert found
        return found[1] or "http", found[2] or "", found[3]

    def __bool__(self) -> bool:
        return bool(self.address)

    def __str__(self) -> str:
        return (self.host or "(not a usable address)") if self else ""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    daily_limit: int = DAILY_LIMIT
    seconds: float = _SECONDS
    proxy: Proxy | None = None
    certificate: Path | None = None
    """A file of certificates to trust beside the system's."""

    @property
    def host(self) -> str:
        return host_of(self.url)


def plain_host(url: str) -> str | None:
    """Return an address's scheme, name and port, or None for an address that we don't accept."""
    try:
        parts = urlsplit(url)
        name, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    # Only plain addresses, so that no other parser can read another host out of one.
    is_plain = re.fullmatch(r"[!-~]+", url) and not re.search(r"[@\\?#]", url)
    if not is_plain or parts.scheme not in _USUAL_PORTS or not re.fullmatch(r"[\w.:-]+", name):
        return None
    name = f"[{name}]" if ":" in name else name
    return f"{parts.scheme}://{name}" + ("" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}")


def host_of(url: str) -> str:
    """Return an address's scheme, name and port, to which consent and keys are bound. Raises LlmError."""
    if (host := plain_host(url)) is None:
        raise LlmError("address")
    return host


def find_endpoint(
    url: str = "",
    model: str = "",
    daily_limit: int | None = None,
    proxy: Proxy | None = None,
    certificate: Path | None = None,
) -> Endpoint:
    """Return the LLM that the arguments name. The environment fills in what is empty. Raises LlmError."""
    url, model = url or _variable("URL"), model or _variable("MODEL")
    if not url:
        raise LlmError("off")
    key = _key_for(url)
    if not model:
        raise LlmError("no-model")
    if daily_limit is None:
        daily_limit = _number("DAILY_LIMIT", DAILY_LIMIT)
    proxy = Proxy(_variable("PROXY")) if proxy is None else proxy
    if proxy and not proxy.host:
        raise LlmError("proxy-address")
    certificate = certificate or (Path(named) if (named := _variable("CERTIFICATE")) else None)
    if certificate and not certificate.is_absolute():
        raise LlmError("certificate-path")  # It could lead into the workspace.
    # To a proxy, "this computer" would be its own. It would also see a key that travels unencrypted.
    is_direct = not proxy or urlsplit(url).hostname in _THIS_COMPUTER
    seconds = _number("SECONDS", _SECONDS)
    return Endpoint(url, model, key, daily_limit, seconds, None if is_direct else proxy, certificate)


def _key_for(url: str) -> str | None:
    """Return the key if the environment ties it to this host. No setting can, as a workspace may set it."""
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
