"""The files that a command's arguments stand for."""

import os
import re
import stat
from collections.abc import Iterator

from ..terminal import InputError

# Hidden files; markers such as Spark's _SUCCESS; and the lock on a workbook that is open.
_PASSED_OVER = ".", "_", "~$"


def files_in(arguments: list[str]) -> list[str]:
    """A folder stands for the files in it and below it."""
    paths: dict[str, str] = {}  # by their real paths
    for argument in arguments:
        is_folder = argument != "-" and os.path.isdir(argument)
        found = 0
        for path in _walk(argument) if is_folder else [argument]:
            real = path if path == "-" else os.path.normcase(os.path.realpath(path))
            if real in paths:
                raise InputError(path, None, "this file is given twice, so its rows would be too")
            paths[real] = path
            found += 1
        if not found:
            raise InputError(argument, None, "the folder holds no file to read")
    return list(paths.values())


def _walk(folder: str) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: _natural_order(entry.name))
        for entry in filter(_is_data, entries):
            yield from _walk(entry.path) if entry.is_dir() else [entry.path]
    except OSError as error:
        raise InputError(error.filename or folder, None, str(error.strerror)) from None


def _is_data(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_PASSED_OVER):
        return False
    windows_attributes = getattr(entry.stat(), "st_file_attributes", 0)
    return not windows_attributes & stat.FILE_ATTRIBUTE_HIDDEN


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """So that part.2 comes before part.10."""
    pieces = re.split("([0-9]+)", name)
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name
