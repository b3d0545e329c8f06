"""Food Chain on the union-find: judges blocks of statements, for the library and the command."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

from .._base.errors import MAX_ELEMENTS, brief
from .._forest import Core, Engine, calls
from .._forest.explanations import chain
from .._keys import KeyIndex
from .._values.integers import Residues
from . import scan

Columns = Sequence[Sequence[int]]  # kinds, xs and ys: buffers, or lists of any integers

# With so many animals, and so few statements for each, only those that are named get a node. Below
# either figure the nodes of all take little memory: 32 MB, or 512 bytes for each statement.
_MANY_ANIMALS = 1 << 22
_ANIMALS_PER_STATEMENT = 64
KINDS = Residues(None, 3)


class Referee:
    """Judges one puzzle's statements, a block at a time.

    Animal x is element x - 1. While the forest is sparse, `_named` numbers those instead.
    """

    def __init__(self, n: int, expected_statements: int, *, record: bool) -> None:
        if n < 0:
            raise ValueError(f"the number of animals cannot be negative: {brief(n)}")
        if n > MAX_ELEMENTS:
            raise ValueError(f"the number of animals is {brief(n)}; the limit is {MAX_ELEMENTS:,}")
        self._n = n
        self._named = KeyIndex() if self._is_sparse(expected_statements) else None
        nodes = max(n, 1) if self._named is None else 0  # A lie about no animal needs element 0.
        self._core = calls.new_core(nodes, KINDS, record)  # Other threads may explain the lies.

    def judge(self, columns: Columns) -> bytearray:
        """Give verdicts, 0 for a lie, up to the first invalid statement, which `fault` explains."""
        return self._core.run(self._judge, *scan.encode(self._n, *columns))

    def reason(self, kind: int, x: int, y: int) -> str:
        """Say why a statement that was judged a lie is one."""
        if x > self._n or y > self._n:
            return "no such animal"
        return "eats itself" if kind == 2 and x == y else "contradiction"

    def refutation(self, x: int, y: int) -> list[int]:
        """List the rows of the true statements that chain two related animals. Needs `record`."""

        def rows(core: Core) -> list[int]:
            ends = (x - 1, y - 1) if self._named is None else map(self._named.get, (x - 1, y - 1))
            return [link[0] for link in chain(core.engine, *ends) or ()]

        return self._core.run(rows)

    def _judge(self, core: Core, a: Sequence[int], b: Sequence[int], d: Sequence[int]) -> bytearray:
        if self._named is not None and not self._is_sparse(core.engine.rows):
            core.engine, self._named = self._dense(core.engine, self._named), None
        if (named := self._named) is not None:
            a, b = (array("i", map(named.number, column)) for column in (a, b))
            core.engine.grow(len(named) - core.engine.count)
        return calls.judge_rows(core, a, b, d)

    def _is_sparse(self, statements: int) -> bool:
        return self._n > max(_MANY_ANIMALS, _ANIMALS_PER_STATEMENT * statements)

    def _dense(self, sparse: Engine, named: KeyIndex) -> Engine:
        """Give every animal a node, now that more statements have come than were expected."""
        rows = array("i")
        if sparse.record:
            rows, a, b, *_, d = sparse.logged(0)
        else:
            a, b, d = sparse.flattened()
        a, b = (array("i", map(named.key, column)) for column in (a, b))
        dense = Engine(self._n, KINDS, sparse.record)
        dense.relate_rows(a, b, d, bytearray(len(a)), 0)
        dense.renumber(sparse.rows, rows)
        return dense


def fault(kind: int, x: int, y: int) -> tuple[int, str]:
    """Say which of an invalid statement's three numbers is wrong, and how."""
    if kind not in (1, 2):
        return 0, f"the kind must be 1 or 2, not {brief(kind)}"
    place, animal = (1, x) if x < 1 else (2, y)
    return place, f"animals are numbered from 1, so there is no animal {brief(animal)}"
