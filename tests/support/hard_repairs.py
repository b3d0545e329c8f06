"""Tables that a plain search repairs badly, each with the most that its repair should cost."""

from typing import NamedTuple

import minima
import numpy as np
import planted


class Case(NamedTuple):
    table: planted.Table
    group: object
    goal: float
    weights: object = None

    def repair(self, rw):
        return rw.solve(*self.table.columns, self.group).repair(self.weights)


def mostly_the_same(rw, seed=0):
    """Every true row claims 0, and half the rows are wrong."""
    table = planted.integers(planted.random_graph(4000, 12_000), 0.5)
    table = table._replace(d=table.d - table.truth[table.b] + table.truth[table.a])
    return Case(_in_order(table, seed), rw.Int(), table.faulty.sum())


def mesh(rw, seed=0):
    table = planted.integers(planted.grid(200), 0.08, 2)
    return Case(_in_order(table, seed), rw.Mod(2), table.faulty.sum())


def expander(rw, seed=0):
    table = planted.integers(planted.random_graph(20_000, 80_000), 0.01)
    return Case(_in_order(table, seed), rw.Int(), table.faulty.sum())


def a_fifth_wrong(rw, seed=0):
    table = planted.integers(planted.random_graph(1000, 5000), 0.2)
    return Case(_in_order(table, seed), rw.Int(), table.faulty.sum())


def noise_as_large_as_the_tolerance(rw, seed=0):
    """The true values leave a third of the rows outside it. A good fit leaves about a tenth."""
    table = planted.survey(planted.random_graph(3000, 12_000), (0, 0), share=0)
    return Case(_in_order(table, seed), rw.Real(1), 1300)


def one_modest_blunder(rw, seed=0):
    rng = np.random.default_rng(seed)
    (a, b), d = rng.integers(0, 100, (2, 10_000)), rng.integers(-1, 2, 10_000)
    d[0], truth = 3, rng.integers(0, 999, 100)
    return Case(planted.Table(100, a, b, d + truth[b] - truth[a]), rw.Real(1), 1)


def uneven_weights(rw, seed=0):
    table = planted.integers(planted.random_graph(5000, 20_000), 0.05)
    weights = 10 ** np.random.default_rng(seed).uniform(0, 2, len(table.a))
    return Case(table, rw.Int(), weights[table.faulty].sum(), weights)


def small_table(rw, seed):
    table, weights = minima.small_table("Real(1)", seed, most_rows=50)
    least = minima.least_cost(*table.columns, weights, tolerance=1)
    return Case(table, rw.Real(1), least + 1e-9, weights)


def referendum(rw, data, seed=0):
    """With its users' sides turned at random, so that the identity is no help."""
    table = planted.signed_network(data, planted.REFERENDUM).shuffled(seed)
    sides = np.random.default_rng(seed).integers(0, 2, table.n)
    table = table._replace(d=(table.d + sides[table.a] + sides[table.b]) % 2)
    return Case(table, rw.Mod(2), 1.02 * planted.REFERENDUM_BEST_KNOWN)


def large_cut(rw, data, seed=0):
    table = planted.max_cut(data, "G18")
    goal = table.d.sum() - 0.975 * planted.BEST_CUTS["G18"]
    return Case(_in_order(table, seed), rw.Mod(2), goal)


def _in_order(table, seed):
    return table.shuffled(seed) if seed else table


PLANTED = [mostly_the_same, mesh, expander, a_fifth_wrong, uneven_weights]
PLANTED += [noise_as_large_as_the_tolerance, one_modest_blunder]
PUBLIC = [referendum, large_cut]
