"""Writes files whole or not at all, and never over the input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from ..source import Source
from ..terminal import InputError, printable


def check_targets(source: Source, paths: list[str]) -> None:
    """Refuse, before any work is done, what could not be written or must not be."""
    for path in paths:
        with _naming(path):
            if os.path.exists(path) and os.path.samestat(os.stat(path), source.stat):
                raise InputError(path, None, "this is the input, which is never overwritten")
            if os.path.isdir(path) or not path:
                raise InputError(path, None, "expected the name of a file to write")
            os.stat(os.path.dirname(os.path.realpath(path)))
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError(paths[0], None, "--values and --graph name the same file")


def write_files(contents: dict[str, Iterable[str]]) -> None:
    """No file is replaced until all of them have been written."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, lines in contents.items():
            with _naming(path):
                if _is_standard_output(path):  # Replacing it would lose the report.
                    _write(sys.stdout, lines)
                    continue
                target = Path(path)
                if target.is_file() or not target.exists():  # Else a pipe or a device.
                    folder = tempfile.TemporaryDirectory(prefix=".", dir=target.resolve().parent)
                    drafts[path] = target = Path(cleanup.enter_context(folder), "draft")
                with target.open("w", encoding="utf-8", newline="") as file:
                    _write(file, lines)
                    if path in drafts:
                        file.flush()
                        os.fsync(file.fileno())
        for path, draft in drafts.items():
            with _naming(path):
                if os.path.exists(path):
                    shutil.copymode(path, draft)
                draft.replace(os.path.realpath(path))


def _write(file: TextIO, lines: Iterable[str]) -> None:
    if file.isatty():
        lines = (f"{printable(part)}\n" for line in lines for part in line[:-1].split("\n"))
    file.writelines(lines)


def _is_standard_output(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and os.path.samestat(os.stat(path), os.fstat(1)))


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, None, f"cannot write: {error.strerror}") from None
