"""Keys that may stand for no value. As a key, one would join all the rows that hold it."""

import shlex
import string
from collections.abc import Iterator

from ..._base.lazy import Array, np
from ..messages import InputError, joined, quoted
from .cells import BATCH_ROWS, TEXT, CellArray, RowBatch, end_to_end, matching, sizes_and_starts

# As databases, pandas, R and spreadsheets write a missing value; or with no letter, digit or
# currency symbol. `Nan` and `Na` are names.
MISSING_WORDS = r"(?i:null|none)|\(null\)|\\N|nan|NaN|NAN|NaT|NA|<NA>|N/A|n/a|#N/A"
_PLACEHOLDER = rf"{MISSING_WORDS}|[^\pL\pN\p{{Sc}}]+"
# By its first byte in UTF-8, the most bytes that such a key has. This spares most keys the pattern.
_LONGEST = np.full(256, 2**62)
_LONGEST[0xC3:0xE0] = 6  # Alphabets, with a few marks such as Arabic's `?`: up to three of those.
_LONGEST[[0xE0, 0xE1, *range(0xE3, 0xEE)]] = 9  # The same for Asian scripts; E2 begins symbols.
_LONGEST[[*(string.ascii_letters + string.digits).encode(), *range(0xE5, 0xEA)]] = 0  # and Chinese
_LONGEST[[*b"nN"]] = len("none")
# A frequent key stands in this many rows of the sample, and this many times as many as the next.
# Counts that vary by chance alone are not that far apart.
_FEWEST_ROWS, _TIMES_THE_NEXT, _MOST_FREQUENT_KEYS = 10, 5, 5
_GOLDEN = np.uint32(2_654_435_769)  # 2³² over the golden ratio: Fibonacci hashing's multiplier


def are_placeholders(keys: CellArray) -> Array:
    """Mark the text keys that may stand for no value. Most are cleared by their first byte."""
    sizes, first = sizes_and_starts(keys)
    mask: Array = sizes <= _LONGEST[first]
    if mask.any():
        mask[mask] = matching(keys.filter(mask), _PLACEHOLDER)
    return mask


class PlaceholderWatch:
    """Asks about a key such as `NULL` or `-`, if it stands in several rows."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[str, int, int]] = {}  # each one's first file and line; its rows

    def see(self, file: str, batch: RowBatch) -> None:
        """Count the rows of a batch that hold such keys."""
        found: set[tuple[int, str]] = set()
        for keys in batch.columns[:2]:
            if keys.type == TEXT and (mask := are_placeholders(keys)).any():
                found |= {*zip(batch.lines[mask].data, keys.filter(mask).to_pylist(), strict=True)}
        for line, key in sorted(found):
            first_file, first_line, rows = self._seen.get(key, (file, line, 0))
            self._seen[key] = first_file, first_line, rows + 1

    def check(self) -> None:
        """Raise, after the last row, if such a key stands in several."""
        if keys := [key for key, (*_, rows) in self._seen.items() if rows > 1]:
            file, line, rows = self._seen[keys[0]]
            cause = f"stands in {rows:,} rows, and may be a key or a missing value"
            advice = f"give {_leaving_out(keys)} to leave such rows out, or --missing '' if no"
            raise InputError(file, line, f"{quoted(keys[0])} {cause}; {advice} value is missing")


class FrequentKeyWatch:
    """Notices keys that stand in far more rows than any other, as an unknown placeholder does.

    Beyond a batch of rows it keeps an even sample, so its time and memory stay small. A row is in
    the sample if the hash of its number is below a bound, which halves whenever the sample is full.
    """

    def __init__(self) -> None:
        self._rows, self._bound = 0, 2**32 - 1
        self._sample: list[RowBatch] = []  # with the hashes in place of lines

    def see(self, batch: RowBatch) -> None:
        hashes = (np.arange(len(batch), dtype=np.uint32) + np.uint32(self._rows % 2**32)) * _GOLDEN
        self._rows += len(batch)
        self._sample.append(RowBatch(hashes, batch.columns[:2]).kept(hashes <= self._bound))
        while sum(map(len, self._sample)) > BATCH_ROWS:
            self._bound //= 2
            self._sample = [part.kept(part.lines <= self._bound) for part in self._sample]

    def notes(self) -> Iterator[str]:
        """Name the few most frequent keys, if a wide gap parts their counts from the rest."""
        sample = end_to_end([keys for part in self._sample for keys in part.columns])
        distinct, counts = sample.value_counts().flatten()
        top = np.argsort(-(counts := counts.to_numpy()), kind="stable")[: _MOST_FREQUENT_KEYS + 1]
        most, rest = counts[top[:-1]], counts[top[1:]]
        for last in np.flatnonzero((most >= _FEWEST_ROWS) & (most >= _TIMES_THE_NEXT * rest))[-1:]:
            keys = list(map(str, distinct.take(top[: last + 1]).to_pylist()))
            scale = 2 * self._rows / len(sample)
            rows = [f"{'about ' * (scale > 1)}{count * scale:,.0f}" for count in most[: last + 1]]
            fact = f"{joined([*map(quoted, keys)])}, in {joined(rows)} rows"
            advice = f"If that means no value, give {_leaving_out(keys)}."
            yield f"Far more frequent than any other key: {fact}. {advice}"


def _leaving_out(keys: list[str]) -> str:
    return " ".join(f"--missing {shlex.quote(key)}" for key in keys) + " --drop-invalid"
