"""Apart from the other libraries, as polars has no build for free-threaded Python."""

import pytest

pl = pytest.importorskip("polars")


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt8, pl.Int128])
def test_columns(rw, dtype):
    columns = [pl.Series(values, dtype=dtype) for values in ([0, 1], [1, 2], [4, 5])]
    assert rw.solve(3, *columns).values.tolist() == [0, 4, 9]
    assert rw.solve_keyed(*columns).keys == [0, 1, 2]
    assert rw.rationals.closest_many(pl.Series([0.75]))[1].tolist() == [4]


def test_nulls_are_named_by_row(rw):
    for column in pl.Series([0, None]), pl.Series(["a", None]):
        with pytest.raises(TypeError, match="row 1"):
            rw.solve_keyed(column, column, [0, 0])
    with pytest.raises(TypeError, match="row 1"):
        rw.food_chain.count_lies(3, pl.DataFrame({"kind": [1, 1], "x": [1, None], "y": [1, 1]}))


def test_keys_keep_their_nanoseconds(rw):
    times = pl.Series([1, 2, 3]).cast(pl.Datetime("ns"))
    assert rw.solve_keyed(times[:2], times[1:], [1, 1]).values.tolist() == [0, 1, 2]
