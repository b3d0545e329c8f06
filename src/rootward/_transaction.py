"""A checkpoint as a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Checkpointed(Protocol):
    @property
    def _open_checkpoints(self) -> int: ...
    def checkpoint(self) -> None: ...
    def rollback(self) -> None: ...
    def commit(self) -> None: ...


@contextmanager
def transaction(target: Checkpointed) -> Iterator[None]:
    """Checkpoints that the block leaves open end as the block's own does."""
    target.checkpoint()
    depth = target._open_checkpoints
    close = target.rollback
    try:
        yield
        close = target.commit
        if target._open_checkpoints < depth:
            raise RuntimeError(
                "the block closed its transaction's checkpoint; leave that to `with`"
            )
    finally:
        # Counted once: after the last close, another thread may open a checkpoint of its own.
        for _ in range(target._open_checkpoints - depth + 1):
            close()
