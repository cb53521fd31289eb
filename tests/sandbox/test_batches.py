"""A batch gives the outcomes that its jobs would give one by one, under the same guards."""

import sys
from dataclasses import replace

import pytest

from causeline.sandbox import Batch, Ending, Job, Limits, Watch

ECHO = "print(input())"
TYPED = [Job("", stdin=text) for text in ("a long line\nmore\n", "b\n", "")]


def endings(outcomes):
    return [[outcome.ending for outcome in row] for row in outcomes]


def test_each_run_has_the_outcome_of_a_job_of_its_own(runner):
    sources = [
        "print(input('Name? '))",
        "print(open(0).read())",
        "import sys\nprint(sys.stdin.buffer.readline())\nsys.stdout.close()",
        "import os\nos.write(1, os.read(0, 5))",
        "import random\nprint(random.random(), 'left' in dir())\nleft = 1",
        "import sys\nprint(sys.path.count(sys.path[0]), end='')\nsys.setrecursionlimit(60)\nexit()",
        "def deep(n):\n    return n and deep(n - 1)\nprint(deep(900))",
        "import threading\nthreading.Thread(target=lambda: print(sum(range(10**6)), input())).start()",
        "raise MemoryError",
    ]
    alone = [[runner.run(replace(job, source=source)) for job in TYPED] for source in sources]
    assert runner.run_batch(Batch(sources, TYPED)) == alone


def test_each_job_has_its_own_call_and_tolerance(runner):
    jobs = [Job("", call="half(3)", returns="1", tolerance=tolerance) for tolerance in (0, 0.5)]
    [outcomes] = runner.run_batch(Batch(["def half(n): return n / 2"], jobs))
    assert [(each.returned, each.returned_matches) for each in outcomes] == [("1.5", False), ("1.5", True)]


def test_one_process_serves_runs_that_finish_crash_or_run_out_of_steps(runner):
    sources = [f"import os\nprint(os.getpid())\n{end}" for end in ("1 / 0", "while True:\n    pass", "")]
    outcomes = runner.run_batch(Batch(sources, [Job("", watch=Watch(steps=50))]))
    assert endings(outcomes) == [[Ending.CRASHED], [Ending.OUT_OF_TIME], [Ending.FINISHED]]
    assert len({each.stdout for [each] in outcomes}) == 1


def test_coverage_has_the_steps_the_jumps_and_the_input_left_over(runner):
    job = Job("", stdin="a\nb c\n", watch=Watch(coverage=True))
    [[outcome]] = runner.run_batch(Batch(["if not input():\n    print(1)\nprint(2)"], [job]))
    assert (outcome.seen.steps, outcome.seen.jumps, outcome.seen.unread) == (2, {(0, 1), (1, 3)}, 2)


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("open('../outside.txt')", Ending.BLOCKED),
        ("try:\n    open('.env')\nexcept BaseException:\n    pass", Ending.BLOCKED),
        ("import ctypes", Ending.BLOCKED),
        ("print('x' * 101)", Ending.TOO_MUCH_OUTPUT),
        ("try:\n    while True:\n        pass\nexcept BaseException:\n    print(1)", Ending.OUT_OF_TIME),
        ("open('data.txt', 'w').write('changed')", Ending.FINISHED),
        ("import os\nos._exit(0)", Ending.LOST),
    ],
)
def test_a_run_meets_its_guards_and_limits_and_the_batch_goes_on(runner, job_in_project, source, ending):
    job = job_in_project("", stdin="a\n", watch=Watch(steps=50), limits=Limits(output=100))
    outcomes = runner.run_batch(Batch([ECHO, source, ECHO], [job, job]))
    assert endings(outcomes) == [[Ending.FINISHED] * 2, [ending] * 2, [Ending.FINISHED] * 2]
    assert outcomes[2][0].stdout == "a\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer for CPU time")
def test_a_source_that_keeps_running_out_of_time_is_run_no_further(runner):
    jobs = [Job("", limits=Limits(seconds=0.1))] * 3
    assert endings(runner.run_batch(Batch(["while True:\n    pass", "pass"], jobs, most_overruns=2))) == [
        [Ending.OUT_OF_TIME, Ending.OUT_OF_TIME, Ending.LOST],
        [Ending.FINISHED] * 3,
    ]


def test_the_watchdog_ends_a_process_that_no_timer_stops(runner):
    jobs = [Job("", limits=Limits(seconds=0.3))] * 2
    outcomes = runner.run_batch(Batch(["sum(range(10**12))", "pass"], jobs, most_overruns=2))
    assert endings(outcomes) == [[Ending.LOST] * 2, [Ending.FINISHED] * 2]


def test_each_run_has_its_whole_time_however_long_the_batch_takes(runner):
    busy = "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end: sum(range(999))"
    outcomes = runner.run_batch(Batch([busy], [Job("", limits=Limits(seconds=0.3))] * 10))
    assert endings(outcomes) == [[Ending.FINISHED] * 10]


def test_overruns_are_counted_across_processes(runner):
    stubborn = "try:\n    while True:\n        pass\nexcept BaseException:\n    pass"
    batch = Batch([stubborn, "import ctypes"], [Job("", watch=Watch(steps=50))] * 3, most_overruns=2)
    assert endings(runner.run_batch(batch)) == [
        [Ending.OUT_OF_TIME, Ending.OUT_OF_TIME, Ending.LOST],
        [Ending.BLOCKED, Ending.BLOCKED, Ending.LOST],
    ]
