"""A job's files: its input, its output, its report, and the scratch folder behind its overlay."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from causeline.run.guarded.job import Job
from causeline.run.guarded.premises import Premises

_LONGEST_REPORT = 4 << 20


class JobFolder:
    def __init__(self, job: Job, premises: Premises) -> None:
        self._job = job
        self._worker_folder = premises.worker_folder
        self._folder = Path(tempfile.mkdtemp(dir=premises.folder))
        self._stdin, self._stdout, self._report, self._scratch = (
            self._folder / name for name in ("stdin", "stdout", "report", "scratch")
        )
        self._stdin.write_bytes(job.stdin.encode(errors="replace"))
        self._stdout.write_bytes(b"")
        self._report.write_bytes(b"")
        self._scratch.mkdir()

    def request(self, libraries: bool) -> dict[str, Any]:
        """The job as `child.job.Job` wants it."""
        job = self._job
        program = self._program()
        projects, shallow_folders = _readable_folders(program.parent, job.root)
        return {
            "source": job.source,
            "prelude": job.prelude,
            "call": job.call,
            "returns": job.returns,
            "tolerance": job.tolerance,
            "code": job.code,
            "echo_prompts": job.echo_prompts,
            "seed": job.seed,
            "watch": job.watch and vars(job.watch),
            "filename": str(program),
            "folder": str(program.parent),
            "projects": [str(folder) for folder in projects],
            "shallow_folders": [str(folder) for folder in shallow_folders],
            "libraries": libraries,
            "stdin_file": str(self._stdin),
            "stdout_file": str(self._stdout),
            "report_file": str(self._report),
            "scratch": str(self._scratch),
            "worker_folder": str(self._worker_folder),
            "seconds": job.limits.seconds,
            "memory": job.limits.memory,
            "file_size": max(job.limits.output, job.limits.scratch, _LONGEST_REPORT) + 1,
        }

    def has_too_much_output(self) -> bool:
        return self._stdout.stat().st_size > self._job.limits.output

    def is_scratch_full(self) -> bool:
        size = 0
        for folder, _, names in os.walk(self._scratch):
            for name in names:
                with suppress(OSError):
                    size += Path(folder, name).lstat().st_size
        return size > self._job.limits.scratch

    def stdout(self) -> str:
        text = _read(self._stdout, self._job.limits.output).decode(errors="replace")
        return text.replace(os.linesep, "\n")

    def report(self) -> bytes:
        return _read(self._report, _LONGEST_REPORT)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _program(self) -> Path:
        path = self._job.path
        if path is not None and os.access(path.absolute().parent, os.R_OK | os.X_OK):
            return path.absolute().parent.resolve() / path.name
        empty = self._folder / "program"
        empty.mkdir()
        return empty / ("main.py" if path is None else path.name)


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size))


def _readable_folders(own_folder: Path, root: Path | None) -> tuple[list[Path], list[Path]]:
    """The folders to be read in depth, and those of which only the files directly inside may be."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (pathlib's fails without a home)

    def is_project(folder: Path) -> bool:
        return not home.is_relative_to(folder) and folder != folder.parent

    folders = [own_folder] if root is None else [root.resolve(), own_folder]
    return list(filter(is_project, folders)), [] if is_project(own_folder) else [own_folder]
