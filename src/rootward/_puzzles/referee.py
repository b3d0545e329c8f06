"""Food Chain on the union-find: judges blocks of statements, for the library and the command."""

from __future__ import annotations

from array import array

from .. import _forest, _puzzles
from .._errors import MAX_ELEMENTS, brief
from .._values.law import Law

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._forest.history import History

    Columns = Sequence[Sequence[int]]  # kinds, xs and ys: buffers, or lists of any integers

# With so many animals, and so few statements for each, only those that are named get a node.
_MANY_ANIMALS = 1 << 22
_ANIMALS_PER_STATEMENT = 64


class Referee:
    def __init__(self, n: int, expected_statements: int, *, record: bool) -> None:
        if n < 0:
            raise ValueError(f"the number of animals cannot be negative: {brief(n)}")
        if n > MAX_ELEMENTS:
            raise ValueError(f"the number of animals is {brief(n)}; the limit is {MAX_ELEMENTS:,}")
        self._n = n
        sparse = n > max(_MANY_ANIMALS, _ANIMALS_PER_STATEMENT * expected_statements)
        self._nodes: dict[int, int] | None = {} if sparse else None
        self._forest = _forest.offsets.OffsetForest()
        self._forest._reset(0 if sparse else max(n, 1), Law(modulus=3), record)
        self._history: History | None = None
        if record:
            from .._forest import history

            self._history = history.History()

    def judge(self, columns: Columns) -> bytearray:
        """Verdicts, 0 for a lie, up to the first invalid statement: see `fault`."""
        a, b, d = _puzzles.food.encode(self._n, *columns)
        if (nodes := self._nodes) is not None:
            a, b = (array("i", [nodes.setdefault(x, len(nodes)) for x in c]) for c in (a, b))
            self._forest.add(len(nodes) - len(self._forest))
        return self._forest._relate_many(a, b, d)

    def reason(self, kind: int, x: int, y: int) -> str:
        """Why a statement that was judged a lie is one."""
        if x > self._n or y > self._n:
            return "no such animal"
        return "eats itself" if kind == 2 and x == y else "contradiction"

    def refutation(self, x: int, y: int) -> list[int]:
        """The rows of the true statements that chain two related animals. Needs `record`."""
        a, b = (x - 1, y - 1) if self._nodes is None else (self._nodes[x - 1], self._nodes[y - 1])
        chain = self._history.chain(self._forest, a, b) if self._history else None
        return [entry[0] for entry, _ in chain or ()]


def fault(kind: int, x: int, y: int) -> tuple[int, str]:
    """Which of an invalid statement's three numbers is wrong, and how."""
    if kind not in (1, 2):
        return 0, f"the kind must be 1 or 2, not {brief(kind)}"
    place, animal = (1, x) if x < 1 else (2, y)
    return place, f"animals are numbered from 1, so there is no animal {brief(animal)}"
