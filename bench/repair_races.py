"""`repair()` beside the plain graph search that bounds it, an exact solver, and a robust fit."""

import os
from operator import attrgetter
from pathlib import Path

import numpy as np
import planted
from manual import examples_of
from race import OURS, power, race
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.linalg import splu
from set_races import SCIPY, scipy_labels
from skimage.restoration import unwrap_phase

REPAIR = "Repair"
MILP, REWEIGHTED = "SciPy's `milp`", "reweighted least squares with SciPy"
SCIKIT_IMAGE = "scikit-image's `unwrap_phase`"
DATA = Path(os.environ.get("ROOTWARD_DATA", Path(__file__).parents[2] / "shared" / "data"))


def corrupted(rows):
    return planted.integers(planted.random_graph(rows // 4, rows), 0.01)


@race(REPAIR, "Repair 10⁶ statements, 1% corrupted", {SCIPY: 1 / 3}, rounds=3, answer=None)
def million():
    table = corrupted(10**6)
    return {
        OURS: lambda rw: rw.solve(*table.columns).repair().wrong,
        SCIPY: lambda _: scipy_labels(*table[:3]),
    }


@race(REPAIR, "Repair 10⁶ consistent statements", {"`solve` alone": None}, answer=None)
def consistent():
    table = planted.integers(planted.random_graph(250_000, 10**6), 0)
    return {
        OURS: lambda rw: rw.solve(*table.columns).repair().wrong,
        "`solve` alone": lambda rw: rw.solve(*table.columns),
    }


@race(REPAIR, "Repair 10⁶ statements with weights", {"no weights": None}, rounds=3, answer=None)
def weighted():
    table, weights = corrupted(10**6), np.random.default_rng(0).uniform(1, 10, 10**6)
    return {
        OURS: lambda rw: rw.solve(*table.columns).repair(weights).wrong,
        "no weights": lambda rw: rw.solve(*table.columns).repair().wrong,
    }


def growth(work, rows, goal, table_of, run, group=lambda rw: rw.Int(), rounds=2):
    tenths = f"ten tables of {power(rows // 10)}"

    @race(REPAIR, work, {tenths: goal}, rounds=rounds, answer=None)
    def tenfold():
        large, small = table_of(rows), table_of(rows // 10)
        return {
            OURS: lambda rw: run(rw.solve(*large.columns, group(rw)).repair()),
            tenths: lambda rw: [
                run(rw.solve(*small.columns, group(rw)).repair()) for _ in range(10)
            ],
        }


growth(
    "Repair one table of 10⁶, 1% corrupted",
    10**6,
    10 / 15,
    corrupted,
    attrgetter("wrong"),
    rounds=11,
)
for member in "wrong", "values":
    growth(
        f"Repair a sparse survey of 10⁶ rows under a tolerance, as far as `{member}`",
        10**6,
        10 / 20,
        planted.sparse_survey,
        attrgetter(member),
        lambda rw: rw.Real(5),
    )
for name, (graph, share) in planted.SHAPES.items():
    size = 200_000 if share == 1 else 10**6
    growth(
        f"Repair {power(size)} statements and find the witnesses: {name}",
        size,
        None,
        lambda rows, graph=graph, share=share: planted.integers(graph(rows), share),
        lambda repair: repair.at_least,
    )


def fewest_by_milp(n, a, b, hostile):
    """Each element's camp is 0 or 1, and each row's slack is at least its disagreement."""
    ends, slack = planted.incidence(n, a, b), sparse.eye_array(len(a))
    sums = sparse.diags_array(1.0 - hostile) @ ends + sparse.diags_array(1.0 * hostile) @ abs(ends)
    limits = [
        LinearConstraint(sparse.hstack([sums, -slack]), ub=hostile),
        LinearConstraint(sparse.hstack([sums, slack]), lb=hostile),
    ]
    costs, highest = np.r_[np.zeros(n), np.ones(len(a))], np.ones(n + len(a))
    highest[np.bincount(np.r_[a, b]).argmax()] = 0  # Swapping the camps changes nothing.
    return round(
        milp(costs, constraints=limits, integrality=1 - costs, bounds=Bounds(0, highest)).fun
    )


if DATA.is_dir():

    @race(REPAIR, "The fewest wrong signs among 521 in Congress", {MILP: 100}, rounds=3)
    def congress():
        table = planted.signed_network(DATA, "congress.txt")
        return {
            OURS: lambda rw: len(rw.solve(*table.columns, rw.Mod(2)).repair().wrong),
            MILP: lambda _: fewest_by_milp(*table.columns),
        }


def reweighted(n, a, b, d, tolerance):
    """Cauchy weights, until the rows beyond the tolerance stay the same. Gives them and the fit."""
    matrix = planted.incidence(n, a, b)[:, 1:]
    weights, wrong = np.ones(len(a)), None
    for _ in range(50):
        weighted = (sparse.diags_array(weights) @ matrix).T
        normal = (weighted @ matrix).tocsc()
        fit = splu(normal, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(weighted @ d)
        misfit = np.abs(matrix @ fit - d).max(axis=1) / tolerance
        if np.array_equal(misfit > 1, wrong):
            break
        weights, wrong = 1 / (1 + misfit**2), misfit > 1
    return np.flatnonzero(wrong), fit


for work, result, goal in ("Find the false matches of", "wrong", 3), ("Place", "values", None):

    @race(REPAIR, f"{work} 50 × 50 tiles, 3% mismatched", {REWEIGHTED: goal}, answer=None)
    def tiles(result=result):
        table = planted.tiles(50)
        return {
            OURS: lambda rw: getattr(rw.solve(*table.columns, rw.Vector(2, 1.5)).repair(), result),
            REWEIGHTED: lambda _: reweighted(*table.columns, 1.5),
        }


@race(REPAIR, "Unwrap a noisy image of 512 × 512", {SCIKIT_IMAGE: None}, rounds=3, answer=None)
def unwrapping():
    (_, image), unwrap = planted.terrain(512, noise=0.7), examples_of("recipes.md")["unwrap"]
    return {OURS: lambda _: unwrap(image), SCIKIT_IMAGE: lambda _: unwrap_phase(image)}
