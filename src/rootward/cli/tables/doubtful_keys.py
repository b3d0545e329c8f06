"""Keys that are distinct as text, but may have been meant as one, or as none."""

import unicodedata
from collections.abc import Iterator

from ..._base.lazy import np, pc
from ..messages import InputError, not_shown, quoted, some_of
from .cells import TEXT, CellArray, cell_at, holds_any, is_graphic_ascii, matching, text_cells
from .numerals import EXACT_INTEGERS
from .placeholders import are_placeholders

# Excel writes a number of twelve digits or more as 1.23457E+11. Java leaves out the plus.
_LARGE_FLOAT = r"-?[1-9](?:(?:[.,][0-9]+)?[eE]\+|\.[0-9]+E)(?:1[1-9]|[2-9][0-9])"


def refuse_altered_keys(name: str, keys: CellArray, encoding: str | None) -> None:
    """Raise where saving or joining files has split a key in two, or merged several."""
    if keys.type == TEXT:
        _refuse_ids_saved_as_floats(name, keys)
        if encoding and not encoding.lower().startswith("utf"):
            _refuse_two_spellings(name, keys, encoding)


def _refuse_two_spellings(name: str, keys: CellArray, encoding: str) -> None:
    """Raise where --encoding was applied to UTF-8 too, so that `café` is also `cafÃ©`."""
    accented = dict.fromkeys(keys.filter(~matching(keys, "[ -~]*")).to_pylist())
    for key in accented:
        garbled = key.encode().decode(encoding, "replace").strip()  # `à` ends in a blank.
        if garbled != key.strip() and garbled in accented:
            cause = f"{quoted(key)} is also spelled {quoted(garbled)}, so some lines are in UTF-8"
            raise InputError(name, None, f"{cause} and others in {encoding}; save all as UTF-8")


def _refuse_ids_saved_as_floats(name: str, keys: CellArray) -> None:
    """Raise where `2.0` splits the id 2, or where `1.23457E+15` may stand for several ids.

    If a third of the keys are fractions, such as 2.1, they are versions or measurements, not ids.
    """
    if not holds_any(keys, ".+"):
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


def notes_on(keys: CellArray, limit: int, noun: str = "keys") -> Iterator[str]:
    """Point out keys that look alike, or like a missing value."""
    if keys.type != TEXT:
        return
    if groups := _lookalikes(keys):
        yield f"These {noun} differ only in case or spacing, and count as different:"
        for group in groups[:limit]:
            yield f"    {some_of(list(map(quoted, group[: max(limit, 2)])), len(group))}"
        yield from not_shown(len(groups) - limit)
    if gaps := keys.filter(are_placeholders(keys)).unique().to_pylist():
        shown = some_of([*map(quoted, gaps[:limit])], len(gaps))
        yield f"These count as {noun}, and not as missing values: {shown}."


def _lookalikes(keys: CellArray) -> list[list[str]]:
    """Group the keys that differ only in case or spacing, in order of first appearance."""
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
