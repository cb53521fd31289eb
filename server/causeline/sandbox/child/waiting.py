"""Time is skipped only while every thread waits, and only up to the next thing that is due.

So sleeps, timers, time-outs and alarms come in their real order. A thread that waits in a way that isn't seen
here, as for a plain lock, counts as running, and the others then wait in real time.
"""

from __future__ import annotations

import _thread
import math
import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any, Callable

from .imports import Adapter

start_own_thread = _thread.start_new_thread  # for the runner's threads, which the program doesn't wait for
_real_now, _cpu_seconds = time.monotonic, time.process_time  # taken before the clock replaces the first

_LOOK_AGAIN = 0.05  # seconds
_MOST_IDLE = 3.0  # real seconds; less than the watchdog's patience, whose verdict would blame the program
_MOMENT = 1e-6


class Waiter:
    """A lock that one thread waits on. It stands in for the one behind events, queues and conditions."""

    def __init__(self, waiting: Waiting) -> None:
        self._waiting = waiting
        self._lock, self.bell = _thread.allocate_lock(), _thread.allocate_lock()
        self.bell.acquire()
        self.deadline = -math.inf

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if blocking and self._lock.locked():
            self._waiting.wait(self, math.inf if timeout == -1 else timeout)
        return self._lock.acquire(blocking and timeout == -1)

    def release(self) -> None:
        self._lock.release()
        self.ring()

    # After a fork, threading makes its own locks anew, in the same way. Those are only used so.
    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def ring(self) -> None:
        with suppress(RuntimeError):
            self.bell.release()

    def is_held(self, now: float) -> bool:
        return self._lock.locked() and now < self.deadline


class Waiting:
    def __init__(self) -> None:
        self.skipped = 0.0
        self.when_idle: Callable[[], None] = lambda: None
        self.before_thread: Callable[[], None] = lambda: None
        self._waiters: dict[int, Waiter] = {}
        self._threads: dict[int, threading.Event] = {}  # by the thread's id, each set when it ends
        self._has_unseen_threads = False
        self._skipping = _thread.allocate_lock()
        self._idle = 0.0

    def install(self) -> None:
        module: Any = threading
        module._allocate_lock = lambda: Waiter(self)
        module._time = time.monotonic
        self._follow_threads(module.Thread)

        def start_new_thread(*arguments: Any) -> int:
            self._has_unseen_threads = True
            return start_own_thread(*arguments)

        vars(_thread).update(start_new_thread=start_new_thread, start_new=start_new_thread)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._threads.clear)

    def adapters(self) -> dict[str, Adapter]:
        return {"queue": _adapt_queue, "asyncio.base_events": self._adapt_asyncio}

    def start_afresh(self) -> None:
        self.skipped = self._idle = 0.0

    def sleep(self, seconds: float) -> None:
        if self._threads or self._has_unseen_threads or _next_alarm() < math.inf:
            self.wait(self._held_waiter(), seconds)
        else:
            self.skipped += seconds

    def wait(self, waiter: Waiter, seconds: float) -> None:
        """Return once the waiter is released, or the seconds have passed."""
        thread = _thread.get_ident()
        waiter.deadline = self._now() + seconds
        self._waiters[thread] = waiter
        try:
            while waiter.is_held(self._now()):
                if not self._skip() and waiter.is_held(self._now()):
                    self._pause(waiter)
                self._waiters[thread] = waiter  # a signal's handler may have waited too
        finally:
            waiter.deadline = -math.inf
            self._waiters.pop(thread, None)

    def _now(self) -> float:
        return _real_now() + self.skipped

    def _held_waiter(self) -> Waiter:
        waiter = Waiter(self)
        waiter.acquire()
        return waiter

    def _pause(self, waiter: Waiter) -> None:
        if waiter.deadline == math.inf:
            waiter.bell.acquire()
            return
        seconds, used = min(max(waiter.deadline - self._now(), 0), _LOOK_AGAIN), _cpu_seconds()
        if not waiter.bell.acquire(True, seconds) and _cpu_seconds() - used < seconds / 2:
            timed = sum(each.deadline < math.inf for each in list(self._waiters.values()))
            self._idle += seconds / max(timed, 1)
            if self._idle > _MOST_IDLE:
                self.when_idle()

    def _skip(self) -> bool:
        """Move time on to the next thing that is due, if all threads wait. Return whether it moved."""
        if not self._skipping.acquire(False):
            return False
        try:
            waiters, now = list(self._waiters.values()), self._now()
            if self._has_unseen_threads or len(waiters) <= len(self._threads):
                return False
            is_all_held, alarm = all(each.is_held(now) for each in waiters), _next_alarm()
            seconds = min(min(each.deadline for each in waiters) - now, alarm) if is_all_held else math.inf
            if seconds < math.inf:
                self.skipped += seconds + _MOMENT
            for each in waiters:
                if not each.is_held(self._now()):
                    each.ring()
        finally:
            self._skipping.release()
        return seconds < math.inf and (alarm == math.inf or _hasten_alarm(alarm - seconds))

    def _follow_threads(self, kind: Any) -> None:
        real_start, real_run, real_join = kind.start, kind._bootstrap_inner, kind.join

        def start(thread: Any) -> None:
            if id(thread) in self._threads:
                return real_start(thread)  # type: ignore[no-any-return]
            self.before_thread()
            self._threads[id(thread)] = threading.Event()
            try:
                return real_start(thread)  # type: ignore[no-any-return]
            except RuntimeError:
                del self._threads[id(thread)]
                raise

        def run(thread: Any) -> None:
            try:
                real_run(thread)
            finally:
                self._threads[id(thread)].set()
                del self._threads[id(thread)]
                self._skip()

        def join(thread: Any, timeout: float | None = None) -> None:
            ended = None if thread is threading.current_thread() else self._threads.get(id(thread))
            if ended is None:
                real_join(thread, timeout)
            elif ended.wait(timeout):
                real_join(thread)

        kind.start, kind._bootstrap_inner, kind.join = start, run, join

    def _adapt_asyncio(self, base_events: Any) -> None:
        kind = base_events.BaseEventLoop
        real_run_once, real_call = kind._run_once, kind.call_soon_threadsafe
        waiters: dict[int, Waiter] = {}

        def run_once(loop: Any) -> None:
            waiter = waiters[id(loop)] = self._held_waiter()
            if not (loop._ready or loop._stopping):
                due = min((each.when() for each in loop._scheduled if not each.cancelled()), default=math.inf)
                if due < math.inf or self._threads:
                    self.wait(waiter, due - loop.time())
            real_run_once(loop)

        def call_soon_threadsafe(loop: Any, *arguments: Any, **options: Any) -> Any:
            handle = real_call(loop, *arguments, **options)
            if waiter := waiters.pop(id(loop), None):
                waiter.release()
            return handle

        kind._run_once, kind.call_soon_threadsafe = run_once, call_soon_threadsafe


def _adapt_queue(queue: Any) -> None:
    queue.SimpleQueue = queue._PySimpleQueue  # thread pools wait on one, and the compiled one isn't seen
    queue.time = time.monotonic


def _next_alarm() -> float:
    return (signal.getitimer(signal.ITIMER_REAL)[0] if hasattr(signal, "getitimer") else 0) or math.inf


def _hasten_alarm(seconds: float) -> bool:
    """Have the alarm ring after so many seconds. Return False if the main thread has yet to hear it ring."""
    timers: Any = signal
    interval = timers.getitimer(timers.ITIMER_REAL)[1]
    if seconds <= 0 and threading.current_thread() is threading.main_thread():
        timers.setitimer(timers.ITIMER_REAL, interval, interval)
        signal.raise_signal(timers.SIGALRM)
        return True
    timers.setitimer(timers.ITIMER_REAL, max(seconds, _MOMENT), interval)
    return seconds > 0


def has_other_threads() -> bool:
    return threading.active_count() > 1


def wait_for_threads() -> None:
    """Wait as Python does when a program ends: for thread pools, then for all threads but daemons."""
    for stop_pool in reversed(vars(threading)["_threading_atexits"]):
        stop_pool()
    own = threading.current_thread()
    while others := [each for each in threading.enumerate() if not each.daemon and each is not own]:
        others[0].join()
