"""Keys that are distinct as text, but may have been meant as one, or as none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from .._errors import brief
from .source import Source
from .tables.texts import Texts
from .wording import joined, not_shown

_KEYS_AT_ONCE = 1 << 14
_WHOLE_NUMBERS = re.compile(r"(?:-?[0-9]++(?:\.0)?+\n)*+")
_GAPS = "NULL", "null", "None", "nan", "NaN", "NA", "N/A", "#N/A", "\\N"


def refuse_ids_saved_as_floats(source: Source, keys: Texts | list[str]) -> None:
    """Among nothing but whole numbers, 2 and 2.0 are hardly two keys, and yet might be."""
    stems: set[str] = set()
    for part in _parts(keys):
        text = "\n".join(part) + "\n"
        if not _WHOLE_NUMBERS.fullmatch(text):
            return
        if "." in text:
            stems.update(key[:-2] for key in part if key.endswith(".0"))
    for key in chain.from_iterable(_parts(keys)) if stems else ():
        if key in stems:
            cause = f"both {brief(key)} and {brief(key + '.0')} are keys"
            advice = "pandas adds .0 to a column with a gap, unless its type is Int64"
            raise source.error(None, f"{cause}; write them alike if they are one: {advice}")


def notes_on(keys: Texts | list[str], limit: int, advice: str = "") -> Iterator[str]:
    if groups := _lookalikes(keys):
        yield "These keys differ only in case or spacing, and count as different:"
        for group in groups[:limit]:
            shown = max(limit, 2)
            more = [f"{len(group) - shown:,} more"] * (len(group) > shown)
            yield f"    {joined([*map(brief, group[:shown]), *more])}"
        yield from not_shown(len(groups) - limit, advice)
    if gaps := _gaps(keys):
        yield f"These count as keys, and not as missing values: {joined(list(map(brief, gaps)))}."


def _gaps(keys: Texts | list[str]) -> list[str]:
    found = keys if isinstance(keys, Texts) else set(_GAPS).intersection(keys)
    return [gap for gap in _GAPS if gap in found]


def _lookalikes(keys: Texts | list[str]) -> list[list[str]]:
    """The groups of keys that differ only in case or spacing, in order of first appearance."""
    # Hashes find the few candidates without an object for every key.
    folded = chain.from_iterable(map(_folded, _parts(keys)))
    hashes = np.fromiter(map(hash, folded), np.int64, len(keys))
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    candidates = [keys[place] for place in np.flatnonzero(np.isin(hashes, repeated)).tolist()]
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


def _parts(keys: Texts | list[str]) -> Iterator[list[str]]:
    if isinstance(keys, Texts):
        return keys.parts(_KEYS_AT_ONCE)
    return (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
