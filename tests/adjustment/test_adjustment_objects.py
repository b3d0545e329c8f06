"""The arguments of `adjust`, and what its result offers."""

import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from limits import duckdb, needs_duckdb

FIXTURES = Path(__file__).parents[1] / "fixtures"
A, B, D = list("ppppqrx"), list("qqqrrsy"), [1.0, 1.02, 9.0, 2.0, 1.0, 5.0, 7.0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        *(
            ({"sigma": [1, 1, bad, 1, 1, 1, 1]}, ValueError, "row 2: the sigma must be positive")
            for bad in (0, -1, np.inf)
        ),
        ({"sigma": pd.Series([1, None, 1, 1, 1, 1, 1])}, TypeError, "row 1: the sigma is missing"),
        ({"d": [*D[:6], None], "sigma": [None] + [1] * 6}, TypeError, "row 0: the sigma is"),
        ({"d": [1, None, *D[2:]], "sigma": [1] * 6 + [0]}, TypeError, "row 1: the value is"),
        ({"d": [1, np.inf, *D[2:6], None]}, ValueError, "row 1: d must be finite"),
        ({"d": [(1, 2), (1, None), *[(None, 2)] * 5]}, TypeError, "row 1: the value is"),
        ({"d": [(1, 2), (1, "2"), *[(1,)] * 5]}, TypeError, "row 1: expected a number"),
        ({"sigma": [1e-9, 1, 2, 1, 1, 1, 1]}, ValueError, "row 2: .* times that of row 0"),
        ({"sigma": 0}, ValueError, "sigma must be positive"),
        ({"sigma": np.nan}, ValueError, "sigma must be positive"),
        ({"sigma": [1]}, ValueError, "differ in length"),
        ({"d": [*D[:6], np.inf]}, ValueError, "row 6: d must be finite"),
        ({"d": [*D[:6], None]}, TypeError, "row 6: the value is missing"),
        ({"d": [*D[:6], "7"]}, TypeError, "row 6: expected a number"),
        ({"d": [(1, 2)] * 6 + [(1,)]}, ValueError, "row 6: expected 2 coordinates"),
        ({"d": np.ones((7, 0))}, ValueError, "no coordinates"),
        ({"d": D[:3]}, ValueError, "differ in length"),
        ({"fixed": {"z": 1}}, KeyError, "'z'"),
        ({"fixed": {"p": np.inf}}, ValueError, "'p' must be a finite number"),
        ({"fixed": {"p": (1, 2)}}, ValueError, "'p' must be a finite number"),
        ({"fixed": {"p": None}}, TypeError, "fixed value of 'p' must be one number"),
        ({"fixed": pd.DataFrame([[1, 2]])}, TypeError, "map keys to values"),
        ({"sigma": 1e-200}, ValueError, "between 1e-150"),
        ({"period": "360"}, TypeError, "period must be one number"),
        ({"significance": None}, TypeError, "significance must be one number"),
        ({"d": [(1, 2)] * 6 + [None]}, TypeError, "row 6: the value is missing"),
        ({"fixed": pd.Series([1, 2], ["p", "p"])}, ValueError, "fixed at two values"),
        ({"fixed": ["p"]}, TypeError, "map keys to values"),
        ({"period": 0}, ValueError, "period"),
        ({"significance": 1}, ValueError, "significance"),
        ({"significance": -0.1}, ValueError, "significance"),
        ({"d": None}, TypeError, "d must be a column"),
        ({"sigma": 1j}, TypeError, "sigma must be one number"),
        ({"period": 10**400}, ValueError, "period is too large"),
        ({"d": [1.7e18] * 7, "sigma": 1}, ValueError, "row 0: d is a float in steps of 256"),
        ({"d": np.float32(D) + 1000, "sigma": 1e-5}, ValueError, "cannot show a sigma of 1e-05"),
        ({"d": [*D[:6], 1e20], "sigma": 1}, ValueError, "row 6: d is a float in steps"),
        ({"fixed": {"p": 1e20, "s": 1e20}, "sigma": 1}, ValueError, "value of 'p' is a float in"),
    ],
)
def test_bad_arguments(rw, options, error, message):
    with pytest.raises(error, match=message):
        rw.adjust(A, B, **{"d": D} | options)


@pytest.mark.parametrize(
    "options",
    [{"sigma": -1}, {"period": 0}, {"significance": 2}, {"fixed": [1]}, {"fixed": {"p": "1"}}],
)
def test_bad_options_are_refused_before_a_row_is_read(rw, options):
    a = iter(A)
    with pytest.raises((TypeError, ValueError)):
        rw.adjust(a, B, D, **options)
    assert list(a) == A


def test_a_huge_float_is_the_blunder_among_its_rivals(rw):
    for d in [9.9e37, 1.0, 2.0], [1.0, 2.0, 9.9e37]:
        assert rw.adjust([0, 1, 0], [1, 2, 2], d, 0.1).wrong.tolist() == [np.argmax(d)]


def test_differences_between_sets(rw):
    with pytest.raises(rw.Unrelated, match="'p' to 'y'"):
        rw.adjust(A, B, D, 0.02, fixed={"s": 7}).difference("p", "y")
    found = rw.adjust(A, B, D, 0.02, fixed={"s": 7, "x": 100})
    assert found.difference("r", "y") == pytest.approx((105, 0.02 * 2**0.5))
    assert (found.difference("s", "x"), found.difference("q", "q")) == ((93, 0), (0, 0))
    with pytest.raises(KeyError):
        found.difference("p", "z")
    turned = rw.adjust([0], [1], [(350, 5)], 2, period=360).difference(1, 0)
    assert np.array(turned).tolist() == [[10, 355], [2, 2]]


def test_a_tied_vote_survives_a_pickle(rw):
    found = pickle.loads(pickle.dumps(rw.adjust([0] * 4, [1] * 4, [1, 1.1, 21, 21.1], 0.1)))
    assert found.rivals(found.wrong[0]).tolist() == np.flatnonzero(found.kept).tolist()


def test_pickles_of_format_1_keep_their_answers(rw):
    """Each was stored beside what it said then, which today's rules would not say."""
    stored = pickle.loads((FIXTURES / "format-1-adjustments.pickle").read_bytes())
    for old, answers in stored:
        for found in old, pickle.loads(pickle.dumps(old)):
            for name in "wrong", "values", "errors", "scores", "residuals", "corrected", "scale":
                np.testing.assert_array_equal(getattr(found, name), answers[name])
            assert pa.table(found.by_row)["status"].to_pylist() == answers["statuses"]
            assert np.nansum(found.redundancy) * found.values[0].size == pytest.approx(found.dof)
            assert found.difference(*found.keys[:2])[1] == pytest.approx(found.errors[1])
    assert [(found.passed, found.dof) for found, _ in stored] == [
        *[(False, 2), (True, 1), (True, 0), (True, 4), (True, 2)]
    ]


def test_results_stored_without_the_later_fields_keep_their_answers(rw):
    found = rw.adjust(list("ABA"), list("BCC"), [1, 1, 7], 0.001, fixed={"A": 0})
    state = found.__getstate__() | {"format": 2, "failed": b""}
    del state["implied"], state["set_scales_of_all_rows"]
    found.__setstate__(state)
    for same in found, pickle.loads(pickle.dumps(found)):
        assert (repr(same), same.doubtful_fixed) == ("<Adjustment: 1 of 3 rows wrong, scale 1>", {})


@needs_duckdb
def test_from_a_query_of_decimals(rw):
    rows = "(1, 2, 0.10, 5.0, 0.5), (2, 3, 0.20, 1.0, 0.5), (1, 3, 0.33, 6.0, 0.5)"
    query = duckdb.sql(f"from (values {rows}) t(a, b, dx, dy, error)")
    for sigma in "error", 0.5, Decimal("0.5"):
        found = rw.adjust("a", "b", ["dx", "dy"], sigma, fixed={1: (0, 10)}, data=query)
        assert found.values == pytest.approx(np.array([[0, 10], [0.11, 15], [0.32, 16]]))
    assert pa.table(found.by_key)["value"].to_pylist()[0] == [0, 10]


def test_tables_and_pickles(rw):
    found = rw.adjust(A, B, D, 0.02, fixed={"s": 7})
    found.values[:] = found.scores[:] = found.kept[:] = 0
    for same in found, pickle.loads(pickle.dumps(found)):
        rows, keys = pa.table(same.by_row).to_pydict(), pa.table(same.by_key).to_pydict()
        assert " ".join(rows) == "row a b d corrected status residual score redundancy"
        assert rows["redundancy"] == pytest.approx([0.6, 0.6, np.nan, 0.4, 0.4, 0, 0], nan_ok=True)
        assert (same.passed, same.dof, len(same.by_set)) == (True, 2, 2)
        assert same.difference("r", "s") == pytest.approx((5, 0.02))
        assert rows["status"] == [
            *["confirmed"] * 2,
            "wrong",
            *["confirmed"] * 2,
            *["unchecked"] * 2,
        ]
        assert (rows["a"], rows["d"], rows["score"][2] > 100) == (A, D, True)
        assert (list(keys), keys["set"]) == (["key", "set", "value", "error"], [0, 0, 0, 0, 1, 1])
        assert keys["value"] == pytest.approx([-0.004, 1.004, 2, 7, 0, 7])
        assert repr(same) == "<Adjustment: 1 of 7 rows wrong, scale 0.548>"
        assert same.rivals(2).size == 0
    with pytest.raises(ValueError, match="inconsistent pickled Adjustment"):
        found.__setstate__({**found.__getstate__(), "errors": b""})
    with pytest.raises(IndexError):
        found.rivals(7)


def test_no_loop_and_nothing(rw):
    found = rw.adjust([1, 2], [2, 3], [5, 6], [3, 4])
    assert (found.values.tolist(), found.errors.tolist(), found.scale) == ([0, 5, 11], [0, 3, 5], 1)
    for found in rw.adjust([], [], []), rw.adjust([], [], np.empty((0, 2)), []):
        same = pickle.loads(pickle.dumps(found))
        assert (same.keys, same.wrong.size, same.scale, len(pa.table(same.by_row))) == ([], 0, 1, 0)


def test_a_notebook_shows_the_wrong_rows_as_text(rw):
    html = rw.adjust(["<i>"] * 3, ["q"] * 3, [1, 1, 9], 0.1)._repr_html_()
    assert ("<i>" in html, html.count("&lt;i&gt;"), "1 of 3 rows wrong" in html) == (False, 1, True)


@pytest.mark.slow
def test_plots(rw):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    found, (left, right) = rw.adjust(A, B, D, 0.02, fixed={"s": 7}), figure.subplots(1, 2)
    assert found.plot(ax=left) is left
    assert [sum(bar.get_height() for bar in bars) for bars in left.containers] == [4, 1]
    positions = {key: (place, place**2) for place, key in enumerate("pqrsxy")}
    drawn = {lines.get_label(): lines for lines in found.plot(positions, right).collections}
    assert drawn["wrong"].get_segments()[0].tolist() == [[0, 0], [1, 1]]
    assert sorted(drawn) == ["confirmed", "fixed", "unchecked", "wrong"]
    with pytest.raises(KeyError, match="'q' has no position"):
        found.plot({"p": (0, 0)})


def test_without_scipy_or_matplotlib(rw, python):
    stored = pickle.dumps(rw.adjust(A, B, D, 0.02))
    program = f"""
import pickle, sys
sys.modules["scipy"] = sys.modules["matplotlib"] = None
from rootward import *
found = pickle.loads({stored!r})
print(found.wrong, len(found.by_row))
old = pickle.loads({(FIXTURES / "format-1-adjustments.pickle").read_bytes()!r})[3][0]
print(old.wrong, len(old.by_row))
for call in lambda: adjust([1], [2], [3]), found.plot:
    try:
        call()
    except ImportError as error:
        print(error)
"""
    assert python(program).splitlines() == [
        "[2] 7",
        "[8 9] 10",
        'adjust() needs SciPy: in a clone of rootward, run pip install ".[adjust]"',
        "plot() needs matplotlib: pip install matplotlib",
    ]
