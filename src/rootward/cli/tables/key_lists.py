"""The header of a table of --keys, where any line may be a key, so its shape shows little."""

import re
from itertools import takewhile

from ..messages import quoted
from ..source import Source
from .grid import Row
from .numerals import is_number
from .options import KnownPairs
from .placeholders import MISSING_WORDS

_MOST_LEADING_ROWS = 10  # of titles and the header
_NAME_OF_IDS = re.compile(r"(?i:(.*[ _.])?(id|uuid|identifier)s?|key|name|node)|.*[a-z](Id|ID)")
_WORD_TOO = re.compile("[Kk]ey|[Nn]ame|[Nn]ode")


def header_of_list(source: Source, rows: list[Row], pairs: KnownPairs) -> Row | None:
    """Find the header that the first rows show, or else the one that --keys-header promises.

    A number, and a key of the pairs, is data. Above the first of those, the header is a row that
    names the ids or stands over numbers, if only titles come before it.
    """
    rows = [row for row in rows if row.cells[0]]
    firsts = [row.cells[0] for row in rows]
    words = list(takewhile(lambda cell: not is_number(cell), firsts[:_MOST_LEADING_ROWS]))
    paired = pairs.holding(set(words))
    leading = list(takewhile(lambda row: row.cells[0] not in paired, rows[: len(words)]))
    names = [cell for cell in firsts if names_ids(cell, pairs)]
    for place, row in enumerate(leading):
        below_titles = all(_is_set_apart(above, row) for above in rows[:place])
        # Keys such as user_7_id look like a name too, and `key` may be a word among words.
        is_name = set(names) & set(firsts[place:]) == {firsts[place]}
        below_a_word = place == 1 and firsts[0] not in names and not _WORD_TOO.fullmatch(firsts[1])
        if is_name and (below_titles or below_a_word):
            return row
        if below_titles and _stands_over_numbers(row, rows[place + 1 :]):
            return row
    if pairs.header and rows:  # Below any titles of one cell, if the table has several columns.
        wide = next((row for row in leading if len(row.cells) > 1), rows[0])
        is_data = any(map(is_number, wide.cells)) or ", " in wide.text  # as `Smith, John` is
        return rows[0] if is_data else wide
    if leading and pairs.header is None:
        raise key_or_name(source, rows[0])
    return None


def names_ids(cell: str, pairs: KnownPairs) -> bool:
    """Whether a cell is a usual name for a column of ids, or that of a column of the pairs."""
    return bool(_NAME_OF_IDS.fullmatch(cell)) or cell in pairs.names


def key_or_name(source: Source, row: Row) -> Exception:
    """Make the error that asks whether a list's first row is its header."""
    cause = f"nothing shows whether {quoted(row.cells[0])} is a key or a column's name"
    advice = "give --keys-header or --no-keys-header, or delete the line if it is a title"
    return source.error(row.line, f"{cause}; {advice}")


def _is_set_apart(title: Row, header: Row) -> bool:
    """Whether a line is narrower than the header, or words, or has a blank line below it."""
    is_narrower = len(title.cells) < len(header.cells)
    return is_narrower or " " in title.cells[0] or title.line + 1 < header.line


def _stands_over_numbers(row: Row, below: list[Row]) -> bool:
    """Whether the keys below a row are all numbers, or it is words over numbers or dates."""
    others = [other for other in below if other.cells[0] != row.cells[0]]
    if others and all(is_number(other.cells[0]) for other in others):
        return True
    if any(cell[0].isdigit() or re.fullmatch(MISSING_WORDS, cell) for cell in row.cells if cell):
        return False
    named = [place for place, name in enumerate(row.cells) if place and name]
    columns = ([other.cell(place) for other in others if other.cell(place)] for place in named)
    return any(it and all(is_number(cell) or cell[0].isdigit() for cell in it) for it in columns)
