"""The short way of `solve` and `solve_keyed`, for short lists of plain keys and integers.

On so few rows, making NumPy's arrays takes longer than judging. So the verdicts are found at once,
by the same engine as ever, and the `Statements` are made only when more than those is asked for.
"""

from typing import Any

from .._base.arrays import verdict_array
from .._base.lazy import np
from .._forest import calls, plain_integers
from .._keys import KeyIndex
from .._tables.known import KnownKeys
from .._values.storage import Storage
from .statements import Statements

_LISTS = frozenset({list, tuple})  # which are copied as they are read, as an array is not
_FEW = 2048  # rows and elements. Beyond this little is saved, and the engine is not worth keeping.


class FewStatements:
    """Statements that are judged, and are still in the engine's buffers."""

    def __init__(self, n: int, columns: list[Any], storage: Storage, keys: KeyIndex | None) -> None:
        self.core, self.columns, self.keys = calls.new_core(n, storage), columns, keys
        self.verdicts = verdict_array(calls.judge_rows(self.core, *columns))

    def finished(self) -> Statements:
        """Make the arrays. Reading the engine shortens its paths, so this takes its lock."""
        a, b, d = map(np.asarray, self.columns)
        columns = a.astype(np.int32), b.astype(np.int32), self.core.engine.storage.owned_copy(d)
        keys = None if self.keys is None else KnownKeys(self.keys)
        return self.core.run(Statements.held_by, *columns, None, keys, self.verdicts)


def few_statements(n: int | None, a: Any, b: Any, d: Any, storage: Storage) -> FewStatements | None:
    """Judge a user's columns about `n` elements, or for None about keys, if they suit this way."""
    if not (storage.takes_words and {type(a), type(b), type(d)} <= _LISTS and 0 < len(a) <= _FEW):
        return None
    if n is not None:
        columns = plain_integers(a, b, d) if n <= _FEW else None
        return FewStatements(n, columns, storage, None) if columns else None
    claims, keys = plain_integers(d), KeyIndex()
    ends = keys.number_plain(a, b) if claims and len(a) == len(d) else None
    return FewStatements(len(keys), ends + claims, storage, keys) if ends and claims else None
