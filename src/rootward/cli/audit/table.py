"""Reads every row of a table, or says which line is wrong."""

from __future__ import annotations

from array import array
from dataclasses import dataclass, field

from ..source import Source
from ..terminal import Progress, counted
from . import text
from .layout import Hints, Layout, find_layout, is_quoted_comment, trimmed


@dataclass
class Table:
    layout: Layout
    encoding: str
    a: list[str] = field(default_factory=list)
    b: list[str] = field(default_factory=list)
    texts: dict[str, int] = field(default_factory=dict)  # each distinct number, as written
    d: array[int] = field(default_factory=lambda: array("q"))  # places in `texts`
    lines: array[int] = field(default_factory=lambda: array("q"))
    comments: int = 0

    @property
    def skipped_lines(self) -> int:
        return self.comments + len(self.layout.titles) + (self.layout.header is not None)


def read_table(source: Source, hints: Hints, encoding: str | None, progress: Progress) -> Table:
    content, encoding = text.decode(source, encoding)
    lines = content.split("\n")
    del content
    table = Table(find_layout(source, lines, hints), encoding)
    progress.status = f"reading {len(lines):,} lines"
    try:
        _read_rows(source, lines, hints, table)
    except text.MalformedRow as error:
        raise source.error(error.line, error.cause) from None
    if not table.lines:
        raise source.error(len(lines), "there are no statements: expected rows of A, B and D")
    return table


def _read_rows(source: Source, lines: list[str], hints: Hints, table: Table) -> None:
    layout, texts = table.layout, table.texts
    first, second, third = layout.columns
    preamble_end, fewest, most = layout.last_preamble_line, max(layout.columns) + 1, layout.width
    header_line = layout.header[0] if layout.header else 0
    for line, end, cells in text.rows(lines, layout.delimiter, hints.marks):
        if cells is None:
            _check_comment(source, line, lines[line - 1], hints, layout)
            table.comments += line != header_line
            continue
        if end > line:
            _check_long_row(source, line, lines[line - 1 : end], layout)
        if len(cells) >= fewest and line > preamble_end:
            a, b, d = cells[first].strip(), cells[second].strip(), cells[third].strip()
            if (
                a
                and b
                and d
                and (most is None or len(cells) <= most or len(trimmed(cells)) <= most)
            ):
                table.a.append(a)
                table.b.append(b)
                table.d.append(texts.setdefault(d, len(texts)))
                table.lines.append(line)
                continue
        if is_quoted_comment(filled := trimmed(cells), hints.marks):
            table.comments += 1
        elif filled and line > preamble_end:
            raise source.error(line, _row_fault(cells, layout) + _advice(cells, table))


def _check_comment(source: Source, line: int, content: str, hints: Hints, layout: Layout) -> None:
    if hints.comments is None and layout.reads_as_statement(text.split(content, layout.delimiter)):
        mark = content.lstrip()[0]
        raise source.error(
            line,
            f"this line starts with {mark} but also reads as a statement; "
            f"give --comments '{mark}' to skip such lines, or --comments '' to read them",
        )


def _check_long_row(source: Source, line: int, lines: list[str], layout: Layout) -> None:
    """Two stray quotes, such as ditto or inch marks, make one cell of all the rows between."""
    unquoted = (text.split(each.replace('"', "'"), layout.delimiter) for each in lines)
    if sum(map(layout.reads_as_statement, unquoted)) > 1:
        cause = f"a quote here joins the statements up to line {line + len(lines) - 1} into one row"
        raise source.error(line, f"{cause}; remove it, or close it on this line")


def _advice(cells: list[str], table: Table) -> str:
    layout, count = table.layout, len(trimmed(cells))
    if layout.width is None or count <= layout.width:
        is_opening = count < 3 and not table.lines and not layout.header
        return "; if it is a title, start it with #, or else give --delimiter" if is_opening else ""
    if layout.header and not table.lines and count == len(layout.header[1]) + 1:
        shifted = ",".join(str(column + 2) for column in layout.columns)
        return f"; if each row starts with a label, as R writes them, give --columns {shifted}"
    named = " and name the extra column in the header" if layout.header else ""
    return f"; quote a cell that holds the separator, or give --columns{named}"


def _row_fault(cells: list[str], layout: Layout) -> str:
    found = f"{counted(len(trimmed(cells)), 'cell')} (split by {layout.delimiter_name})"
    if len(cells) <= max(layout.columns):
        return f"the row is short: {found}, where {max(layout.columns) + 1} are needed"
    if layout.width is not None and len(trimmed(cells)) > layout.width:
        return f"the row has {found}, where the table has {layout.width}"
    empty = next(column for column in layout.columns if not cells[column].strip())
    return f"the {'number' if empty == layout.columns[2] else 'key'} in column {empty + 1} is empty"
