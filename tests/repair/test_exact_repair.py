import copy
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import Arithmetic
from repair_checks import check_exact
from sample_groups import GROUPS, compose, plain, shuffles, undo

EXACT = [name for name in GROUPS if "float" not in name]
INTEGERS = GROUPS["int"][1]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXACT)
@settings(max_examples=8)
@given(draws=st.data())
def test_keeps_its_promises_in_every_group(rw, name, draws):
    make_group, arithmetic, values = GROUPS[name]
    element = st.integers(0, 6)
    rows = draws.draw(st.lists(st.tuples(element, element, values), min_size=5, max_size=14))
    order = draws.draw(st.permutations(range(len(rows))))
    weights = st.lists(st.floats(1e-6, 1e6), min_size=len(rows), max_size=len(rows))
    solution = rw.solve(7, *zip(*rows, strict=True), make_group(rw), order=order)
    check_exact(rw, solution, rows, arithmetic, draws.draw(st.none() | weights))


@pytest.mark.parametrize(("modulus", "n", "rows"), [(2, 11, 30), (3, 8, 18), (7, 5, 20)])
def test_finds_the_minimum_that_brute_force_does(rw, modulus, n, rows):
    everything = np.array([(0, *rest) for rest in product(range(modulus), repeat=n - 1)], np.int8)
    misses = 0
    for seed in range(25):
        a, b, d = np.random.default_rng(seed).integers(0, [[n], [n], [modulus]], (3, rows))
        fewest = ((everything[:, a] + d - everything[:, b]) % modulus != 0).sum(axis=1).min()
        repair = rw.solve(n, a, b, d, rw.Mod(modulus)).repair()
        assert repair.at_least <= fewest <= len(repair.wrong)
        misses += len(repair.wrong) > fewest
    assert not misses


@pytest.mark.parametrize(("name", "fewest"), planted.SIGNED_MINIMA.items())
def test_signed_networks_reach_their_minima(rw, data, name, fewest):
    table = planted.signed_network(data, name)
    solution = rw.solve(*table.columns, rw.Mod(2))
    repair = check_exact(rw, solution, table.rows, Arithmetic(0, int.__xor__, int))
    assert len(repair.wrong) == fewest
    if "bitcoin" in name:
        assert repair.at_least == fewest


@pytest.mark.parametrize(
    ("graph", "share"), [(planted.random_graph(1000, 5000), 0.1), (planted.grid(40), 0.03)]
)
def test_finds_planted_faults(rw, graph, share):
    table = planted.integers(graph, share)
    repair = check_exact(rw, rw.solve(*table.columns), table.rows, INTEGERS)
    assert min(table.precision_and_recall(repair.wrong)) >= 0.97


def test_turns_a_whole_region_of_a_mesh(rw):
    table = planted.integers(planted.grid(50), 0.04, modulus=2)
    values = rw.solve(*table.columns, rw.Mod(2)).repair().values
    assert abs((values == table.truth).mean() - 0.5) > 0.47


@pytest.mark.parametrize(
    ("group", "scale"),
    [
        (lambda rw: rw.Int(), 2**64),
        (lambda rw: rw.Int(), 2**43),
        (lambda rw: rw.Mod(10**40), 10**30),
        (lambda rw: rw.Real(), Fraction(1, 1000)),
        (lambda rw: rw.Real(), Fraction(1, 7)),
        (lambda rw: rw.Vector(3), (0, 1, -1)),
    ],
)
def test_how_values_are_held_changes_no_row(rw, group, scale):
    n, a, b, d = planted.integers(planted.random_graph(200, 600), 0.2).columns
    scaled = np.multiply.outer(d.astype(object), scale).tolist()
    expected = rw.solve(n, a, b, d).repair().wrong.tolist()
    assert rw.solve(n, a, b, scaled, group(rw)).repair().wrong.tolist() == expected


def test_a_group_of_arrays_that_does_not_commute(rw):
    class Matrices(rw.Group):
        identity = np.eye(3, dtype=int)
        combine, invert, equal = map(staticmethod, (np.matmul, np.transpose, np.array_equal))

    (n, a, b), rng = planted.grid(9), np.random.default_rng(0)
    truth = [tuple(rng.permutation(3).tolist()) for _ in range(n)]
    d = [compose(undo(truth[x]), truth[y]) for x, y in zip(a, b, strict=True)]
    inner = np.flatnonzero(np.isin(a, [20, 24, 56]) & (b == a + 1)).tolist()
    for row in inner:
        d[row] = compose(d[row], (1, 2, 0))
    assert rw.solve(n, a, b, d, shuffles(rw)).repair().wrong.tolist() == inner
    matrices = [Matrices.identity[:, list(shuffle)] for shuffle in d]
    repair = rw.solve(n, a, b, matrices, Matrices()).repair()
    assert (repair.wrong.tolist(), repair.at_least) == (inner, 0)


def test_a_group_decides_what_agrees(rw):
    class Hours(rw.Int):
        def equal(self, x, y):
            return (x - y) % 24 == 0

    repair = rw.solve(2, [0] * 3, [1] * 3, [7, 1, 25], Hours()).repair()
    assert (repair.wrong.tolist(), repair.at_least) == ([0], 0)


def angles(rw):
    class Angles(rw.Group):
        identity = 0

        def combine(self, x, y):
            return (x + y) % 360

        def invert(self, x):
            return -x % 360

        def equal(self, x, y):
            return abs((x - y + 180) % 360 - 180) <= 5

    return Angles()


def test_with_a_groups_own_equal_nothing_claims_a_proof(rw):
    # Values 120° apart would satisfy all three rows, though no chain of two gives the third.
    repair = rw.solve(3, [0, 1, 2], [1, 2, 0], [123] * 3, angles(rw)).repair()
    assert repr(repair) == "<Repair: 1 of 3 statements wrong>"
    assert (repair.witnesses, repair.shares.tolist(), repair.at_least) == ([], [], 0)


def test_claims_that_each_pass_for_the_identity_are_all_kept(rw):
    ring = planted.ring(8)
    repair = rw.solve(*ring, [4] * 8, angles(rw)).repair()
    assert (repair.wrong.tolist(), repair.values.tolist()) == ([], [0] * 8)


@pytest.mark.parametrize("group", [lambda rw: rw.Int(), lambda rw: rw.Real(0.1)])
@given(order=st.permutations(range(11)))
@settings(max_examples=25)
def test_of_rows_that_tie_the_later_is_dropped(rw, group, order):
    # Row 0 is plainly wrong. Rows 6 to 10 are a chain beside it that does not close.
    a, b = [0, 0, 0, 1, 1, 2, 0, 4, 5, 6, 7], [1, 2, 3, 2, 3, 3, 4, 5, 6, 7, 1]
    d = [9, 2, 3, 1, 2, 1, 10, 10, 10, 10, 10]
    repair = rw.solve(8, a, b, d, group(rw), order=order).repair()
    last = max(range(6, 11), key=order.index)
    assert repair.wrong.tolist() == [0, last]
    assert repair.rivals(last).tolist() == sorted({6, 7, 8, 9, 10} - {last})


def test_of_two_equal_camps_the_later_is_dropped(rw):
    solution = rw.solve(2, [0] * 5, [1] * 5, [9, 1, 2, 2, 1])
    assert solution.repair().wrong.tolist() == [0, 2, 3]


def test_keys_and_the_summary(rw):
    repair = rw.solve_keyed(list("pqpr"), list("qrrs"), [1, 1, 5, 7]).repair()
    assert repair.explain(2) == [(0, "p", "q", 1), (1, "q", "r", 1)]
    assert repr(repair) == "<Repair: 1 of 4 statements wrong, proved the smallest>"
    with pytest.raises(rw.Unrelated, match="'r' to 's'"):
        repair.explain(3)
    three_ways = rw.solve(2, [0] * 3, [1] * 3, [1, 2, 3]).repair()
    assert (
        repr(three_ways) == "<Repair: 2 of 3 statements wrong, not proved the smallest: 1 must go>"
    )


@pytest.mark.parametrize("name", GROUPS)
@pytest.mark.parametrize("n", [0, 2])
def test_no_statements(rw, name, n):
    make_group, arithmetic, _ = GROUPS[name]
    solution = rw.solve(n, [], [], [], make_group(rw))
    repair = solution.repair()
    assert plain(repair.values) == [arithmetic.identity] * n
    for column in repair.wrong, repair.corrected, repair.corrections, repair.unchecked:
        assert len(column) == 0
    assert (len(repair.by_row), len(repair.by_key), len(repair.exact_values)) == (0, n, n)
    assert (repair.cost, solution.repair([]).cost, len(solution.repair([]).values)) == (0, 0, n)
    assert (repair.witnesses, repair.at_least, solution.suspects()) == ([], 0, [])


@pytest.mark.parametrize("row", [-1, 2, 10**30])
def test_rows_are_checked(rw, row):
    repair = rw.solve(2, [0, 0], [1, 1], [1, 2]).repair()
    for call in repair.explain, repair.rivals:
        with pytest.raises(IndexError, match="no statement"):
            call(row)


@pytest.mark.parametrize("group", [lambda rw: rw.Int(), lambda rw: rw.Real(0.1)])
def test_no_result_can_spoil_another(rw, group):
    def results(repair):
        arrays = repair.wrong, repair.values, repair.corrected, repair.corrections, repair.unchecked
        others = repair.kept, repair.labels, repair.shares, repair.exact_values
        return [*arrays, *others, repair.rivals(2), repair.witnesses[0]]

    solution = rw.solve(4, [0, 1, 0, 2], [1, 2, 2, 3], [1, 1, 5, 7], group(rw))
    expected = [list(result) for result in results(solution.repair())]
    for result in [*results(solution.repair()), solution.values, solution.verdicts]:
        result[0] = 0 if result[0] else 1
    assert [list(result) for result in results(solution.repair())] == expected


def test_copies_and_pickles(rw):
    repair = rw.solve_keyed(list("ppp"), list("qqq"), [1, 2, 2]).repair()
    for other in pickle.loads(pickle.dumps(repair)), copy.copy(repair), copy.deepcopy(repair):
        assert (other.wrong.tolist(), other.explain(0)) == ([0], [(1, "p", "q", 2)])


def test_threads_may_share_a_repair(rw, in_threads):
    table = planted.integers(planted.grid(12), 0.05)
    alone, shared = (rw.solve(*table.columns).repair() for _ in range(2))

    def ask(repair=shared):
        return [(repair.explain(i), repair.rivals(i).tolist()) for i in repair.wrong]

    assert in_threads(ask, ask, ask) == [ask(alone)] * 3
