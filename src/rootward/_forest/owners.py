"""Whose a checkpoint is. Nobody else may change the object, so a rollback erases only their work.

One opened in an asyncio task is that task's, and passes to the thread when the task ends, as each
cell of a notebook may be a task. Any other is the thread's, and ends when the thread does.
"""

import sys
from threading import local
from typing import Any, TypeAlias
from weakref import ref

from .._base.errors import foreign_checkpoint

Owner: TypeAlias = tuple[ref[Any], ref[Any] | None]  # a thread, and a task in it


class _ThreadToken:
    """Lasts as long as its thread. A thread's number does not serve: a later one may get it."""


class _Thread(local):
    def __init__(self) -> None:
        self.token = _ThreadToken()
        self.owner: Owner = ref(self.token), None


thread = _Thread()


def caller() -> Owner:
    task = _current_task()
    return thread.owner if task is None else (thread.owner[0], ref(task))


def is_abandoned(owner: Owner) -> bool:
    """Tell whether the owner's thread has ended. Raises if it lives and is someone else."""
    token, task = owner
    if token is not thread.owner[0]:
        if token() is None:
            return True
        raise foreign_checkpoint("thread")
    if task and (running := task()) and not running.done() and running is not _current_task():
        raise foreign_checkpoint("asyncio task")
    return False


def _current_task() -> object:
    # Importing asyncio is slow, and no task runs unless the program has done so.
    if "asyncio" not in sys.modules:
        return None
    asyncio = sys.modules["asyncio"]
    running_loop = getattr(asyncio, "_get_running_loop", None)  # It may be half imported.
    loop = running_loop and running_loop()
    return None if loop is None else asyncio.current_task(loop)
