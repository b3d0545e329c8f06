"""What every class with checkpoints offers on top of them."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, Self, cast


class _Checkpointed(Protocol):
    @property
    def _open_checkpoints(self) -> int: ...
    def checkpoint(self) -> None: ...
    def rollback(self) -> None: ...
    def commit(self) -> None: ...


class Transactional:
    __slots__ = ()

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """A `with` block that commits at its end, or rolls back on an exception.

        Checkpoints that the block leaves open end as the block's own does.
        """
        target = cast(_Checkpointed, self)
        target.checkpoint()
        depth = target._open_checkpoints
        close = target.rollback
        try:
            yield self
            close = target.commit
            if target._open_checkpoints < depth:
                raise RuntimeError("the block closed its transaction; leave that to `with`")
        finally:
            # Counted once: after the last close, another thread may open a checkpoint of its own.
            for _ in range(target._open_checkpoints - depth + 1):
                close()

    def copy(self) -> Self:
        """An independent object with the current state, and no checkpoint. O(n)."""
        return copy.copy(self)
