"""Tells a table's titles and header from statements that have gone wrong.

The rule is one of structure. Without an option, a leading line is skipped only if it does not read
as a statement, and if leaving it out cannot turn the verdict: its keys are on no other line. The
first rows suggest which lines those are, and all the rest must bear that out.
"""

import re
from collections import Counter
from itertools import takewhile

from ..source import Source
from ..wording import joined, quoted
from .cells import SPACES, Row
from .columns import RowBatch, Texts
from .hints import Hints
from .layout import Reading
from .numerals import all_numbers, is_number, looks_numeric
from .table import ask_for_columns, listing

_WORD_BREAKS = re.compile(r"[\s,;|]+")
_NEAR_THE_TOP = 10  # rows


class Preamble:
    def __init__(self, source: Source, reading: Reading, hints: Hints) -> None:
        self._source, self._hints, self._layout = source, hints, reading.layout
        self._rows, self._statements = reading.rows, reading.statements
        first = self._statements[0].line if self._statements else None
        self._leading = [row for row in self._rows if first is None or row.line < first]
        if not hints.numbered:  # A copy of the first row may be the header of a joined file.
            copies = self._statements[0].cells if self._statements else None
            later = [row for row in self._statements[1:] if row.cells != copies]
            self._statements = self._statements[:1] + later
        self._named = Counter(key for row in self._statements for key in set(self._keys(row)))
        self._is_header_given = bool(reading.named_header or hints.header)
        self._unsettled: Row | None = None  # a first pair that no other has yet shown to be data
        self.header = reading.named_header or self._find_header()
        if self.header:
            self.titles = [row for row in self._rows if row.line < self.header.line]
        else:
            self.titles = list(takewhile(self._is_title, self._leading if first else []))
        # Below a title, a statement that --header points to is a guess too: it may mean the title.
        is_doubtful = self.titles and self.header in self._statements and not hints.names
        self._guessed = list(self.titles)  # the lines that the rest must bear out
        if self.header and (is_doubtful or not self._is_header_given):
            self._guessed.append(self.header)
        watched = [*self._guessed, *filter(None, [self._unsettled])]
        self._unseen = {key for row in watched for key in self._keys(row)}

    @property
    def last_line(self) -> int:
        return max((row.line for row in [*self.titles, self.header] if row), default=0)

    def observe(self, batch: RowBatch) -> None:
        """See the keys of the next rows."""
        a, b = batch.columns[:2]
        assert isinstance(a, Texts) and isinstance(b, Texts)
        if self._unsettled:
            first, second = self._keys(self._unsettled)
            is_other = ~(a.among([first]) & b.among([second]))
            a, b = a.kept(is_other), b.kept(is_other)
        self._unseen = {key for key in self._unseen if key not in a and key not in b}
        if self._unsettled and not self._unseen.issuperset(self._keys(self._unsettled)):
            self._unsettled = None
        is_guessed = self.header and not self._is_header_given and not self._hints.numbered
        if self.header and is_guessed and not (all_numbers(a) and all_numbers(b)):
            raise self._header_or_pair(self.header)

    def confirm(self) -> None:
        """After the last row: raise if a line that was skipped might be a statement."""
        skipped = Counter(key for row in self._guessed for key in set(self._keys(row)))
        for row in self._guessed:
            keys = self._keys(row)
            in_rows = [key for key in keys if key not in self._unseen]
            anywhere = [key for key in keys if key in in_rows or skipped[key] > 1]
            # Above a header, a line of another shape may mention one key: only two close a loop.
            one_is_enough = not self.header or self._layout.fits(row.cells)
            if len(anywhere) > 1 or (in_rows and one_is_enough):
                raise self._skipped_a_key(row, anywhere)
        if self._unsettled:
            raise self._header_or_pair(self._unsettled)

    def advice(self, line: int) -> str:
        """For the message about a bad row, where a preamble or a column is the likely cause."""
        place = next((place for place, row in enumerate(self._rows) if row.line == line), None)
        if place is None:
            return ""
        row, is_open = self._rows[place], self._hints.header is None
        if not self._statements:
            choice = f"; {ask_for_columns(self._hints)}: {listing((self.header or row).cells)}"
            return choice if self._may_be_header(row) else ""
        is_leading = row in self._leading
        if is_leading and is_open and not self.header and self._layout.fits(row.cells):
            return "; if this line is the header, give --header"
        is_high = place > 0 and (is_leading or place < _NEAR_THE_TOP)
        if is_high and is_open and self._may_be_header(row) and not self._recurs(row):
            return f"; if this line is the header, give --skip {line - 1}"
        if is_leading and not self.header:
            below = [each for each in self._leading[place + 1 :] if self._may_be_header(each)]
            start = (below + self._statements)[0].line
            return f"; if the table starts at line {start}, give --skip {start - 1}"
        return ""

    def _find_header(self) -> Row | None:
        wanted = self._hints.header
        if wanted is False:
            return None
        candidates = [row for row in self._leading if self._layout.fits(row.cells)]
        # The first one, so that a bad first statement does not pass for the header.
        while self._statements and len(candidates) > 1 and self._is_prose_above(*candidates[:2]):
            del candidates[0]
        if wanted:
            return next(iter(candidates + self._statements + self._rows), None)
        if candidates:
            is_header = self._may_be_header(candidates[0]) and not self._recurs(candidates[0])
            return candidates[0] if is_header else None
        return None if self._hints.numbered or not self._statements else self._header_of_pairs()

    def _header_of_pairs(self) -> Row | None:
        first, *later = self._statements
        keys = self._keys(first)
        if all(map(is_number, keys)) or any(self._named[key] > 1 for key in keys):
            return None
        later_keys = {key for row in later for key in self._keys(row)} - self._hints.gaps
        if later_keys and all(map(is_number, later_keys)) and not any(map(is_number, keys)):
            return first
        self._unsettled = first
        return None

    def _may_be_header(self, row: Row) -> bool:
        """Whether a word, and no mistyped number, stands where the number should."""
        if not self._hints.numbered or not self._layout.fits(row.cells):
            return False
        name = row.cells[self._layout.columns[2]]
        has_numbered_keys = sum(map(is_number, self._layout.keys(row.cells))) == 2
        is_word = any(map(str.isalpha, name)) and not looks_numeric(name[0])
        return is_word and name not in self._hints.gaps and not has_numbered_keys

    def _is_prose_above(self, row: Row, following: Row) -> bool:
        """Whether a row of the header's width is set apart, or spaced as a sentence is."""
        if not self._may_be_header(following) or self._recurs(following):
            return False
        delimiter = self._layout.delimiter
        if delimiter == SPACES or following.line > row.line + 1:
            return True
        return f"{delimiter} " in row.text and f"{delimiter} " not in following.text

    def _is_title(self, row: Row) -> bool:
        """Where no header follows: whether a leading row can only be prose."""
        words = [word for word in _WORD_BREAKS.split(" ".join(row.cells)) if word]
        filled = sum(map(bool, row.cells))
        if self._layout.fits(row.cells) or self._recurs(row) or not words:
            return False
        if len(words) <= self._hints.count and any(word in self._named for word in words[:2]):
            return False  # a statement with another separator
        if looks_numeric(words[-1]) and (filled > 1 or len(words) >= self._hints.count):
            return False
        return filled == 1 or self._layout.delimiter == SPACES or len(words) > filled

    def _keys(self, row: Row) -> list[str]:
        return self._layout.keys(row.cells)

    def _recurs(self, row: Row) -> bool:
        return any(key in self._named for key in self._keys(row))

    def _skipped_a_key(self, row: Row, keys: list[str]) -> Exception:
        if row is self.header and not self._hints.numbered and not self._is_header_given:
            return self._header_or_pair(row)
        noun, named = self._hints.noun, joined([quoted(key) for key in dict.fromkeys(keys)])
        cause = f"this line may be a {noun}, since other lines name {named} too"
        if row is not self.header:
            end = self.header.line - 1 if self.header else self.last_line
            advice = f"correct it, or give --skip {end} if it is a title"
        elif self._is_header_given:
            advice = f"give --skip {row.line - 1} too if it is the header"
        else:
            advice = f"correct it, or give --header if it is the header, or --skip {row.line}"
        return self._source.error(row.line, f"{cause}; {advice}")

    def _header_or_pair(self, row: Row) -> Exception:
        keys = joined([quoted(key) for key in self._keys(row)])
        return self._source.error(
            row.line,
            f"nothing shows whether {keys} are keys or the names of columns; "
            f"give --header or --no-header, or --skip {row.line} if this is a title",
        )
