"""Writes files whole or not at all, and never over the input."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from .source import Source
from .terminal import InputError, printable

Writer = Callable[[BinaryIO], None]

ROWS_AT_ONCE = 1 << 14
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".parquet")
# What makes a spreadsheet run a cell; and the apostrophe, so that the escape can be undone.
_FORMULA_STARTS = "=+-@＝＋－＠'\t\r"  # noqa: RUF001
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")


def csv_keys(keys: Iterable[object]) -> list[str]:
    """Keys as they go between the quotes of a CSV file, where no spreadsheet will run them.

    They always get quotes, since a spreadsheet may split at semicolons or tabs as well.
    """
    return [
        _escaped(key) if key[0] in _FORMULA_STARTS or '"' in key else key for key in map(str, keys)
    ]


def _escaped(key: str) -> str:
    is_formula = key[0] in _FORMULA_STARTS and not _SIGNED_NUMBER.fullmatch(key)
    return "'" * is_formula + key.replace('"', '""')


def write_text(parts: Iterable[str], file: BinaryIO) -> None:
    """Each part is one or more whole lines."""
    is_terminal = file.isatty()
    for part in parts:
        shown = "\n".join(map(printable, part.split("\n"))) if is_terminal else part
        file.write(shown.encode())


def check_targets(source: Source, paths: dict[str, str], *, parquet: bool = False) -> None:
    """Refuse, before any work is done, what could not be written or must not be.

    `paths` holds each option's file.
    """
    options: dict[str, str] = {}
    for option, path in paths.items():
        with _naming(path):
            place = "-" if is_standard_output(path) else os.path.realpath(path)
            if options.setdefault(place, option) != option:
                raise InputError(path, None, f"{options[place]} and {option} name the same file")
            if cause := _fault(source, path):
                raise InputError(path, None, cause)
            if not parquet and (suffix := Path(path).suffix.lower()) in _NOT_WRITTEN:
                raise InputError(path, None, f"{option} does not write {suffix} files")


def _fault(source: Source, path: str) -> str | None:
    if path != "-":
        if os.path.isdir(path) or not os.path.basename(path):
            return "expected the name of a file to write"
        os.stat(os.path.dirname(os.path.realpath(path)))
        if not os.path.exists(path):
            return None
        if not os.access(path, os.W_OK):  # Replacing it would need only its folder's permission.
            return "cannot write: Permission denied"
    target = os.fstat(1) if path == "-" else os.stat(path)
    is_input = os.path.samestat(target, source.stat) and not stat.S_ISCHR(target.st_mode)
    is_input &= not stat.S_ISSOCK(target.st_mode)
    return "this is the input, which is never overwritten" if is_input else None


def write_files(writers: dict[str, Writer]) -> None:
    """No file is replaced until all of them have been written."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, write in writers.items():
            with _naming(path):
                if is_standard_output(path):
                    sys.stdout.flush()
                    write(sys.stdout.buffer)
                    sys.stdout.buffer.flush()
                    continue
                target = Path(path)
                if target.is_file() or not target.exists():  # Else a pipe or a device.
                    folder = tempfile.TemporaryDirectory(prefix=".", dir=target.resolve().parent)
                    drafts[path] = target = Path(cleanup.enter_context(folder), "draft")
                with target.open("wb") as file:
                    write(file)
                    if path in drafts:
                        file.flush()
                        os.fsync(file.fileno())
        for path, draft in drafts.items():
            with _naming(path):
                if os.path.exists(path):
                    shutil.copymode(path, draft)
                draft.replace(os.path.realpath(path))


def is_standard_output(path: str) -> bool:
    if path in ("-", os.devnull):
        return path == "-"
    return os.path.exists(path) and os.path.samestat(os.stat(path), os.fstat(1))


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "<stdout>" if path == "-" else path
        raise InputError(name, None, f"cannot write: {error.strerror or error}") from None
