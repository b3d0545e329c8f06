"""Lines of text as cells.

The csv module defines how a line is split. pyarrow splits a block's regular lines much faster, and
is given only those on which the two agree: it would read `"Big" Ben` as `Big Ben`, for one.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ..._base.lazy import Array, LazyModule, pa, pc
from ..._base.threads import cached_property
from .cells import TEXT, Cells, RowBatch, among, is_graphic_ascii, matching
from .grid import SPACES, RegularRow

_arrow_csv = LazyModule("pyarrow.csv")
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
    """The rows of lines that are `unpadded`. Raises csv.Error."""
    return csv.reader(lines, _dialect(delimiter))


def split_loosely(line: str, delimiter: str) -> list[str]:
    """The cells of one line whose quotes need not pair up, such as a comment."""
    for text in line, line.replace('"', "'"):
        with suppress(csv.Error):
            return next(split([unpadded(text, delimiter)], delimiter))
    return []


def unpadded(line: str, delimiter: str) -> str:
    """Without the spaces and tabs that the csv module would misread."""
    if delimiter == SPACES:
        return line.replace("\t", " ").strip(" ")
    has_padding, quoted_cell = _padding_patterns(delimiter)
    return quoted_cell.sub(r"\1", line) if '"' in line and has_padding.search(line) else line


def split_regular(block: TextBlock, delimiter: str, regular: RegularRow, marks: str) -> RowBatch:
    """The lines that are regular rows, unless a quote on an earlier line takes them in."""
    if regular.width > _WIDEST or not delimiter.isascii():
        return RowBatch.of([], [])
    if (tidy := _tidied(block.text, delimiter)) is not block.text:
        block = TextBlock(tidy, block.first)
    is_regular = (block.sizes > 1) & (block.sizes <= csv.field_size_limit())
    if found := "".join(f"\\x{{{ord(mark):x}}}" for mark in marks if mark in tidy):
        is_regular &= ~matching(block.arrow, rf'[\pZ\x00-\x20\x85"]*[{found}].*\n')
    if '"' not in tidy:
        with suppress(pa.ArrowInvalid):  # Some line has another width.
            return _parsed(block, is_regular, delimiter, regular)
    is_regular &= matching(block.arrow, _line_pattern(delimiter, regular.width))
    return _parsed(block, is_regular, delimiter, regular)


def _parsed(block: TextBlock, chosen: Array, delimiter: str, regular: RegularRow) -> RowBatch:
    if not chosen.any():
        return RowBatch.of([], [])
    data = (block.arrow if chosen.all() else block.arrow.filter(chosen)).buffers()[2]
    wanted = list(map(str, {*regular.places, *regular.padding}))
    table = _arrow_csv.read_csv(
        pa.BufferReader(data),
        _arrow_csv.ReadOptions(
            column_names=list(map(str, range(regular.width))),
            block_size=data.size + 1,
            use_threads=False,
        ),
        _arrow_csv.ParseOptions(delimiter=delimiter),
        _arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, TEXT), include_columns=wanted, check_utf8=False
        ),
    )
    cells = {int(name): _stripped(table[name].chunk(0)) for name in wanted}
    columns = [cells[place] for place in regular.places]
    is_regular = ~among(columns[0], ["", regular.header_cell])
    for column in columns[1:]:
        is_regular &= ~among(column, [""])
    for place in regular.padding:
        is_regular &= among(cells[place], [""])
    return RowBatch(block.first + np.flatnonzero(chosen), columns).kept(is_regular)


def _stripped(cells: Cells) -> Cells:
    return cells if is_graphic_ascii(cells) else pc.utf8_trim_whitespace(cells)


def _tidied(text: str, delimiter: str) -> str:
    """Whole lines without the padding that pyarrow would misread; or the same object."""
    if delimiter != SPACES:
        has_padding = '"' in text and any(
            f'{space}"' in text or f'"{space}' in text
            for space in " \t"
            if space != delimiter and space in text
        )
        return _padding_patterns(delimiter)[1].sub(r"\1", text) if has_padding else text
    text = text.replace("\t", " ")
    while "  " in text and '"' not in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")


def _line_pattern(delimiter: str, width: int) -> str:
    separator = f"\\x{ord(delimiter):02x}"
    bare = f'[^" {separator}][^{separator}]*'
    cell = '(?:"(?:[^"]|"")*"|' + (f"{bare})" if delimiter == SPACES else f" *(?:{bare})?)")
    return rf"{cell}(?:{separator}{cell}){{{width - 1}}}\n"


@cache
def _dialect(delimiter: str) -> Any:
    return csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=True).dialect


@cache
def _padding_patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick test for padding beside a quote; and a quoted cell with its padding."""
    padding = " " if delimiter == "\t" else r"[ \t]"
    inside_a_cell = rf"[^{re.escape(delimiter)}\n]"
    after_a_tab = "" if delimiter == "\t" else r'|\t *+"'
    return (
        re.compile(rf'"{padding}++(?!{inside_a_cell}){after_a_tab}'),
        re.compile(
            rf'(?<!{inside_a_cell}){padding}*+("(?:[^"\n]|"")*+"){padding}*+(?!{inside_a_cell})'
        ),
    )
