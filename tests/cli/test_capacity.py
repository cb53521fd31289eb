"""The number of workers, in containers that are made up of files."""

import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from causeline.cli import capacity, parallel
from projects import write

GIB = 1 << 30


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Returns the cores and the free memory, on a host with 64 cores and 100 GiB."""
    if sys.platform != "linux":
        pytest.skip("only Linux has control groups")
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100 * GIB))

    def measure(groups, mounts, files):
        top = (tmp_path / "control groups").as_posix().replace(" ", "\\040")
        lines = [f"3 2 0:2 {root} {top}/{name} rw shared:9 - {kind}\n" for root, name, kind in mounts]
        write(tmp_path / "control groups", {name: f"{text}\n" for name, text in files.items()})
        (tmp_path / "cgroup").write_bytes(groups.encode())
        (tmp_path / "mountinfo").write_bytes("".join(lines).encode())
        return capacity.cores(tmp_path), capacity.free_memory(tmp_path) / GIB

    return measure


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, (64, 100)),
        ({"hub/ada/cpu.max": "max 100000", "hub/ada/memory.max": "max"}, (64, 100)),
        ({"hub/ada/cpu.max": "250000 100000", "hub/ada/memory.max": 2 * GIB}, (2, 2)),
        ({"hub/ada/cpu.max": "50000 100000", "hub/ada/memory.high": GIB}, (1, 1)),
        ({"hub/ada/cpu.max": "800000 100000", "hub/cpu.max": "300000 100000", "memory.max": GIB}, (3, 1)),
        ({"hub/other/cpu.max": "100000 100000", "hub/ada/cpu.max": "1 0", "memory.max": "?"}, (64, 100)),
        ({"hub/memory.max": GIB, "hub/memory.current": 2 * GIB}, (64, 0)),
        (
            {
                "hub/memory.max": 8 * GIB,
                "hub/memory.current": 7 * GIB,
                "hub/memory.stat": f"anon {GIB}\nactive_file {GIB}\ninactive_file {5 * GIB}",
            },
            (64, 7),
        ),
    ],
)
def test_the_second_version_of_control_groups(container, files, expected):
    assert container("0::/hub/ada\n", [("/", "", "cgroup2 cgroup2 rw")], files) == expected


@pytest.mark.parametrize(("quota", "cores"), [(200000, 2), (-1, 64)])
def test_the_first_version_with_only_the_containers_part_mounted(container, quota, cores):
    groups = "4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n2:cpuset:/\n0::/\n"
    mounts = [("/docker/a", name, f"cgroup cgroup rw,{name}") for name in ("cpu,cpuacct", "memory", "cpuset")]
    files = {
        "cpu,cpuacct/cpu.cfs_quota_us": quota,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": 4 * GIB,
        "memory/memory.usage_in_bytes": 3 * GIB,
        "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GIB}",
    }
    assert container(groups, mounts, files) == (cores, 2)


@pytest.mark.parametrize(("cores", "memory", "workers"), [(2, 100, 2), (64, 1, 2), (64, 0, 1), (99, 99, 60)])
def test_workers_fit_both_limits(monkeypatch, cores, memory, workers):
    monkeypatch.setattr(capacity, "cores", lambda: cores)
    monkeypatch.setattr(capacity, "free_memory", lambda: memory * GIB)
    assert parallel.usable_cores() == workers


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no affinity")
def test_a_process_that_is_tied_to_one_core():
    script = (
        "import psutil; own = psutil.Process(); own.cpu_affinity(own.cpu_affinity()[:1]);"
        "from causeline.cli.parallel import usable_cores; print(usable_cores())"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True).strip() == "1"
