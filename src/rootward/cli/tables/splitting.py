"""Lines of text as cells.

The csv module defines how a line is split. pyarrow splits a block's regular lines much faster, and
is given only those on which the two agree: it would read `"Big" Ben` as `Big Ben`, for one.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import repeat
from typing import Any

from ..._base.lazy import Array, LazyModule, np, pa, pc
from ..._base.threads import cached_property
from ..libraries import check_room
from .cells import TEXT, CellArray, RowBatch, among, bytes_of, is_graphic_ascii, matching
from .grid import SPACES, RegularRow

_pacsv = LazyModule("pyarrow.csv")
_PARSER_MEGABYTES = 32  # for the stacks of its threads, and a few copies of a block
_WIDEST = 1000  # cells of a regular line: RE2 repeats nothing more often


class TextBlock:
    """Whole lines, each with its line feed, numbered from `first` up to `end`."""

    def __init__(self, text: str, first: int) -> None:
        self.text, self.first = text, first
        data = text.encode(errors="replace")
        offsets = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
        self.sizes = np.diff(offsets)
        self.end = first + len(self.sizes)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        self.arrow = pa.Array.from_buffers(TEXT, len(self.sizes), buffers)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


def split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Split lines that are `unpadded` into rows. Raises csv.Error."""
    return csv.reader(lines, _dialect(delimiter))


def split_loosely(line: str, delimiter: str) -> list[str]:
    """Split one line whose quotes need not pair up, such as a comment."""
    for text in line, line.replace('"', "'"):
        with suppress(csv.Error):
            return next(split([unpadded(text, delimiter)], delimiter))
    return []


def unpadded(line: str, delimiter: str) -> str:
    """Remove the spaces and tabs that the csv module would misread."""
    if delimiter == SPACES:
        return line.replace("\t", " ").strip(" ")
    has_padding, quoted_cell = _padding_patterns(delimiter)
    return quoted_cell.sub(r"\1", line) if '"' in line and has_padding.search(line) else line


def split_regular(block: TextBlock, delimiter: str, regular: RegularRow, marks: str) -> RowBatch:
    """Split the regular lines of a block. A quote on an earlier line may yet take some in."""
    if regular.width > _WIDEST or not delimiter.isascii():
        return RowBatch.of([], [])
    is_regular = (block.sizes > 1) & (block.sizes <= csv.field_size_limit())
    if (tidy := _tidied(block, delimiter)) is not block.text:
        if '"' in tidy:
            is_regular &= matching(block.arrow, _unharmed_pattern(delimiter))
        block = TextBlock(tidy, block.first)
        is_regular &= block.sizes > 1
    if found := "".join(_escaped(mark) for mark in marks if mark in tidy):
        is_regular &= ~matching(block.arrow, rf'[\pZ\x00-\x20\x85"]*[{found}].*\n')
    if '"' not in tidy or _has_plain_quotes(block, delimiter):  # That spares a look at each line.
        with suppress(pa.ArrowInvalid):  # Some line has another width.
            return _parsed(block, is_regular, delimiter, regular)
    is_regular &= matching(block.arrow, _line_pattern(delimiter, regular.width))
    return _parsed(block, is_regular, delimiter, regular)


def _parsed(block: TextBlock, chosen: Array, delimiter: str, regular: RegularRow) -> RowBatch:
    """Have pyarrow split the chosen lines, and keep those that prove regular."""
    if not chosen.any():
        return RowBatch.of([], [])
    data = (block.arrow if chosen.all() else block.arrow.filter(chosen)).buffers()[2]
    names, wanted = map(str, range(regular.width)), [*map(str, {*regular.places, *regular.padding})]
    read = _pacsv.ReadOptions(use_threads=False, block_size=data.size + 1, column_names=[*names])
    convert = _pacsv.ConvertOptions(check_utf8=False, include_columns=wanted)
    convert.column_types = dict.fromkeys(wanted, TEXT)
    check_room(_PARSER_MEGABYTES)
    parse = _pacsv.ParseOptions(delimiter=delimiter)
    table = _pacsv.read_csv(pa.BufferReader(data), read, parse, convert)
    cells = {int(name): _stripped(table[name].chunk(0)) for name in wanted}
    columns = [cells[place] for place in regular.places]
    is_regular = ~among(columns[0], ["", regular.header_cell])
    for column in columns[1:]:
        is_regular &= ~among(column, [""])
    for place in regular.padding:
        is_regular &= among(cells[place], [""])
    return RowBatch(block.first + np.flatnonzero(chosen), columns).kept(is_regular)


def _has_plain_quotes(block: TextBlock, delimiter: str) -> bool:
    """Whether quotes stand in pairs on each line, and only around a cell or doubled within one."""
    data = bytes_of(block.arrow)
    marks = np.flatnonzero((data == ord('"')) | (data == ord("\n")))
    is_quote = data[marks] == ord('"')
    line_ends, quotes = np.flatnonzero(~is_quote), marks[is_quote]
    if ((line_ends - np.arange(len(line_ends))) % 2).any():
        return False
    outside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    return not outside.tobytes().translate(None, f'{delimiter}"\n'.encode())


def _stripped(cells: CellArray) -> CellArray:
    return cells if is_graphic_ascii(cells) else pc.utf8_trim_whitespace(cells)


def _tidied(block: TextBlock, delimiter: str) -> str:
    """Remove the padding that pyarrow would misread, or give the same text if there is none.

    This takes no heed of quotes, so it may change a cell, unless `_unharmed_pattern` fits its line.
    """
    text, blanks = block.text, " \t".replace(delimiter, "")
    if delimiter == SPACES:
        text = text.replace("\t", " ")
        while "  " in text:  # Each pass halves every run.
            text = text.replace("  ", " ")
        return text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")
    present = [blank for blank in blanks if blank in text] if '"' in text else []
    if any(f'{blank}"' in text or f'"{blank}' in text for blank in present):
        end = _escaped(delimiter)
        padded_cell = rf'(^|{end})[{blanks}]+"|"[{blanks}]+({end}|\n)'
        if pc.any(pc.match_substring_regex(block.arrow, padded_cell)).as_py():
            return '"'.join(map(str.strip, text.split('"'), repeat(blanks)))
    return text


def _unharmed_pattern(delimiter: str) -> str:
    """Make a pattern for the lines whose cells `_tidied` leaves as they are."""
    if delimiter == SPACES:  # No cell holds a run of blanks.
        return r'[ \t]*(("([ \t]?[^" \t])*[ \t]?"|[^" \t]+)([ \t]+|\n))*\n?'
    end, blanks = _escaped(delimiter), " \t".replace(delimiter, "")
    cell = f'([{blanks}]*"[^"]*"[{blanks}]*|[^"{end}]*)'  # No cell holds a quote.
    return rf"{cell}({end}{cell})*\n"


def _line_pattern(delimiter: str, width: int) -> str:
    """Make a pattern for the lines of this width that pyarrow splits as the csv module does."""
    end = _escaped(delimiter)
    bare = f'[^" {end}][^{end}]*'
    cell = '("([^"]|"")*"|' + (f"{bare})" if delimiter == SPACES else f" *({bare})?)")
    return rf"{cell}({end}{cell}){{{width - 1}}}\n"


def _escaped(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"


@cache
def _dialect(delimiter: str) -> Any:
    return csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=True).dialect


@cache
def _padding_patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile a quick test for padding beside a quote, and a pattern for a padded quoted cell."""
    padding = " " if delimiter == "\t" else r"[ \t]"
    inside_a_cell = rf"[^{re.escape(delimiter)}\n]"
    after_a_tab = "" if delimiter == "\t" else r'|\t *+"'
    has_padding = rf'"{padding}++(?!{inside_a_cell}){after_a_tab}'
    cell = rf'(?<!{inside_a_cell}){padding}*+("(?:[^"\n]|"")*+"){padding}*+(?!{inside_a_cell})'
    return re.compile(has_padding), re.compile(cell)
