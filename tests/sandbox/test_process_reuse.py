"""Plain jobs share a process, and none can tell."""

from dataclasses import replace

import psutil
import pytest

from causeline.sandbox import Batch, Ending, Job, Limits, Runner, Watch, plainness
from pythons import students_interpreter


@pytest.fixture
def runner(monkeypatch, portable):
    monkeypatch.delenv("CAUSELINE_PORTABLE_RUNNER", raising=False)
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        yield runner


def waiting(runner):
    """The folder that the process kept for another job works with, which is its alone."""
    return runner._waiting and runner._waiting.folder


def test_plain_jobs_share_a_process_whether_they_finish_or_crash(runner):
    job = Job("import math\nprint(math.isqrt(int(input())))")
    assert runner.run(replace(job, stdin="144\n")).stdout == "12\n"
    first = waiting(runner)

    assert runner.run(replace(job, stdin="x\n")).crash.exception == "ValueError"
    last = runner.run(replace(job, stdin="4\n"))
    assert (last.ending, last.stdout, last.crash) == (Ending.FINISHED, "2\n", None)
    assert first and waiting(runner) is first


def test_a_logged_job_leaves_its_process_fit_for_another(runner):
    logged = runner.run(Job("a = [1]\nb = [1.0]\na.append(b)\nb[2]", watch=Watch(values=True)))
    stored = [entry.value.text for entry in logged.log if entry.role != "read"]
    assert stored == ["[1]", "[1.0]", "[1, [1.0]]"]
    assert waiting(runner)


def test_batches_and_jobs_share_a_process_and_each_has_its_own_input(runner):
    job = Job("print(input())", stdin="alone\n")
    assert runner.run(job).stdout == "alone\n"
    first = waiting(runner)

    for _ in range(2):
        rows = runner.run_batch(Batch([job.source, "1 / 0"], [replace(job, stdin="in a batch\n")] * 2))
        assert [[each.stdout for each in row] for row in rows] == [["in a batch\n"] * 2, [""] * 2]
        assert runner.run(job).stdout == "alone\n"
    assert first and waiting(runner) is first


@pytest.mark.parametrize("earlier", ["import math\nmath.pi = 3", "open('note.txt', 'w')", "open(0).read()"])
def test_a_job_finds_nothing_of_the_batch_before(runner, project, earlier):
    runner.run_batch(Batch([earlier, "pass"], [Job("pass", project / "main.py", stdin="old\n")]))
    outcome = runner.run(Job(PROBE, project / "main.py", stdin="new\n"))

    assert outcome.stdout == "3.141592653589793 2 0 new [] False\n"
    assert outcome.crash.exception == "FileNotFoundError"


@pytest.mark.parametrize(
    ("source", "is_kept"),
    [
        ("while True:\n    print(1)", True),
        ("try:\n    while True:\n        print(1)\nexcept Exception:\n    print(2)", True),
        ("try:\n    while True:\n        print(1)\nexcept:\n    print(2)", False),
        ("try:\n    while True:\n        print(1)\nfinally:\n    print(2)", False),
    ],
)
def test_a_job_that_runs_out_of_steps_leaves_its_process_unless_it_could_run_on(runner, source, is_kept):
    outcome = runner.run(Job(source, watch=Watch(steps=50)))
    assert (outcome.ending, set(outcome.stdout.split())) == (Ending.OUT_OF_TIME, {"1"})
    assert bool(waiting(runner)) is is_kept


def test_a_crashed_jobs_memory_is_not_charged_to_the_next(runner, project):
    job = Job("table = [0] * 8_000_000\n", project / "main.py", limits=Limits(memory=100 << 20))
    crashing = replace(job, source=f"def unused(): pass\n{job.source}table[len(table)]")
    lasting = replace(job, source=f"{job.source}for place in range(600_000): table[place]")
    assert runner.run(crashing).crash.exception == "IndexError"
    assert runner.run(lasting).ending is Ending.FINISHED


def test_a_thread_outlives_the_log_without_hiding_the_crash(runner):
    source = """\
import threading
def tick():
    while True:
        n = 1 + 1
threading.Thread(target=tick, daemon=True).start()
numbers = [n * 1000 for n in range(3000)]
numbers[5000]
"""
    assert runner.run(Job(source, watch=Watch(steps=10**8, values=True))).crash.exception == "IndexError"


PROBE = """\
import math, sys
def deep(n):
    return n and deep(n - 1)
print(math.pi, len("ab"), deep(900), input(), sys.argv[1:], "left" in dir())
open("note.txt")
"""


@pytest.mark.parametrize(
    "earlier",
    [
        "left = 1",
        "import math\nmath.pi = 3",
        "import sys\nsys.setrecursionlimit(60)",
        "import sys\nsys.stdout.close()\nsys.stdin.close()",
        "import sys\nsys.stdout = None\nsys.argv.append('x')",
        "print('a long line ' * 50, end='')\nexit()",
        "input()\ninput()",
        "open('note.txt', 'w').write('x')",
        "open(0).read()",
        "eval('_' + '_builtins_' + '_')['len'] = abs",
    ],
)
@pytest.mark.parametrize("watch", [None, Watch(), Watch(values=True)], ids=["plain", "watched", "logged"])
def test_a_job_finds_nothing_of_the_one_before(runner, project, earlier, watch):
    runner.run(Job(earlier, project / "main.py", stdin="old\nolder\n", watch=watch))
    outcome = runner.run(Job(PROBE, project / "main.py", stdin="new\n"))

    assert outcome.stdout == "3.141592653589793 2 0 new [] False\n"
    assert outcome.crash.exception == "FileNotFoundError"
    assert (outcome.seen.lines, outcome.log) == (frozenset(), ())


def test_a_later_job_gets_the_random_numbers_and_the_time_that_a_new_process_would(runner):
    job = Job(
        "import random, time\nprint(time.localtime().tm_year)\ntime.sleep(10**8)\n"
        "print(random.gauss(0, 1), random.Random().random(), random.SystemRandom().random())"
    )
    first = runner.run(job)
    process = waiting(runner)

    assert first.ending is Ending.FINISHED
    assert runner.run(job).stdout == first.stdout
    assert process and waiting(runner) is process


def test_a_later_job_is_held_to_its_limits_and_its_guards(runner, project):
    def after_a_plain_job(source):
        job = Job("pass", project / "main.py", limits=Limits(seconds=0.2))
        runner.run(job)
        return runner.run(replace(job, source=source))

    endless = after_a_plain_job("while True:\n    pass")
    assert endless.ending is Ending.OUT_OF_TIME and endless.frames
    assert after_a_plain_job("open('../outside.txt')").ending is Ending.BLOCKED
    assert after_a_plain_job("while True: print('x' * 9999)").ending is Ending.TOO_MUCH_OUTPUT


def test_no_two_files_share_a_process(runner, project):
    runner.run(Job("pass", project / "one.py"))
    first = waiting(runner)
    runner.run(Job("pass", project / "two.py"))
    second = waiting(runner)
    assert first and second and first is not second


@pytest.mark.parametrize(
    "earlier",
    [
        "import sys\nsys.maxsize = 1",
        "import sys\nsys.exit = 0",
        "import sys\nsys.setrecursionlimit = 10**6",
        "from collections import Counter\nCounter.most_common = None",
        "import json\njson.encoder.INFINITY = 1.5",
        "from json import encoder\nencoder.ESCAPE_DCT.clear()\nencoder.INFINITY = 1.5",
        "import json\njson._default_encoder.item_separator = ';'",
        "import copy\ntable = copy.dispatch_table\ntable[complex] = None",
    ],
)
def test_a_file_finds_nothing_that_its_earlier_text_replaced(runner, project, earlier):
    runner.run(Job(earlier, project / "one.py"))
    source = """import sys, collections, copy, json
print(collections.Counter('a').most_common(), sys.maxsize > 1)
print(json.dumps([1, 2]), json.dumps([1.5], indent=0).split(), bool(copy.dispatch_table[complex]))
sys.exit()"""
    outcome = runner.run(Job(source, project / "one.py"))
    assert outcome.ending is Ending.FINISHED
    assert outcome.stdout == "[('a', 1)] True\n[1, 2] ['[', '1.5', ']'] True\n"


def test_a_crash_is_reported_after_setrecursionlimit_was_assigned_to(runner):
    outcome = runner.run(Job("import sys\nsys.setrecursionlimit = 10**6\n1 / 0"))
    assert outcome.crash.exception == "ZeroDivisionError"


def test_another_folder_gets_a_process_of_its_own(runner, project):
    runner.run(Job("pass", project / "notes" / "main.py"))
    assert runner.run(Job("print(open('data.txt').read())", project / "main.py")).stdout == "one\n\n"


def test_a_process_that_is_killed_while_it_waits_costs_no_job(runner):
    runner.run(Job("print(1)"))
    process = psutil.Process(runner._waiting.worker.pid)
    (process.children() or [process])[0].kill()
    assert runner.run(Job("print(1)")).stdout == "1\n"


@pytest.mark.parametrize(
    ("source", "is_plain"),
    [
        ("import sys, math\nfrom collections import deque\nread = sys.stdin.readline", True),
        ("class A:\n    def __init__(self): pass\nif __name__ == '__main__': A()", True),
        ("import random, time", True),
        ("import socket", False),
        ("import math, os", False),
        ("import mathematics", False),
        ("import math; import time", False),
        ("import sys\nsys.set_int_max_str_digits(0)", False),
        ("from sys import modules", False),
        ("class A:\n    def __del__(self): print(1)", False),
    ],
)
def test_which_programs_are_plain(source, is_plain):
    assert plainness.is_plain(Job(source)) is is_plain
