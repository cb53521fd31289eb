"""Tools for writing a course: an example to start from, and a review that finds its mistakes."""

from pathlib import Path

# The suffix keeps the files from being taken for modules, or for a course, where they are installed.
_SUFFIX = ".in"


def example_files() -> dict[str, bytes]:
    folder = Path(__file__).with_name("first_course")
    paths = sorted(folder.rglob(f"*{_SUFFIX}"))
    return {path.relative_to(folder).as_posix().removesuffix(_SUFFIX): path.read_bytes() for path in paths}
