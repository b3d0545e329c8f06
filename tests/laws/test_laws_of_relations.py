"""The laws, for statements in each group: `solve`, `solve_keyed`, the repair and `relate_many`."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from laws import (
    N_KEYS,
    ContainerLaw,
    DirectionLaw,
    MachineLaw,
    OrderLaw,
    OriginLaw,
    TableLaw,
    UnitLaw,
    noting,
)


@pytest.fixture(autouse=True)
def long_decimals():
    """The tests' own sums of decimals are then exact."""
    with localcontext(prec=200):
        yield


class Statements(TableLaw, OrderLaw, DirectionLaw, OriginLaw, MachineLaw):
    """`solve_keyed` and its repair. Half of the tables have errors, all of a few sizes."""

    n_tables = 8
    group = ("Int",)  # its class's name, and its arguments
    errors = (1, -1, 2)

    def value(self, number):
        """A `d` for a small integer. Sums of these are the sums of the integers."""
        return number

    def rows(self, draws, keys):
        truth = {key: draws.randrange(8) for key in keys}
        errors = [0] * 9 + list(self.errors) * draws.randrange(2)
        return [
            {"a": a, "b": b, "d": self.value(truth[b] - truth[a] + draws.choice(errors))}
            for _ in range(2 * len(keys))
            for a, b in [draws.choices(keys, k=2)]
        ]

    def options(self, draws, rows, keys):
        weights = draws.choice([None, [0.5, 1, 1, 3]])  # in turn
        return {"group": self.group, "weights": weights}

    def solved(self, rw, group, **columns):
        return rw.solve_keyed(**columns, group=group)

    def call(self, rw, group, weights, **columns):
        solution = self.solved(rw, getattr(rw, group[0])(*group[1:]), **columns)
        return solution, weights and np.resize(weights, len(solution.verdicts))

    def listed(self, array):
        return array.tolist()

    def everything(self, result):
        solution, weights = result
        repair = solution.repair(weights)
        arrays = solution.verdicts, solution.labels, solution.values, solution.residuals
        arrays += repair.wrong, repair.values, repair.corrected, repair.unchecked
        rivals = [repair.rivals(row).tolist() for row in repair.wrong]
        return solution.keys, [*map(self.listed, arrays)], rivals, repair.witnesses, repair.cost

    def facts(self, result, rows):
        solution, weights = result
        repair = solution.repair(weights)
        return {("is empty", not len(repair.wrong)), *(rows[i]["line"] for i in repair.unchecked)}

    def verdicts(self, result):
        solution, weights = result
        return solution.verdicts.tolist(), not len(solution.repair(weights).wrong)


class InUnits(Statements, UnitLaw):
    def scaled(self, number, factor):
        return number * factor

    def in_unit(self, rows, options, factor):
        name, *tolerance = options["group"]
        group = name, *(self.scaled(each, factor) for each in tolerance)
        rows = [{**row, "d": self.scaled(row["d"], factor)} for row in rows]
        return rows, {**options, "group": group}

    def blamed(self, result):
        """The wrong rows and their rivals, or None if the repair is not proved."""
        solution, weights = result
        repair = solution.repair(weights)
        rows = {*repair.wrong, *(x for row in repair.wrong for x in repair.rivals(row))}
        return rows if repair.at_least == repair.cost else None

    def test_unit_of_what_is_blamed(self, rw):
        compared = 0
        for rows, options, _ in self.cases():
            expected = self.blamed(self.result(rw, rows, options))
            for factor in self.factors if expected else ():
                if found := self.blamed(self.result(rw, *self.in_unit(rows, options, factor))):
                    with noting(f"multiplied by {factor}"):
                        assert found == expected
                    compared += 1
        assert compared


class TestInt(InUnits):
    factors = (-1, 1000, 2**64)


class TestSolve(TestInt):
    spellings = (int,)
    test_container_as_data = None  # It takes only columns.

    def solved(self, rw, group, **columns):
        return rw.solve(N_KEYS, **columns, group=group)


class TestMod(Statements):
    group = "Mod", 3


class TestXor(Statements):
    group = ("Xor",)

    def rows(self, draws, keys):
        return [{**row, "d": row["d"] % 2 * 5} for row in super().rows(draws, keys)]

    def inverse(self, d, options):
        return d

    def moved(self, d, by, options):
        return d ^ abs(by)


class TestVector(InUnits):
    group, factors = ("Vector", 2), (-1, 1000)

    def in_unit(self, rows, options, factor):
        name, length, *tolerance = options["group"]
        rows = [{**row, "d": tuple(x * factor for x in row["d"])} for row in rows]
        return rows, {**options, "group": (name, length, *(x * factor for x in tolerance))}

    def value(self, number):
        return number, -2 * number

    def inverse(self, d, options):
        return -d[0], -d[1]

    def moved(self, d, by, options):
        return d[0] + by, d[1]


class TestVectorWithATolerance(TestVector):
    group, errors, factors = ("Vector", 2, 2), (1, -1, 2, -3), (3, 1000)


class TestExactReal(InUnits):
    group = ("Real",)
    factors = (Decimal("1e-30"), Decimal("0.3"), 10**30, 7)

    def value(self, number):
        return Decimal(number) / 10


class TestRealWithATolerance(TestExactReal):
    """Many a residual is exactly the tolerance."""

    group, errors = ("Real", Decimal("0.1")), (1, -1, 2, -3)

    def listed(self, array):
        """Sums are exact to about 33 digits, so a zero may be any number that is smaller."""
        return np.where(np.abs(array) < 1e-30, 0, array).tolist()


class TestFloatsWithATolerance(InUnits):
    """A float counts as the decimal that it prints as, while that has at most 15 digits."""

    group, errors = ("Real", 0.1), (1, -1, 2, -3)
    constants, factors = (7, -(10**9), 10**13), ("1e-200", "0.3", "1000", "1e200")

    def value(self, number):
        return number / 10

    def moved(self, d, by, options):
        return float(Decimal(str(d)) + by)

    def scaled(self, number, factor):
        return float(Decimal(str(number)) * Decimal(factor))


class TestTiesUnderATolerance(UnitLaw):
    """Tables so small and loose that many have several least repairs, and the unit picks one."""

    pytestmark = pytest.mark.slow
    n_tables, group, factors = 120, ("Real", 2), (10, 3, 7)
    options, call, solved = InUnits.options, InUnits.call, InUnits.solved
    scaled, in_unit = InUnits.scaled, InUnits.in_unit
    blamed, test_unit_of_what_is_blamed = InUnits.blamed, InUnits.test_unit_of_what_is_blamed
    test_unit = None  # The classes above check the verdicts.

    def rows(self, draws, keys):
        ends = (draws.sample(keys[:4], 2) for _ in range(7))
        return [{"a": a, "b": b, "d": draws.randint(-9, 9)} for a, b in ends]


class TestExactRatio(Statements):
    group = ("Ratio",)

    def value(self, number):
        return Fraction(3, 2) ** number

    def inverse(self, d, options):
        return 1 / d

    def moved(self, d, by, options):
        return d * (Fraction(by) if by > 0 else Fraction(1, -by) if by else 1)


class TestRatioWithATolerance(TestExactRatio):
    """A claim may lie between 1 - T and 1 + T times what is implied. Those are each other's
    inverses only to within T², so Direction holds only outside that band, as these errors do.
    """

    group, errors = ("Ratio", 0.01), (1, -1, 2, -3)

    def value(self, number):
        return Fraction(131, 130) ** number


class TestKeyedRelations(ContainerLaw, OriginLaw, UnitLaw, MachineLaw):
    group, errors, factors = ("Real", 1), (1, -1, 2), (3, 10**30)
    value, rows, scaled, in_unit = InUnits.value, InUnits.rows, InUnits.scaled, InUnits.in_unit

    def options(self, draws, rows, keys):
        return {"group": self.group, "record": draws.random() < 0.5}

    def relations(self, rw, group, record):
        return rw.KeyedRelations(group, record=record)

    def call(self, rw, a, b, d, group, record):
        relations = self.relations(rw, getattr(rw, group[0])(*group[1:]), record)
        return relations.relate_many(a, b, d).tolist(), relations

    def everything(self, result):
        verdicts, relations = result
        return verdicts, [[relations.diff(x[0], y) for y in x] for x in relations.sets()]

    def verdicts(self, result):
        return result[0]


class TestRelations(TestKeyedRelations):
    group, spellings = ("Int",), (int,)

    def relations(self, rw, group, record):
        return rw.Relations(N_KEYS, group, record=record)
