import pickle
import random
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import Model
from sample_groups import GROUPS, plain

N = 8


@pytest.mark.slow
@pytest.mark.parametrize("name", GROUPS)
@settings(max_examples=30)
@given(draws=st.data())
def test_agrees_with_the_model(rw, name, draws):
    make_group, arithmetic, values = GROUPS[name]
    element = st.integers(0, N - 1)
    rows = draws.draw(st.lists(st.tuples(element, element, values), min_size=4, max_size=14))
    order = draws.draw(st.permutations(range(len(rows))))
    model = Model(N, arithmetic)
    verdicts = {row: model.relate(*rows[row]) for row in order}
    solution = rw.solve(N, *zip(*rows, strict=True), make_group(rw), order=order)

    conflicts = sorted(row for row in order if not verdicts[row])
    assert dict(enumerate(solution.verdicts.tolist())) == verdicts
    assert solution.conflicts.tolist() == conflicts
    assert plain(solution.values) == model.values()
    assert [
        np.flatnonzero(solution.labels == label).tolist() for label in range(len(model.sets()))
    ] == model.sets()
    spoiled = {rows[row][0] for row in conflicts}
    assert solution.consistent.tolist() == [spoiled.isdisjoint(each) for each in model.sets()]
    residuals = [arithmetic.combine(arithmetic.invert(model.diff(a, b)), d) for a, b, d in rows]
    assert plain(solution.residuals) == residuals

    for row, (a, b, _) in enumerate(rows):
        chain = [(order[taken], *step) for taken, *step in model.chain(a, b)]
        assert solution.explain(row) == chain


@pytest.mark.parametrize("seed", range(5))
def test_chains_in_larger_forests(rw, seed):
    a, b, d = np.random.default_rng(seed).integers(0, [[300], [300], [2]], (3, 320))
    solution, recorded = (
        rw.solve(300, a, b, d, rw.Mod(2)),
        rw.Relations(300, rw.Mod(2), record=True),
    )
    recorded.relate_many(a, b, d)
    for row in range(len(a)):
        assert solution.explain(row) == recorded.explain(a[row], b[row])


@given(loops=st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=1, max_size=5))
def test_residual_rank(rw, loops):
    ends = [1] * len(loops)
    solution = rw.solve(2, ends, ends, np.array(loops), rw.Vector(3))
    assert solution.residual_rank.tolist() == [0, np.linalg.matrix_rank(loops)]


def test_residual_rank_is_exact(rw):
    nearly_parallel = [(10**20, 10**20 + 1), (10**20 + 1, 10**20 + 2)]
    assert rw.solve(1, [0, 0], [0, 0], nearly_parallel, rw.Vector(2)).residual_rank.tolist() == [2]
    assert rw.solve(2, [0], [0], [4]).residual_rank.tolist() == [1, 0]
    with pytest.raises(TypeError, match="Int or Vector"):
        _ = rw.solve(1, [], [], [], rw.Mod(2)).residual_rank


def test_keys_are_in_order_of_first_appearance_whatever_the_order(rw):
    solution = rw.solve_keyed(list("pqp"), list("qrr"), [1, 1, 5], order=[2, 1, 0])
    assert (solution.keys, solution.values.tolist()) == (list("pqr"), [0, 4, 5])
    assert solution.explain(0) == [(2, "p", "r", 5), (1, "r", "q", -1)]


@pytest.mark.parametrize("order", [[0], [0, 0], [1, 2], [-1, 0], [0, 1, 2], [0, 10**30]])
def test_order_must_be_a_permutation(rw, order):
    with pytest.raises(ValueError, match="permutation"):
        rw.solve(2, [0, 0], [1, 1], [1, 1], order=order)


def test_the_columns_may_change_afterwards(rw):
    columns = np.array([[0, 0], [1, 1], [1, 3]], np.int32)
    solution = rw.solve(2, *columns)
    columns[:] = 0
    assert (solution.residuals.tolist(), solution.explain(1)) == ([0, 2], [(0, 0, 1, 1)])
    for row in -1, 2:
        with pytest.raises(IndexError):
            solution.explain(row)


def outcome(solve, columns):
    """All that a solution says, or else its error. The lists are emptied before it is asked."""
    try:
        solution = solve(*columns)
    except (TypeError, ValueError, IndexError) as error:
        return type(error), str(error)
    for column in columns:
        if isinstance(column, list):
            column.clear()
    names = "verdicts", "conflicts", "labels", "values", "residuals", "elements", "consistent"
    arrays = [(x.dtype, x.tolist()) for x in map(solution.__getattribute__, names)]
    chains = [solution.explain(row) for row in range(len(solution.verdicts))]
    state = pickle.loads(pickle.dumps(solution)).__getstate__()
    return arrays, chains, repr(solution.keys), solution.suspects(), {**state, "group": None}


@pytest.mark.slow
@pytest.mark.parametrize("is_keyed", [False, True])
def test_short_lists_give_what_any_other_container_gives(rw, is_keyed):
    unusual = [None, True, -1, N, 2**32, 2**63 - 1, -(2**63), 2**63, 1.0, "1", (1, "x"), [1]]
    errors = 0
    for seed in range(200):
        draws = random.Random(seed)
        group = draws.choice([rw.Int(), rw.Mod(3), rw.Mod(2**63 + 1), rw.Xor(), rw.Real()])
        spell = draws.choice([int, str, lambda x: (x, "y")]) if is_keyed else int
        rows = draws.randrange(10)
        columns = [[spell(draws.randrange(N)) for _ in range(rows)] for _ in "ab"]
        columns.append([draws.choice([0, 1, 2, -4, 2**62]) for _ in range(rows)])
        for _ in range(draws.choice([0, 0, 1, 2]) if rows else 0):
            draws.choice(columns)[draws.randrange(rows)] = draws.choice(unusual)
        if draws.random() < 0.05:
            draws.choice(columns).append(0)

        def solve(*columns, group=group):
            return rw.solve_keyed(*columns, group) if is_keyed else rw.solve(N, *columns, group)

        expected = outcome(solve, list(map(deque, columns)))
        assert outcome(solve, [draws.choice([list, tuple])(x) for x in columns]) == expected
        errors += isinstance(expected[0], type)
    assert 20 < errors < 140
