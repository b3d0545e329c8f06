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
from .cells import TEXT, RowBatch, among, as_integers
from .grid import DELIMITERS, SPACES, Grid, Row, Sample, split_by
from .matrix import has_labels_on_two_sides, looks_like_matrix
from .numerals import INFINITY, all_numbers, is_number, looks_numeric
from .options import MAY_BE_A_MATRIX, TableOptions, ask_for_columns, find_columns, listing

_WORD_BREAKS = re.compile(r"[\s,;|]+")
_NEAR_THE_TOP = 10  # rows
_MOSTLY = 0.8  # Where this share of the rows has one width, the others are slips.
_NO_PAIRS = "so it is no table of pairs; write a row for each pair"


@dataclass(frozen=True)
class TextLayout:
    delimiter: str
    columns: tuple[int, ...]  # of the two keys, then the numbers, then any label
    width: int  # the most cells that a row may fill, or 0 for any number
    numbers: int  # how many of the columns hold them
    takes_infinity: bool  # as a score or a distance

    def fits(self, cells: list[str]) -> bool:
        return max(self.columns) < len(cells) <= (self.width or len(cells))

    def keys(self, cells: list[str]) -> list[str]:
        """Those of a row's two keys that it has."""
        return [cells[place] for place in self.columns[:2] if place < len(cells) and cells[place]]

    def reads_as_statement(self, cells: list[str]) -> bool:
        return (
            self.fits(cells)
            and len(self.keys(cells)) == 2
            and all(self._is_numeric(cells[place]) for place in self.columns[2:][: self.numbers])
        )

    def _is_numeric(self, cell: str) -> bool:
        return looks_numeric(cell) or (self.takes_infinity and bool(INFINITY.fullmatch(cell)))


class Reading:
    """The first rows under one separator."""

    def __init__(self, grid: Grid, delimiter: str, options: TableOptions) -> None:
        self._options = options
        self._sample = sample = Sample(grid, delimiter)
        self.rows = sample.rows
        # NumPy, for one, writes the header as a comment.
        comments = [_uncommented(row, delimiter, options.marks) for row in sample.first_comments]
        candidates = self.rows + comments[::-1] + sample.first_comments[::-1]
        self.named_header = next(filter(self._has_names, candidates), None)
        widths = Counter(len(row.cells) for row in self.rows if sample.is_split_well(row))
        self._usual = max(widths, key=lambda width: (widths[width], width), default=0)
        self._even_rows = widths[self._usual] if self._usual > 1 else 0
        self.layout = self._guess_layout(delimiter)
        self.statements = [
            row
            for row in self.rows
            if (self.named_header or not options.names)
            and sample.is_split_well(row)
            and self.layout.reads_as_statement(row.cells)
        ]

    def merit(self) -> tuple[int, ...]:
        is_named = self.named_header is not None
        if self._options.numbered or self._options.columns:
            return len(self.statements), is_named, self._even_rows
        # Any two cells are a pair, so a count of pairs shows little.
        merit = self._even_rows, not self._even_rows and bool(self.statements)
        if self._options.first_column:  # Above a bare list, `sep=,` or a padded title shows it.
            return *merit, any(row.width > len(row.cells) for row in self.rows[:1])
        return merit

    def splits_most_rows(self) -> bool:
        return 2 * self._even_rows >= len(self.rows) > 0

    def differs_from(self, other: "Reading") -> bool:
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
            if not (self._options.columns or self._options.first_column):
                self._check_width()
        except ValueError as error:
            cause = f"{error}; {listing(typical.cells)}"
            if last_table:
                cause = several_tables(last_table)
            elif no_pairs := self.why_no_pairs():
                cause = no_pairs
            elif self._starts_with_single_cells():
                cause += "; if the table starts further down, give --skip"
            raise source.error(typical.line, cause) from None

    def why_no_pairs(self) -> str | None:
        """For a table that is too wide. Two of its columns would give sets, but nonsense."""
        if self._options.coordinates or self._options.columns or self._options.extras:
            return None
        if has_labels_on_two_sides(self.rows):
            return f"this is a matrix, {_NO_PAIRS}, and cut its number with --at-least or --at-most"
        widths = {len(row.cells) for row in dropwhile(lambda row: len(row.cells) < 2, self.rows)}
        if len(widths) > 2 and self._even_rows < _MOSTLY * len(self.rows):
            return f"the rows have from {min(widths)} to {max(widths)} cells, {_NO_PAIRS}"
        return None

    def _starts_with_single_cells(self) -> bool:
        return len(self.rows) > 2 and all(len(row.cells) == 1 for row in self.rows[:2])

    def _check_width(self) -> None:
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
        options, names = self._options, self._widened(self.named_header or Row(0, [], 0, ""))
        margin, width = 0, 0
        if not (options.columns or options.first_column):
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
        widest = max((len(each.cells) for each in self.rows), default=0)
        return row.cells + [""] * (widest - len(row.cells))

    def _has_names(self, row: Row) -> bool:
        cells = {cell.casefold() for cell in row.cells}
        names = self._options.names
        return bool(names) and all(name.casefold() in cells for name in names)

    def _wide_header(self) -> Row | None:
        """A row that names more columns than the statements below it fill."""
        if self._options.columns or not self.statements:
            return None
        first = self.statements[0]
        for row in [row for row in self.rows if row.line < first.line][-1:]:
            is_wide = self.layout.width < len(row.cells) <= first.width
            if is_wide and not any(map(looks_numeric, row.cells)):
                return row
        return None


def best_reading(source: Source, grid: Grid, options: TableOptions) -> Reading:
    readings = {delimiter: Reading(grid, delimiter, options) for delimiter in grid.delimiters}
    sections = last_section(readings[SPACES]) if SPACES in readings else 0
    if len(readings) > 1 and not _spaces_may_separate(readings, options):
        del readings[SPACES]
    best, *others = sorted(readings.values(), key=Reading.merit, reverse=True)
    for rival in others:
        if best.statements and rival.merit() == best.merit() and rival.differs_from(best):
            first, second = (DELIMITERS[each.layout.delimiter] for each in (best, rival))
            cause = f"the rows read as {options.noun}s whether split by {first} or by {second}"
            raise source.error(best.statements[0].line, f"{cause}; give --delimiter")
    best.check(source, max(last_section(best), sections))
    return best


def last_section(reading: Reading) -> int:
    """For a message: where the last table starts, if there are several under headings; or 0."""
    starts = [
        row.line
        for above, row in pairwise(reading.rows)
        if len(above.cells) == 1 and len(row.cells) > 1 and any(map(looks_numeric, row.cells[1:]))
    ]
    return starts[-1] if len(starts) > 1 and len(reading.rows[0].cells) == 1 else 0


def several_tables(last: int) -> str:
    advice = f"for the one that starts at line {last}, give --skip {last - 1}"
    return f"the file seems to hold several tables, each under a heading; {advice}"


def _spaces_may_separate(readings: dict[str, Reading], options: TableOptions) -> bool:
    if options.first_column:  # `New York` may be all of a row.
        return False
    if options.numbered:  # Spaces split at tabs too, but would hide an empty cell.
        by_tabs = len(readings["\t"].statements)
        return not by_tabs or 2 * by_tabs < len(readings[SPACES].statements)
    # With no number to show where a row ends, `New York,Rome` is a pair of cities.
    return not any(each.splits_most_rows() for key, each in readings.items() if key != SPACES)


def _uncommented(row: Row, delimiter: str, marks: str) -> Row:
    first, *rest = row.cells or [""]
    first = first.lstrip(marks).strip().strip('"')
    cells = rest if delimiter == SPACES and not first else [first, *rest]
    return row._replace(cells=cells, width=row.width - len(row.cells) + len(cells))


class Preamble:
    def __init__(self, source: Source, reading: Reading, options: TableOptions) -> None:
        self._source, self._options, self._layout = source, options, reading.layout
        self._rows, self._statements = reading.rows, reading.statements
        first = self._statements[0].line if self._statements else None
        self._leading = [row for row in self._rows if first is None or row.line < first]
        if not options.numbered:  # A copy of the first row may be the header of a joined file.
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
        # Below a title, a statement that --header points to is a guess too: it may mean the title.
        is_doubtful = self.titles and self.header in self._statements and not options.names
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
        if self._unsettled:
            first, second = self._keys(self._unsettled)
            a, b = batch.kept(~(among(a, [first]) & among(b, [second]))).columns[:2]
        if self._unseen:
            named = [keys.filter(among(keys, self._unseen)).unique() for keys in (a, b)]
            self._unseen -= {str(key) for keys in named for key in keys.to_pylist()}
        if self._unsettled and not self._unseen.issuperset(self._keys(self._unsettled)):
            self._unsettled = None
        is_guessed = self.header and not self._is_header_given and not self._options.numbered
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
        if place is None or self._options.first_column:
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
        wanted = self._options.header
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
        return None if self._options.numbered or not self._statements else self._header_of_pairs()

    def _header_of_pairs(self) -> Row | None:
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
        if not self._options.numbered or not self._layout.fits(row.cells):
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
        """Where no header follows: whether a leading row can only be prose."""
        words = [word for word in _WORD_BREAKS.split(" ".join(row.cells)) if word]
        filled = sum(map(bool, row.cells))
        if self._layout.fits(row.cells) or self._recurs(row) or not words:
            return False
        if len(words) <= self._options.count and any(word in self._named for word in words[:2]):
            return False  # a statement with another separator
        if looks_numeric(words[-1]) and (filled > 1 or len(words) >= self._options.count):
            return False
        return filled == 1 or self._layout.delimiter == SPACES or len(words) > filled

    def _keys(self, row: Row) -> list[str]:
        return self._layout.keys(row.cells)

    def _recurs(self, row: Row) -> bool:
        return any(key in self._named for key in self._keys(row))

    def _skipped_a_key(self, row: Row, keys: list[str]) -> Exception:
        if row is self.header and not self._options.numbered and not self._is_header_given:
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
        keys = joined([quoted(key) for key in self._keys(row)])
        return self._source.error(
            row.line,
            f"nothing shows whether {keys} are keys or the names of columns; "
            f"give --header or --no-header, or --skip {row.line} if this is a title",
        )


class SizeLineWatch:
    """A list of edges often starts with `N M` or `N N M`, its numbers of vertices and of edges."""

    def __init__(self, first: Row, options: TableOptions) -> None:
        self._first, self._noun, self._rows = first, options.noun, 0
        cells = first.cells
        self._may_count = (
            options.header is None
            and len(cells) in (2, 3)
            and all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in cells)
            and (len(set(cells[:-1])) == 1 or options.two_sided)
        )

    def observe(self, batch: RowBatch) -> None:
        """See the next rows below the first."""
        if self._may_count and len(batch):
            self._rows += len(batch)
            vertices = max(map(int, self._first.cells[:-1]))
            self._may_count = all(
                keys.type != TEXT and pc.max(keys).as_py() <= vertices
                for keys in as_integers(*batch.columns[:2])
            )

    def confirm(self, source: Source, invalid_rows: int) -> None:
        first, rows = self._first, self._rows
        if self._may_count and rows and rows <= int(first.cells[-1]) <= rows + invalid_rows:
            cause = f"this row may be a {self._noun}, or count the vertices and the rows below it"
            advice = f"give --skip {first.line} if it counts them, or else --no-header"
            raise source.error(first.line, f"{cause}; {advice}")
