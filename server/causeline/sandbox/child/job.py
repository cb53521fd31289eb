"""One job, as the parent sends it."""

from __future__ import annotations

from typing import Any, NamedTuple


class Job(NamedTuple):
    source: str
    prelude: str
    call: str | None
    returns: str | None
    tolerance: float
    code: str | None
    arguments: list[str]
    echo_prompts: bool
    seed: int
    random_state: list[int]
    silent_lines: list[int]
    watch: dict[str, Any] | None
    recording: dict[str, Any] | None
    only_call: bool
    seconds: float
    parts: list[tuple[str, int, int]]  # each file of a joined `source`, with its first and last line
    test_lines: list[tuple[int, int]]
    imported: bool
    suite: dict[str, Any] | None  # tests to run in place of the program
    batch: dict[str, Any] | None  # runs to make in place of this one

    filename: str
    folder: str  # the working one
    import_paths: list[str]
    package: str
    projects: list[str]  # folders that may be read to any depth
    shallow_folders: list[str]  # folders of which only the files directly inside may be read
    listed_files: list[str] | None  # those in a large shallow folder that are known to be read, or all
    libraries: bool
    is_plain: bool  # it imports next to nothing, and can leave nothing behind
    may_load_compiled_code: bool
    withheld_variables: list[str]  # those of the student's environment that the job doesn't get

    stdin_file: str
    stdout_file: str
    report_file: str
    next_job_file: str | None  # where the next job is put, if this process may take more
    scratch: str
    worker_folder: str  # caches that warm libraries have built, such as Matplotlib's list of fonts

    longest_run: int  # the most seconds that any job of this process is given
    memory: int
    file_size: int
