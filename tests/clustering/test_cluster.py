"""`cluster` against a naive oracle and public data, and each `why` checked on its own."""

from itertools import pairwise

import numpy as np
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from limits import needs_timers
from naive_clusters import Case, in_order_of_trust, pairwise_f1


def check_why(case, row, reason, steps, overruled, met):
    order = in_order_of_trust(case.scores, case.threshold)
    believed = set(order[: order.index(row)]) - set(overruled)
    for step in steps:
        assert step.row in believed
        assert (sorted([step.a, step.b]), step.d) == (
            sorted(case.pairs[step.row]),
            case.scores[step.row],
        )
    start, goal = case.pairs[row]
    assert (reason == "same") == (case.scores[row] < case.threshold)
    assert sum(step.d < case.threshold for step in steps) == (reason == "differ")
    if reason == "max_size":
        reached = {start, goal}
        for step in steps:
            assert step.a in reached and step.b not in reached
            reached.add(step.b)
        assert reached == met[0] | met[1] and len(reached) > case.max_size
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


def test_against_the_naive_oracle(rw):
    reasons = set()
    for seed in range(400):
        case = Case(seed)
        found, (sets, overruled, met) = case.solved(rw), case.expected()
        assert {frozenset(found.members(key)) for key in found.keys} == sets, seed
        assert found.overruled.tolist() == overruled, seed
        for row in overruled:
            reason, steps = found.why(row)
            check_why(case, row, reason, steps, overruled, met[row])
            reasons.add(reason)
    assert reasons == {"same", "differ", "apart", "one_per", "agree", "max_size"}


def test_with_no_score_rows_are_believed_in_their_order(rw):
    found = rw.cluster(list("bac"), list("cbd"), apart=(["a"], ["c"]), max_size=3)
    assert (found.members("b"), found.overruled.tolist()) == (["b", "c", "d"], [1])
    assert found.why(1) == ("apart", [rw.Step(0, "c", "b", None)])
    assert rw.cluster([1, 3], [2, 2]).labels.tolist() == [0, 0, 0]


def test_confidence_is_measured_in_float64(rw):
    # In binary, 0.9 is nearer to 0.5 than 0.1 is or as near, so "differ" goes first.
    assert abs(0.9 - 0.5) <= abs(0.1 - 0.5)
    assert rw.cluster([0, 0], [1, 1], [0.9, 0.1]).overruled.tolist() == [0]
    # Here the two distances round to one, so the earlier row goes first.
    scores = [2.0**-60, 2.0**-59, -1e30]
    assert rw.cluster([0, 0, 1], [1, 2, 2], scores, threshold=-1).overruled.tolist() == [1]
    extremes = [np.inf, 1.7e308, -np.inf]
    assert rw.cluster([0, 0, 1], [1, 2, 2], extremes, threshold=-1e308).overruled.tolist() == [1]


@pytest.mark.parametrize(
    ("name", "options", "sets", "overruled", "f1"),
    [
        ("historical", {}, 9125, 9190, 0.913),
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
    measured = pairwise_f1(found.labels_of(records["id"]), records["entity"].to_numpy())
    assert round(measured, 3) == f1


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
    found = rw.cluster(a, b, np.full(len(a), 0.7), keys=keys, one_per=sources)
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
given = rules.Rules(np.empty((0, 2), np.int32), order[:0], order[:0], count)
says_same = np.ones(count, bool)
def hear(*_):
    heard.append(1)
    if len(heard) == 4:
        raise KeyboardInterrupt
signal.signal(signal.SIGALRM, hear)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
try:
    believing.believe(1000, a, b, says_same, order, given)
except KeyboardInterrupt:
    print("stopped")
signal.setitimer(signal.ITIMER_REAL, 0)
"""
    assert python(program) == "stopped"
