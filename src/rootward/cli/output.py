"""Writes files whole or not at all, and never over the input. In CSV, users' keys stay text."""

import os
import shutil
import signal
import stat
import sys
import threading
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .._base.lazy import pa, pc
from .messages import InputError, is_closed_pipe, joined, many, printable
from .tables.cells import BATCH_ROWS, TEXT, CellArray, bytes_of, holds_any, matching

Writer = Callable[[BinaryIO], None]

_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".parquet")
_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
# What makes a spreadsheet run a cell; and the apostrophe, so that the escape can be undone.
_FORMULA_STARTS = "-=+@＝＋－＠'\t\r"  # noqa: RUF001
_HARMLESS = r"[-+][0-9]+(\.[0-9]+)?|[-_\pL\pM\pN]+"  # These can call nothing.


class CsvWriter:
    """Writes CSV with every key in quotes, as a spreadsheet may split at semicolons or tabs too."""

    def __init__(self, *, raw: bool) -> None:
        self._raw = raw
        self._marked: set[str] = set()

    def text(self, columns: dict[str, CellArray], keys: Collection[str]) -> Iterator[str]:
        """Yield whole lines, many at a time. `keys` names the columns that hold users' text."""
        yield ",".join(columns) + "\n"
        for batch in pa.table(columns).to_batches(BATCH_ROWS):
            pieces = []
            for name, cells in zip(columns, batch.columns, strict=True):
                if name in keys:
                    pieces += ['"', self._inside_quotes(cells), '"', ","]
                else:
                    pieces += [cells.cast(TEXT), ","]
            yield bytes_of(_side_by_side(*pieces[:-1], "\n")).tobytes().decode()

    def notes(self) -> Iterator[str]:
        if self._marked:
            cause = "got an apostrophe in front, so that no spreadsheet takes one for a formula"
            yield f"{many(len(self._marked), 'key')} {cause}; --raw writes keys as they are."

    def _inside_quotes(self, keys: CellArray) -> CellArray:
        """Escape keys for their quotes, and put an apostrophe before any that is a formula."""
        keys = keys.cast(TEXT)
        if not self._raw and holds_any(keys, _FORMULA_STARTS):
            is_formula = matching(keys, f"[{_FORMULA_STARTS}](?s:.*)")
            is_formula[is_formula] = ~matching(keys.filter(is_formula), _HARMLESS)
            self._marked.update(keys.filter(is_formula).to_pylist())
            keys = pc.if_else(is_formula, _side_by_side("'", keys), keys)
        return pc.replace_substring(keys, '"', '""') if holds_any(keys, '"') else keys


def _side_by_side(*pieces: CellArray | str) -> CellArray:
    """Concatenate columns and constant texts, row by row."""
    typed = (pa.scalar(each, TEXT) if isinstance(each, str) else each for each in (*pieces, ""))
    return pc.binary_join_element_wise(*typed)


def write_text(parts: Iterable[str], file: BinaryIO) -> None:
    """Write parts that are whole lines. For a terminal, spell out control characters."""
    is_terminal = file.isatty()
    for part in parts:
        shown = "\n".join(map(printable, part.split("\n"))) if is_terminal else part
        file.write(shown.encode())


def check_targets(inputs: list[str], paths: dict[str, str], *, parquet: bool = False) -> None:
    """Refuse, before any work is done, what could not be written or must not be.

    `paths` holds each option's file.
    """
    options: dict[str, str] = {}
    for option, path in paths.items():
        with _naming(path):
            place = "-" if is_standard_output(path) else _caseless(os.path.realpath(path))
            if options.setdefault(place, option) != option:
                cause = f"{options[place]} and {option} name the same file, if case is ignored"
                raise InputError(path, None, cause)
            if fault := _fault(inputs, path):
                raise InputError(path, None, fault)
            if not parquet and (suffix := Path(path).suffix.lower()) in _NOT_WRITTEN:
                raise InputError(path, None, f"{option} does not write {suffix} files")


def _caseless(path: str) -> str:
    """Fold a path as the usual disks of Windows and macOS do. Any system may have such a disk."""
    return unicodedata.normalize("NFC", path).casefold()


def _fault(inputs: list[str], path: str) -> str | None:
    """Say why a path must not be written, if there is a reason."""
    if path != "-":
        if os.path.isdir(path) or not os.path.basename(path):
            return "expected the name of a file to write"
        if not os.path.exists(path):
            os.stat(os.path.dirname(os.path.realpath(path)))
            return None
        if not os.access(path, os.W_OK):  # Replacing it would need only its folder's permission.
            return "cannot write: Permission denied"
    target = os.stat(1 if path == "-" else path)
    if stat.S_ISCHR(target.st_mode) or stat.S_ISSOCK(target.st_mode):  # These go both ways.
        return None
    for each in inputs:
        with suppress(OSError):  # Reading it will say why.
            if _is_same_file(target, os.stat(0 if each == "-" else each)):
                return "this is the input, which is never overwritten"
    return None


def is_standard_output(path: str) -> bool:
    if path in ("-", os.devnull):
        return path == "-"
    return os.path.exists(path) and _is_same_file(os.stat(path), os.stat(1))


def _is_same_file(first: os.stat_result, second: os.stat_result) -> bool:
    return bool(first.st_ino) and os.path.samestat(first, second)  # On Windows, pipes have none.


def write_files(writers: dict[str, Writer]) -> None:
    """Write the files, and replace none until all of them have been written."""
    with _ending_tidily(), ExitStack() as cleanup:
        drafts: dict[str, Path] = {}
        for path, write in writers.items():
            with _naming(path):
                if is_standard_output(path):
                    sys.stdout.flush()
                    write(sys.stdout.buffer)
                    sys.stdout.buffer.flush()
                elif os.path.isfile(path) or not os.path.exists(path):
                    drafts[path] = _draft(path, write, cleanup)
                else:  # a pipe or a device
                    with open(path, "wb") as file:
                        write(file)
        replaced: list[str] = []
        for path, draft in drafts.items():
            # Windows refuses this while another program has the file open.
            with _naming(path, f"; {joined(replaced)} had been replaced" if replaced else ""):
                os.replace(draft, os.path.realpath(path))
            replaced.append(path)


def _draft(path: str, write: Writer, cleanup: ExitStack) -> Path:
    """Write a hidden file beside the target. Only its owner could read one from `tempfile`."""
    draft = Path(os.path.realpath(path)).with_name(f".rootward-{os.urandom(8).hex()}")
    cleanup.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as file:
        if os.path.exists(path):
            shutil.copymode(path, draft)
        write(file)
        file.flush()
        os.fsync(file.fileno())
    return draft


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """Let a signal that would end the process unwind the block first, and then end it."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    caught = [it for it in _ENDING_SIGNALS if is_main and signal.getsignal(it) == signal.SIG_DFL]
    try:
        for number in caught:
            signal.signal(number, unwind)
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _naming(path: str, afterword: str = "") -> Iterator[None]:
    """Turn an OSError in the block into an error that names the path."""
    try:
        yield
    except OSError as error:
        if is_closed_pipe(error):
            raise
        name = "<stdout>" if path == "-" else path
        cause = f"cannot write: {error.strerror or error}{afterword}"
        raise InputError(name, None, cause) from None
