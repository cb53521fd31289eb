"""Whether an interpreter has the library versions that the scripts were written for."""

import subprocess
from pathlib import Path

from bench.records import DataError
from causeline.sandbox import find_interpreter

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_PROBE = """
import sys
from importlib import metadata
for name in sys.argv[1:]:
    try:
        print(metadata.version(name))
    except metadata.PackageNotFoundError:
        print("-")
"""
SET_UP = (
    "To set them up, run `python3.11 -m venv .venv-dsdbench` and `.venv-dsdbench/bin/python -m pip "
    "install -r bench/datasets/dsdbench/requirements.txt`, and give `--python .venv-dsdbench/bin/python`."
)


def version_caveats(python: Path | None) -> list[str]:
    """Return a warning if the libraries have other versions. Raises DataError if one is missing."""
    lines = _REQUIREMENTS.read_text(encoding="utf-8").splitlines()
    wanted = dict(line.split("==") for line in lines if not line.startswith("#"))
    executable = find_interpreter(python).executable
    answer = subprocess.run([executable, "-I", "-c", _PROBE, *wanted], capture_output=True, text=True)
    found = dict(zip(wanted, answer.stdout.split(), strict=False))
    if missing := [name for name in wanted if found.get(name, "-") == "-"]:
        raise DataError(
            f"DSDBench's scripts need libraries that {executable} lacks: {', '.join(missing)}. {SET_UP}"
        )
    others = [
        f"{name} {found[name]}, not {version}" for name, version in wanted.items() if found[name] != version
    ]
    return [f"Other library versions raise other errors: {'; '.join(others)}. {SET_UP}"] if others else []
