"""How well `repair()` finds planted faults, its memory, and how soon it heeds Ctrl-C."""

import signal
import time
import tracemalloc

import numpy as np
import planted
import pytest
from backends import using
from repair_races import DATA, corrupted, reweighted

SECTION = "Accuracy of `repair()`"
SEEDS = range(10)


@pytest.fixture(scope="module")
def rw():
    with using("compiled") as package:
        yield package


def scores(tables, wrongs):
    """Precision and recall, over all the tables."""
    hits = sum(table.faulty[wrong].sum() for table, wrong in zip(tables, wrongs, strict=True))
    return hits / sum(map(len, wrongs)), hits / sum(table.faulty.sum() for table in tables)


def in_words(precision, recall):
    return f"precision {precision:.1%}, recall {recall:.1%}"


@pytest.mark.parametrize(
    ("label", "graph", "share", "modulus", "goal"),
    [
        ("4·10⁵ random `Int` statements, 1% corrupted", "tangle", 0.01, None, 0.99),
        ("4·10⁵ random `Int` statements, 20% corrupted", "tangle", 0.2, None, 0.98),
        ("4·10⁵ random `Mod(3)` statements, 5% corrupted", "tangle", 0.05, 3, 0.98),
        ("A shuffled grid of 10⁵ elements, 5% corrupted", "grid", 0.05, None, 0.98),
    ],
)
def test_integers(rw, results, label, graph, share, modulus, goal):
    graph = planted.grid(316) if graph == "grid" else planted.tangle(10**5, 4 * 10**5)
    table = planted.integers(graph, share, modulus)
    repair = rw.solve(*table.columns, rw.Mod(modulus) if modulus else rw.Int()).repair()
    found, proved = table.precision_and_recall(repair.wrong), repair.at_least / len(repair.wrong)
    results.record(SECTION, label, f"{in_words(*found)}; `at_least` is {proved:.1%} of `wrong`")
    assert min(found) >= goal
    assert proved >= 0.99 or share > 0.01


@pytest.mark.skipif(not DATA.is_dir(), reason="the public test data is absent")
@pytest.mark.parametrize(("name", "fewest"), planted.SIGNED_MINIMA.items())
def test_signed_networks(rw, results, name, fewest):
    repair = rw.solve(*planted.signed_network(DATA, name).columns, rw.Mod(2)).repair()
    text = f"drops {len(repair.wrong):,}, proves {repair.at_least:,}; the minimum is {fewest:,}"
    results.record(SECTION, f"The signed network `{name}`", text)
    assert len(repair.wrong) == fewest


def test_levelling(rw, results):
    def wrong(table):
        return rw.solve(*table.columns, rw.Real(0.005)).repair().wrong

    tables = [planted.levelling(3000, 0.01, seed) for seed in SEEDS]
    found = scores(tables, list(map(wrong, tables)))
    alarms = sum(len(wrong(planted.levelling(3000, 0, seed))) for seed in SEEDS)
    label = "Ten levelling networks: noise 1 mm, tolerance 5 mm, 1% blunders of 30 mm or more"
    results.record(SECTION, label, f"{in_words(*found)}; with no blunder, {alarms} wrong rows")
    assert min(found) >= 0.97
    assert not alarms


def test_tiles(rw, results):
    def typical_error(table, positions):
        errors = positions - table.truth
        return np.median(np.linalg.norm(errors - np.median(errors, axis=0), axis=1))

    tables = [planted.tiles(50, seed=seed) for seed in SEEDS]
    repairs = [rw.solve(*table.columns, rw.Vector(2, 1.5)).repair() for table in tables]
    found = scores(tables, [repair.wrong for repair in repairs])
    rival = scores(tables, [reweighted(*table.columns, 1.5)[0] for table in tables])
    ours = ideal = 0
    for table, repair in zip(tables, repairs, strict=True):
        true_rows = (column[~table.faulty] for column in table[1:4])
        ideal += typical_error(table, planted.least_squares(table.n, *true_rows))
        ours += typical_error(table, repair.values)
    label = "Ten grids of 50 × 50 tiles: noise 0.3, tolerance 1.5, 3% of matches off by 15 or more"
    text = f"{in_words(*found)}; median error {ours / ideal:.2f}× that of a fit to the true rows"
    results.record(SECTION, label, text)
    results.record(SECTION, "Those tiles by reweighted least squares", in_words(*rival))
    assert min(found) >= 0.97
    assert ours <= 1.02 * ideal


def test_exchange_rates(rw, results):
    tables = [planted.exchange_rates(seed) for seed in range(100)]
    wrongs = [rw.solve(*table.columns, rw.Ratio(0.001)).repair().wrong for table in tables]
    label = "100 tables of 150 exchange rates of 4–6 digits: tolerance 0.1%, three typos"
    results.record(SECTION, label, in_words(*scores(tables, wrongs)))
    assert scores(tables, wrongs) == (1, 1)


def test_memory(rw, results):
    solution = rw.solve(*corrupted(10**6).columns)
    tracemalloc.start()
    repair = solution.repair()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(repair.wrong)
    text = f"{held / 10**6:.0f}, and {peak / 10**6:.0f} during the search"
    results.memory["`repair()` of 10⁶ `Int` statements: bytes a statement"] = text


def test_ctrl_c(rw, results):
    table, moments = corrupted(10**6), [time.process_time()]
    noisy = table.d + np.random.default_rng(0).normal(0, 0.1, len(table.d))
    previous = signal.signal(signal.SIGALRM, lambda *_: moments.append(time.process_time()))
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        for d, group in (table.d, rw.Int()), (noisy, rw.Real(0.5)):
            repair = rw.solve(*table[:3], d, group).repair()
            assert repair.at_least and len(repair.values)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    longest = np.diff([*moments, time.process_time()]).max()
    label = "The longest wait for Ctrl-C while repairing 10⁶ statements"
    results.record("Interruptions", label, f"{longest * 1000:.0f} ms")
