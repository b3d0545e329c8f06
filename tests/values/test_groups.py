from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest


def test_sums_never_wrap(rw):
    rows = (0, 1, 2**62), (1, 2, 2**62), (0, 2, -(2**63))
    one_by_one, batched = rw.Relations(3), rw.Relations(3)
    assert [one_by_one.relate(*row) for row in rows] == [1, 1, 0]
    assert batched.relate_many(*np.array(rows).T).tolist() == [1, 1, 0]
    assert one_by_one.diff(0, 2) == batched.diff(0, 2) == 2**63
    assert batched.values().dtype == object


def test_overflow_in_a_batch_inside_a_checkpoint(rw):
    n = 3000
    chain = rw.Relations(n, record=True)
    chain.relate(0, 1, 7)
    chain.checkpoint()
    chain.relate_many(range(1, n - 1), range(2, n), np.full(n - 2, 2**52))
    assert chain.diff(0, n - 1) == 7 + (n - 2) * 2**52
    assert [step.row for step in chain.explain(0, n - 1)] == list(range(n - 1))
    chain.rollback()
    assert chain.relate(1, 2, 1) == rw.Verdict.NEW
    assert (chain.n_sets, chain.explain(0, 2)) == (n - 2, [(0, 0, 1, 7), (1, 1, 2, 1)])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda r: r.diff(0, 3), 2**63),
        (lambda r: r.diff(3, 1), -(2**63)),
        (lambda r: r.diff_many([0, 2], [3, 3])[0].tolist(), [2**63, 2**62]),
        (lambda r: r.values().tolist(), [0, 0, 2**62, 2**63]),
        (lambda r: r.copy().diff(0, 3), 2**63),
        (lambda r: [r.relate(0, 3, d) for d in (-(2**63), 2**63)], [0, 2]),
        (lambda r: [r.check(0, 3, d) for d in (-(2**63), 2**63)], [0, 2]),
        (lambda r: r.relate_many([0, 0], [3, 2], np.array([-(2**63), 2**62])).tolist(), [0, 2]),
    ],
)
def test_overflow_that_only_a_query_meets(rw, query, expected):
    relations = rw.Relations(4)
    for row in (0, 1, 0), (2, 3, 2**62), (0, 2, 2**62):
        relations.relate(*row)
    assert query(relations) == expected
    assert relations.compiled == (rw.BACKEND == "compiled")


def test_a_contradiction_found_as_a_path_overflows(rw):
    values = {0: -(2**62), 60: 2**62}
    relations = rw.Relations(64)
    for width in 1, 2, 4, 8, 16, 32:
        for x in range(0, 64, 2 * width):
            relations.relate(x, x + width, values.get(x + width, 0) - values.get(x, 0))
    with pytest.raises(rw.Contradiction) as caught:
        relations.require(63, 0, 5)
    assert caught.value.implied == -(2**62)


def test_floats_that_only_a_query_would_overflow_still_copy(rw):
    ratios = rw.Relations(4, rw.Ratio(1e-9))
    ratios.relate_many([0, 2, 0], [1, 3, 2], [1e200] * 3)
    assert ratios.copy().diff(0, 2) == 1e200


def test_exact_ratios(rw):
    rates = rw.KeyedRelations(rw.Ratio())
    assert rates.relate_many(list("pqrp"), list("qrss"), [2, 3, 4, 5]).tolist() == [1, 1, 1, 0]
    assert rates.diff("p", "s") == 24

    routes = rw.KeyedRelations(rw.Ratio())
    routes.relate_many(list("sabc"), list("abct"), ["2.00", "2.01", "2.03", "2.06"])
    routes.relate_many(list("sxy"), list("xyz"), ["1.99", "2.02", Decimal("2.04")])
    assert routes.diff("s", "t") == Fraction("16.810836")
    assert routes.diff("s", "z") * Fraction("2.05") == Fraction("16.8108036")
    assert routes.relate("z", "t", "2.05") is rw.Verdict.CONFLICT


def test_tolerances(rw):
    offsets, ratios = rw.Relations(2, rw.Real(0.5)), rw.Relations(2, rw.Ratio("0.25"))
    offsets.relate(0, 1, 100)
    ratios.relate(0, 1, -100)
    assert [offsets.check(0, 1, d) for d in (99.25, 99.5, 100.5, 100.75)] == [0, 2, 2, 0]
    assert [ratios.check(0, 1, d) for d in (-74, -75, -125, -126, 100)] == [0, 2, 2, 0, 0]


def test_queries_do_not_change_how_floats_round(rw):
    a, b = np.random.default_rng(0).integers(0, 200, (2, 400))
    d = np.random.default_rng(1).random(400)
    batched, queried = rw.Relations(200, rw.Real(1e-9)), rw.Relations(200, rw.Real(1e-9))
    batched.relate_many(a, b, d)
    for row in zip(a, b, d, strict=True):
        queried.relate(*row)
        queried.values()
    assert (
        batched.values().tolist() == queried.values().tolist() == queried.copy().values().tolist()
    )


def test_floats_never_become_infinite(rw):
    for group, d in (rw.Real(1), 1e308), (rw.Ratio(1), 1e200), (rw.Ratio(1), 1e-200):
        relations = rw.Relations(3, group)
        with pytest.raises(OverflowError, match="range of floats"):
            relations.relate_many([0, 1], [1, 2], [d, d])
        assert relations.n_sets == 3


@pytest.mark.parametrize(
    ("group", "d", "error"),
    [
        ("Int()", 1.0, TypeError),
        ("Int()", Decimal("1.0"), TypeError),
        ("Int()", Decimal("1e999999999"), ValueError),
        ("Xor()", Decimal(-1), ValueError),
        ("Mod(3)", "1", TypeError),
        ("Xor()", -1, ValueError),
        ("Xor()", -(10**30), ValueError),
        ("Vector(2)", (1, 2, 3), ValueError),
        ("Vector(2)", (1, 2.0), TypeError),
        ("Vector(2)", {1, 2}, TypeError),
        ("Vector(2)", np.array([1, 2], "m8[ns]"), TypeError),
        ("Vector(2, 1)", np.array([1, 2], "M8[ns]"), TypeError),
        ("Vector(2, 1)", (1, float("nan")), ValueError),
        ("Vector(2, 1)", "12", TypeError),
        ("Vector(2, 1)", (1.5,), ValueError),
        ("Ratio(1)", 0, ValueError),
        ("Real()", 0.1, TypeError),
        ("Real()", "1e999999999", ValueError),
        ("Real(1)", float("nan"), ValueError),
        ("Real(1)", "1e400", ValueError),
        ("Ratio()", "0.0", ValueError),
        ("Ratio(1)", float("inf"), ValueError),
    ],
)
def test_bad_values_change_nothing(rw, group, d, error):
    group = eval(group, {name: getattr(rw, name) for name in rw.__all__})
    keyed = rw.KeyedRelations(group, record=True)
    for call in rw.Relations(2, group).relate, keyed.relate, keyed.check:
        with pytest.raises(error):
            call(0, 1, d)
    with pytest.raises(error, match="row 1"):
        keyed.relate_many([0, 1], [1, 2], [group.identity, d])
    assert list(keyed) == []
    keyed.relate("a", "b", group.identity)
    assert keyed.explain("a", "b")[0].row == 0


def test_values_are_reduced(rw):
    clock = rw.Relations(6, rw.Mod(12), record=True)
    clock.relate(0, 1, -1)
    clock.relate(1, 2, 10**30)
    clock.relate(2, 3, np.True_)
    clock.relate_many([3], [4], np.array([-(2**63)]))
    clock.relate_many([4], [5], np.array([2**64 - 1], np.uint64))
    expected = [d % 12 for d in (-1, 10**30, 1, -(2**63), 2**64 - 1)]
    assert [step.d for step in clock.explain(0, 5)] == expected


def test_a_boolean_is_a_number_in_every_group_of_numbers(rw):
    for group in rw.Int(), rw.Real(), rw.Real(1), rw.Ratio(), rw.Ratio(1):
        relations = rw.Relations(3, group)
        relations.relate(0, 1, np.True_)
        relations.relate_many([0], [2], np.array([True]))
        assert relations.diff(0, 1) == relations.diff(0, 2) == 1


def test_misuse_says_what_to_do(rw):
    with pytest.raises(RuntimeError, match="record=True"):
        rw.Relations(2).explain(0, 1)
    with pytest.raises(TypeError, match=r"such as Int\(\)"):
        rw.Relations(2, rw.Int)
    with pytest.raises(rw.Unrelated):
        rw.Relations(2).diff(0, 1)
    for make in rw.Mod, rw.Vector, rw.Real:
        with pytest.raises(ValueError, match="-1"):
            make(-1)
    assert "very long" in str(rw.Contradiction(10**5000, 1))


def test_a_subclass_of_a_built_in_group_keeps_its_own_rules(rw):
    class Roughly(rw.Int):
        def equal(self, x, y):
            return abs(x - y) <= 1

    assert rw.solve(2, [0, 0, 0], [1, 1, 1], [5, 6, 7], Roughly()).verdicts.tolist() == [1, 2, 0]


def test_keys_follow_a_dicts_rules(rw):
    other, keyed = object(), rw.KeyedRelations()
    keyed.relate(np.int64(5), (60, 80), 1)
    keyed.relate(other, 5.0, 2)
    assert (keyed.diff(other, (60, 80)), len(keyed), object() in keyed) == (3, 3, False)
    with pytest.raises(TypeError):
        keyed.relate("new", [], 1)
    assert list(keyed) == [5, (60, 80), other]


def test_unknown_keys(rw):
    keyed = rw.KeyedRelations(record=True)
    keyed.relate_many(["a", "c"], ["b", "d"], [1, 1])
    assert [keyed.check("a", "z", 1), keyed.check("z", "z", 1), keyed.check("z", "z", 0)] == [
        1,
        0,
        2,
    ]
    assert keyed.diff("a", "z", None) is keyed.diff("z", [], None) is None
    for call in keyed.diff, keyed.connected, keyed.explain:
        with pytest.raises(KeyError):
            call("a", "z")
        if call != keyed.connected:
            with pytest.raises(rw.Unrelated, match="'a' to 'c'"):
                call("a", "c")
    with pytest.raises(KeyError, match="row 1: unknown key 'y'"):
        keyed.diff_many(["a", "b", "z"], ["b", "y", "a"])
    with pytest.raises(rw.Contradiction):
        keyed.require("z", "z", 1)
    assert list(keyed) == ["a", "b", "c", "d"]


def test_a_float_in_the_default_group_is_pointed_to_another(rw):
    with pytest.raises(TypeError, match=r"row 0: .* integers, not the float\w* 1.5; .*Real"):
        rw.solve_keyed(["a"], ["b"], np.array([1.5]))
