"""The connected components of a graph of numbered elements, on several threads."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND
from .._base.lazy import Array, np

__all__ = ["connected", "labels_from_pairs"]

if TYPE_CHECKING or BACKEND == "python":
    from . import connected_py as connected
else:
    from . import connected_c as connected


def labels_from_pairs(count: int, a: Array, b: Array) -> Array:
    """Label the elements `0..count-1` by set, as int64. Sets are numbered by lowest element."""
    return connected.of_pairs(count, a, b).astype(np.int64)
