"""Small tables, and their least repairs, by integer programming or brute force."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import planted
from scipy.optimize import Bounds, LinearConstraint, milp

# For each kind of table: its group, and the modulus and tolerance that the oracle needs.
KINDS = {
    "Mod(2)": (lambda rw: rw.Mod(2), 2, 0),
    "Mod(3)": (lambda rw: rw.Mod(3), 3, 0),
    "Int()": (lambda rw: rw.Int(), None, 0),
    "Real(1)": (lambda rw: rw.Real(1), None, 1),
}


def small_table(kind, seed, most_rows=100):
    """A random graph with 5% to 35% of its rows wrong. Those of odd seeds have weights."""
    rng, (_, modulus, tolerance) = np.random.default_rng([seed, 3]), KINDS[kind]
    rows = int(rng.integers(most_rows // 5, most_rows + 1))
    n = max(int(rows / rng.uniform(1.3, 4)), 3)
    a, b = rng.integers(0, n, (2, rows))
    faulty, truth = rng.random(rows) < rng.uniform(0.05, 0.35), rng.integers(0, modulus or 9, n)
    if tolerance:
        errors = rng.normal(0, rng.uniform(0.3, 1), rows) + faulty * rng.normal(0, 8, rows)
    else:
        errors = faulty * rng.integers(1, modulus or 5, rows) * rng.choice([-1, 1], rows)
    weights = np.round(10 ** rng.uniform(0, 2, rows), 1) if seed % 2 else None
    return planted.Table(n, a, b, truth[b] - truth[a] + errors, faulty, truth), weights


def least_cost(n, a, b, d, weights=None, modulus=None, tolerance=0):
    """Each row has a switch that releases its bounds, and under a modulus a number of turns."""
    rows, d = len(a), np.asarray(d, float) % modulus if modulus else np.asarray(d, float)
    weights = np.ones(rows) if weights is None else np.asarray(weights, float)
    # Some best repair has no value beyond this: every one is a sum along a chain of rows.
    reach = modulus - 1 if modulus else np.sort(np.abs(d) + tolerance)[-n:].sum()
    release = np.eye(rows) * (modulus - 1 if modulus else 2 * reach + np.abs(d).max())
    errors = np.c_[planted.incidence(n, a, b).toarray(), np.eye(rows) * (modulus or 0)]
    limits = [
        LinearConstraint(np.c_[errors, -release], ub=d + tolerance),
        LinearConstraint(np.c_[errors, release], lb=d - tolerance),
    ]
    lowest = np.r_[np.full(n, 0 if modulus else -reach), np.zeros(2 * rows)]
    highest = np.r_[np.full(n, reach), np.full(rows, bool(modulus)), np.ones(rows)]
    lowest[a[0]] = highest[a[0]] = 0  # Shifting every value changes nothing.
    found = milp(
        np.r_[np.zeros(n + rows), weights],
        constraints=limits,
        integrality=np.r_[np.full(n, bool(modulus)), np.ones(2 * rows)],
        bounds=Bounds(lowest, highest),
        options={"mip_rel_gap": 0},
    )
    return weights[found.x[-rows:] > 0.5].sum()


def can_all_hold(rows, tolerance, dropped=()):
    """By Bellman and Ford's method, for rows `(a, b, coordinates)` of exact numbers."""
    kept = [row for place, row in enumerate(rows) if place not in dropped]
    for coordinate in range(len(rows[0][2])):
        arcs = [(a, b, tolerance + d[coordinate]) for a, b, d in kept]
        arcs += [(b, a, tolerance - d[coordinate]) for a, b, d in kept]
        values = {x: 0 for x, _, _ in arcs}
        for _ in values:
            for x, y, length in arcs:
                values[y] = min(values[y], values[x] + length)
        if any(values[y] > values[x] + length for x, y, length in arcs):
            return False
    return True


def least_repairs(rows, tolerance, weights):
    """Every set of rows of the least weight without which the rest hold, by trying them all."""
    by_cost = defaultdict(list)
    for size in range(len(rows) + 1):
        for dropped in combinations(range(len(rows)), size):
            by_cost[sum(weights[row] for row in dropped)].append(set(dropped))
    repairs = ([x for x in by_cost[c] if can_all_hold(rows, tolerance, x)] for c in sorted(by_cost))
    return next(filter(None, repairs))
