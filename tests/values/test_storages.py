"""What runs in C, and that nothing but a stored value ends that."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sample_groups import shuffles

# A group, the largest kind of value that C holds, and one that it does not.
EDGES = [
    ("Int()", 2**63 - 1, 2**64),
    ("Xor()", 2**64 - 1, 2**64),
    ("Vector(2)", (1, 2**63 - 1), (1, 2**63)),
    ("Real()", Fraction(2**191 - 1, 10**28), Fraction(1, 3)),
    ("Real()", Fraction(1, 10**28), Fraction(1, 10**29)),
    ("Real(1)", 2.0**78, 2.0**79),
    ("Vector(2, 1)", (0.5, -(2.0**78)), (0.5, 1e300)),
]


@pytest.mark.parametrize(("group", "fits", "too_big"), EDGES)
@pytest.mark.parametrize("keyed", [False, True])
def test_only_a_stored_value_costs_the_compiled_engine(rw, group, fits, too_big, keyed):
    group = eval(f"rw.{group}")
    relations = rw.KeyedRelations(group) if keyed else rw.Relations(6, group)
    assert relations.relate(0, 1, fits) == 1
    assert relations.relate(0, 0, too_big) == relations.check(0, 1, too_big) == 0
    with pytest.raises(rw.Contradiction) as caught:
        relations.require(0, 1, too_big)
    assert (caught.value.claimed, caught.value.implied) == (too_big, fits)
    assert relations.relate_many([0, 2, 0], [1, 3, 1], [too_big, fits, fits]).tolist() == [0, 1, 2]
    with pytest.raises(TypeError, match="row 1"):
        relations.relate_many([4, None], [5, 0], [too_big, fits])
    assert relations.diff(2, 3) == fits
    assert relations.compiled == relations.copy().compiled == (rw.BACKEND == "compiled")

    assert relations.relate_many([4, 0], [5, 1], [too_big, fits]).tolist() == [1, 2]
    assert (relations.compiled, relations.diff(4, 5), relations.diff(0, 1)) == (
        False,
        too_big,
        fits,
    )


def test_which_groups_start_compiled(rw):
    for group in rw.Mod(2**63 - 1), rw.Ratio(1e-15), rw.Real(1e-200), rw.Vector(100):
        assert rw.Relations(1, group).compiled == (rw.BACKEND == "compiled")
    for group in rw.Mod(2**63), rw.Ratio(), shuffles(rw):
        assert not rw.KeyedRelations(group).compiled


@pytest.mark.parametrize("name", ["combine", "invert", "equal", "identity"])
def test_a_subclass_is_its_built_in_group_unless_it_overrides_the_arithmetic(rw, name):
    plain = type("Plain", (rw.Int,), {"unit": "mm"})
    assert rw.Relations(1, plain()).compiled == (rw.BACKEND == "compiled")
    assert rw.solve(1, [0], [0], [1], plain()).residual_rank.tolist() == [1]
    own = 0.0 if name == "identity" else lambda *arguments: 0
    on_the_object = plain()
    setattr(on_the_object, name, own)
    for group in type("Own", (rw.Int,), {name: own})(), on_the_object:
        assert not rw.Relations(1, group).compiled


def test_results_keep_their_types(rw):
    for group, d, dtype in [
        (rw.Real(), Fraction(2), object),
        (rw.Real(1), 2.0, float),
        (rw.Ratio(), Fraction(2), object),
        (rw.Ratio(1), 2.0, float),
        (rw.Ratio(1e-30), 2.0, float),
        (rw.Vector(1), (2,), np.int64),
        (rw.Vector(1, 1), (2.0,), float),
    ]:
        given = (2,) if isinstance(d, tuple) else 2
        keyed, solution = (
            rw.KeyedRelations(group, record=True),
            rw.solve(2, [0], [1], [given], group),
        )
        keyed.relate(0, 1, given)
        found = (
            keyed.diff(0, 1),
            keyed.values()[1],
            keyed.explain(0, 1)[0].d,
            solution.explain(0)[0].d,
        )
        assert set(map(repr, found)) == {repr(d)}
        assert repr(keyed.diff(0, 0)) == repr(keyed.values()[0]) == repr(group.identity)
        for array in solution.values, solution.residuals, keyed.diff_many([0], [1])[0]:
            assert (array.dtype, array.ndim) == (dtype, 1 + isinstance(d, tuple))


DECIMALS = ["0", "-0.000000001", "12345.678", "-99999999999999999999.999999999"]


@pytest.mark.parametrize(
    "kind", [pa.decimal128(38, 9), pa.decimal256(60, 9), pa.decimal256(70, 35)]
)
@pytest.mark.parametrize(
    "hold",
    [
        lambda column: column,
        lambda column: pa.chunked_array([column[:1], column[1:]]),
        lambda column: pd.Series(column, dtype=pd.ArrowDtype(column.type)),
    ],
)
def test_decimal_columns(rw, kind, hold):
    column = hold(pa.array(map(Decimal, DECIMALS), kind))
    for group, convert in (rw.Real(), Fraction), (rw.Real(0.5), float):
        relations = rw.Relations(5, group)
        relations.relate_many([0] * 4, [1, 2, 3, 4], column)
        assert relations.values()[1:].tolist() == list(map(convert, DECIMALS))
        assert relations.compiled == (rw.BACKEND == "compiled")
    with pytest.raises(TypeError, match="row 0"):
        rw.Relations(5).relate_many([0] * 4, [1, 2, 3, 4], column)


@pytest.mark.parametrize("size", [1, 10**15, 2 * 10**16, 10**30])
def test_solving_a_decimal_column_of_any_size(rw, size):
    a, b, cents = [0, 1, 0, 0, 1, 2], [1, 2, 2, 3, 3, 3], [150, 125, 275, 300, 150, -26]
    d = [Fraction(x * size, 100) for x in cents]
    column = pa.array([Decimal(f"{x * size}e-2") for x in cents], pa.decimal128(38, 2))
    for given in column, pa.chunked_array([column[:2], column[2:]]):
        solution = pickle.loads(pickle.dumps(first := rw.solve(4, a, b, given, rw.Real())))
        for each in first, solution:
            assert each.values.tolist() == [0, d[0], d[2], d[3]]
            assert each.residuals.tolist() == [0] * 5 + [Fraction(-51 * size, 100)]
            assert each.explain(5) == [(1, 2, 1, -d[1]), (0, 1, 0, -d[0]), (3, 0, 3, d[3])]
            assert repr(each.repair().corrections.tolist()) == repr([Fraction(size, 4)])


def test_short_decimal_columns_under_a_tolerance(rw):
    d = pa.array(map(Decimal, ["1", "1.01", "1.011", "0"]), pa.decimal128(9, 3))
    for group in rw.Real("0.01"), rw.Ratio("0.01"):
        assert rw.solve(2, [0] * 3, [1] * 3, d[:3], group).verdicts.tolist() == [1, 2, 0]
    with pytest.raises(ValueError, match="row 3: a ratio cannot be zero"):
        rw.solve(2, [0] * 4, [1] * 4, d, group)
    with pytest.raises(TypeError, match="row 1: the value is missing"):
        rw.solve(2, [0, 0], [1, 1], pa.array([Decimal(1), None]), rw.Real())


@pytest.mark.parametrize("hold", [lambda column: column, pa.Array.to_pandas, pa.Array.to_pylist])
def test_whole_decimals_are_integers(rw, hold):
    sums = hold(pa.array([Decimal(5), Decimal(10**37)], pa.decimal128(38, 0)))
    for group, expected in [
        (rw.Int(), [0, 5, 10**37]),
        (rw.Xor(), [0, 5, 10**37]),
        (rw.Real(), [0, 5, 10**37]),
        (rw.Mod(7), [0, 5, 10**37 % 7]),
    ]:
        assert rw.solve(3, [0, 0], [1, 2], sums, group).values.tolist() == expected
        relations = rw.Relations(2, group)
        assert (relations.relate(0, 1, Decimal("1e37")), relations.diff(0, 1)) == (1, expected[2])


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: np.array(rows, np.int32),
        lambda rows: np.array(rows, ">u2", order="F"),
        lambda rows: np.array([row[::-1] for row in rows])[:, ::-1],
        lambda rows: np.array(rows, object),
        lambda rows: list(np.array(rows)),
        lambda rows: [tuple(row) for row in np.array(rows)],
        lambda rows: pa.array(rows, pa.list_(pa.int64(), 2)),
        pd.DataFrame,
        iter,
    ],
)
@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_every_form_of_vectors(rw, form, tolerance):
    rows, group = [[1, 2], [30, 40]], rw.Vector(2, tolerance)
    relations = rw.Relations(3, group)
    relations.relate_many([0, 1], [1, 2], form(rows))
    for values in relations.values(), rw.solve(3, [0, 1], [1, 2], form(rows), group).values:
        assert values.tolist() == [[0, 0], [1, 2], [31, 42]]
    for d in [31, 42], np.array([31, 42]), tuple(np.array([31, 42])), iter([31, 42]):
        assert relations.relate(0, 2, d) == 2


@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_vectors_are_read_once_though_one_is_too_big(rw, tolerance):
    rows = [[1, 2], [2**200, 0], [3, 4]]
    solution = rw.solve(4, [0] * 3, [1, 2, 3], map(iter, rows), rw.Vector(2, tolerance))
    assert solution.values[1:].tolist() == rows


def test_a_custom_group_gets_each_value_as_it_was_given(rw):
    class Seen(rw.Group):
        identity = None

        def combine(self, x, y):
            return y if x is None else x

        def invert(self, x):
            return x

    for d in np.int8(3), [1, 2], True:
        relations = rw.Relations(2, Seen())
        relations.relate(0, 1, d)
        assert relations.diff(0, 1) is d
