"""The arguments of `cluster`, and what its result offers."""

import copy
import pickle
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

A, B, SCORES = ["ann", "anne", "ann", "bo"], ["anne", "annie", "annie", "cy"], [0.95, 0.6, 0.1, 0.2]


@pytest.fixture
def found(rw):
    return rw.cluster(A, B, SCORES)


@pytest.mark.parametrize(
    "scores",
    [
        np.array(SCORES, ">f4"),
        pd.Series(SCORES, dtype="Float64"),
        pd.DataFrame({"p": SCORES}),
        pa.chunked_array([SCORES[:1], SCORES[1:]]),
        pa.array([Decimal(str(score)) for score in SCORES]),
        [1, Fraction(3, 5), Decimal("0.1"), False],
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_scores_of_any_numeric_type(rw, scores):
    assert rw.cluster(A, B, scores).overruled.tolist() == [1]


def test_labels_from_a_reviewer(rw):
    assert rw.cluster(A, B, np.array([True, True, False, False])).overruled.tolist() == [1]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"score": [1, 1, None, 1]}, TypeError, "row 2: the score is missing"),
        ({"score": np.array([1, np.nan, 1, 1])}, TypeError, "row 1: the score is missing"),
        ({"score": pd.Series([1, 1, 1, None])}, TypeError, "row 3: the score is missing"),
        ({"score": pa.array([None, 1, 1, 1])}, TypeError, "row 0: the score is missing"),
        ({"score": [1, "0.5", 1, 1]}, TypeError, "row 1: expected a number, not '0.5'"),
        ({"score": np.ones(4, "m8[ns]")}, TypeError, "row 0: expected a number"),
        ({"score": [1, np.complex64(1j), 1, 1]}, TypeError, "row 1: expected a number"),
        ({"score": "p"}, TypeError, "not the text 'p'; .* with a table as data="),
        ({"score": np.ones((4, 2))}, TypeError, "one score a row"),
        ({"score": [1, 1, 10**400, 1]}, ValueError, "row 2: .* too large"),
        ({"score": [1, 1, 17.5, 1]}, ValueError, "row 2: the score 17.5 .* a threshold must be"),
        ({"score": [1, -0.1, 1, 1]}, ValueError, "row 1: .* a threshold must be"),
        ({"score": [1]}, ValueError, "differ in length: 4, 4, 1"),
        ({"score": SCORES, "threshold": np.nan}, ValueError, "must be finite"),
        ({"score": SCORES, "threshold": "0.5"}, TypeError, "real number"),
        ({"threshold": 0.9}, ValueError, "needs a column of scores"),
        ({"neutral": 0}, ValueError, "`neutral` needs a column of scores"),
        ({"score": SCORES, "neutral": np.inf}, ValueError, "`neutral` must be finite"),
        ({"score": SCORES, "neutral": "0"}, TypeError, "real number"),
        ({"score": [1, -3, 1, 1], "neutral": 0}, ValueError, "row 1: .* a threshold must be"),
        ({"apart": (["ann", "zed"], ["bo", "bo"])}, KeyError, "row 1: unknown key 'zed'"),
        ({"apart": (["ann", "bo"], ["bo", "bo"])}, ValueError, "row 1: .* apart from itself"),
        ({"apart": (["ann"], [None])}, TypeError, "row 0: the key is missing"),
        ({"apart": [("ann", "bo"), ("anne", "cy")]}, TypeError, "tuple of two columns"),
        ({"together": [("ann", "bo"), ("anne", "cy")]}, TypeError, "tuple of two columns"),
        ({"together": (["ann"], [None])}, TypeError, "row 0: the key is missing"),
        ({"together": (["ann"], np.array([7]))}, TypeError, "`together` holds numbers where"),
        ({"together": (["ann"], [])}, ValueError, "differ in length"),
        ({"one_per": [1, 2]}, ValueError, "beside `keys`, which was not given"),
        ({"keys": {"ann", "bo"}, "agree": [1, 2]}, TypeError, "a set has no order"),
        ({"keys": ["ann"], "agree": [1, 2]}, ValueError, "differ in length"),
        ({"keys": A, "one_per": [1, 2, 3, 4]}, ValueError, "row 2: .*'ann' is given a second"),
        ({"keys": A, "agree": [None, 1, None, []]}, TypeError, "row 3: unhashable"),
        ({"max_size": 0}, ValueError, "1 or more"),
        ({"max_size": 2.5}, TypeError, "integer"),
    ],
)
def test_bad_arguments(rw, options, error, message):
    with pytest.raises(error, match=message):
        rw.cluster(A, B, **options)


BORN = [date(1990, 1, 1), None, date(1991, 1, 1), None]


@pytest.mark.parametrize(
    "born",
    [
        BORN,
        pa.array(BORN),
        pd.to_datetime(pd.Series(BORN)),
        np.array([1990, np.nan, 1991, np.nan]),
        pa.chunked_array([["1990", None], [], ["1991", None]], pa.string()),
        pd.Series(["1990", None, "1991", None], dtype="category"),
        pd.DataFrame({"year": [1990, 1992, 1991, 1993], "town": ["x", None, "x", None]}),
    ],
    ids=lambda born: type(born).__name__,
)
def test_a_missing_value_restricts_nothing(rw, born):
    chain = {"a": [0, 1, 2, 3], "b": [1, 2, 3, 4], "keys": range(4)}
    assert rw.cluster(**chain, agree=born).labels.tolist() == [0, 0, 1, 1, 1]
    assert rw.cluster(**chain, one_per=born).n_sets == 1


def test_a_key_may_be_listed_twice_with_one_value(rw):
    assert rw.cluster([1], [2], keys=[1, 1, 1, 2], one_per=["x", None, "x", "x"]).n_sets == 2


def test_a_confirmed_pair_outranks_any_score_and_may_name_new_keys(rw):
    together = ["annie", "di", "cy"], ["ann", "eve", "cy"]
    found = rw.cluster(A, B, [0.95, 0.6, 0, 0.2], together=together, apart=(["di"], ["bo"]))
    for same in found, pickle.loads(pickle.dumps(found)):
        assert same.keys == ["ann", "anne", "annie", "bo", "cy", "di", "eve"]
        assert (same.labels.tolist(), same.overruled.tolist()) == ([0, 0, 0, 1, 2, 3, 3], [2])
        assert same.why(2) == ("same", [(None, "ann", "annie", None)])
        assert same.explain("anne", "annie")[0] == (0, "anne", "ann", 0.95)
        assert pa.table(same.by_row)["merged"].to_pylist() == [True, False, False, False]


def test_confirmed_pairs_and_no_rows(rw):
    empty = np.empty(0, np.int64)
    found = rw.cluster(empty, empty, together=(["x"], ["y"]))
    assert pa.table(found).select(["key", "set"]).to_pydict() == {"key": ["x", "y"], "set": [0, 0]}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"apart": (["cy"], ["ann"])}, "'ann' and 'cy' would be in one set, which `apart`"),
        ({"keys": ["ann", "cy"], "one_per": [1, 1]}, "'ann' and 'cy' .* `one_per`"),
        ({"keys": ["ann", "cy"], "agree": [1, 2]}, "'ann' and 'cy' .* `agree`"),
        ({"max_size": 2}, "larger than `max_size`, which is 2"),
    ],
)
def test_confirmed_pairs_that_break_a_rule(rw, rule, message):
    with pytest.raises(ValueError, match=f"row 1: 'bo' and 'cy' cannot be together: .*{message}"):
        rw.cluster(A, B, SCORES, together=(["ann", "bo"], ["bo", "cy"]), **rule)


def test_explain_needs_two_keys_of_one_set(rw, found):
    assert found.explain("bo", "bo") == []
    with pytest.raises(rw.Unrelated, match="'ann' and 'annie' are not in one set"):
        found.explain("ann", "annie")
    with pytest.raises(KeyError, match="zed"):
        found.explain("ann", "zed")


def test_a_pickle_of_format_1_gives_the_reasons_that_it_gave(rw):
    """The fixture holds results at several thresholds, each beside what its `why` said then."""
    fixture = Path(__file__).parents[1] / "fixtures" / "format-1-clusterings.pickle"
    for found, reasons in pickle.loads(fixture.read_bytes()):
        for same in found, pickle.loads(pickle.dumps(found)):
            assert {row: same.why(row) for row in same.overruled.tolist()} == reasons


def test_composite_keys_whose_fields_are_in_another_order_are_refused(rw):
    pairs = pd.DataFrame({"s": [1, 1], "i": [7, 8], "j": [8, 9]})
    right = pd.DataFrame({"s": [1], "i": [7]})
    wrong = right[["i", "s"]]
    for options in [
        {"keys": wrong, "one_per": wrong["s"]},
        {"together": (right, wrong)},
        {"apart": (wrong, right)},
    ]:
        with pytest.raises(ValueError, match="fields are matched by place"):
            rw.cluster(["s", "i"], ["s", "j"], data=pairs, **options)
    found = rw.cluster(["s", "i"], ["s", "j"], data=pairs, keys=right, one_per=right["s"])
    with pytest.raises(ValueError, match="fields are matched by place"):
        found.stable_ids(wrong, [0], 1)


def test_by_row(rw, found):
    expected = {"row": [0, 1, 2, 3], "a": A, "b": B, "score": SCORES}
    expected |= {"together": [True, False, False, False], "overruled": [False, True, False, False]}
    expected |= {"merged": [True, False, False, False]}
    for table in found.by_row, pickle.loads(pickle.dumps(found.by_row)):
        pa.table(table).validate(full=True)
        assert (pa.table(table).to_pydict(), len(table)) == (expected, 4)
    assert pa.table(rw.cluster(A, B).by_row)["score"].to_pylist() == [None] * 4


def test_nothing(rw):
    empty = np.empty(0, np.int64)
    for found in rw.cluster(empty, empty, []), rw.cluster([], [], keys=[1], one_per=[2]):
        found = pickle.loads(pickle.dumps(found))
        assert (found.overruled.size, pa.table(found.by_row).shape) == (0, (0, 7))
        assert pa.table(found.by_row)["a"].type == pa.int64()
        assert "0 of 0 rows overruled" in found._repr_html_()


@pytest.mark.parametrize(
    ("options", "remark"),
    [
        ({"score": SCORES}, ""),
        ({"score": SCORES, "threshold": 0.1}, 'no row says "differ", so this is single linkage'),
        ({}, 'no row says "differ", so this is single linkage'),
        ({"max_size": 3}, 'no row says "differ", so this is single linkage'),
        ({"max_size": 2}, ""),
        ({"together": (["ann"], ["bo"])}, ""),
        ({"score": SCORES, "threshold": 95}, 'no row says "same"'),
    ],
)
def test_the_repr_says_if_all_rows_say_one_thing(rw, options, remark):
    found = rw.cluster(A, B, **options)
    for same in found, pickle.loads(pickle.dumps(found)):
        assert repr(same)[:-1].partition("; ")[2] == remark
        assert ("single linkage" in same._repr_html_()) == ("single linkage" in remark)
    assert repr(rw.cluster([], [], [])) == "<Clustering: 0 keys, 0 sets, 0 of 0 rows overruled>"


def test_a_pickle_keeps_its_order_of_confidence(rw):
    """A state with no `neutral` was judged about its threshold, if a score lay outside 0..1."""
    found = rw.cluster([1, 2, 3], [1, 4, 5], [0.3, 0.9, -1], threshold=0.8, max_size=1)
    in_order = rw._clustering.cluster.most_confident_overruled
    assert in_order(pickle.loads(pickle.dumps(found))).tolist() == [1, 0]
    found.__setstate__({k: v for k, v in found.__getstate__().items() if k != "neutral"})
    assert in_order(pickle.loads(pickle.dumps(found))).tolist() == [0, 1]


def test_why_is_only_for_overruled_rows(found):
    for row, error in (0, ValueError), (3, ValueError), (4, IndexError), (-1, IndexError):
        with pytest.raises(error, match=f"row {row}"):
            found.why(row)


def test_it_keeps_its_own_copy_and_pickles(rw):
    scores = np.array(SCORES)
    found = rw.cluster(A, B, scores)
    scores[:] = found.overruled[:] = found.labels[:] = 0
    for same in found, copy.copy(found), pickle.loads(pickle.dumps(found)):
        assert isinstance(same, rw.Components)
        assert repr(same) == "<Clustering: 5 keys, 4 sets, 1 of 4 rows overruled>"
        assert same.why(1) == ("differ", [(0, "anne", "ann", 0.95), (2, "ann", "annie", 0.1)])
        assert pa.table(same)["set"].to_pylist() == [0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    "damage",
    [
        {"keys": ["ann"]},
        {"scores": b""},
        {"together": np.array([0, 5], "<i4").tobytes()},
        {"turns": np.array([4], "<i4").tobytes()},
        {"a": np.array([0, 1, 0, 9], "<i4").tobytes()},
        {"objections": np.array([4, 2, 0, 2], "<i4").tobytes()},
        {"objections": np.array([1, -9, 0, 2], "<i4").tobytes()},
        {"objections": np.array([1, 2, 0, 5], "<i4").tobytes()},
    ],
)
def test_a_damaged_pickle(found, damage):
    with pytest.raises(ValueError, match="inconsistent pickled Clustering"):
        found.__setstate__({**found.__getstate__(), **damage})


def test_a_notebook_shows_the_most_confident_overruled_rows_as_text(rw):
    keys = [f"<b>{number}</b>" for number in range(12)]
    html = rw.cluster(keys, keys, np.linspace(0.4, 0, 12))._repr_html_()
    assert "<b>" not in html and "12 of 12 rows overruled" in html and "and 2 more" in html
    assert html.index("&lt;b&gt;11&lt;") < html.index("&lt;b&gt;2&lt;")
    assert "&lt;b&gt;1&lt;" not in html
