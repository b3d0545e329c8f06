"""`adjust` under the laws. Its rows are whole numbers, so that scores tie."""

import numpy as np
import pyarrow as pa
import pytest
from laws import (
    Call,
    DirectionLaw,
    IndependenceLaw,
    MachineLaw,
    OrderLaw,
    OriginLaw,
    TableLaw,
    UnitLaw,
)
from surveys import blamed, grid, measured

MEMBERS = "keys labels values errors residuals corrected scores redundancy wrong dof scale passed"


class Adjusting(Call):
    def rows(self, draws, keys):
        truth, rows = {key: draws.randrange(100) for key in keys}, []
        for _ in range(draws.choice([1, 2, 4]) * len(keys)):
            a, b, blunder = draws.choice(keys), draws.choice(keys), draws.choice([-30, 12, 30, 500])
            error = blunder if draws.random() < 0.15 else draws.randint(-2, 2)
            rows.append({"a": a, "b": b, "d": truth[b] - truth[a] + error})
        return rows

    def options(self, draws, rows, keys):
        return {"significance": draws.choice([0.001, 0.001, 0.05])}

    def call(self, rw, **arguments):
        return rw.adjust(**arguments)

    def everything(self, result):
        rivals = [result.rivals(row).tolist() for row in result.wrong] + [result.doubtful_fixed]
        return repr(
            [np.asarray(getattr(result, name)).tolist() for name in MEMBERS.split()] + rivals
        )

    def facts(self, result, rows):
        at_fault, unchecked = blamed(result), set(result.unchecked.tolist())
        passed = pa.table(result.by_set)["passed"].to_numpy()[result.labels]
        return {(row["line"], i in at_fault, i in unchecked) for i, row in enumerate(rows)} | {
            (key, has_passed, round(result.doubtful_fixed.get(key, np.inf), 6))
            for key, has_passed in zip(result.keys, passed, strict=True)
        }

    def blame(self, result):
        return result.wrong.tolist(), blamed(result), list(result.doubtful_fixed), result.passed

    def verdicts(self, result):
        sizes = np.nan_to_num([*result.residuals, *result.errors], nan=-1)
        return self.blame(result), (sizes + 1e-9).round(5).tolist()


class WithSigma(Adjusting):
    def rows(self, draws, keys):
        return [{**row, "sigma": draws.choice([1, 1, 2])} for row in super().rows(draws, keys)]


class TestAdjustWithNoSigma(Adjusting, OrderLaw, DirectionLaw, OriginLaw, MachineLaw):
    pass


class TestAdjustInCoarseSteps(Adjusting, OrderLaw, DirectionLaw, OriginLaw):
    """With no `sigma`, the origin may move by a whole number of the readings' steps."""

    def rows(self, draws, keys):
        return [{**row, "d": 25 * row["d"]} for row in super().rows(draws, keys)]

    def moved(self, d, by, options):
        return d + 25 * by


class TestAdjust(
    WithSigma, OrderLaw, DirectionLaw, MachineLaw, IndependenceLaw, OriginLaw, TableLaw
):
    pass


class TestAdjustWithFixedKeysAndAPeriod(
    WithSigma, OrderLaw, DirectionLaw, MachineLaw, IndependenceLaw
):
    def options(self, draws, rows, keys):
        return {"fixed": {rows[0]["a"]: 5, rows[-1]["b"]: 20}, "period": draws.choice([None, 360])}


class InOtherUnits(Adjusting, UnitLaw):
    factors = (1e-90, 0.3048, 1 / 3, 7, 1e90)

    def in_unit(self, rows, options, factor):
        rows = [row | {x: row[x] * factor for x in row.keys() & {"d", "sigma"}} for row in rows]
        fixed = {key: value * factor for key, value in options.get("fixed", {}).items()}
        return rows, options | {"fixed": fixed}

    def verdicts(self, result):
        return self.blame(result)


class TestAdjustInOtherUnits(WithSigma, InOtherUnits):
    pass


class TestAdjustWithNoSigmaInOtherUnits(InOtherUnits):
    pass


class WithAWrongFixedValue(InOtherUnits, OrderLaw, DirectionLaw, MachineLaw):
    def options(self, draws, rows, keys):
        """Values that the rows imply, for up to four keys. The first is then mistyped."""
        values = {rows[0]["a"]: 0}
        for row in rows * 3:
            if row["a"] in values:
                values.setdefault(row["b"], values[row["a"]] + row["d"])
        fixed = dict(list(values.items())[: draws.randint(2, 4)])
        return {"fixed": fixed | {rows[0]["a"]: 60}}

    def test_order_of_the_fixed_keys(self, rw):
        doubted = 0
        for rows, options, _ in self.cases():
            found = self.result(rw, rows, options)
            other = self.result(rw, rows, {"fixed": dict(reversed(options["fixed"].items()))})
            assert self.everything(found) == self.everything(other)
            doubted += bool(found.doubtful_fixed)
        assert doubted >= 3


class TestAdjustWithAWrongFixedValue(WithSigma, WithAWrongFixedValue, IndependenceLaw):
    pass


class TestAdjustWithAWrongFixedValueAndNoSigma(WithAWrongFixedValue):
    pass


@pytest.mark.parametrize("is_factored", [True, False])
def test_order_and_direction_in_a_large_network(rw, monkeypatch, is_factored):
    """There, many rows go in a round, by variances that are old or only estimated."""
    equations = rw._adjustment.normal_equations
    monkeypatch.setattr(equations, "SMALL", 0)
    monkeypatch.setattr(equations, "_CHEAP", 0)
    if not is_factored:
        monkeypatch.setattr(equations, "_elimination_order", lambda _: None)
    a, b, d, sigma, *_ = measured(grid(12, 12), 0, 0.15, (8, 30), (1, 2))
    order = np.random.default_rng(0).permutation(len(a))
    found, other = rw.adjust(a, b, d, sigma), rw.adjust(b[order], a[order], -d[order], sigma[order])
    assert found.exact == is_factored and len(found.wrong) > 20
    assert blamed(found) == set(order[list(blamed(other))])
