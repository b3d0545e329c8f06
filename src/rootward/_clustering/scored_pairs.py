"""Scored pairs, what each row claims, and the order in which the rows are trusted.

A row says "same" if its score reaches the threshold, and otherwise "differ". The *confidence* of a
match is its score, and that of a non-match is its score's mirror image in a *pivot*. For
probabilities the pivot is 0.5, whatever the threshold, so a row's confidence is the probability
that its claim is true. For other scores the pivot is the threshold.

So each row's place depends on that row alone, and no two different scores of matches ever tie.
"""

from math import isfinite
from typing import Any

from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._connected import connected
from .._tables import sorting
from .._tables.key_order import key_ranks, words_of_doubles
from .._tables.known import KnownKeys

EVEN_ODDS = 0.5
_ROUNDING = 1e-6  # A cosine that was computed in float32 may pass 1 by a few times 1e-7.
_BLOCK = 1 << 15  # rows whose confidence is worked out at a time, which then stays in the cache
_EXACT_POWERS_OF_TEN = [float(10**places) for places in range(23)]


class ScoredPairs:
    """Pairs of the keys' numbers, as int32. With no scores, every row says "same".

    The scores may be floats of any width, and that width holds the threshold exactly. `together`
    has a row for each pair that is joined before all others.
    """

    def __init__(
        self,
        keys: KnownKeys,
        a: Array,
        b: Array,
        scores: Array | None,
        threshold: float,
        together: Array,
    ) -> None:
        self.keys, self.a, self.b, self.together = keys, a, b, together
        self.scores, self.threshold = scores, threshold
        is_probability = scores is not None and 0 <= threshold <= 1 and _lie_in_0_to_1(scores)
        self._pivot = EVEN_ODDS if is_probability else threshold

    def says_same(self) -> Array:
        if self.scores is None:
            return np.ones(len(self.a), np.bool_)
        return self.scores >= self.threshold

    def labels(self, is_joined: Array) -> Array:
        """The sets that `together` and the rows in a mask make, as int32."""
        # The other rows join a key to itself, which is quicker and leaner than leaving them out.
        labels = connected.of_pairs(len(self.keys), self.a, np.where(is_joined, self.b, self.a))
        if len(self.together):
            labels = connected.of_pairs(int(labels.max()) + 1, *labels[self.together].T)[labels]
        return labels

    def ranks(self, component: Array, is_wanted: Array) -> Array:
        """What `sort_by_trust` needs for rows within the wanted ones of the keys' components."""
        if self.scores is None:
            return component[:0]
        chosen = np.where(is_wanted[component], component, np.int32(-1))
        return key_ranks(self.keys, chosen, len(is_wanted))

    def sort_by_trust(self, rows: Array, sizes: Array, says_same: Array, ranks: Array) -> None:
        """Sort runs of ascending int32 rows in place. Each run lies within one component."""
        if self.scores is not None:
            words = np.empty(len(rows), np.uint64)
            for start in range(0, len(rows), _BLOCK):
                block = slice(start, start + _BLOCK)
                words[block] = words_of_doubles(-self.confidence(rows[block]))
            sorting.sort_rows(rows, sizes, words, says_same, self.a, self.b, ranks)

    def confidence(self, rows: Array) -> Array:
        """As float64. With no scores, it is the same for every row."""
        if self.scores is None:
            return np.zeros(len(rows))
        scores = self.scores.take(rows)
        confidence = scores.astype(np.float64)
        differing = np.flatnonzero(scores < self.threshold)
        confidence[differing] = _mirrored(scores[differing], self._pivot)
        return confidence


def checked_threshold(threshold: Any, scores: Array | None) -> float:
    """The least number of the scores' type that reaches a user's threshold.

    A narrow float stands both for its value and for the decimal that it prints as. So a score of
    `float32(0.7)`, which is 0.69999999, reaches 0.7; and 0.8 reaches a threshold of `float32(0.8)`.
    """
    if scores is None:
        if threshold is not None:
            raise ValueError("a threshold needs a column of scores")
        return EVEN_ODDS
    if threshold is None:
        if not _lie_in_0_to_1(scores):
            row = int(((scores < -_ROUNDING) | (scores > 1 + _ROUNDING)).argmax())
            problem = f"the score {scores[row]!s} lies outside 0..1, so a threshold must be given"
            raise at_row(row, ValueError(problem))
        return EVEN_ODDS
    if not isfinite(threshold):
        raise ValueError(f"the threshold must be finite, not {brief(threshold)}")
    least = min(float(threshold), _as_printed(threshold))
    with np.errstate(over="ignore"):
        nearest = scores.dtype.type(least)
        if max(float(nearest), _as_printed(nearest)) < least:
            nearest = np.nextafter(nearest, scores.dtype.type(np.inf))
    return float(nearest)


def _lie_in_0_to_1(scores: Array) -> bool:
    return bool(scores.min(initial=0) >= -_ROUNDING and scores.max(initial=1) <= 1 + _ROUNDING)


def _as_printed(number: Any) -> float:
    return float(np.format_float_scientific(number) if isinstance(number, np.floating) else number)


def _mirrored(scores: Array, pivot: float) -> Array:
    """`2 * pivot - scores`, as float64.

    In binary, 1 - 0.7 is not 0.3. So where a score and the pivot are both decimals of no more
    digits than the scores' type holds, the mirror image is taken in decimal, and then rounded to
    that type. It is then the very float that a match with that decimal has as its score.
    """
    kind, wide = scores.dtype, scores.astype(np.float64)
    # Doubles spare three bits, so that the roundings of a product cannot reach its last digit.
    most_units = 2.0 ** min(np.finfo(kind).nmant + 1, 50)
    powers = np.array(_EXACT_POWERS_OF_TEN)
    with np.errstate(all="ignore"):
        in_binary = 2 * (pivot - wide / 2)  # Doubling the pivot might overflow.
        largest = np.maximum(np.abs(wide), np.abs(in_binary))
        scale = powers[powers[1:].searchsorted(most_units / largest, side="right")]
        units, pivot_units = np.rint(wide * scale), np.rint(pivot * scale)
        is_decimal = (largest <= most_units) & ((units / scale).astype(kind) == scores)
        is_decimal &= (pivot_units / scale).astype(kind) == pivot
        return np.where(is_decimal, ((2 * pivot_units - units) / scale).astype(kind), in_binary)
