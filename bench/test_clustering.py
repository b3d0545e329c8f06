"""How right `cluster` is on real records, the memory that it takes, and how soon it stops."""

import tracemalloc

import numpy as np
import pytest
from backends import using
from cluster_races import giant, scored_pairs, ten_histories
from naive_clusters import pairwise_f1
from repair_races import DATA
from scipy.sparse import coo_array, eye_array
from workloads import longest_wait_for_a_signal

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test data is absent")
THRESHOLDS = [percent / 100 for percent in range(5, 100)]
SHOWN = [0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99]


@needs_data
@pytest.mark.parametrize("name", ["historical", "cora", "abt-buy"])
def test_pairwise_f1(results, name):
    """Probabilities from a model, at every threshold."""
    records, pairs = scored_pairs(name)
    truth, scored = records["entity"].to_numpy(), {"data": pairs, "keys": records["id"]}

    def f1(found):
        return pairwise_f1(found.labels, truth)

    def record(label, figures):
        results.record("Accuracy of `cluster`", f"Pairwise F1 on `{name}`{label}", figures)

    ours, plain = {}, {}
    with using("compiled") as rw:
        for threshold in THRESHOLDS:
            matches = pairs.filter(np.asarray(pairs["score"]) >= threshold)
            plain[threshold] = f1(rw.components("a", "b", data=matches, keys=records["id"]))
            ours[threshold] = f1(rw.cluster("a", "b", "score", threshold=threshold, **scored))
        for call, found in ("cluster", ours), ("components", plain):
            figures = ", ".join(f"{found[threshold]:.3f}" for threshold in SHOWN)
            record(f": `{call}` at {', '.join(map(str, SHOWN))}", figures)
        lag, best = max(plain[x] - ours[x] for x in THRESHOLDS), max(plain, key=plain.get)
        record(
            ", at every threshold from 0.05 to 0.99",
            f"`cluster` {min(ours.values()):.3f} to {max(ours.values()):.3f}, and at most "
            f"{max(lag, 0):.4f} below `components`, whose best is {plain[best]:.3f}, at {best}",
        )
        if name == "abt-buy":
            rule = {"threshold": 0.1, "one_per": records["source"]}
            found = rw.cluster("a", "b", "score", **rule, **scored)
            record(": `cluster` at 0.1 with `one_per`", f"{f1(found):.3f}")
    assert lag <= 0.002
    assert name != "historical" or min(ours.values()) >= 0.88


def jaccard_of_neighbours(a, b, count):
    """For each pair of records, the share of the records paired with either that both have."""
    paired = coo_array((np.ones(len(a)), (a, b)), (count, count))
    near = (paired + paired.T + eye_array(count) > 0).tocsr()
    shared, sizes = near[a].multiply(near[b]).sum(axis=1), near.sum(axis=1)
    return shared / (sizes[a] + sizes[b] - shared)


@needs_data
def test_similarities(results):
    """Raw similarities, which no model has turned into probabilities."""
    records, pairs = scored_pairs("cora")
    keys, truth = records["id"].to_numpy(), records["entity"].to_numpy()
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    similarity = jaccard_of_neighbours(a, b, len(keys))
    with using("compiled") as rw:
        calls = {
            "`components`": lambda x: rw.components(
                a[similarity >= x], b[similarity >= x], keys=keys
            ),
            "`cluster`": lambda x: rw.cluster(a, b, similarity, threshold=x, keys=keys),
            "`cluster` with the threshold as `neutral`": lambda x: rw.cluster(
                a, b, similarity, threshold=x, neutral=x, keys=keys
            ),
        }
        for name, call in calls.items():
            f1 = {x: pairwise_f1(call(x).labels, truth) for x in THRESHOLDS}
            best, shown = max(f1, key=f1.get), ", ".join(f"{f1[x]:.3f}" for x in SHOWN[2:6])
            results.record(
                "Accuracy of `cluster`",
                f"Pairwise F1 on `cora`, scored by Jaccard's index of neighbours: {name} at "
                f"{', '.join(map(str, SHOWN[2:6]))}",
                f"{shown}; at best {f1[best]:.3f}, at {best}",
            )


@needs_data
def test_bytes_a_pair(results):
    a, b, score = ten_histories()
    with using("compiled") as rw:
        tracemalloc.start()
        found = rw.cluster(a, b, score)
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert found.n_sets > 1
    figures = f"{held / len(a):.0f}, and {peak / len(a):.0f} during the call"
    results.memory["`cluster`, 4·10⁶ real scored pairs: bytes a pair beyond the input"] = figures


def test_ctrl_c(results):
    pairs = giant(3 * 10**6)
    with using("compiled") as rw:
        wait = longest_wait_for_a_signal(lambda: rw.cluster(**pairs))
    label = "The longest wait for Ctrl-C while clustering 9·10⁶ pairs of one giant set"
    results.record("Interruptions", label, f"{wait * 1000:.0f} ms")
