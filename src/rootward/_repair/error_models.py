"""What the repair must know of a storage with a tolerance: how far off each row is.

An *error* is implied less claimed, as floats in units of the tolerance, with a column for each
coordinate. A *shift* is a change to an element's value, in the same units. The repair relies on one
law: shifting the values adds `shifts[b] - shifts[a]` to a row's error. Errors come from exact
residuals, so they are good to the last bit however large the values are.
"""

import math
from fractions import Fraction
from functools import singledispatch
from typing import Any

from .._base.lazy import Array, np
from .._graphs import reproducible
from .._values.doubles import SLACK, as_printed
from .._values.ratios import FineQuotients, Pairs
from .._values.reals import FixedPoint
from .._values.storage import Storage
from .._values.vectors import MeasuredVectors
from . import fingerprints
from .statements import Statements

Bounds = tuple[float, float]  # how far below and above 0 an error may be

FAR = 1e120  # stands for any larger error: beyond any loop's slack, yet its square is a float
_UNBOUNDED = 1e100  # a bound that no finite ratio reaches, and no loop of them adds up to `FAR`
_BEYOND_FLOATS = 2000  # a binary exponent that overflows, or negated underflows, any float
_SEARCH_BITS = 16  # The search rounds errors to this many binary places of the tolerance,
_SEARCH_RANGE = 2.0**42  # and holds so many tolerances in a word, with 5 bits left for their sums.


def check_finite(*arrays: Array) -> None:
    """Raise `OverflowError` unless all is finite, since the kernels trust their comparisons."""
    if not all(np.isfinite(array).all() for array in arrays):
        raise OverflowError("the fit is beyond the range of floats; use no tolerance")


class ErrorModel:
    """For values that add, and agree if each coordinate is within the storage's tolerance.

    It needs only that the storage's `array` gives floats. Subclass it for any other law.
    """

    # The share by which an error may pass the tolerance: half of what a storage allows.
    slack = float(SLACK) / 2

    def __init__(self, storage: Storage) -> None:
        self.storage, self.tolerance = storage, storage.tolerance

    def bounds(self, margin: float) -> Bounds:
        """Give the bounds on an error, with the tolerance widened by the share `margin`."""
        return 1 + margin, 1 + margin

    def errors(self, judged: Statements) -> Array:
        """Compute each row's errors under `judged.values`. They may be infinite, but never NaN."""
        residuals = self.storage.array(judged.residuals_where(judged.closes_loop))
        with np.errstate(over="ignore"):
            return residuals.reshape(-1, np.size(self.storage.identity)) / -self.tolerance

    def provable_errors(self, judged: Statements) -> Array:
        """Compute errors such that a loop which they leave no room cannot be true."""
        return self.errors(judged)

    def words(self, judged: Statements) -> tuple[float, Array]:
        """Round the tolerance and the negated errors to words that wrap around, for the search."""
        errors = self.errors(judged).clip(-FAR, FAR)
        step = max(np.abs(errors).max() / _SEARCH_RANGE, 1) / 2**_SEARCH_BITS
        return 2**_SEARCH_BITS, np.rint(errors / -step).astype(np.int64).view(np.uint64)

    def shifted(self, values: Array, shifts: Array) -> Array:
        """Apply shifts to floats, as the storage's `array` gives them."""
        with np.errstate(over="ignore"):
            results: Array = values + shifts.reshape(values.shape) * self.tolerance
        check_finite(results)
        return results

    def shifted_exactly(self, values: Array, shifts: Array) -> Array:
        """Apply shifts to an array of what the storage's `exact` gives, as fractions."""
        changes = _exactly(shifts.reshape(values.shape)) * as_printed(self.tolerance)
        return np.asarray(_exactly(values) + changes)


@singledispatch
def error_model(storage: Storage) -> ErrorModel | None:
    """Look up a storage's model. With none, there is no fit and no proof."""
    return None


class FixedPointErrors(ErrorModel):
    """For `Real` and `Vector`, whose residuals may be too large or too fine for floats."""

    def __init__(self, storage: FixedPoint | MeasuredVectors) -> None:
        super().__init__(storage)
        scalar = storage if isinstance(storage, FixedPoint) else storage.scalar
        self.bound, self.stored_tolerance = scalar.bound, scalar.encode(scalar.tolerance)
        # The storage's slack stays below 1 whatever the tolerance, but floats must resolve ours.
        self.slack = max(self.slack / max(self.tolerance, 1), 2.0**-46)

    def errors(self, judged: Statements) -> Array:
        if not isinstance(judged.d, list) and not isinstance(judged.values, list):
            return super().errors(judged)
        # A residual may pass the range of floats, so it is divided while it is an integer.
        residuals = judged.along_rows(self._integers(judged.values)) - self._integers(judged.d)
        far = int(FAR) * self.stored_tolerance
        # By a power of two, so that it is then rounded just as in the other case.
        unit = 1 << self.stored_tolerance.bit_length()
        scaled = np.asarray(residuals.clip(-far, far) / unit, np.float64)
        return scaled / (self.stored_tolerance / unit)

    def words(self, judged: Statements) -> tuple[float, Array]:
        """Take the words from the stored integers, so that no blunder costs other rows bits."""
        dropped = self.bound.bit_length() - _SEARCH_BITS
        words = fingerprints.wrapped_words(self.storage, judged.d, dropped)
        words -= judged.along_rows(fingerprints.wrapped_words(self.storage, judged.values, dropped))
        return (self.bound >> dropped) * fingerprints.STRETCH, words

    def _integers(self, column: Any) -> Array:
        """Unpack a column into a table of Python integers."""
        stored = np.array(self.storage.unpack(column), object)
        return stored.reshape(-1, np.size(self.storage.identity))


class RatioErrors(ErrorModel):
    """For `Ratio`, where claimed over implied must be within the tolerance of 1.

    Errors and shifts are logarithms, in units of `log(1 + tolerance)`.
    """

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.unit = reproducible.log1p(self.tolerance)

    def bounds(self, margin: float) -> Bounds:
        allowed = min(self.tolerance * (1 + margin), np.finfo(float).max)
        # Claimed over implied lies in 1 ± allowed, so the error lies in -log(1 ± allowed).
        high = -reproducible.log1p(-allowed) / self.unit if allowed < 1 else _UNBOUNDED
        return reproducible.log1p(allowed) / self.unit, high

    def errors(self, judged: Statements) -> Array:
        logarithms, has_wrong_sign = self._logarithms(judged)
        if self._room_for_wrong_sign > 0:  # Such a row then has a tighter bound than the others.
            logarithms[has_wrong_sign] += self.unit - reproducible.log(self._room_for_wrong_sign)
        return self._in_units(logarithms, has_wrong_sign)

    def provable_errors(self, judged: Statements) -> Array:
        """Compute errors with no tighter bound for a wrong sign, which other values may mend."""
        return self._in_units(*self._logarithms(judged))

    def words(self, judged: Statements) -> tuple[float, Array]:
        """Round logarithms to words. A change of sign is half a turn, which another undoes."""
        logarithms, has_wrong_sign = self._logarithms(judged)
        resolved = max(self.unit, np.abs(logarithms).max() / _SEARCH_RANGE)
        words = np.rint(logarithms / resolved * 2**_SEARCH_BITS).astype(np.int64).view(np.uint64)
        return 2**_SEARCH_BITS, (words ^ has_wrong_sign * np.uint64(2**63))[:, None]

    def shifted(self, values: Array, shifts: Array) -> Array:
        growth, power = reproducible.split_exp(shifts[:, 0] * self.unit)
        mantissas, exponents = np.frexp(values)
        exponents = (exponents + power).clip(-_BEYOND_FLOATS, _BEYOND_FLOATS).astype(np.int32)
        with np.errstate(over="ignore", under="ignore"):
            results: Array = np.ldexp(mantissas + mantissas * growth, exponents)
        check_finite(np.where(results == 0, math.inf, results))
        return results

    def shifted_exactly(self, values: Array, shifts: Array) -> Array:
        growth, power = reproducible.split_exp(shifts[:, 0] * self.unit)
        factors = [Fraction(2) ** exponent for exponent in power.tolist()]
        return np.asarray(_exactly(values) * (1 + _exactly(growth)) * factors)

    @property
    def _room_for_wrong_sign(self) -> float:
        """A claim of the wrong sign agrees if its size is at most this share of what is implied."""
        return self.tolerance - 1 + min(self.tolerance, 1) * self.slack

    def _in_units(self, logarithms: Array, has_wrong_sign: Array) -> Array:
        """Turn logarithms into errors. That of a sign which cannot agree is infinite."""
        if self._room_for_wrong_sign <= 0:
            logarithms[has_wrong_sign] = math.inf
        with np.errstate(over="ignore"):
            return (logarithms / -self.unit)[:, None]

    def _logarithms(self, judged: Statements) -> tuple[Array, Array]:
        """Take the logarithm of the size of claimed over implied, and flag negative ones."""
        claims, values = self.storage.array(judged.d), self.storage.array(judged.values)
        has_wrong_sign = (claims < 0) ^ (values < 0)[judged.a] ^ (values < 0)[judged.b]
        sizes = reproducible.log(np.abs(values))
        logarithms = reproducible.log(np.abs(claims)) - judged.along_rows(sizes)
        # That difference is rough. Where the quotient cannot overflow, it is taken exactly instead.
        in_range = np.abs(logarithms) < 100  # Floats reach e to the 709.
        high, low = self._float_pairs(judged.residuals_where(in_range & judged.closes_loop)).T
        # log(high + low) is log(high) + low / high, since `low` is below the last bit of `high`.
        logarithms[in_range] = (reproducible.log(np.abs(high)) + low / high)[in_range]
        return logarithms, has_wrong_sign

    def _float_pairs(self, column: Any) -> Array:
        """Split each stored ratio into a float, and what rounding took from it."""
        if not isinstance(column, list):
            return np.asarray(column.view(np.float64).reshape(-1, 2))
        pairs = [x if isinstance(x, tuple) else (x, x - Fraction(float(x))) for x in column]
        return np.array(pairs, np.float64).reshape(-1, 2)


def _exactly(numbers: Array) -> Any:
    """Convert an array to fractions."""
    return np.frompyfunc(Fraction, 1, 1)(numbers)


error_model.register(FixedPoint | MeasuredVectors, FixedPointErrors)
error_model.register(Pairs | FineQuotients, RatioErrors)
