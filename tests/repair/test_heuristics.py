"""Goals that the repair meets on tables where a plain search does not.

bench/test_ablations.py shows what each heuristic gains on them. The heuristics are Python that both
backends share, and test_repair_twins.py holds the kernels under them to the same results. Many show
only on large tables, so these run compiled.
"""

import hard_repairs
import numpy as np
import planted
import pytest
from backends import BACKENDS, using

pytestmark = pytest.mark.skipif("compiled" not in BACKENDS, reason="needs the extension")


@pytest.fixture(scope="module")
def rw():
    with using("compiled") as package:
        yield package


@pytest.mark.slow
@pytest.mark.parametrize("make", hard_repairs.PLANTED, ids=lambda make: make.__name__)
def test_planted_tables(rw, make):
    case = make(rw)
    assert case.repair(rw).cost <= case.goal


@pytest.mark.parametrize("make", hard_repairs.PUBLIC, ids=lambda make: make.__name__)
def test_public_tables(rw, data, make):
    case = make(rw, data)
    assert case.repair(rw).cost <= case.goal


def test_small_tables_reach_their_minimum(rw):
    cases = [hard_repairs.small_table(rw, seed) for seed in range(20)]
    assert sum(case.repair(rw).cost <= case.goal for case in cases) >= 19


def test_the_bound_is_close_under_uneven_weights(rw):
    repair = hard_repairs.uneven_weights(rw).repair(rw)
    assert repair.at_least >= 0.85 * repair.cost


@pytest.mark.slow
def test_the_referendum_in_twelve_orders(rw, data):
    table = planted.signed_network(data, planted.REFERENDUM)
    costs = [rw.solve(*table.shuffled(seed).columns, rw.Mod(2)).repair().cost for seed in range(12)]
    assert costs == [planted.REFERENDUM_BEST_KNOWN] * 12


@pytest.mark.slow
def test_a_noisy_grid_has_no_false_seam(rw):
    table = planted.noisy_grid(512, seed=7)
    repair = rw.solve(*table.columns, rw.Real(5)).repair()
    assert repair.cost <= 1.005 * table.faulty.sum()
    drift = repair.values - table.truth
    # An element at the border may have as many blunders as true rows.
    assert np.count_nonzero(np.abs(drift - np.median(drift)) > 10) < 30
