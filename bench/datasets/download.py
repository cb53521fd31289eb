"""Downloading a data file once, and keeping it only if it is whole and usable."""

import hashlib
import http.client
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import urlsplit

from bench.records import DataError, decode, read_text

Content = TypeVar("Content")

SILENCE_LIMIT_SECONDS = 10


def is_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def fetch(url: str, cache: Path, parse: Callable[[str, str], Content]) -> Content:
    """Return `parse(text, origin)` of the file, from the cache if it is there. Raises DataError."""
    path = _cached_path(url, cache)
    with suppress(DataError):
        return parse(read_text(path), url)
    data = _download(url)
    content = parse(decode(data, url), url)
    _store(data, path)
    return content


def fetch_file(url: str, cache: Path) -> Path:
    """Return the path of the file's exact copy in the cache, downloading it if need be. Raises DataError."""
    path = _cached_path(url, cache)
    if not path.is_file():
        _store(_download(url), path)
    return path


def _cached_path(url: str, cache: Path) -> Path:
    # The whole address is the key, so that no other revision or server can pass for this one.
    return cache / hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16] / PurePosixPath(url).name


def _download(url: str) -> bytes:
    try:
        if not is_address(url) or not urlsplit(url).hostname:
            raise ValueError("the address must start with http:// or https:// and a host's name")
        with urllib.request.urlopen(url, timeout=SILENCE_LIMIT_SECONDS) as response:
            data: bytes = response.read()
            return data
    except urllib.error.HTTPError as error:
        error.close()
        reason = f"the server answered {error.code} {error.reason}"
    except http.client.IncompleteRead:
        reason = "the download was cut off"
    except urllib.error.URLError as error:
        reason = str(error.reason)
    except (OSError, ValueError, http.client.HTTPException) as error:
        reason = str(error)
    raise DataError(f"Can't download {url}: {reason}.")


def _store(data: bytes, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            whole = Path(scratch, path.name)
            whole.write_bytes(data)
            whole.replace(path)
    except OSError as error:
        raise DataError(f"Can't write {path}: {error.strerror}. Choose a folder with --cache.") from error
