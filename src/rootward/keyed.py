"""Relations between hashable keys."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ._errors import NO_DEFAULT, Unrelated, Verdict, brief, unrelated
from ._forest.guard import Guarded, exclusive
from ._forest.partition import grouped
from ._forest.transaction import Transactional
from ._pickles import Stored, expect
from .groups import Group
from .relations import INT, Relations, Step

if TYPE_CHECKING:
    from ._columns.results import Array

_Result = TypeVar("_Result")


class _Numbering(Guarded):
    """Empty even without `__init__`. A base, so that `help` shows the public signature."""

    __slots__ = ("_key_numbers", "_numbered", "_numbered_keys")
    _numbered_keys: list[Any]
    _numbered: Relations
    _key_numbers: dict[Any, int]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._numbered, self._numbered_keys, self._key_numbers = Relations(), [], {}
        return self


class KeyedRelations(Stored, Transactional, _Numbering):
    """`Relations` over hashable keys, under a dict's rules.

    Statements and `add` create keys. Insertion order stands in for "lowest".

    >>> levels = KeyedRelations()
    >>> levels.relate("start", "gate", 5), levels.relate("gate", "tank", 5)
    (<Verdict.NEW: 1>, <Verdict.NEW: 1>)
    >>> levels.values()
    {'start': 0, 'gate': 5, 'tank': 10}
    """

    def __init__(self, group: Group = INT, *, record: bool = False) -> None:
        self._replace(Relations(0, group, record=record), [], {})

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} keys, {self.n_sets} sets>"

    def __len__(self) -> int:
        return len(self._numbered)

    @exclusive
    def __contains__(self, key: Hashable) -> bool:
        return key in self._key_numbers

    @exclusive
    def __iter__(self) -> Iterator[Any]:
        return iter(self._numbered_keys[:])

    @property
    def group(self) -> Group:
        """The group that the statements are in."""
        return self._numbered.group

    @property
    @exclusive
    def n_sets(self) -> int:
        """The number of sets."""
        return self._numbered.n_sets

    @exclusive
    def add(self, key: Hashable) -> None:
        """Add `key` as a set of its own, unless it is there already."""
        self._with_keys((key,), len)

    @exclusive
    def relate(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and return the verdict."""
        return self._with_keys((a, b), lambda pair: self._numbered.relate(pair[0], pair[1], d))

    @exclusive
    def require(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """State that `value[b] = value[a] + d`, and raise `Contradiction` on a conflict."""
        return self._with_keys((a, b), lambda pair: self._numbered.require(pair[0], pair[1], d))

    @exclusive
    def check(self, a: Hashable, b: Hashable, d: Any) -> Verdict:
        """The verdict that `relate` would give on `value[b] = value[a] + d`. Changes nothing."""
        x, y = self._key_numbers.get(a), self._key_numbers.get(b)
        if x is None or y is None:
            return Relations(2, self.group).check(0, len({a, b}) - 1, d)
        return self._numbered.check(x, y, d)

    @exclusive
    def diff(self, a: Hashable, b: Hashable, default: Any = NO_DEFAULT) -> Any:
        """The `d` for which `value[b] = value[a] + d`; else `default` if given, or an error."""
        numbers = self._key_numbers
        if default is not NO_DEFAULT and not (a in numbers and b in numbers):
            return default
        x, y = numbers[a], numbers[b]
        if default is NO_DEFAULT and not self._numbered.connected(x, y):
            raise unrelated(a, b)
        return self._numbered.diff(x, y, default)

    @exclusive
    def find(self, a: Hashable) -> Any:
        """The key at the root of `a`'s set."""
        return self._numbered_keys[self._numbered.find(self._key_numbers[a])]

    @exclusive
    def connected(self, a: Hashable, b: Hashable) -> bool:
        """Whether `a` and `b` are in one set."""
        return self._numbered.connected(self._key_numbers[a], self._key_numbers[b])

    @exclusive
    def size(self, a: Hashable) -> int:
        """The number of keys in `a`'s set."""
        return self._numbered.size(self._key_numbers[a])

    @exclusive
    def explain(self, a: Hashable, b: Hashable) -> list[Step]:
        """The accepted statements that chain `a` to `b`. Needs `record=True`."""
        try:
            steps = self._numbered.explain(self._key_numbers[a], self._key_numbers[b])
        except Unrelated:
            raise unrelated(a, b) from None
        return [
            Step(row, self._numbered_keys[x], self._numbered_keys[y], d) for row, x, y, d in steps
        ]

    @exclusive
    def sets(self) -> list[list[Any]]:
        """The sets as lists of keys, all in order of insertion."""
        return grouped(self._numbered._labels(), self._numbered_keys)

    @exclusive
    def labels(self) -> dict[Any, int]:
        """Each key's place in `sets()`."""
        return dict(zip(self._numbered_keys, self._numbered._labels(), strict=True))

    @exclusive
    def values(self) -> dict[Any, Any]:
        """One solution: each set's first key has the identity."""
        return dict(zip(self._numbered_keys, self._numbered._values(), strict=True))

    def relate_many(self, a: Any, b: Any, d: Any) -> Array:
        """State `value[b] = value[a] + d` for each row, in order; return the verdicts as uint8.

        A bad batch changes nothing.
        """
        from ._forest import batches

        keys, columns = batches.keyed_columns((a, b), self._numbered._law, d)
        return self._relate_rows(keys, *columns)

    def diff_many(self, a: Any, b: Any) -> tuple[Array, Array]:
        """`(diffs, related)` for each row. Where `related` is false, `diffs` has the identity."""
        return self._ask(Relations.diff_many, a, b)

    def connected_many(self, a: Any, b: Any) -> Array:
        """`connected` for each row of two columns."""
        return self._ask(Relations.connected_many, a, b)

    def find_many(self, a: Any) -> Array:
        """`find` for each key of a column, as an array of objects."""
        from ._columns import results

        def root_keys(numbered: Relations, elements: Array) -> Array:
            return results.object_array(
                [self._numbered_keys[x] for x in numbered._find_many(elements)]
            )

        return self._ask(root_keys, a)

    @exclusive
    def checkpoint(self) -> None:
        """Open a checkpoint. Until it is closed, only this thread may change the object."""
        self._numbered.checkpoint()

    @exclusive
    def rollback(self) -> None:
        """Undo all since the newest checkpoint, new keys included, and close it."""
        self._undo()

    @exclusive
    def commit(self) -> None:
        """Keep all since the newest checkpoint, and close it."""
        self._numbered.commit()

    @property
    @exclusive
    def _open_checkpoints(self) -> int:
        return self._numbered._open_checkpoints

    @exclusive
    def _replace(self, numbered: Relations, keys: list[Any], numbers: dict[Any, int]) -> None:
        self._numbered.add(0)  # Raises if another thread has a checkpoint open.
        self._numbered, self._numbered_keys, self._key_numbers = numbered, keys, numbers

    @exclusive
    def _relate_rows(self, keys: list[Any], a: Array, b: Array, d: Any) -> Array:
        from ._columns import results

        def relate(numbers: list[int]) -> Array:
            renumbered = results.integer_array(numbers)
            return self._numbered.relate_many(renumbered[a], renumbered[b], d)

        return self._with_keys(keys, relate)

    def _ask(self, query: Callable[..., _Result], *key_columns: Any) -> _Result:
        from ._columns import results
        from ._forest import batches

        keys, columns = batches.keyed_columns(key_columns)

        def ask(self: KeyedRelations) -> _Result:
            numbers = [self._key_numbers.get(key, -1) for key in keys]
            if -1 in numbers:
                first = numbers.index(-1)
                row = min(column.tolist().index(first) for column in columns if first in column)
                raise KeyError(f"row {row}: unknown key {brief(keys[first])}")
            renumbered = results.integer_array(numbers)
            return query(self._numbered, *(renumbered[column] for column in columns))

        return exclusive(ask)(self)

    def _with_keys(self, keys: Sequence[Any], action: Callable[[list[int]], _Result]) -> _Result:
        """Run `action` on the keys' numbers. Keys made for it last only if it succeeds."""
        numbers, numbered = self._key_numbers, self._numbered
        found = [numbers.get(key, -1) for key in keys]
        if -1 not in found:
            return action(found)
        depth = numbered._open_checkpoints
        try:
            numbered.checkpoint()
            for place, key in enumerate(keys):
                if found[place] < 0:
                    found[place] = numbers.setdefault(key, len(numbers))
                    if len(self._numbered_keys) < len(numbers):
                        self._numbered_keys.append(key)
            numbered.add(len(numbers) - len(numbered))
            result = action(found)
            numbered.commit()
        except BaseException:
            if numbered._open_checkpoints > depth:
                self._undo()
            raise
        return result

    def _undo(self) -> None:
        try:
            self._numbered.rollback()
            self._drop_undone_keys()
        except BaseException:  # Ctrl-C must not leave keys that have no element.
            self._drop_undone_keys()
            raise

    def _drop_undone_keys(self) -> None:
        count = len(self._numbered)
        del self._numbered_keys[count:]
        while len(self._key_numbers) > count:
            self._key_numbers.popitem()  # Newest first, and without the key's own code.

    @exclusive
    def _export(self) -> dict[str, Any]:
        return {**self._numbered._export(), "keys": self._numbered_keys[:]}

    def _restore(self, state: dict[str, Any]) -> None:
        keys = list(state["keys"])
        numbers = {key: number for number, key in enumerate(keys)}
        expect(len(numbers) == len(keys) == state["n"], "the keys do not match the elements")
        numbered = Relations()
        numbered._restore(state)
        self._replace(numbered, keys, numbers)
