"""What a search found, as fields of a `Repair`'s pickle, so that loading need not search.

The wrong rows alone would not give the same values, witnesses and rivals again. So the whole
`Assignment` is stored: the order that grew its forest, which loading replays, and its shifts.
Every kept row is then checked, and the proof is worked out anew, so neither rests on the state.
"""

from dataclasses import replace
from typing import Any

from .._base.lazy import np
from .._base.pickles import expect, pack, unpack
from .._graphs.forests import spanning_rows
from .problem import ROUNDING, Assignment, Problem, within
from .search import cheaper_start
from .statements import permutation

_LARGEST_SHIFT = 2.0**32  # tolerances. No chain has as much slack, and floats resolve `ROUNDING`.


def export(found: Assignment) -> dict[str, Any]:
    """Give the fields that `restored` reads."""
    return {
        "wrong": pack("q", np.flatnonzero(~found.kept).astype(np.int64)),
        "forest_order": None if found.order is None else pack("i", found.order),
        "shifts": pack("d", found.shifts.ravel()),
    }


def restored(problem: Problem, state: dict[str, Any]) -> Assignment:
    """Replay the stored assignment. Raises `ValueError` unless it is a repair of these rows."""
    given, order = problem.given, state["forest_order"]
    if order is None:
        found = cheaper_start(problem)
    else:
        found = Assignment.judged_in(problem, permutation(unpack("i", order), len(given.a)))
    wrong = np.array(unpack("q", state["wrong"]), np.int64)
    if problem.has_tolerance:
        shifts = np.array(unpack("d", state["shifts"])).reshape(found.shifts.shape)
        expect((np.abs(shifts) < _LARGEST_SHIFT).all(), "a shift is out of range")
        found = replace(found, shifts=shifts, kept=~np.isin(np.arange(len(given.a)), wrong))
        holds = within(found.errors(), problem.model.bounds(ROUNDING))
        expect(holds[found.kept].all(), "a kept row does not hold")
        forest = spanning_rows(given.n, given.a, given.b, np.flatnonzero(found.kept))
        expect(len(forest) == given.n - len(problem.set_sizes), "the kept rows split a set")
    expect(np.array_equal(np.flatnonzero(~found.kept), wrong), "other rows are wrong")
    expect(found.cost <= problem.cost(given.verdicts > 0), "it costs more than the conflicts")
    return found
