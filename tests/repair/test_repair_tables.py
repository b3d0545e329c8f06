"""`by_row`, `by_key`, and what a notebook shows."""

import pickle
import re
from fractions import Fraction

import pyarrow as pa
import pytest
from sample_groups import GROUPS, shuffles

A, B, D = list("AAABBCDEDF"), list("BCDCDDEFFG"), [9, 8, 3, 3, -2, -5, 4, 2, 7, 1]


def test_by_row_and_by_key(rw):
    repair = rw.solve_keyed([*A, "x"], [*B, "y"], [*D, 6]).repair()
    assert pa.table(repair.by_row).to_pydict() == {
        "row": list(range(11)),
        "a": [*A, "x"],
        "b": [*B, "y"],
        "d": [*D, 6],
        "corrected": [5, 8, 3, 3, -2, -5, 4, 2, 6, 1, 6],
        "status": ["wrong", *["confirmed"] * 5, "rival", "rival", "wrong", *["unchecked"] * 2],
    }
    expected = {"key": list("ABCDEFGxy"), "set": [0] * 7 + [1] * 2}
    assert (repair.keys, repair.labels.tolist()) == tuple(expected.values())
    for table in repair.by_key, pickle.loads(pickle.dumps(repair.by_key)):
        assert pa.table(table).to_pydict() == {**expected, "value": [0, 5, 8, 3, 7, 9, 10, 0, 6]}


def test_numbered_elements_are_their_own_keys(rw):
    repair = rw.solve(3, [2], [0], [(1.5, 2)], rw.Vector(2, 0.1)).repair()
    assert repair.keys is None
    assert pa.table(repair.by_row).select(["a", "b", "d"]).to_pylist() == [
        {"a": 2, "b": 0, "d": [1.5, 2]}
    ]
    assert pa.table(repair.by_key)["value"].to_pylist() == [[0, 0], [0, 0], [-1.5, -2]]


def test_composite_keys_keep_their_names_and_no_keys_their_type(rw):
    ends = pa.StructArray.from_arrays([["n", "n"], [1, 2]], ["site", "peg"])
    for rows in 1, 0:
        repair = rw.solve_keyed(ends[:rows], ends[1 : 1 + rows], [4] * rows).repair()
        for each in repair, pickle.loads(pickle.dumps(repair)):
            assert [field.name for field in pa.table(each.by_key)["key"].type] == ["site", "peg"]


@pytest.mark.parametrize(
    ("group", "d", "exported"),
    [
        (lambda rw: rw.Ratio(), Fraction(1, 3), 1 / 3),
        (lambda rw: rw.Real(), "0.1", 0.1),
        (lambda rw: rw.Real(), 10**400, str(10**400)),
        (lambda rw: rw.Int(), 10**30, 10**30),
        (lambda rw: rw.Int(), 10**40, str(10**40)),
        (lambda rw: rw.Xor(), 2**64 - 1, 2**64 - 1),
        (shuffles, (1, 0, 2), {"f0": 1, "f1": 0, "f2": 2}),
    ],
    ids=lambda value: str(value)[:12],
)
def test_values_that_no_plain_array_holds(rw, group, d, exported):
    assert (
        pa.table(rw.solve(2, [0], [1], [d], group(rw)).repair().by_row)["d"][0].as_py() == exported
    )


@pytest.mark.parametrize("name", GROUPS)
def test_every_group_exports(rw, name):
    make_group, arithmetic, _ = GROUPS[name]
    repair = rw.solve(2, [0], [1], [arithmetic.identity], make_group(rw)).repair()
    (row,), (_, key) = pa.table(repair.by_row).to_pylist(), pa.table(repair.by_key).to_pylist()
    assert row["d"] == row["corrected"] == key["value"]


def shown_rows(repair):
    return list(map(int, re.findall(r"<tr><td>(\d+)</td>", repair._repr_html_())))


def test_a_notebook_shows_the_worst_rows_first(rw):
    d = [0] * 20 + list(range(10, 130, 10))
    solution = rw.solve(2, [0] * 32, [1] * 32, d, rw.Real(1))
    assert shown_rows(solution.repair()) == list(range(31, 21, -1))
    assert "12 of 32 statements wrong" in solution.repair()._repr_html_()
    assert "and 2 more" in solution.repair()._repr_html_()
    assert shown_rows(solution.repair([1] * 20 + [2] + [1] * 11))[:2] == [20, 31]
    assert shown_rows(rw.solve(2, [0], [1], [1]).repair()) == []


def test_users_text_stays_text(rw):
    page = rw.solve_keyed(["<script>"] * 2, ["a&b"] * 2, [1, 2]).repair()._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page and "a&amp;b" in page
