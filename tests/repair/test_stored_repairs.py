"""A stored repair keeps its answers, and loading it runs no search."""

import copy
import pickle
import random
from array import array
from fractions import Fraction

import numpy as np
import planted
import pytest
from extreme_repairs import everything_in
from minima import can_all_hold

# Row 1 or row 3 must go, and 5 is a blunder.
ROWS = [(0, 2, -8), (1, 3, -2), (0, 1, -1), (1, 3, -11), (2, 3, 0), (0, 3, 40), (3, 4, 1)]


def loaded(rw, state):
    repair = object.__new__(rw.Repair)
    repair.__setstate__(state)
    return repair


def repair_of(rw, group):
    return rw.solve(5, *zip(*ROWS, strict=True), group).repair()


@pytest.mark.parametrize(
    "solve",
    [
        lambda rw: rw.solve(*planted.integers(planted.grid(5), 0.3, 3).columns, rw.Mod(3)),
        lambda rw: rw.solve(*planted.survey(planted.grid(5), (3, 9), 0.3).columns, rw.Real(1)),
        lambda rw: rw.solve(*planted.tiles(4, 0.2).columns, rw.Vector(2, 0.5)),
        lambda rw: rw.solve(*planted.exchange_rates(0, 10, 30).columns, rw.Ratio(0.001)),
        lambda rw: rw.solve(3, [0, 0, 1, 0], [1, 1, 2, 2], [9, 0.5, 0, 0], rw.Real(1)),
        lambda rw: rw.solve_keyed(["p"] * 3, ["q"] * 3, [9, 5, 5], order=[2, 0, 1]),
        lambda rw: rw.solve(2, [0, 0], [1, 1], [1, 2], rw.Real(1)),
        lambda rw: rw.solve(0, [], [], [], rw.Real(1)),
    ],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_every_answer_is_kept_with_no_search(rw, monkeypatch, solve, is_weighted):
    solution = solve(rw)
    repair = solution.repair(np.resize([1, 2.5], len(solution.verdicts)) if is_weighted else None)
    stored = pickle.dumps(repair)
    monkeypatch.delattr(rw._repair.search, "Search")
    for other in pickle.loads(stored), copy.deepcopy(repair):
        assert everything_in(rw, other) == everything_in(rw, repair)
        assert other.__getstate__()["wrong"] == repair.__getstate__()["wrong"]


def test_the_stored_rows_stand_even_if_a_search_would_choose_others(rw):
    solution = rw.solve(2, [0] * 3, [1] * 3, [9, 5, 5])
    state = {**solution.repair([10, 1, 1]).__getstate__(), "weights": None}
    assert solution.repair().wrong.tolist() == [0]
    assert repr(loaded(rw, state)).startswith("<Repair: 2 of 3 statements wrong, not proved")


def test_a_repair_of_format_2_is_searched_again_and_keeps_its_rivals(rw):
    repair = rw.solve(4, *zip(*ROWS[:5], strict=True), rw.Real(2)).repair()
    state = {**repair.__getstate__(), "format": 2}
    for field in "wrong", "forest_order", "shifts", "seeks_replacements", "weights":
        del state[field]
    old, [row] = loaded(rw, state), repair.wrong
    assert old.wrong.tolist() == [row]
    assert [len(x.rivals(row)) for x in (repair, old, copy.copy(old))] == [1, 0, 0]


@pytest.mark.parametrize("tolerance", [0, 2])
@pytest.mark.parametrize(
    "damage",
    [
        {"wrong": b""},
        {"wrong": [1, 5]},
        {"wrong": b"\1"},
        *({"wrong": array("q", x).tobytes()} for x in ([5], [5, 1], [1, 5, 7], [-2], [1, 5, 6])),
        {"wrong": array("q", range(7)).tobytes()},
        {"forest_order": b""},
        {"forest_order": bytes(28)},
        {"forest_order": 7},
    ],
)
def test_a_state_that_is_no_repair_is_refused(rw, tolerance, damage):
    with pytest.raises(ValueError, match="inconsistent pickled Repair"):
        loaded(rw, {**repair_of(rw, rw.Real(tolerance)).__getstate__(), **damage})


@pytest.mark.parametrize("shifts", [[], [np.nan] * 5, [1e300] * 5, [0, 9, 0, 0, 0]])
def test_shifts_that_do_not_fit_are_refused(rw, shifts):
    state = repair_of(rw, rw.Real(2)).__getstate__()
    with pytest.raises(ValueError, match="inconsistent pickled Repair"):
        loaded(rw, {**state, "shifts": array("d", shifts).tobytes()})


@pytest.mark.parametrize("tolerance", [0, 2])
def test_a_damaged_state_is_refused_or_sound(rw, tolerance):
    state, draws, accepted = repair_of(rw, rw.Real(tolerance)).__getstate__(), random.Random(0), 0
    for _ in range(200):
        damaged = {**state, "d": state["d"][:]}
        damaged["d"][draws.randrange(7)] += draws.choice([0, 0, 1, -3, Fraction(1, 4), 50])
        if draws.random() < 0.3:
            damaged["wrong"] = array("q", sorted(draws.sample(range(7), 2))).tobytes()
        if draws.random() < 0.3:
            damaged["forest_order"] = array("i", draws.sample(range(7), 7)).tobytes()
        try:
            repair = loaded(rw, damaged)
        except ValueError:
            continue
        accepted += 1
        rows = [(a, b, [d]) for (a, b, _), d in zip(ROWS, damaged["d"], strict=True)]
        errors = abs(repair.corrected - np.array(damaged["d"], float))
        assert errors[repair.kept].max() <= tolerance + 1e-9
        for loop in repair.witnesses:
            assert not can_all_hold([rows[row] for row in loop], tolerance)
    assert 20 < accepted < 180
