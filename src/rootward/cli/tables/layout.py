"""Works out, from a table's first rows, its separator, its columns, its titles and its header.

One rule picks the separator: it is the one under which the rows read as statements.

One rule tells titles and a header from statements that have gone wrong. Without an option, a
leading line is skipped only if it does not read as a statement, and if leaving it out cannot turn
the verdict: its keys are on no other line. The first rows suggest which lines those are, and all
the rest must bear that out.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from ..._base.lazy import pc
from ..messages import joined, many, quoted
from ..source import Source
from .cells import BATCH_ROWS, TEXT, CellArray, RowBatch, among, as_integers, end_to_end
from .grid import DELIMITERS, SPACES, Grid, Row, Sample, split_by
from .key_lists import header_of_list, key_or_name, names_ids
from .matrix import has_labels_on_two_sides, looks_like_matrix
from .numerals import INFINITY, all_numbers, is_number, looks_numeric
from .options import MAY_BE_A_MATRIX, TableOptions, ask_for_columns, find_columns, listing

_WORD_BREAKS = re.compile(r"[\s,;|]+")
MOST_DIGITS = 18  # of a count, so that it fits 64 bits
_COUNTS = re.compile(f"[0-9]{{1,{MOST_DIGITS}}}(\0[0-9]{{1,{MOST_DIGITS}}}){{0,2}}")
_NEAR_THE_TOP = 10  # rows
_MOSTLY = 0.8  # Where this share of the rows has one width, the others are slips.
_NO_PAIRS = "so it is no table of pairs; write a row for each pair"


@dataclass(frozen=True)
class TextLayout:
    """How a row is split, and which of its cells are read."""

    delimiter: str
    columns: tuple[int, ...]  # of the two keys, then the numbers, then any label
    width: int  # the most cells that a row may fill, or 0 for any number
    numbers: int  # how many of the columns hold them
    takes_infinity: bool  # as a score or a distance

    def fits(self, cells: list[str]) -> bool:
        """Whether a row has all the columns that are read, and no more than the table has."""
        return max(self.columns) < len(cells) <= (self.width or len(cells))

    def keys(self, cells: list[str]) -> list[str]:
        """List a row's two keys, or those of them that it has."""
        return [cells[place] for place in self.columns[:2] if place < len(cells) and cells[place]]

    def reads_as_statement(self, cells: list[str]) -> bool:
        has_keys = self.fits(cells) and len(self.keys(cells)) == 2
        numbers = self.columns[2:][: self.numbers]
        return has_keys and all(self._is_numeric(cells[place]) for place in numbers)

    def _is_numeric(self, cell: str) -> bool:
        return looks_numeric(cell) or (self.takes_infinity and bool(INFINITY.fullmatch(cell)))


class Reading:
    """A table's first rows under one separator, and those that then read as statements."""

    def __init__(self, grid: Grid, delimiter: str, options: TableOptions) -> None:
        self._options = options
        self._sample = sample = Sample(grid, delimiter)
        self.rows = sample.rows
        # NumPy, for one, writes the header as a comment.
        comments = [_uncommented(row, delimiter, options.marks) for row in sample.first_comments]
        candidates = self.rows + comments[::-1] + sample.first_comments[::-1]
        self._commented_header = next(reversed(comments), None)
        self.named_header = next(filter(self._has_names, candidates), None)
        well_split = list(filter(sample.is_split_well, self.rows))
        widths = Counter(len(row.cells) for row in well_split)
        self._usual = max(widths, key=lambda width: (widths[width], width), default=0)
        self._even_rows = widths[self._usual] if self._usual > 1 else 0
        self.layout = self._guess_layout(delimiter)
        rows = well_split if self.named_header or not options.names else []
        self.statements = [row for row in rows if self.layout.reads_as_statement(row.cells)]

    def merit(self, paired: set[str]) -> tuple[int, ...]:
        """Rank this separator. For a list of keys, `paired` has those that the pairs confirm."""
        options = self._options
        if options.numbers or options.columns:
            return len(self.statements), self.named_header is not None, self._even_rows
        if options.key_list:  # Above a bare list, only a padded title shows the separator.
            is_padded = any(row.width > len(row.cells) for row in self.rows[:1])
            is_given = self.layout.delimiter == options.delimiter
            return len(paired & self.first_cells()), is_given, self._even_rows, is_padded
        # Any two cells are a pair, so a count of pairs shows little.
        return self._even_rows, not self._even_rows and bool(self.statements)

    def first_cells(self) -> set[str]:
        return {row.cells[0] for row in self.rows}

    def splits_most_rows(self) -> bool:
        return 2 * self._even_rows >= len(self.rows) > 0

    def differs_from(self, other: "Reading") -> bool:
        if self._options.key_list:
            return self.first_cells() != other.first_cells()
        return [row.cells for row in self.rows] != [row.cells for row in other.rows]

    def check(self, source: Source, last_table: int) -> None:
        """Raise unless the columns are there."""
        if self._sample.malformed and not self.statements:
            raise source.error(self._sample.malformed.line, self._sample.malformed.cause)
        if not self.rows:
            return
        typical = next(row for row in self.rows if len(row.cells) >= self._usual)
        typical = self.named_header or self._wide_header() or typical
        try:
            if self._options.columns or self._options.extras:
                find_columns(self._widened(typical), self._options)
            if not (self._options.columns or self._options.key_list):
                self._check_width()
        except ValueError as error:
            cause = f"{error}; {listing(self._names_over(typical))}"
            if last_table:
                cause = several_tables(last_table)
            elif no_pairs := self.why_no_pairs():
                cause = no_pairs
            elif self._starts_with_single_cells():
                cause += "; if the table starts further down, give --skip"
            raise source.error(typical.line, cause) from None

    def why_no_pairs(self) -> str | None:
        """Say why a wide table is no table of pairs, if any two columns would be nonsense."""
        if self._options.coordinates or self._options.columns or self._options.extras:
            return None
        if has_labels_on_two_sides(self.rows):
            return f"this is a matrix, {_NO_PAIRS}, and cut its number with --at-least or --at-most"
        widths = {len(row.cells) for row in dropwhile(lambda row: len(row.cells) < 2, self.rows)}
        if len(widths) > 2 and self._even_rows < _MOSTLY * len(self.rows):
            return f"the rows have from {min(widths)} to {max(widths)} cells, {_NO_PAIRS}"
        return None

    def _names_over(self, row: Row) -> list[str]:
        """Give a row's cells, or those of a header that is written as a comment above it."""
        names = self._commented_header
        if names and not self.named_header and len(names.cells) == len(row.cells):
            is_data = not names.is_prose or any(map(is_number, row.cells))
            if is_data and not any(map(is_number, names.cells)):
                return names.cells
        return row.cells

    def _starts_with_single_cells(self) -> bool:
        return len(self.rows) > 2 and all(len(row.cells) == 1 for row in self.rows[:2])

    def _check_width(self) -> None:
        """Raise ValueError if the table has more or fewer columns than the options account for."""
        options, usual, needed = self._options, self._usual, self.layout.width
        is_square = not options.extras and looks_like_matrix(self.rows, options.diagonals)
        if is_square and options.coordinates:
            cause = "this looks like a matrix: give --matrix, or else"
            raise ValueError(f"{cause} {ask_for_columns(options)}")
        if self._wide_header() or (usual > needed and 2 * len(self.statements) < len(self.rows)):
            raise ValueError(MAY_BE_A_MATRIX * is_square + ask_for_columns(options))
        is_padded = any(row.width >= needed for row in self.rows if len(row.cells) == usual)
        if usual < needed and not is_padded and not self.statements:
            delimiter = self.layout.delimiter
            found = many(usual, "column") + (split_by(delimiter) if usual > 1 else "")
            advice = " (give --delimiter if it has more)" if delimiter and usual == 1 else ""
            raise ValueError(f"the table has {found}; {needed} are needed{advice}")

    def _guess_layout(self, delimiter: str) -> TextLayout:
        """Place the columns, by the options and by any empty margin on the left."""
        options, names = self._options, self._widened(self.named_header or Row(0, [], 0, ""))
        # A list of bare keys must stay one: `Acme, Inc` far down it is no key and a note.
        margin, width = 0, int(bool(options.key_list) and all(it.width == 1 for it in self.rows))
        if not (options.columns or options.key_list):
            # A table need not start in a sheet's first column.
            needed = options.total
            starts = [row.indent for row in self.rows if len(row.cells) > row.indent + 1]
            margin = max(min(*starts, self._usual - needed), 0) if starts else 0
            width = margin + needed
        try:
            columns = find_columns(names, options, margin)
        except ValueError:  # No row fits these, and `check` gives the cause.
            columns = (len(names),) * options.total
        return TextLayout(delimiter, columns, width, options.numbers, not options.coordinates)

    def _widened(self, row: Row) -> list[str]:
        """Pad a row's cells to the width of the widest row."""
        widest = max((len(each.cells) for each in self.rows), default=0)
        return row.cells + [""] * (widest - len(row.cells))

    def _has_names(self, row: Row) -> bool:
        cells = {cell.casefold() for cell in row.cells}
        names = self._options.names
        return bool(names) and all(name.casefold() in cells for name in names)

    def _wide_header(self) -> Row | None:
        """Find a row that names more columns than the statements below it fill."""
        if self._options.columns or not self.statements:
            return None
        first = self.statements[0]
        for row in [row for row in self.rows if row.line < first.line][-1:]:
            is_wide = self.layout.width < len(row.cells) <= first.width
            if is_wide and not any(map(looks_numeric, row.cells)):
                return row
        return None


def best_reading(source: Source, grid: Grid, options: TableOptions) -> Reading:
    """Choose the separator. Raises if two are equally good, or if the columns are not there."""
    readings = {delimiter: Reading(grid, delimiter, options) for delimiter in grid.delimiters}
    sections = last_section(readings[SPACES]) if SPACES in readings else 0
    paired: set[str] = set()
    if options.key_list and any(map(readings[grid.delimiters[0]].differs_from, readings.values())):
        paired = options.key_list.holding(set().union(*map(Reading.first_cells, readings.values())))
    if len(readings) > 1 and not _may_be_spaces(readings, options, paired):
        del readings[SPACES]
    best, *others = sorted(readings.values(), key=lambda it: it.merit(paired), reverse=True)
    for rival in others if best.statements else ():
        if rival.merit(paired) == best.merit(paired) and rival.differs_from(best):
            first, second = (DELIMITERS.get(it.layout.delimiter, "others") for it in (best, rival))
            cause = f"the rows read as {options.noun}s whether split by {first} or by {second}"
            advice = "put quotes around the keys" if options.key_list else "give --delimiter"
            raise source.error(best.statements[0].line, f"{cause}; {advice}")
    best.check(source, max(last_section(best), sections))
    return best


def last_section(reading: Reading) -> int:
    """Find the line at which the last table starts, if there are several under headings; or 0."""
    below = [row for above, row in pairwise(reading.rows) if len(above.cells) == 1]
    starts = [row.line for row in below if any(map(looks_numeric, row.cells[1:]))]
    return starts[-1] if len(starts) > 1 and len(reading.rows[0].cells) == 1 else 0


def several_tables(last: int) -> str:
    """Word the advice for a file of several tables, of which the last starts at this line."""
    advice = f"for the one that starts at line {last}, give --skip {last - 1}"
    return f"the file seems to hold several tables, each under a heading; {advice}"


def _may_be_spaces(readings: dict[str, Reading], options: TableOptions, paired: set[str]) -> bool:
    """Whether spaces may be the separator, since they also stand inside cells."""
    if pairs := options.key_list:  # `New York` may be all of a row, unless the pairs say no.
        found = {key: len(paired & each.first_cells()) for key, each in readings.items()}
        return pairs.delimiter == SPACES or found.pop(SPACES) > max(found.values())
    if options.numbers:  # Spaces split at tabs too, but would hide an empty cell.
        by_tabs = len(readings["\t"].statements)
        return not by_tabs or 2 * by_tabs < len(readings[SPACES].statements)
    # With no number to show where a row ends, `New York,Rome` is a pair of cities.
    return not any(each.splits_most_rows() for key, each in readings.items() if key != SPACES)


def _uncommented(row: Row, delimiter: str, marks: str) -> Row:
    """Take the mark off a comment, so that it may be read as a header."""
    first, *rest = row.cells or [""]
    first = first.lstrip(marks).strip().strip('"')
    cells = rest if delimiter == SPACES and not first else [first, *rest]
    return row._replace(cells=cells, width=row.width - len(row.cells) + len(cells))


class Preamble:
    """The titles and the header: a guess from the first rows, which the rest must bear out."""

    def __init__(self, source: Source, reading: Reading, options: TableOptions) -> None:
        self._source, self._options, self._layout = source, options, reading.layout
        self._rows, self._statements = reading.rows, reading.statements
        first = self._statements[0].line if self._statements else None
        self._leading = [row for row in self._rows if first is None or row.line < first]
        if not options.numbers:  # A copy of the first row may be the header of a joined file.
            copies = self._statements[0].cells if self._statements else None
            later = [row for row in self._statements[1:] if row.cells != copies]
            self._statements = self._statements[:1] + later
        self._named = Counter(key for row in self._statements for key in set(self._keys(row)))
        self._is_header_given = bool(reading.named_header or options.header)
        self._unsettled: Row | None = None  # a first pair that no other has yet shown to be data
        self.header = reading.named_header or self._find_header()
        if self.header:
            self.titles = [row for row in self._rows if row.line < self.header.line]
        else:
            self.titles = list(takewhile(self._is_title, self._leading if first else []))
        self.last_line = max((row.line for row in [*self.titles, self.header] if row), default=0)
        # Below a title, a statement that --header points to is a guess too: it may mean the title.
        is_doubtful = self.titles and self.header in self._statements and not options.names
        self._guessed = list(self.titles)  # the lines that the rest must bear out
        if self.header and (is_doubtful or not self._is_header_given):
            self._guessed.append(self.header)
        # Whether the header was told from data only by having numbers, and no words, below it
        self._needs_numbers = self.header in self._guessed and not options.numbers
        self._needs_numbers &= not self._is_header_given
        if pairs := options.key_list:  # Its leading lines were held against the pairs instead.
            below = [row.cells[0] for row in self._rows if row.line > self.last_line]
            is_named = self.header and names_ids(self.header.cells[0], pairs)
            self._needs_numbers &= not is_named and all(map(is_number, below))
            self._guessed = []
        watched = [*self._guessed, *filter(None, [self._unsettled])]
        self._unseen = {key for row in watched for key in self._keys(row)}

    def observe(self, batch: RowBatch) -> None:
        """See the keys of the next rows."""
        a, b = batch.columns[:2]
        if self._unsettled:
            first, second = self._keys(self._unsettled)
            a, b = batch.kept(~(among(a, [first]) & among(b, [second]))).columns[:2]
        if self._unseen:
            named = [keys.filter(among(keys, self._unseen)).unique() for keys in (a, b)]
            self._unseen -= {str(key) for keys in named for key in keys.to_pylist()}
        if self._unsettled and not self._unseen.issuperset(self._keys(self._unsettled)):
            self._unsettled = None
        if self.header and self._needs_numbers and not (all_numbers(a) and all_numbers(b)):
            raise self._header_or_pair(self.header)

    def confirm(self) -> None:
        """Raise, after the last row, if a line that was skipped might be a statement."""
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
        """Word the advice for a bad row, where a preamble or a column is the likely cause."""
        place = next((place for place, row in enumerate(self._rows) if row.line == line), None)
        if place is None or self._options.key_list:
            return ""
        row, is_open = self._rows[place], self._options.header is None
        if not self._statements:
            choice = f"; {ask_for_columns(self._options)}: {listing((self.header or row).cells)}"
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
        """Find the header that --header promises, or that the leading rows show."""
        wanted = self._options.header
        if wanted is False:
            return None
        if pairs := self._options.key_list:
            return header_of_list(self._source, self._rows, pairs)
        candidates = [row for row in self._leading if self._layout.fits(row.cells)]
        # The first one, so that a bad first statement does not pass for the header.
        while self._statements and len(candidates) > 1 and self._is_prose_above(*candidates[:2]):
            del candidates[0]
        if wanted:
            return next(iter(candidates + self._statements + self._rows), None)
        if candidates:
            is_header = self._may_be_header(candidates[0]) and not self._recurs(candidates[0])
            return candidates[0] if is_header else None
        return None if self._options.numbers or not self._statements else self._header_of_pairs()

    def _header_of_pairs(self) -> Row | None:
        """Take a first pair of words for the header, if only numbers follow it.

        It is data if its keys are numbers or come again. Otherwise the later rows must settle it.
        """
        first, *later = self._statements
        keys = self._keys(first)
        if all(map(is_number, keys)) or any(self._named[key] > 1 for key in keys):
            return None
        later_keys = {key for row in later for key in self._keys(row)} - self._options.gaps
        if later_keys and all(map(is_number, later_keys)) and not any(map(is_number, keys)):
            return first
        self._unsettled = first
        return None

    def _may_be_header(self, row: Row) -> bool:
        """Whether a word, and no mistyped number, stands where the number should."""
        if not self._options.numbers or not self._layout.fits(row.cells):
            return False
        name = row.cells[self._layout.columns[2]]
        has_numbered_keys = sum(map(is_number, self._layout.keys(row.cells))) == 2
        is_word = any(map(str.isalpha, name)) and not looks_numeric(name[0])
        return is_word and name not in self._options.gaps and not has_numbered_keys

    def _is_prose_above(self, row: Row, following: Row) -> bool:
        """Whether a row of the header's width is set apart, or spaced as a sentence is."""
        if not self._may_be_header(following) or self._recurs(following):
            return False
        delimiter = self._layout.delimiter
        if delimiter == SPACES or following.line > row.line + 1:
            return True
        return f"{delimiter} " in row.text and f"{delimiter} " not in following.text

    def _is_title(self, row: Row) -> bool:
        """Whether a leading row, with no header below it, can only be prose.

        It must not be a statement that has gone wrong, in any of the three ways below.
        """
        words = [word for word in _WORD_BREAKS.split(" ".join(row.cells)) if word]
        filled, needed = sum(map(bool, row.cells)), self._options.count
        if self._layout.fits(row.cells) or self._recurs(row) or not words:
            return False
        # `a;b;5` among rows that commas split: few words, which start with a key.
        has_other_separator = len(words) <= needed and any(it in self._named for it in words[:2])
        # `a b,5` lacks a separator. `Levels 2024` has too few words for that.
        ends_in_a_number = looks_numeric(words[-1]) and (filled > 1 or len(words) >= needed)
        # `a,b` lacks a cell. Prose is one cell, or has a cell of several words.
        is_bare_cells = filled > 1 and len(words) <= filled and self._layout.delimiter != SPACES
        return not (has_other_separator or ends_in_a_number or is_bare_cells)

    def _keys(self, row: Row) -> list[str]:
        return self._layout.keys(row.cells)

    def _recurs(self, row: Row) -> bool:
        """Whether a statement among the first rows names one of this row's keys."""
        return any(key in self._named for key in self._keys(row))

    def _skipped_a_key(self, row: Row, keys: list[str]) -> Exception:
        """Make the error for a skipped line whose keys other lines name too."""
        if row is self.header and not self._options.numbers and not self._is_header_given:
            return self._header_or_pair(row)
        noun, named = self._options.noun, joined([quoted(key) for key in dict.fromkeys(keys)])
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
        """Make the error that asks whether a row is the header."""
        if self._options.key_list:
            return key_or_name(self._source, row)
        keys = joined([quoted(key) for key in self._keys(row)])
        cause = f"nothing shows whether {keys} are keys or the names of columns"
        advice = f"give --header or --no-header, or --skip {row.line} if this is a title"
        return self._source.error(row.line, f"{cause}; {advice}")


class SizeLineWatch:
    """Asks about a first line that may count a graph's vertices and edges: `N M`, `N N M` or `N`.

    M fits if that many rows follow. N fits if no key is above it, or if it is the number of keys.
    Only a first batch of keys is kept, so in a longer file it is enough that they leave room for N.
    """

    def __init__(self, top: Row, first: Row, options: TableOptions) -> None:
        """Take the file's first row, and its first statement."""
        self._top, self._options, self._is_statement = top, options, top.line == first.line
        self._skip = top.line if self._is_statement else first.line - 1
        self._rows, self._keys = 0, list[CellArray]()
        is_open = options.header is None if self._is_statement else not options.coordinates
        has_one_size = len(set(top.cells[:-1])) <= 1 or options.two_sided
        are_counts = bool(_COUNTS.fullmatch("\0".join(top.cells)))
        self._may_count = is_open and has_one_size and are_counts and not options.key_list

    def observe(self, batch: RowBatch) -> None:
        """See the next statements."""
        if self._may_count and len(batch := batch.kept(batch.lines > self._skip)):
            self._keys += as_integers(*batch.columns[:2]) if self._rows < BATCH_ROWS else []
            self._rows += len(batch)

    def confirm(self, source: Source, invalid_rows: int) -> None:
        """Raise, after the last row, if the counts fit."""
        counts, rows = [int(cell) for cell in self._top.cells if self._keys], self._rows
        if not counts or (len(counts) > 1 and not rows <= counts[-1] <= rows + invalid_rows):
            return
        sizes, keys = counts[:-1] or counts, end_to_end(self._keys)
        n, distinct = max(sizes), len(keys.unique())
        is_bound = keys.type != TEXT and pc.max(keys).as_py() <= n
        is_sample = len(keys) < 2 * rows
        is_count = distinct <= n <= 2 * rows if is_sample else n <= distinct <= sum(sizes)
        cause = f"this line may count the vertices; give --skip {self._skip} if it does"
        if self._is_statement:
            cause += f", or --no-header if it is a {self._options.noun}"
        # A line that is no statement is left out anyway, which loses only vertices in no pair.
        if (is_bound or is_count) if self._is_statement else (is_bound and distinct < n):
            lost = "; vertices in no pair then need --keys" * (not self._options.coordinates)
            raise source.error(self._top.line, cause + lost)
