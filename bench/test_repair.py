"""How well `repair()` finds planted faults, its memory, and how soon it heeds Ctrl-C."""

import signal
import time
import tracemalloc

import minima
import numpy as np
import planted
import pytest
from backends import using
from manual import examples_of
from repair_races import DATA, corrupted, reweighted
from skimage.restoration import unwrap_phase

SECTION = "Accuracy of `repair()`"
SEEDS = range(10)

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test data is absent")


@pytest.fixture(scope="module")
def rw():
    with using("compiled") as package:
        yield package


def scores(tables, wrongs):
    """Precision and recall, over all the tables."""
    hits = sum(table.faulty[wrong].sum() for table, wrong in zip(tables, wrongs, strict=True))
    return hits / sum(map(len, wrongs)), hits / sum(table.faulty.sum() for table in tables)


def span(counts):
    return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))


def in_words(precision, recall):
    return f"precision {precision:.1%}, recall {recall:.1%}"


@pytest.mark.parametrize(
    ("label", "graph", "share", "modulus", "goal"),
    [
        ("4·10⁵ random `Int` statements, 1% corrupted", "random", 0.01, None, 0.99),
        ("4·10⁵ random `Int` statements, 20% corrupted", "random", 0.2, None, 0.98),
        ("4·10⁵ random `Mod(3)` statements, 5% corrupted", "random", 0.05, 3, 0.98),
        ("A shuffled grid of 10⁵ elements, 5% corrupted", "grid", 0.05, None, 0.98),
    ],
)
def test_integers(rw, results, label, graph, share, modulus, goal):
    graph = planted.grid(316) if graph == "grid" else planted.random_graph(10**5, 4 * 10**5)
    table = planted.integers(graph, share, modulus)
    repair = rw.solve(*table.columns, rw.Mod(modulus) if modulus else rw.Int()).repair()
    found, proved = table.precision_and_recall(repair.wrong), repair.at_least / len(repair.wrong)
    results.record(SECTION, label, f"{in_words(*found)}; `at_least` is {proved:.1%} of `wrong`")
    assert min(found) >= goal
    assert proved >= 0.99 or share > 0.01


@needs_data
@pytest.mark.parametrize(
    ("name", "fewest"),
    [*planted.SIGNED_MINIMA.items(), (planted.REFERENDUM, planted.REFERENDUM_BEST_KNOWN)],
)
def test_signed_networks(rw, results, name, fewest):
    table = planted.signed_network(DATA, name)
    repairs = [rw.solve(*table.shuffled(seed).columns, rw.Mod(2)).repair() for seed in SEEDS]
    costs, proved = [each.cost for each in repairs], [each.at_least for each in repairs]
    text = f"drops {span(costs)}, proves {span(proved)}; the best known is {fewest:,}"
    results.record(SECTION, f"The signed network `{name}`, in ten orders", text)
    assert max(costs) <= 1.005 * fewest


@needs_data
@pytest.mark.parametrize(("name", "best"), planted.BEST_CUTS.items())
def test_max_cut(rw, results, name, best):
    table = planted.max_cut(DATA, name)
    costs = [rw.solve(*table.shuffled(seed).columns, rw.Mod(2)).repair().cost for seed in SEEDS]
    shares = (table.d.sum() - np.array(costs)) / best
    text = f"{shares.min():.1%} to {shares.max():.1%} of the best known"
    results.record(SECTION, f"The maximum cut of the G-set's {name}, in ten orders", text)
    assert shares.min() >= 0.97


@pytest.mark.parametrize("kind", minima.KINDS)
def test_small_tables(rw, results, kind):
    group, modulus, tolerance = minima.KINDS[kind]
    most_rows, hits = 60 if modulus == 3 else 100, 0  # Beyond that, `milp` takes minutes in all.
    for seed in range(100):
        table, weights = minima.small_table(kind, seed, most_rows)
        least = minima.least_cost(*table.columns, weights, modulus, tolerance)
        hits += rw.solve(*table.columns, group(rw)).repair(weights).cost <= least + 1e-9
    label = f"100 `{kind}` tables of up to {most_rows} rows, 5–35% wrong, half with weights"
    results.record(SECTION, label, f"`milp`'s minimum in {hits}")
    assert hits >= 99


@needs_data
def test_free_energies(rw, results):
    tables = map(planted.free_energies(DATA).shuffled, range(100))
    costs = [rw.solve(*table.columns, rw.Real(0.101)).repair().cost for table in tables]
    label = "`free-energies.csv` under `Real(0.101)`, in 100 orders"
    results.record(SECTION, label, f"drops {span(costs)}; the minimum is 11")
    assert set(costs) == {11}


def test_noisy_grids(rw, results):
    tables = (planted.noisy_grid(512, seed) for seed in SEEDS)
    shares = [rw.solve(*x.columns, rw.Real(5)).repair().cost / x.faulty.sum() for x in tables]
    label = "Ten grids of 512 × 512: noise 1, tolerance 5, 1% blunders of 30–100"
    results.record(SECTION, label, f"drops {min(shares):.2%} to {max(shares):.2%} of those planted")
    assert max(shares) <= 1.005


@pytest.mark.parametrize("noise", [0.7, 0.9])
def test_unwrapping(rw, results, noise):
    images = [planted.terrain(256, noise, seed) for seed in SEEDS]
    ours, theirs = (
        np.mean([planted.share_unwrapped_wrongly(phase, run(seen)) for phase, seen in images])
        for run in (examples_of("recipes.md")["unwrap"], unwrap_phase)
    )
    label = f"Unwrapping ten terrains of 256 × 256, with {noise} radians of noise"
    results.record(SECTION, label, f"{ours:.2%} of the pixels wrong; scikit-image {theirs:.2%}")
    assert ours < theirs


def test_haplotypes(rw, results):
    haplotype, (truth, reads) = examples_of("recipes.md")["haplotype"], planted.reads(5000, 10_000)
    alike = [{site: (allele, 0.1) for site, (allele, _) in read.items()} for read in reads]
    weighted, plain = (
        np.count_nonzero(np.diff(haplotype(5000, each).values ^ truth)) for each in (reads, alike)
    )
    label = "A haplotype of 5,000 sites, from 10,000 reads of four"
    results.record(SECTION, label, f"{weighted} switch errors; {plain} with equal weights")
    assert weighted < plain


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
