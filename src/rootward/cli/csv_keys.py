"""Users' keys in a CSV file, where no spreadsheet may run them."""

import re
from collections.abc import Iterable, Iterator

from .wording import many

# What makes a spreadsheet run a cell; and the apostrophe, so that the escape can be undone.
_FORMULA_STARTS = "=+-@＝＋－＠'\t\r"  # noqa: RUF001
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")


class CsvKeys:
    """Keys always get quotes, since a spreadsheet may split at semicolons or tabs as well."""

    def __init__(self, *, raw: bool) -> None:
        self._raw = raw
        self._marked: set[str] = set()

    def inside_quotes(self, keys: Iterable[str]) -> list[str]:
        return [
            self._escaped(key) if key[0] in _FORMULA_STARTS or '"' in key else key for key in keys
        ]

    def notes(self) -> Iterator[str]:
        if self._marked:
            yield (
                f"{many(len(self._marked), 'key')} got an apostrophe in front, so that no "
                "spreadsheet takes one for a formula; --raw writes keys as they are."
            )

    def _escaped(self, key: str) -> str:
        if key[0] in _FORMULA_STARTS and not (self._raw or _SIGNED_NUMBER.fullmatch(key)):
            self._marked.add(key)
            key = f"'{key}"
        return key.replace('"', '""')
