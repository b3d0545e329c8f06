"""Threads: sharing one call's work between them, and surviving a fork while they run.

These are Python's own threads, around kernels that release the GIL. Each is started for one piece
of work and has finished it before that returns, so there is no pool for `fork` to break, and no
OpenMP.
"""

from __future__ import annotations

import _thread
import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import index
from typing import Any, Protocol, Self, SupportsIndex, TypeVar, overload
from weakref import ref

from .backend import BACKEND
from .errors import brief

_Result = TypeVar("_Result")

# Starting a thread and waiting for it takes about 0.1 ms, and looking up this many keys 1 ms.
LEAST_SHARE = 1 << 15

_chosen: int | None = None


class _ThisThread(threading.local):
    is_alone = False  # Its calls must not start threads.
    job: _Job | None = None  # if it was started to assist with one


_this_thread = _ThisThread()


class _Cancelled(Exception):
    """Ends a share of work whose result nobody will read."""


def set_threads(n: SupportsIndex) -> None:
    """Set the most threads that one call may use, for the whole process.

    No result depends on it. The manual's page "Performance" says which work threads share.

    Parameters
    ----------
    n : int
        1 or more. It may exceed the number of cores.

    Raises
    ------
    ValueError
        If `n` is below 1.

    Examples
    --------
    >>> before = get_threads()
    >>> set_threads(1)
    >>> get_threads()
    1
    >>> set_threads(before)
    """
    global _chosen
    if index(n) < 1:
        raise ValueError(f"the number of threads must be 1 or more, not {brief(n)}")
    _chosen = index(n)


def get_threads() -> int:
    """Give the most threads that one call may use.

    Until `set_threads` is called, that is `ROOTWARD_THREADS`, else `OMP_NUM_THREADS`, else the
    number of cores that the process may use. From Python 3.13 that is `os.process_cpu_count()`,
    which heeds `PYTHON_CPU_COUNT`.

    Raises
    ------
    ValueError
        If `ROOTWARD_THREADS` is set to anything but a positive integer.

    Examples
    --------
    >>> get_threads() >= 1
    True
    """
    if _chosen is not None:
        return _chosen
    if ours := os.environ.get("ROOTWARD_THREADS", "").strip():
        if not _is_count(ours):
            raise ValueError(f"ROOTWARD_THREADS must be a positive integer, not {brief(ours)}")
        return int(ours)
    # OpenMP takes a list, with a number for each level of nesting.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if _is_count(outermost):
        return int(outermost)
    if hasattr(os, "process_cpu_count"):
        return os.process_cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _is_count(text: str) -> bool:
    return text.isdecimal() and int(text) > 0


def threads_for(rows: int) -> int:
    """Choose how many threads should share this many rows."""
    if rows < 2 * LEAST_SHARE or BACKEND == "python" or _this_thread.is_alone:
        return 1
    return min(get_threads(), rows // LEAST_SHARE)


def even_shares(rows: int, threads: int) -> list[tuple[int, int]]:
    """Split rows between threads, as a start and a stop for each."""
    return [(rows * place // threads, rows * (place + 1) // threads) for place in range(threads)]


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep a block's calls to one thread, as some other scheduler already fills the cores."""
    before, _this_thread.is_alone = _this_thread.is_alone, True
    try:
        yield
    finally:
        _this_thread.is_alone = before


def check_cancelled() -> None:
    """Raise if this thread's job was cancelled. Only the main thread hears Ctrl-C."""
    if _this_thread.job is not None and _this_thread.job.is_cancelled:
        raise _Cancelled


def in_threads(work: Callable[..., _Result], shares: Sequence[tuple[Any, ...]]) -> list[_Result]:
    """Call `work(*share)` for each share, on as many threads, of which this is one.

    Whatever happens, no share is still running when this returns or raises, so the caller may then
    free what they used. The first error cancels the other shares, and is raised here.
    """
    if len(shares) == 1:
        return [work(*shares[0])]
    job = _Job(work, shares)
    try:
        for _ in shares[1:]:
            try:
                # `threading.Thread` waits for the thread to begin, and for ever if memory runs out.
                _thread.start_new_thread(job.assist, ())
            except RuntimeError:  # The system has no more threads, so those that run do it all.
                break
        job.take_shares()
        job.wait()
    except BaseException:
        job.abandon()
        raise
    if job.error is not None:
        raise job.error
    return job.results


class _Assistant:
    """A started thread, which holds `lock` until it has ended its work."""

    def __init__(self) -> None:
        self.lock, self.has_ended = _thread.allocate_lock(), False


class _Job:
    """Shares of work, which threads take until none is left."""

    def __init__(self, work: Callable[..., Any], shares: Sequence[tuple[Any, ...]]) -> None:
        self.work, self.waiting = work, list(enumerate(shares))
        self.results: list[Any] = [None] * len(shares)
        self.error: BaseException | None = None  # the first in an assisting thread
        self.is_cancelled = False
        self.at_work: list[_Assistant] = []

    def assist(self) -> None:
        """Work on shares in a started thread. It is listed first, so that `wait` finds it."""
        assistant = _Assistant()
        with assistant.lock:
            try:
                self.at_work.append(assistant)
                _this_thread.job = self
                self.take_shares()
            except BaseException as error:
                if not self.is_cancelled:
                    self.error, self.is_cancelled = error, True
            assistant.has_ended = True

    def take_shares(self) -> None:
        while not self.is_cancelled:
            try:
                place, share = self.waiting.pop()
            except IndexError:
                return
            self.results[place] = self.work(*share)

    def wait(self) -> None:
        # Ctrl-C may come just after a lock is taken, so the next wait must not need it again.
        for assistant in self.at_work:
            if not assistant.has_ended:
                assistant.lock.acquire()

    def abandon(self) -> None:
        while True:
            try:
                self.is_cancelled = True
                return self.wait()
            except BaseException:  # A second Ctrl-C must not free memory that a kernel is using.
                continue


class _Lockable(Protocol):
    lock: Any  # an RLock

    def after_fork(self) -> None: ...


# Weak references that remove themselves. A `WeakSet` would double the cost of a small object.
_lockables: set[ref[_Lockable]] = set()


def watch_forks(owner: _Lockable) -> None:
    """Keep an object's lock usable in a forked child.

    A child has only the thread that forked, so a lock that another held stays taken.

    If that is the owner's, the child gives it a new one, and then calls its `after_fork`.
    """
    _lockables.add(ref(owner, _lockables.discard))


def _replace_lost_locks() -> None:
    for owner in [reference() for reference in list(_lockables)]:
        if owner is None:
            continue
        if owner.lock.acquire(blocking=False):
            owner.lock.release()
        else:
            owner.lock = threading.RLock()
            owner.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_lost_locks)


class cached_property(functools.cached_property[_Result]):  # noqa: TID251
    """With no lock. Python 3.11's has one for all instances, which a fork may leave taken.

    Two threads may both compute the value, and then both get the first result.
    """

    @overload
    def __get__(self, instance: None, owner: Any = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: Any = None) -> _Result: ...
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))
