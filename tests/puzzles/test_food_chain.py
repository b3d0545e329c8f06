import pickle
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import lying_rows

SAMPLE = [(1, 101, 1), (2, 1, 2), (2, 2, 3), (2, 3, 3), (1, 1, 3), (2, 3, 1), (1, 5, 5)]
STATEMENTS = st.lists(
    st.tuples(st.integers(1, 2), st.integers(1, 6), st.integers(1, 6)), max_size=20
)


@given(n=st.integers(0, 5), statements=STATEMENTS)
def test_agrees_with_trying_every_assignment(rw, n, statements):
    expected = lying_rows(n, statements)
    found = list(rw.food_chain.lies(n, statements))
    assert [lie.row for lie in found] == expected
    assert rw.food_chain.count_lies(n, statements) == len(expected)
    assert rw.food_chain.count_lies(n, np.array(statements)) == len(expected)
    for lie in found:
        assert bool(lie.because) == (lie.reason == "contradiction")
        assert not set(lie.because) & set(expected)
        chain = [statements[row] for row in lie.because]
        assert lying_rows(n, [*chain, statements[lie.row]]) == [len(chain)]
        if chain:
            _, here, goal = statements[lie.row]
            for _, x, y in chain:
                assert here in (x, y)
                here = x + y - here
            assert here == goal


def test_reasons_in_order(rw):
    found = list(rw.food_chain.lies(100, [*SAMPLE, (2, 101, 101)]))
    assert found == [
        (0, "no such animal"),
        (3, "eats itself"),
        (4, "contradiction"),
        (7, "no such animal"),
    ]
    assert pickle.loads(pickle.dumps(found[2])).because == [1, 2]


def refilled(rows):
    row = []
    for values in rows:
        row[:] = values
        yield row


@pytest.mark.parametrize(
    "form",
    [
        iter,
        refilled,
        lambda rows: [iter(row) for row in rows],
        lambda rows: list(np.array(rows)),
        lambda rows: np.array(rows, ">u2"),
        lambda rows: np.array(rows, np.int32, order="F"),
        lambda rows: np.array(rows, object),
    ],
)
def test_any_form_of_statements(rw, form):
    assert rw.food_chain.count_lies(100, form(SAMPLE)) == 3


@pytest.mark.parametrize("animal", [4294967297, 3000000000, 2**64 - 1, 10**30])
def test_an_animal_above_n_is_a_lie_however_large(rw, animal):
    assert rw.food_chain.count_lies(3, [(1, animal, 1)]) == 1
    assert rw.food_chain.count_lies(3, np.array([(1, 1, min(animal, 2**64 - 1))], np.uint64)) == 1


@pytest.mark.parametrize(
    ("row", "error", "message"),
    [
        ((1, 0, 1), ValueError, "numbered from 1"),
        ((1, 9, -(10**30)), ValueError, "numbered from 1"),
        ((3, 1, 2), ValueError, "1 or 2"),
        ((1, 2), ValueError, "three numbers"),
        ((1, 1.0, 2), TypeError, "float"),
        (5, TypeError, "int"),
    ],
)
def test_the_first_bad_row_is_named(rw, row, error, message):
    with pytest.raises(error, match=f"row 20000: .*{message}"):
        rw.food_chain.count_lies(3, [(1, 1, 1)] * 20000 + [row, None])


def test_bad_arrays_and_counts(rw):
    count_lies = rw.food_chain.count_lies
    with pytest.raises(TypeError, match="integers"):
        count_lies(3, np.ones((2, 3)))
    with pytest.raises(TypeError, match="row 1"):
        count_lies(3, np.ma.array([[1, 1, 1]] * 2, mask=[[0, 0, 0], [0, 1, 0]]))
    with pytest.raises(ValueError, match="shape"):
        count_lies(3, np.ones((3, 2), int))
    for n in -1, 2**31:
        with pytest.raises(ValueError, match="number of animals"):
            rw.food_chain.lies(n, [])


def test_the_most_animals_cost_only_those_named(rw):
    n = 2**31 - 1
    [lie] = rw.food_chain.lies(n, [(2, 1, n), (2, n, 77), (1, 77, 1)])
    assert (lie.row, lie.because) == (2, [1, 0])


@pytest.mark.slow
def test_more_statements_than_expected_among_many_animals(rw):
    n, draws = 5_000_000, np.random.default_rng(0)
    table = np.column_stack([draws.integers(1, 3, 120_000), draws.integers(1, 10**5, (120_000, 2))])
    rows = (table * [1, 50, 50]).tolist()
    expected = list(rw.food_chain.lies(10**5, table))
    assert rw.food_chain.count_lies(n, (row for row in rows)) == len(expected)
    found = list(rw.food_chain.lies(n, (row for row in rows)))
    assert found == expected
    assert [lie.because for lie in found[::5000]] == [lie.because for lie in expected[::5000]]


@pytest.mark.parametrize("columns", [[0, 1, 2], [0, 2, 1]])
@pytest.mark.slow
def test_a_chain_of_a_million(rw, columns):
    animals = np.arange(1, 10**6)
    chain = np.column_stack([np.full_like(animals, 2), animals, animals + 1])[:, columns]
    assert rw.food_chain.count_lies(10**6, chain) == 0


def test_a_short_list_or_array_gives_what_an_iterator_does(rw):
    def outcome(n, statements):
        try:
            return rw.food_chain.count_lies(n, statements)
        except (TypeError, ValueError) as error:
            return type(error), str(error)

    draws, kinds = Random(0), set()
    for _ in range(400):
        n = draws.randrange(8)
        rows = [
            [draws.randint(1, 2), draws.randint(1, n + 1), draws.randint(1, n + 1)]
            for _ in range(draws.randrange(1, 40))
        ]
        assert outcome(n, np.array(rows)) == outcome(n, iter(rows))
        if draws.random() < 0.5:
            odd = [0, -(2**63), 3, 2**63 - 1, 2**64, True, 1.0, None, np.int8(1)]
            draws.choice(rows)[draws.randrange(3)] = draws.choice(odd)
        expected = outcome(n, iter(rows))
        assert outcome(n, rows) == outcome(n, tuple(map(tuple, rows))) == expected
        kinds.add(type(expected))
    assert kinds == {int, tuple}
