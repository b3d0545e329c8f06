"""`cluster` against a naive oracle and public data, and each `why` checked on its own."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise, permutations
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from limits import needs_timers
from naive_clusters import Case, naive_cluster, pairwise_f1


def sets_of(found):
    return {frozenset(found.members(key)) for key in found.keys}


def check_steps(case, steps, allowed_rows):
    for row, *ends, score in steps:
        if row is None:
            assert score is None and sorted(ends) in map(sorted, case.together)
        else:
            assert row in allowed_rows
            assert (sorted(ends), score) == (sorted(case.pairs[row]), case.scores[row])


def check_why(case, row, reason, steps, overruled, met):
    order = list(met)
    check_steps(case, steps, set(order[: order.index(row)]) - set(overruled))
    start, goal = case.pairs[row]
    assert (reason == "same") == (case.scores[row] < case.threshold)
    differing = sum(step.row is not None and step.d < case.threshold for step in steps)
    assert differing == (reason == "differ")
    if reason == "max_size":
        reached = {start, goal}
        for step in steps:
            assert step.a in reached and step.b not in reached
            reached.add(step.b)
        assert reached == met[row][0] | met[row][1] and len(reached) > case.max_size
        return
    ends = [(None, start), *((step.a, step.b) for step in steps), (goal, None)]
    gaps = [(x, y) for (_, x), (y, _) in pairwise(ends) if x != y]
    if reason in ("same", "differ"):
        assert gaps == []
        return
    [(x, y)] = gaps
    if reason == "apart":
        assert [x, y] in case.apart or [y, x] in case.apart
    else:
        values = [getattr(case, reason)[key] for key in (x, y)]
        assert None not in values and (values[0] == values[1]) == (reason == "one_per")


@pytest.mark.slow
def test_against_the_naive_oracle(rw):
    reasons = set()
    for seed in range(400):
        case = Case(seed)
        found, (sets, overruled, met) = case.solved(rw), case.expected()
        assert sets_of(found) == sets, seed
        assert found.overruled.tolist() == overruled, seed
        for row in overruled:
            reason, steps = found.why(row)
            check_why(case, row, reason, steps, overruled, met)
            reasons.add(reason)
            same_reason, rows = rw._clustering.cluster.rows_against(found, row)
            assert same_reason == reason
            assert rows.tolist() == sorted(step.row for step in steps if step.row is not None)
    assert reasons == {"same", "differ", "apart", "one_per", "agree", "max_size"}


def test_the_rows_that_merged_explain_every_set(rw):
    for seed in range(100):
        case = Case(seed)
        found, (sets, overruled, met) = case.solved(rw), case.expected()
        matches = [row for row in sorted(met) if case.scores[row] >= case.threshold]
        merged = [row for row in matches if row not in overruled and met[row][0] != met[row][1]]
        assert np.flatnonzero(pa.table(found.by_row)["merged"]).tolist() == merged, seed
        for members in sets:
            for x, y in zip(sorted(members), sorted(members, reverse=True), strict=True):
                steps = found.explain(x, y)
                check_steps(case, steps, merged)
                assert [x, *(step.b for step in steps)] == [*(step.a for step in steps), y]


def test_with_no_score_rows_are_believed_in_their_order(rw):
    found = rw.cluster(list("bac"), list("cbd"), apart=(["a"], ["c"]), max_size=3)
    assert (found.members("b"), found.overruled.tolist()) == (["b", "c", "d"], [1])
    assert found.why(1) == ("apart", [rw.Step(0, "c", "b", None)])
    assert rw.cluster([1, 3], [2, 2]).labels.tolist() == [0, 0, 0]


def test_a_high_threshold_does_not_make_a_likely_match_a_strong_objection(rw):
    found = rw.cluster(list("aba"), list("bcc"), [1, 0.9999, 0.79], threshold=0.9)
    assert (found.n_sets, found.overruled.tolist()) == (1, [2])


def test_a_threshold_need_only_convert_to_a_float(rw):
    class Scalar:
        def __float__(self):
            return 0.9

    found = rw.cluster(list("aba"), list("bcc"), [1, 0.9999, 0.79], threshold=Scalar())
    assert found.overruled.tolist() == [2]


def test_with_the_threshold_as_neutral_rows_go_by_their_distance_from_it(rw):
    found = rw.cluster(list("aba"), list("bcc"), [1, 0.9999, 0.79], threshold=0.9, neutral=0.9)
    assert found.overruled.tolist() == [1]


@pytest.mark.parametrize("stray", [-0.0001, -1, 1.5, 1e9, -np.inf, np.inf])
def test_a_stray_score_changes_no_other_set(rw, stray):
    found = rw.cluster(list("ABAX"), list("BCCY"), [0.9, 0.85, 0.55, stray], threshold=0.8)
    assert found.members("A") == ["A", "B", "C"]


@pytest.mark.parametrize(("threshold", "neutral"), [(0, 0), (0.01, 0.5), (1, 0.5), (1.01, 1.01)])
def test_the_default_neutral_score(rw, threshold, neutral):
    scores = np.random.default_rng(0).uniform(-1, 2, 600)
    a, b = np.random.default_rng(1).integers(0, 100, (2, 600))

    def overruled(**options):
        return rw.cluster(a, b, scores, threshold=threshold, **options).overruled.tolist()

    assert overruled() == overruled(neutral=neutral) != overruled(neutral=neutral + 0.4)


def test_a_tie_goes_to_the_lesser_keys_in_every_order(rw):
    for rows in permutations([("a", "b", 0.9), ("c", "b", 0.9), ("a", "c", 0.01)]):
        assert sets_of(rw.cluster(*zip(*rows, strict=True))) == {frozenset("ab"), frozenset("c")}


NOON = datetime(2024, 5, 1, 12)
TEXTS = ["", "\0", "z", "é", "\ud800", "\uffff", "😀", "a\0", "aa", "zé", "é\0", "10" * 4]
TEXTS += ["x" * 15 + "a", "x" * 15 + "é", "x" * 8 + "y" * 8, "a" * 17]
ASCENDING_KEYS = {
    "integers": [-(2**63), -10, -9, 0, 9, 10, 2**63 - 1],
    "unsigned": [0, 9, 2**63 - 1, 2**63, 2**64 - 1],
    "huge": [-(10**30), -1, 2**64, 10**30],
    "numbers": [-np.inf, -1, Decimal("0.25"), 0.5, 2],
    "floats": [-np.inf, -2.5, -1.0, 0.0, 0.5, 3.0, 1e300],
    "digits": ["0", "9", "10", "99", "100", "123456789", "1000000000"],
    "text": TEXTS,
    "bytes": [b"", b"\0", b"\xff", b"\0\0", b"\x80\x80", b"a" * 9, b"a" * 8 + b"b"],
    "uuids": [UUID(int=number) for number in (0, 255, 256, 2**63, 2**64, 2**127)],
    "fields of floats": [(-0.5, 9), (0.0, 1), (-0.0, 2), (0.0, 3), (0.25, 0)],
    "NumPy's times": list(np.array([-(2**62), -1, 0, 1, 999, 1000], "M8[ns]")),
    "dates": [date(1969, 12, 31), date(1970, 1, 2), date(2024, 2, 29)],
    "times": [datetime(1960, 1, 1), NOON, pd.Timestamp(NOON) + pd.Timedelta(1), datetime.max],
    "instants": [NOON.replace(year=year, tzinfo=UTC) for year in (1960, 1999, 2024)],
    "durations": [timedelta(-1), timedelta(0), timedelta(seconds=1), timedelta(9)],
    "composite": [("b", -1), ("b", 9), ("b", 10), ("é", 0), ("ab", -5), ("ab", 0)],
    "nested": [(1, ("z", 2)), (1, ("aa", 1)), (1, ("aa", 2)), (2, ("a", 0))],
    "ragged": [(), ("z",), ("z", 0), ("aa",)],
}


@pytest.mark.parametrize("keys", ASCENDING_KEYS.values(), ids=ASCENDING_KEYS)
def test_the_order_of_each_type_of_key(rw, keys):
    """Of two rows with a key in common, only one can be believed: that with the lesser other."""
    for lesser, greater in pairwise(keys):
        shared = next(key for key in keys if key is not lesser and key is not greater)
        for others in [lesser, greater], [greater, lesser]:
            found = rw.cluster([shared] * 2, others, [0.9, 0.9], max_size=2)
            assert found.overruled.tolist() == [others.index(greater)]
            if isinstance(shared, float | date | timedelta | np.datetime64):
                typed = pd.Series([shared] * 2), pd.Series(others)
                assert rw.cluster(*typed, [1, 1], max_size=2).overruled == found.overruled


@pytest.mark.parametrize("spell", [int, str, "key number {:é>9}".format, lambda n: (n % 7, str(n))])
def test_one_large_component_with_few_scores(rw, spell):
    draws = np.random.default_rng(0)
    pairs = [tuple(map(spell, pair)) for pair in draws.integers(0, 300, (900, 2)).tolist()]
    pairs, scores = pairs + pairs[:1] * 40, draws.choice([0.2, 0.8, 0.9], 940).tolist()
    found = rw.cluster(*zip(*pairs, strict=True), scores, max_size=12)
    sets, overruled, _ = naive_cluster([], pairs, scores, 0.5, [], [], {}, {}, 12)
    assert (sets_of(found), found.overruled.tolist()) == (sets, overruled)


@pytest.mark.parametrize("odd", [[0, 1, "a"], [frozenset("x"), frozenset("y"), frozenset("z")]])
def test_keys_with_no_order_leave_ties_to_the_rows_in_their_component_alone(rw, odd):
    for shared, *others in permutations(odd):
        found = rw.cluster([shared, shared, "p", "p"], [*others, "r", "q"], [1] * 4, max_size=2)
        assert found.overruled.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("kind", "places", "threshold"),
    [
        *[(np.float64, 2, "0.5"), (np.float64, 15, "0.5"), (np.float64, 3, "-17.3")],
        *[(np.float64, 1, "1000000.1"), (np.float64, 20, "-0.00000000000000003")],
        *[(np.float32, 2, "0.5"), (np.float32, 7, "0.5"), (np.float32, 3, "2.7")],
        (np.float16, 3, "0.5"),
    ],
)
def test_decimals_that_mirror_each_other_tie_and_their_neighbours_do_not(
    rw, kind, places, threshold
):
    unit, threshold = Decimal(10) ** -places, Decimal(threshold)
    most = 10**places // 2 if threshold == Decimal("0.5") else 900
    gaps = [unit * n for n in np.random.default_rng(0).integers(2, most, 200).tolist()]
    a = np.repeat(np.arange(len(gaps)), 2)
    for lead, believed in (0, 0), (unit, 1):  # The match wins only if it leads.
        scores = [kind(x) for gap in gaps for x in (threshold + gap + lead, threshold - gap)]
        found = rw.cluster(a, ~a, np.array(scores), threshold=threshold, neutral=threshold)
        assert found.overruled.tolist() == list(range(believed, len(a), 2))


@pytest.mark.parametrize("factor", [100, 3, 0.1, 1 / 7, 1e-30, np.pi * 1e200])
def test_scores_that_mirror_each_other_tie_in_any_unit(rw, factor):
    gaps = np.arange(1, 5000)
    a = np.repeat(gaps, 2)
    for neutral in 5000, 8300, -170_000:
        scores = np.stack([neutral + gaps, neutral - gaps], axis=1).ravel() / 10_000 * factor
        options = dict.fromkeys(["threshold", "neutral"], neutral / 10_000 * factor)
        assert rw.cluster(a, ~a, scores, **options).n_sets == len(a)


def test_matches_that_differ_in_their_last_bit_do_not_tie(rw):
    for score, threshold in (1, 0.5), (0.6, 0.5), (0.2, 0.1), (2.0**-59, -1), (0.0, -1):
        scores = [np.nextafter(score, -1), score]
        found = rw.cluster([0, 0], [1, 2], scores, threshold=threshold, max_size=2)
        assert found.overruled.tolist() == [0]


def test_extreme_scores(rw):
    triangle = [0, 0, 1], [1, 2, 2]
    for scores, threshold, overruled in [
        ([np.inf, 1.7e308, -np.inf], -1e308, 1),
        ([1.7e308, 1.6e308, 0.9e308], 1e308, 2),
        ([-0.0, 0.0, -1], 0, 1),
        ([0.0, -0.0, -1], 0, 1),
    ]:
        assert rw.cluster(*triangle, scores, threshold=threshold).overruled.tolist() == [overruled]


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_a_narrow_float_that_prints_as_the_threshold_reaches_it(rw, kind):
    for threshold in (np.arange(1, 100, 7) / 100).tolist():
        narrow = kind(threshold)
        scores = np.array([narrow, np.nextafter(narrow, kind(0))])
        for same in threshold, narrow, float(narrow):
            assert rw.cluster([0, 2], [1, 3], scores, threshold=same).sizes.tolist() == [2, 1, 1]
        assert rw.cluster([0, 2], [1, 3], [threshold, float(narrow)], threshold=narrow).n_sets == 2
    assert rw.cluster([0], [1], np.array([0.5], kind), threshold=0.50000001).n_sets == 2
    assert rw.cluster([0], [1], np.array([9], kind), threshold=1e300).n_sets == 2
    assert rw.cluster([0], [1], np.array([-np.inf], kind), threshold=-1e300).n_sets == 2


def public_pairs(data, name):
    folder = data / "scored-pairs"
    return [pq.read_table(folder / f"{name}.{part}.parquet") for part in ("records", "pairs")]


def f1_of(found, records):
    return pairwise_f1(found.labels_of(records["id"]), records["entity"].to_numpy())


@pytest.mark.parametrize(("threshold", "f1"), [(0.3, 0.91), (0.95, 0.90)])
def test_the_threshold_matters_little_on_historical(rw, data, threshold, f1):
    records, pairs = public_pairs(data, "historical")
    found = rw.cluster("a", "b", "score", data=pairs, keys=records["id"], threshold=threshold)
    assert round(f1_of(found, records), 2) == f1


def test_match_weights_do_as_well_as_their_probabilities(rw, data):
    records, pairs = public_pairs(data, "historical")
    a, b, p = map(np.asarray, pairs.columns)
    with np.errstate(divide="ignore"):
        weights = np.log2(p) - np.log2(1 - p)
    found = rw.cluster(a, b, weights, threshold=np.log2(99), neutral=0, keys=records["id"])
    assert round(f1_of(found, records), 3) == 0.888


def test_historical_shuffled_and_turned_keeps_its_sets_and_ids(rw, data):
    _, pairs = public_pairs(data, "historical")
    first = rw.cluster("a", "b", "score", data=pairs)
    ids, next_id = first.stable_ids([], [], 0)
    draws = np.random.default_rng(0)
    for _ in range(10 if rw.BACKEND == "compiled" else 1):
        a, b, scores = map(np.asarray, pairs.take(draws.permutation(len(pairs))).columns)
        a, b = np.where(draws.random(len(a)) < 0.5, [a, b], [b, a])
        found = rw.cluster(a, b, scores)
        again, new_next_id = found.stable_ids(first.keys, ids, next_id)
        assert new_next_id == next_id
        assert np.array_equal(again[pd.Index(found.keys).get_indexer(first.keys)], ids)


@pytest.mark.parametrize(
    ("name", "options", "sets", "overruled", "f1"),
    [
        ("historical", {}, 9125, 9193, 0.913),
        ("cora", {}, 130, 2461, 0.872),
        ("abt-buy", {}, 1501, 61, 0.618),
        ("abt-buy", {"threshold": 0.1, "one_per": "source"}, 1179, 1252, 0.926),
    ],
)
def test_public_scored_pairs(rw, data, name, options, sets, overruled, f1):
    records = pq.read_table(data / "scored-pairs" / f"{name}.records.parquet")
    pairs = ds.dataset(data / "scored-pairs" / f"{name}.pairs.parquet")
    if "one_per" in options:
        options = {**options, "one_per": records[options["one_per"]]}
    found = rw.cluster("a", "b", "score", data=pairs, keys=records["id"], **options)
    assert (found.n_sets, len(found.overruled)) == (sets, overruled)
    assert round(f1_of(found, records), 3) == f1


COUNT = 30_000  # A quadratic method would take minutes on each of these.


def test_a_hub_with_many_non_matches(rw):
    """The hub's set keeps growing, and all that it is apart from is one component with it."""
    others, friends = np.arange(1, COUNT), np.arange(COUNT, 2 * COUNT)
    a = np.concatenate([0 * others, friends, others])
    b = np.concatenate([others, 0 * friends, friends[1:]])
    scores = np.repeat([0, 0.9, 0.6], [COUNT - 1, COUNT, COUNT - 1])
    found = rw.cluster(a, b, scores)
    assert (found.n_sets, found.sizes.max()) == (COUNT, COUNT + 1)
    assert np.array_equal(found.overruled, np.flatnonzero(scores == 0.6))


def test_two_large_sets_that_many_rows_try_to_join(rw):
    keys = np.arange(2 * COUNT)
    sources = np.minimum(keys, 2 * COUNT - 2)  # Only the last two keys share one.
    a, b = np.concatenate([keys[:-2], keys[:-1]]), np.concatenate([keys[2:], keys[1:]])
    found = rw.cluster(a, b, np.where(b - a == 2, 0.8, 0.7), keys=keys, one_per=sources)
    assert found.sizes.tolist() == [COUNT, COUNT]
    assert found.why(len(a) - 1) == ("one_per", [])


@needs_timers
def test_ctrl_c_is_heard_while_rows_are_believed(python):
    """Each look at the signals runs the handler once, so this counts looks and times nothing."""
    program = """
import signal, numpy as np, rootward
from rootward._clustering import believing, rules
count = 5_000_000 if rootward.BACKEND == "compiled" else 100_000
order, heard = np.arange(count, dtype=np.int32), []
a, b = order % 1000, order % 999
given = rules.SetRules(np.empty((0, 2), np.int32), order[:0], order[:0], count)
says_same = np.ones(count, bool)
def hear(*_):
    heard.append(1)
    if len(heard) == 4:
        raise KeyboardInterrupt
signal.signal(signal.SIGALRM, hear)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
try:
    believing.believe(1000, a, b, says_same, order, given, given.apart)
except KeyboardInterrupt:
    print("stopped")
signal.setitimer(signal.ITIMER_REAL, 0)
"""
    assert python(program) == "stopped"


@pytest.mark.parametrize("score", [1 + 2**-52, 1.0000002, -1e-9])
def test_a_score_that_rounding_took_past_0_or_1_changes_no_other_set(rw, score):
    found = rw.cluster(list("abax"), list("bccy"), [1, 0.9999, 0.79, score], threshold=0.9)
    assert found.members("a") == ["a", "b", "c"]


def test_a_numpy_number_beside_a_tuple_falls_back_on_input_order(rw):
    found = rw.cluster([np.float64(1.5), (1, 2)], [(1, 2), 3], [0.9, 0.9], max_size=2)
    assert found.overruled.tolist() == [1]
