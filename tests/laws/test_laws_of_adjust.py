"""`adjust` under the laws. Its rows are whole numbers, so that scores tie."""

import numpy as np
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
        rivals = [result.rivals(row).tolist() for row in result.wrong]
        return repr(
            [np.asarray(getattr(result, name)).tolist() for name in MEMBERS.split()] + rivals
        )

    def facts(self, result, rows):
        at_fault, unchecked = blamed(result), set(result.unchecked.tolist())
        return {(row["line"], i in at_fault, i in unchecked) for i, row in enumerate(rows)}

    def verdicts(self, result):
        sizes = np.nan_to_num([*result.residuals, *result.errors], nan=-1)
        return result.wrong.tolist(), blamed(result), (sizes + 1e-9).round(5).tolist()


class WithSigma(Adjusting):
    def rows(self, draws, keys):
        return [{**row, "sigma": draws.choice([1, 1, 2])} for row in super().rows(draws, keys)]


class TestAdjustWithNoSigma(Adjusting, OrderLaw, DirectionLaw, OriginLaw, MachineLaw):
    pass


class TestAdjust(
    WithSigma, OrderLaw, DirectionLaw, MachineLaw, IndependenceLaw, OriginLaw, TableLaw
):
    pass


class TestAdjustWithFixedKeysAndAPeriod(
    WithSigma, OrderLaw, DirectionLaw, MachineLaw, IndependenceLaw
):
    def options(self, draws, rows, keys):
        return {"fixed": {rows[0]["a"]: 5, rows[-1]["b"]: 20}, "period": draws.choice([None, 360])}


class TestAdjustInOtherUnits(WithSigma, UnitLaw):
    factors = (1e-90, 0.3048, 7, 1e90)

    def in_unit(self, rows, options, factor):
        return [{**x, "d": x["d"] * factor, "sigma": x["sigma"] * factor} for x in rows], options

    def verdicts(self, result):
        return result.wrong.tolist(), blamed(result), result.passed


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
