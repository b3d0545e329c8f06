"""Scored pairs, what each row claims, and the order in which the rows are trusted.

A row says "same" if its score reaches the threshold, and otherwise "differ". The *confidence* of a
match is its score, and that of a non-match is its score's mirror image in the *neutral* score,
which says nothing either way. For probabilities that is 0.5, so a row's confidence is the
probability that its claim is true. A row between the neutral score and the threshold has a
confidence below the neutral score, and so comes after all the others.

So each row's place depends on that row alone, and no two different scores of matches ever tie.
"""

import sys
from math import isfinite
from typing import Any, NamedTuple

from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._connected import connected
from .._tables import sorting
from .._tables.key_order import key_ranks, words_of_doubles
from .._tables.known import KnownKeys
from .._values.doubles import POWERS_OF_TEN

EVEN_ODDS = 0.5
_ROUNDING = 1e-6  # A cosine that was computed in float32 may pass 1 by a few times 1e-7.
_BLOCK = 1 << 15  # rows whose confidence is worked out at a time, which then stays in the cache

# Let s be a score, n the neutral one and m = 2n - s a match's. Each was rounded when it was read,
# and perhaps again by a change of unit, and m once more as a mirror image. Each rounding is at most
# half an epsilon of the number, and |m| <= 2|n| + |s|. In all, that is this share of 2|n| + |s|.
_MIRROR_ERROR = 2.5 * sys.float_info.epsilon


class ScoredPairs(NamedTuple):
    """Pairs of the keys' numbers, as int32. With no scores, every row says "same".

    The scores may be floats of any width, and that width holds the threshold exactly. `together`
    has a row for each pair that is joined before all others.
    """

    keys: KnownKeys
    a: Array
    b: Array
    scores: Array | None
    threshold: float
    neutral: float
    together: Array

    def says_same(self) -> Array:
        """Flag the rows whose score reaches the threshold."""
        if self.scores is None:
            return np.ones(len(self.a), np.bool_)
        return self.scores >= self.threshold

    def labels(self, is_joined: Array) -> Array:
        """Label the sets that `together` and the flagged rows make, as int32."""
        # The other rows join a key to itself, which is quicker and leaner than leaving them out.
        labels = connected.of_pairs(len(self.keys), self.a, np.where(is_joined, self.b, self.a))
        if len(self.together):
            labels = connected.of_pairs(int(labels.max()) + 1, *labels[self.together].T)[labels]
        return labels

    def ranks(self, component: Array, is_wanted: Array) -> Array:
        """Rank the keys within each wanted component, for `sort_by_trust` to break ties by."""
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
        """Compute the confidence of these rows, as float64. With no scores, all are alike."""
        if self.scores is None:
            return np.zeros(len(rows))
        scores = self.scores.take(rows)
        confidence = scores.astype(np.float64)
        differing = np.flatnonzero(scores < self.threshold)
        confidence[differing] = _mirrored(scores[differing], self.neutral)
        return confidence


def checked_threshold(threshold: Any, scores: Array | None) -> float:
    """Find the least number of the scores' type that reaches a user's threshold.

    A narrow float stands both for its value and for the decimal that it prints as. So a score of
    `float32(0.7)`, which is 0.69999999, reaches 0.7; and 0.8 reaches a threshold of `float32(0.8)`.
    """
    if scores is None:
        if threshold is not None:
            raise ValueError("a threshold needs a column of scores")
        return EVEN_ODDS
    if threshold is None:
        if not lie_in_0_to_1(scores):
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


def checked_neutral(neutral: Any, threshold: Any, scores: Array | None) -> float:
    """Check a user's neutral score, or choose it by their threshold, which has been checked."""
    if neutral is None:
        cut = EVEN_ODDS if threshold is None else _as_printed(threshold)
        return EVEN_ODDS if 0 < cut <= 1 else cut
    if scores is None:
        raise ValueError("`neutral` needs a column of scores")
    if not isfinite(neutral):
        raise ValueError(f"`neutral` must be finite, not {brief(neutral)}")
    return _as_printed(neutral)


def lie_in_0_to_1(scores: Array) -> bool:
    """Tell whether all the scores lie in 0..1, but for rounding."""
    return bool(scores.min(initial=0) >= -_ROUNDING and scores.max(initial=1) <= 1 + _ROUNDING)


def _as_printed(number: Any) -> float:
    """Convert to a float. A NumPy float of any width counts as the decimal that it prints as."""
    return float(np.format_float_scientific(number) if isinstance(number, np.floating) else number)


def _mirrored(scores: Array, neutral: float) -> Array:
    """Compute `2 * neutral - scores` as float64, erring upwards.

    On a tie "differ" goes first, but in binary 1 - 0.7 is not 0.3. So each image is raised by all
    that rounding could have taken from it, and is then never below the match that it mirrors.
    """
    wide = scores.astype(np.float64)
    with np.errstate(all="ignore"):
        images = 2 * (neutral - wide / 2)  # Doubling the neutral score might overflow.
        if scores.itemsize < wide.itemsize:
            images = _mirrored_in_decimal(scores, neutral, images)
        return images + (2 * _MIRROR_ERROR * abs(neutral) + _MIRROR_ERROR * np.abs(wide))


def _mirrored_in_decimal(scores: Array, neutral: float, in_binary: Array) -> Array:
    """Mirror narrow floats as the decimals that they stand for, and round back to their type.

    An allowance for their rounding would reach the next decimal. Where a score or the neutral one
    has more digits than the type holds, the image stays as it is `in_binary`.
    """
    kind, wide, powers = scores.dtype, scores.astype(np.float64), np.array(POWERS_OF_TEN)
    most_units = 2.0 ** (np.finfo(kind).nmant + 1)  # The type holds each whole number up to this.
    largest = np.maximum(np.abs(wide), np.abs(in_binary))
    # Count in units of the last decimal place that the type holds for both a score and its image.
    scale = powers[powers[1:].searchsorted(most_units / largest, side="right")]
    units, neutral_units = np.rint(wide * scale), np.rint(neutral * scale)
    is_decimal = (largest <= most_units) & ((units / scale).astype(kind) == scores)
    is_decimal &= (neutral_units / scale).astype(kind) == kind.type(neutral)
    return np.where(is_decimal, ((2 * neutral_units - units) / scale).astype(kind), in_binary)
