"""Loads the libraries that the commands on tables need, and makes sure of room for them.

Under a cap on address space, pyarrow may abort and OpenBLAS may hang where an allocation fails.
So the room is tried first, here, where a failure is a `MemoryError`.
"""

import mmap
from importlib import import_module
from typing import Any

from .messages import InputError


def check_room(megabytes: int) -> None:
    """Raise MemoryError unless this much address space is free."""
    try:
        mmap.mmap(-1, megabytes << 20).close()
    except OSError:
        raise MemoryError from None


def extra_module(module: str, file: str, work: str, extra: str) -> Any:
    """Import a library that a plain install lacks, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        how = f'in rootward\'s folder, run pip install ".[{extra}]"'
        raise InputError(file, None, f"{work} needs the extra '{extra}': {how}") from None
