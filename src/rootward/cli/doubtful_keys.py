"""Keys that are distinct as text, but may have been meant as one, or as none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from .tables.columns import Array, Column, Texts
from .tables.numerals import EXACT_INTEGERS
from .terminal import InputError
from .wording import joined, not_shown, quoted, some_of

# As databases, pandas, R and spreadsheets write them.
MISSING_SPELLINGS = (
    *("NULL", "null", "Null", "(null)", "\\N", "None", "nan", "NaN", "NAN", "NaT"),
    *("NA", "<NA>", "N/A", "n/a", "#N/A"),
)
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
# Excel writes a number of twelve digits or more as 1.23457E+11. Java leaves out the plus.
_LARGE_FLOAT = re.compile(r"-?[1-9](?:(?:[.,][0-9]+)?[eE]\+|\.[0-9]+E)(?:1[1-9]|[2-9][0-9])")


def refuse_ids_saved_as_floats(name: str, keys: Column) -> None:
    """Raise where `2.0` splits the id 2, or where `1.23457E+15` may stand for several ids.

    If a third of the keys are fractions, such as 2.1, they are versions or measurements, not ids.
    """
    if not isinstance(keys, Texts):
        return
    whole, rounded, fractions = list[str](), list[str](), 0
    for key in chain.from_iterable(keys.kept(_may_be_floats(keys)).parts()):
        if _LARGE_FLOAT.fullmatch(key):
            rounded.append(key)
        elif _DECIMAL.fullmatch(key):
            if not key.endswith(".0"):
                fractions += 1
            else:
                (rounded if abs(float(key)) >= EXACT_INTEGERS else whole).append(key)
    if 3 * fractions >= len(keys) or not (whole or rounded):
        return
    if rounded:
        cause = f"the key {quoted(rounded[0])} went through a float, which merges long ids"
        raise InputError(name, None, f"{cause}; save the ids again from their source, as text")
    stems = {key.removesuffix(".0") for key in whole}
    for key in chain.from_iterable(keys.parts()):
        if key in stems:
            cause = f"both {quoted(key)} and {quoted(key + '.0')} are keys"
            advice = "pandas adds .0 to a column with a gap, unless its type is Int64"
            raise InputError(name, None, f"{cause}; write them alike if they are one: {advice}")


def _may_be_floats(keys: Texts) -> Array:
    """A mask of the keys that start as a number does, and hold a point or a plus."""
    starts = keys.offsets[:-1]
    first = keys.data[starts]
    mask = ((first >= ord("0")) & (first <= ord("9"))) | (first == ord("-"))
    if mask.any():
        is_mark = (keys.data == ord(".")) | (keys.data == ord("+"))
        mask &= np.logical_or.reduceat(is_mark, starts)
    return np.asarray(mask)


def notes_on(keys: Texts, limit: int) -> Iterator[str]:
    if groups := _lookalikes(keys):
        yield "These keys differ only in case or spacing, and count as different:"
        for group in groups[:limit]:
            yield f"    {some_of(list(map(quoted, group[: max(limit, 2)])), len(group))}"
        yield from not_shown(len(groups) - limit)
    gaps = [keys[place] for place in np.flatnonzero(keys.among(MISSING_SPELLINGS)).tolist()]
    if listed := joined(list(map(quoted, dict.fromkeys(gaps)))):
        yield f"These count as keys, and not as missing values: {listed}."


def _lookalikes(keys: Texts) -> list[list[str]]:
    """The groups of keys that differ only in case or spacing, in order of first appearance."""
    # Hashes find the few candidates without keeping an object for every key.
    folded = chain.from_iterable(map(_folded, keys.parts()))
    hashes = np.fromiter(map(hash, folded), np.int64, len(keys))
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    places = np.flatnonzero(np.isin(hashes, repeated)).tolist()
    candidates = list(dict.fromkeys(keys[place] for place in places))
    groups: dict[str, list[str]] = {}
    for plain, key in zip(_folded(candidates), candidates, strict=True):
        groups.setdefault(plain, []).append(key)
    return [group for group in groups.values() if len(group) > 1]


def _folded(keys: Sequence[str]) -> list[str]:
    text = "".join(keys)
    if text.isascii() and text.isprintable() and " " not in text:
        return list(map(str.lower, keys))
    plain = (unicodedata.normalize("NFKC", key).replace("\u200b", "") for key in keys)
    return ["".join(key.casefold().split()) for key in plain]
