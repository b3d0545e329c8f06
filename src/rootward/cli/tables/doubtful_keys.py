"""Keys that are distinct as text, but may have been meant as one, or as none."""

import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..._base.lazy import pc
from ..messages import InputError, joined, not_shown, quoted, some_of
from .cells import (
    TEXT,
    Cells,
    RowBatch,
    among,
    cell_at,
    holds_any,
    is_graphic_ascii,
    matching,
    text_cells,
)
from .numerals import EXACT_INTEGERS

# As databases, pandas, R and spreadsheets write them.
MISSING_SPELLINGS = (
    *("NULL", "null", "Null", "(null)", "\\N", "None", "nan", "NaN", "NAN", "NaT"),
    *("NA", "<NA>", "N/A", "n/a", "#N/A"),
)
# Excel writes a number of twelve digits or more as 1.23457E+11. Java leaves out the plus.
_LARGE_FLOAT = r"-?[1-9](?:(?:[.,][0-9]+)?[eE]\+|\.[0-9]+E)(?:1[1-9]|[2-9][0-9])"


class MissingKeyWatch:
    """As a key, `NULL` would join all the rows that hold it."""

    def __init__(self) -> None:
        self._rows: Counter[str] = Counter()  # for each such key
        self._first: dict[str, tuple[str, int]] = {}

    def see(self, file: str, batch: RowBatch) -> None:
        a, b = batch.columns[:2]
        if a.type != TEXT:
            return
        suspects = batch.kept(among(a, MISSING_SPELLINGS) | among(b, MISSING_SPELLINGS))
        for key in MISSING_SPELLINGS if len(suspects) else ():
            a, b = suspects.columns[:2]
            if len(lines := suspects.lines[among(a, [key]) | among(b, [key])]):
                self._rows[key] += len(lines)
                self._first.setdefault(key, (file, lines.item(0)))

    def check(self) -> None:
        if keys := [key for key, rows in self._rows.items() if rows > 1]:
            keys.sort(key=MISSING_SPELLINGS.index)
            options = " ".join(f"--missing {shlex.quote(key)}" for key in keys)
            raise InputError(
                *self._first[keys[0]],
                f"{quoted(keys[0])} stands in {self._rows[keys[0]]:,} rows, and may be a key or a "
                f"missing value; give {options} --drop-invalid to leave such rows out, "
                "or --missing '' if no value is missing",
            )


def refuse_altered_keys(name: str, keys: Cells, code_pages: set[str]) -> None:
    """Raise where saving or joining files has split a key in two, or merged several."""
    _refuse_ids_saved_as_floats(name, keys)
    for page in sorted(code_pages):
        accented = keys.filter(~matching(keys, "[ -~]*")).to_pylist()
        known = set(accented)
        for key in accented:
            garbled = key.encode().decode(page, "replace")  # as `café` becomes `cafÃ©`
            if garbled != key and garbled in known:
                cause = (
                    f"{quoted(key)} is also spelled {quoted(garbled)}, so some lines are in UTF-8"
                )
                raise InputError(name, None, f"{cause} and others in {page}; save all as UTF-8")


def _refuse_ids_saved_as_floats(name: str, keys: Cells) -> None:
    """Raise where `2.0` splits the id 2, or where `1.23457E+15` may stand for several ids.

    If a third of the keys are fractions, such as 2.1, they are versions or measurements, not ids.
    """
    if keys.type != TEXT or not holds_any(keys, ".+"):
        return
    is_decimal, is_whole = matching(keys, r"-?[0-9]+\.[0-9]+"), matching(keys, r"-?[0-9]+\.0")
    if 3 * (is_decimal & ~is_whole).sum() >= len(keys):
        return
    whole, is_rounded = keys.filter(is_whole), matching(keys, _LARGE_FLOAT)
    is_rounded[is_whole] = abs(whole.cast("float64").to_numpy()) >= EXACT_INTEGERS
    for row in np.flatnonzero(is_rounded)[:1].tolist():
        cause = f"the key {quoted(cell_at(keys, row))} went through a float, which merges long ids"
        raise InputError(name, None, f"{cause}; save the ids again from their source, as text")
    stems = pc.utf8_slice_codeunits(whole, 0, -len(".0"))
    for key in keys.filter(pc.is_in(keys, stems))[:1].to_pylist():
        cause = f"both {quoted(key)} and {quoted(key + '.0')} are keys"
        advice = "pandas adds .0 to a column with a gap, unless its type is Int64"
        raise InputError(name, None, f"{cause}; write them alike if they are one: {advice}")


def notes_on(keys: Cells, limit: int, noun: str = "keys") -> Iterator[str]:
    if keys.type != TEXT:
        return
    if groups := _lookalikes(keys):
        yield f"These {noun} differ only in case or spacing, and count as different:"
        for group in groups[:limit]:
            yield f"    {some_of(list(map(quoted, group[: max(limit, 2)])), len(group))}"
        yield from not_shown(len(groups) - limit)
    if gaps := keys.filter(among(keys, MISSING_SPELLINGS)).unique().to_pylist():
        yield f"These count as {noun}, and not as missing values: {joined([*map(quoted, gaps)])}."


def _lookalikes(keys: Cells) -> list[list[str]]:
    """The groups of keys that differ only in case or spacing, in order of first appearance."""
    folded = pc.ascii_lower(keys)
    if not is_graphic_ascii(keys):
        folded = pc.replace_substring(folded, " ", "")
        is_unusual = ~matching(keys, "[ -~]*")
        unusual = text_cells(map(_folded, keys.filter(is_unusual).to_pylist()))
        folded = pc.replace_with_mask(folded, is_unusual, unusual)
    if folded.equals(keys):
        return []
    codes = folded.dictionary_encode().indices.to_numpy()
    is_shared = np.bincount(codes)[codes] > 1
    groups: dict[int, dict[str, None]] = {}  # Under --by, one key may come several times.
    for code, key in zip(codes[is_shared].data, keys.filter(is_shared).to_pylist(), strict=True):
        groups.setdefault(code, {})[key] = None
    return [list(group) for group in groups.values() if len(group) > 1]


def _folded(key: str) -> str:
    return "".join(unicodedata.normalize("NFKC", key).replace("\u200b", "").casefold().split())
