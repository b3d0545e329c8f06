"""Keys, numbered by first appearance. Twin of index_c."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import chain, islice, repeat, starmap
from typing import Any

from .._base.errors import MAX_ELEMENTS, check_growth, reentered
from .._base.lazy import Array
from .._base.missing import NEVER_MISSING
from .identity import PLAIN, are_plain, identity, shown


class KeyIndex:
    """Keys under a dict's rules, with times known by `identity`. Its owner serialises access.

    With `verbatim`, it is a dict to the letter: it keeps the very objects, and times are as
    Python compares them. Pure code may then use `numbers` and `listed` to save a call.
    """

    truncations = 0  # While this stays the same, so does the number of every key.

    def __init__(self, *, verbatim: bool = False) -> None:
        self.numbers: dict[Any, int] = {}
        self.listed: list[Any] = []
        self.inserting = False
        self.verbatim = verbatim

    def __len__(self) -> int:
        return len(self.listed)

    def get(self, key: Any) -> int:
        """Give a key's number, or -1."""
        return self.numbers.get(key if type(key) in PLAIN or self.verbatim else identity(key), -1)

    def number(self, key: Any) -> int:
        """Give a key's number, which is the next one if the key is new."""
        if self.inserting:
            raise reentered()
        count = len(self.listed)
        try:
            self.inserting = True
            known_by = key if type(key) in PLAIN or self.verbatim else identity(key)
            number = self.numbers.setdefault(known_by, count)
            if number == count:
                if count >= MAX_ELEMENTS:
                    check_growth(count, 1)
                self.listed.append(key if key is known_by else shown(key, known_by))
            return number
        except BaseException:
            self._drop(count)
            raise
        finally:
            self.inserting = False

    def key(self, number: int) -> Any:
        if not 0 <= number < len(self.listed):
            raise IndexError(f"no key has the number {number}")
        return self.listed[number]

    def keys(self) -> list[Any]:
        return self.listed[:]

    def truncate(self, count: int) -> None:
        """Forget all but the first `count` keys."""
        if self.inserting:
            raise reentered()
        if count < 0:
            raise ValueError("the number of keys cannot be negative")
        try:
            self._drop(count)
        except BaseException:  # Ctrl-C must not leave the dict and the list at odds.
            self._drop(count)
            raise

    def copy(self) -> KeyIndex:
        twin = KeyIndex(verbatim=self.verbatim)
        twin.numbers, twin.listed = self.numbers.copy(), self.listed[:]
        return twin

    def after_fork(self) -> None:
        """Make usable, in a forked child, an index that another thread was only reading."""

    def number_objects(self, keys: list[Any], add: bool) -> Sequence[int]:
        """Call `number` or `get` for each key. After an error, the caller truncates."""
        if not are_plain(keys):
            return list(map(self.number if add else self.get, keys))
        return self._add_all(keys) if add else list(map(self.numbers.get, keys, repeat(-1)))

    def number_plain(self, *columns: Sequence[Any], add: bool = True) -> list[Any] | None:
        """Number the keys of equally long lists or tuples, row by row, with no call of user code.

        Gives a buffer of int32 for each column. Gives None, with nothing changed, if a key is not
        an int, a str or a tuple of those, or if it is unknown and not to be added. After an error,
        the caller truncates.
        """
        width, rows = len(columns), len(columns[0])
        keys: list[Any] = [None] * (width * rows)
        for place, column in enumerate(columns):
            if type(column) not in (list, tuple) or len(column) != rows:
                return None
            keys[place::width] = column
        if not NEVER_MISSING.issuperset(map(type, keys)):
            fields = chain.from_iterable(key if type(key) is tuple else (key,) for key in keys)
            if not NEVER_MISSING.issuperset(map(type, fields)):
                return None
        found = self._add_all(keys) if add else list(map(self.numbers.get, keys, repeat(-1)))
        if not add and -1 in found:
            return None
        return [array("i", found[place::width]) for place in range(width)]

    def number_in_place(self, pieces: Sequence[Any], out: Array, add: bool) -> bool:
        """Number equally long chunks row by row, with no Python object, wherever `out` has -1.

        False if some are left, which `number_objects` must take: here, that is all of them.
        """
        return False

    def packed(self, numbers: Array) -> tuple[Any, list[Any]] | None:
        """Give keys as an Arrow format and its buffers; for a struct, its fields in that form.

        The format of times is a `TimeType`, and they are counts of 64 bits.
        None if there are none, or they are held as objects, or differ in type.
        """
        return None

    def _add_all(self, keys: list[Any]) -> list[int]:
        """Number keys that are each their own identity, adding the new ones."""
        if self.inserting:
            raise reentered()
        numbers, count = self.numbers, len(self.listed)
        try:
            self.inserting = True
            found = list(map(numbers.setdefault, keys, map(len, repeat(numbers))))
            check_growth(count, len(numbers) - count)
            self.listed += list(islice(reversed(numbers), len(numbers) - count))[::-1]
            return found
        except BaseException:
            self._drop(count)
            raise
        finally:
            self.inserting = False

    def _drop(self, count: int) -> None:
        self.truncations += 1
        # Newest first, and with no code of the keys' own: they outlive both steps.
        dropped = list(starmap(self.numbers.popitem, repeat((), len(self.numbers) - count)))
        del self.listed[count:], dropped
