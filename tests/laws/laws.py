"""What users assume of every call on a table, as checks that any call can be put through.

A call is a class named `Test…`, which says how to draw a table and make the call, and inherits
each law that applies to it. Its tables are small and full of ties, and its options are drawn too.
A table is a list of rows, and a row is a dict of cells such as `a`, `b` and `d`.
"""

import random
from contextlib import contextmanager

import pytest
from backends import BACKENDS, using
from containers import COLUMNS, TABLES

N_KEYS = 140  # Keys are spelled from the numbers below this.


class Call:
    """What the laws need to know of a call."""

    n_tables = 12  # for each law
    spellings = (int, str, "ключ {}".format)  # of keys, by their numbers

    def rows(self, draws, keys):
        """A table about these keys."""
        return [{"a": draws.choice(keys), "b": draws.choice(keys)} for _ in keys]

    def options(self, draws, rows, keys):
        """The call's other arguments. They must hold for the rows in any order, and beside more."""
        return {}

    def call(self, rw, **arguments):
        """Each column comes as an argument of its name: itself, or else its name beside `data`."""
        raise NotImplementedError

    def everything(self, result):
        """All that the result says, in a form that `==` compares."""
        raise NotImplementedError

    def facts(self, result, rows):
        """What does not depend on order, as a set. A row is named by its `line`."""
        raise NotImplementedError

    def verdicts(self, result):
        """What does not depend on the origin or the unit."""
        raise NotImplementedError

    def result(self, rw, rows, options):
        return self.call(rw, **columns_of(rows), **options)

    def cases(self, count=None):
        """Each table, its options, and a source of further random choices."""
        for seed in range(count or self.n_tables):
            draws = random.Random(seed)
            self._spell = self.spellings[seed % len(self.spellings)]
            rows, keys = self._table(draws, range(40))  # The keys have one digit or two.
            yield rows, self.options(draws, rows, keys), draws

    def beside_others(self, rows, draws):
        """The latest case's rows, in their order, mixed with rows about other keys."""
        others, _ = self._table(draws, range(100, N_KEYS))
        turns = draws.sample([0, 1], len(rows + others), counts=[len(rows), len(others)])
        sources = iter(rows), iter(others)
        return [next(sources[turn]) for turn in turns]

    def _table(self, draws, numbers):
        keys = list(map(self._spell, draws.sample(numbers, draws.choice([3, 6, 15, 40]))))
        rows = self.rows(draws, keys)
        return [{**row, "line": (numbers[0], place)} for place, row in enumerate(rows)], keys


def columns_of(rows):
    return {name: [row[name] for row in rows] for name in rows[0] if name != "line"}


@contextmanager
def noting(form):
    """A failure in the block says which form of the table it was about."""
    try:
        yield
    except Exception as error:
        error.add_note(form)
        raise


def partition(items, labels):
    """The sets that some labels make, as facts."""
    sets = {}
    for item, label in zip(items, labels, strict=True):
        sets.setdefault(label, set()).add(item)
    return set(map(frozenset, sets.values()))


class ContainerLaw(Call):
    """The same values in another library, type or chunking give the same result."""

    def assert_alike(self, rw, held):
        """`held` gives the arguments for some columns, or None if it cannot hold them."""
        compared = 0
        for rows, options, _ in self.cases(len(self.spellings)):
            if (arguments := held(columns_of(rows))) is not None:
                expected = self.everything(self.result(rw, rows, options))
                assert self.everything(self.call(rw, **arguments, **options)) == expected
                compared += 1
        return compared

    def test_container_of_columns(self, rw):
        compared = 0
        for name, holder in COLUMNS.items():

            def held(columns, holder=holder):
                others = {name: holder(values) for name, values in columns.items()}
                others = {name: column for name, column in others.items() if column is not None}
                return {**columns, **others} if others else None

            with noting(f"as {name}"):
                compared += self.assert_alike(rw, held)
        assert compared


class TableLaw(ContainerLaw):
    """And so does any table as `data=`."""

    def test_container_as_data(self, rw, tmp_path_factory):
        for name, holder in TABLES.items():

            def held(columns, holder=holder):
                table = holder(columns, tmp_path_factory.mktemp("table"))
                return None if table is None else {"data": table, **{x: x for x in columns}}

            with noting(f"as {name}"):
                self.assert_alike(rw, held)


class OrderLaw(Call):
    """Shuffling the rows changes no fact."""

    def test_order(self, rw):
        for rows, options, draws in self.cases():
            expected = self.facts(self.result(rw, rows, options), rows)
            for shuffled in rows[::-1], draws.sample(rows, len(rows)):
                assert self.facts(self.result(rw, shuffled, options), shuffled) == expected


class DirectionLaw(Call):
    """Swapping a row's ends, and inverting its value, changes no fact."""

    def inverse(self, d, options):
        return -d

    def turned(self, row, options):
        inverted = {"d": self.inverse(row["d"], options)} if "d" in row else {}
        return {**row, "a": row["b"], "b": row["a"], **inverted}

    def test_direction(self, rw):
        for rows, options, draws in self.cases():
            expected = self.facts(self.result(rw, rows, options), rows)
            for share in 0.5, 1:
                turned = [self.turned(x, options) if draws.random() < share else x for x in rows]
                assert self.facts(self.result(rw, turned, options), turned) == expected


class IndependenceLaw(Call):
    """Rows of the same kind about other keys change no fact about these."""

    def test_independence(self, rw):
        for rows, options, draws in self.cases():
            mixed = self.beside_others(rows, draws)
            alone = self.facts(self.result(rw, rows, options), rows)
            assert alone <= self.facts(self.result(rw, mixed, options), mixed)


class OriginLaw(Call):
    """Adding a constant to one key's value changes no verdict."""

    constants = (7, -(10**9), 2**63 + 1, 10**40)

    def moved(self, d, by, options):
        return d + by

    def test_origin(self, rw):
        for rows, options, draws in self.cases():
            expected = self.verdicts(self.result(rw, rows, options))
            key = draws.choice(rows)["b"]
            for constant in self.constants:
                moved = [
                    {**row, "d": self.moved(row["d"], sign * constant, options)}
                    for row in rows
                    for sign in [(row["b"] == key) - (row["a"] == key)]
                ]
                with noting(f"moved by {constant}"):
                    assert self.verdicts(self.result(rw, moved, options)) == expected


class UnitLaw(Call):
    """Multiplying the values, and what measures their errors, by one number changes no verdict."""

    factors = ()

    def in_unit(self, rows, options, factor):
        """The rows and the options, multiplied."""
        raise NotImplementedError

    def test_unit(self, rw):
        assert self.factors
        for rows, options, _ in self.cases():
            expected = self.verdicts(self.result(rw, rows, options))
            for factor in self.factors:
                with noting(f"multiplied by {factor}"):
                    scaled = self.result(rw, *self.in_unit(rows, options, factor))
                    assert self.verdicts(scaled) == expected


class MachineLaw(Call):
    """Neither the backend nor the number of threads changes anything."""

    def answers(self, rw, cases):
        return [self.everything(self.result(rw, rows, options)) for rows, options, *_ in cases]

    @pytest.mark.skipif(len(BACKENDS) < 2, reason="built with ROOTWARD_BUILD=python")
    def test_backend(self):
        with using("python") as rw:
            expected = self.answers(rw, self.cases())
        with using("compiled") as rw:
            assert self.answers(rw, self.cases()) == expected

    def test_threads(self, rw, monkeypatch):
        monkeypatch.setattr(rw._base.threads, "LEAST_SHARE", 48)  # so that these calls use several
        cases = []
        for rows, options, draws in self.cases(min(self.n_tables, 3)):
            rows = self.beside_others(rows, draws)
            cases.append((rows * (200 // len(rows) + 1), options))
        monkeypatch.setattr(rw._base.threads, "_chosen", 1)
        expected = self.answers(rw, cases)
        rw.set_threads(3)
        assert self.answers(rw, cases) == expected
