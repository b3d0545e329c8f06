"""Errors as floats, in units of the tolerance: implied less claimed, for each row and lane.

They come from exact residuals, so they are good to the last bit however large the values are.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from .._columns.results import Array
from .._values.doubles import SLACK
from .._values.fixed import FixedPoint
from .._values.ratios import Pairs
from .._verdicts import Verdict
from . import fingerprints, judging

if TYPE_CHECKING:
    from .._forest.statements import Statements
    from .._values.storage import Storage

_VOTE_BITS = 16  # The vote rounds to this many binary places of the tolerance.
_UNBOUNDED = 1e100
# Stands for any larger error. It is beyond the slack of any loop, and its square is still a float.
_FAR = 1e120


def check_finite(*arrays: Array) -> None:
    """The kernels trust their comparisons, so this guards every float on its way to them."""
    if not all(np.isfinite(array).all() for array in arrays):
        raise OverflowError("the fit is beyond the range of floats; use no tolerance")


def scale_of(storage: Storage) -> Differences | Logarithms:
    lane = getattr(storage, "lane", storage)
    return Differences(lane) if isinstance(lane, FixedPoint) else Logarithms(storage.tolerance)


class Differences:
    """For `Real` and `Vector`."""

    def __init__(self, lane: FixedPoint) -> None:
        self.tolerance, self.bound = lane.tolerance, lane.bound
        self.units = lane.encode(lane.tolerance)
        # Half of what the storage allows beyond the tolerance, unless floats cannot resolve that.
        self.slack = max(float(SLACK) / max(self.tolerance, 1) / 2, 2.0**-46)

    def bounds(self, margin: float) -> tuple[float, float]:
        """How far below and above 0 an error may be, with the tolerance widened by a share."""
        return 1 + margin, 1 + margin

    def errors(self, given: Statements, *, for_proof: bool = False) -> Array:
        if isinstance(given.d, list) or isinstance(given.values, list):
            # A residual may pass the range of floats, so it is divided while it is an integer.
            claims, values = _integers(given, given.d), _integers(given, given.values)
            far = int(_FAR) * self.units
            errors = (judging.along_rows(given, values) - claims).clip(-far, far) / self.units
            return np.asarray(errors, np.float64)
        exact = judging.residuals(given, given.verdicts != Verdict.NEW.value)
        return _lanes(given, exact) / -self.tolerance

    def fingerprints(self, given: Statements) -> tuple[float, Array]:
        """The tolerance and the residuals, in the words of the vote."""
        dropped = self.bound.bit_length() - _VOTE_BITS
        words = fingerprints.on_a_circle(given.storage, given.d, dropped)
        words -= judging.along_rows(
            given, fingerprints.on_a_circle(given.storage, given.values, dropped)
        )
        return (self.bound >> dropped) * fingerprints.STRETCH, words

    def moved(self, numbers: Array, moves: Array) -> Array:
        with np.errstate(over="ignore"):
            shifted: Array = numbers + moves.reshape(numbers.shape) * self.tolerance
        check_finite(shifted)
        return shifted


class Logarithms:
    """For `Ratio`, where claimed over implied must be within the tolerance of 1."""

    slack = float(SLACK) / 2

    def __init__(self, tolerance: float) -> None:
        self.tolerance, self.unit = tolerance, math.log1p(tolerance)

    def bounds(self, margin: float) -> tuple[float, float]:
        allowed = self.tolerance * (1 + margin)
        high = -math.log1p(-allowed) / self.unit if allowed < 1 else _UNBOUNDED
        return math.log1p(allowed) / self.unit, high

    def errors(self, given: Statements, *, for_proof: bool = False) -> Array:
        logarithms, flipped = _logarithms(given)
        # A claim of the wrong sign agrees if it is at most this share of what is implied.
        room = self.tolerance - 1 + min(self.tolerance, 1) * self.slack
        if room <= 0:
            logarithms[flipped] = math.inf
        elif not for_proof:
            logarithms[flipped] += self.unit - math.log(room)
        with np.errstate(over="ignore"):
            return (logarithms / -self.unit).clip(-_FAR, _FAR)[:, None]

    def fingerprints(self, given: Statements) -> tuple[float, Array]:
        """A change of sign is half the way round a word, which is undone by another."""
        logarithms, flipped = _logarithms(given)
        resolved = max(self.unit, np.abs(logarithms).max() * 2.0**-42)
        words = np.rint(logarithms / resolved * 2**_VOTE_BITS).astype(np.int64)
        return 2**_VOTE_BITS, (words.view(np.uint64) ^ flipped * np.uint64(2**63))[:, None]

    def moved(self, numbers: Array, moves: Array) -> Array:
        with np.errstate(all="ignore"):
            scaled: Array = numbers * np.exp(moves[:, 0] * self.unit)
            check_finite(scaled, np.where(scaled == 0, math.inf, 0))
        return scaled


def _lanes(given: Statements, column: Any) -> Array:
    return given.storage.array(column).reshape(-1, np.size(given.storage.identity))


def _integers(given: Statements, column: Any) -> Array:
    stored = np.array(given.storage.unpack(column), object)
    return stored.reshape(-1, np.size(given.storage.identity))


def _logarithms(given: Statements) -> tuple[Array, Array]:
    """Of the size of claimed over implied; and whether it is negative."""
    claims, values = given.storage.array(given.d), given.storage.array(given.values)
    flipped = (claims < 0) ^ (values < 0)[given.a] ^ (values < 0)[given.b]
    sizes = np.log(np.abs(values))
    logarithms = np.log(np.abs(claims)) - (sizes[given.b] - sizes[given.a])
    in_range = np.abs(logarithms) < 100
    exact = judging.residuals(given, in_range & (given.verdicts != Verdict.NEW.value))
    if not isinstance(given.storage, Pairs):
        exact = [(float(x), float(x - Fraction(float(x)))) for x in exact]
    pairs = np.array(exact, np.float64) if isinstance(exact, list) else exact.view(np.float64)
    high, low = pairs.reshape(-1, 2).T
    logarithms[in_range] = (np.log(np.abs(high)) + low / high)[in_range]
    return logarithms, flipped
