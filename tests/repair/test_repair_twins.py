"""The backends give the same repair, to the last bit."""

import numpy as np
import planted
import pytest
from backends import BACKENDS, using


def hub(n, rows):
    return n, *np.random.default_rng(0).integers(0, [[2], [n]], (2, rows))


def static(graph, spread, lanes=()):
    return *graph, np.random.default_rng(0).normal(0, spread, (len(graph[1]), *lanes))


def leaning(n):
    """Along a strip, with a blunder. Its rows are admitted in bulk."""
    a, steps = np.tile(np.arange(n - 2), 2), np.repeat([1, 2], n - 2)
    return n, a, a + steps, np.where(steps == 1, 0.96, -0.96) + 50 * (np.arange(len(a)) == 99)


TABLES = {
    "random": (planted.integers(planted.random_graph(150, 600), 0.3).columns, lambda rw: rw.Int()),
    "mesh": (planted.integers(planted.grid(16), 0.1, 2).columns, lambda rw: rw.Mod(2)),
    "bits": (planted.integers(planted.random_graph(25, 200), 1, 8).columns, lambda rw: rw.Xor()),
    "hubs": (planted.integers(hub(150, 900), 0.6).columns, lambda rw: rw.Real()),
    "dense noise": (
        planted.integers(planted.random_graph(8, 500), 1, 99).columns,
        lambda rw: rw.Mod(99),
    ),
    "tiles": (planted.tiles(7, 0.2).columns, lambda rw: rw.Vector(2, 0.5)),
    "rates": (planted.exchange_rates().columns, lambda rw: rw.Ratio(0.0001)),
    "static": (static(planted.random_graph(25, 100), 2), lambda rw: rw.Real(1)),
    "static at hubs": (static(hub(30, 120), 1, [3]), lambda rw: rw.Vector(3, 1)),
    "leaning": (leaning(400), lambda rw: rw.Real(1)),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "span"),
    [*((name, 0) for name in TABLES), ("mesh", 1), ("hubs", 12), ("static", 12), ("tiles", 2)],
)
@pytest.mark.skipif(len(BACKENDS) < 2, reason="needs both backends")
def test_same_repair(name, span):
    (columns, group), results = TABLES[name], []
    order = np.random.default_rng(0).permutation(len(columns[1]))
    weights = 10 ** np.random.default_rng(1).uniform(0, span, len(order)) if span else None
    for backend in BACKENDS:
        with using(backend) as rw:
            repair = rw.solve(*columns, group(rw), order=order).repair(weights)
            arrays = repair.wrong, repair.values, repair.corrected, repair.unchecked, repair.shares
            chains = [(repair.explain(i), repair.rivals(i).tolist()) for i in repair.wrong[:50]]
            results.append([[array.tolist() for array in arrays], repair.witnesses, chains])
    assert results[0][1]
    assert results[0] == results[1]
