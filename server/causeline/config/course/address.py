"""The address of an LLM server, as a course file or a setting may give it."""

import re
from urllib.parse import urlsplit

_USUAL_PORTS = {"http": 80, "https": 443}


def plain_host(url: str) -> str | None:
    """The scheme, name and port. None for an address that we don't accept."""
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
