"""A table's bytes as text, and its text as rows of cells."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from itertools import chain

from ..source import Source

MAX_CELL = 65_536
SPACES = " "  # as a delimiter: any run of spaces and tabs

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
_END = "\ud800"  # No decoded text holds this. It is read as a row unless a quote is left open.


class MalformedRow(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line = line
        self.cause = cause


def decode(source: Source, encoding: str | None) -> tuple[str, str]:
    """The text, with `\\n` for every line break, and the encoding that was used."""
    data = source.read()
    if encoding is None:
        try:
            import chardet
        except ModuleNotFoundError:
            raise source.error(
                None,
                "finding the encoding needs the extra 'audit': in rootward's folder, "
                "run pip install '.[audit]'. Or name the encoding, as in --encoding utf-8",
            ) from None
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _unify_breaks(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        cause = f"this is not text in {encoding}; save it as CSV, or give --encoding"
        raise source.error(line, cause) from None
    except (LookupError, UnicodeError):
        raise source.error(None, f"--encoding {encoding} is not a known text encoding") from None
    # Keys that look the same must be the same, whichever system or joined file they came from.
    text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
    return _unify_breaks(text).rstrip("\x1a\n"), encoding


def _unify_breaks(text: str) -> str:
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a single line, as if it were no comment."""
    try:
        return next(rows([line], delimiter, ""))[2] or []
    except MalformedRow:
        return []


def rows(
    lines: list[str], delimiter: str, marks: str
) -> Iterator[tuple[int, int, list[str] | None]]:
    """Each row's first and last line, and its cells, not yet stripped; None for a comment."""
    comment_starts = tuple(marks)
    between_rows, is_comment = True, False

    def feed() -> Iterator[str]:
        nonlocal between_rows, is_comment
        for line in chain(lines, [_END]):
            # Comments never reach the csv module, since their quotes need not pair up.
            is_comment = between_rows and line.lstrip().startswith(comment_starts)
            between_rows = False
            if is_comment:
                yield "\n"
            elif delimiter == SPACES:
                yield line.replace("\t", " ").strip() + "\n"
            else:  # Before a quote, the csv module skips spaces but not a tab.
                yield (line if delimiter == "\t" else line.replace('\t"', ' "')) + "\n"

    csv.field_size_limit(MAX_CELL)
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True)
    line, last = 1, len(lines)
    try:
        for cells in reader:
            if (end := reader.line_num) > last:
                if line <= last:
                    raise MalformedRow(line, "a quote opens here and is never closed")
                return
            yield line, end, None if is_comment else cells
            line, between_rows = end + 1, True
    except csv.Error:
        cause = f"a cell is longer than {MAX_CELL:,} characters, or its quote is never closed"
        raise MalformedRow(line, cause) from None
