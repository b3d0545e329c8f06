"""How right `cluster` is on real records, the memory that it takes, and how soon it stops."""

import tracemalloc

import numpy as np
import pytest
from backends import using
from cluster_races import giant, scored_pairs, ten_histories
from naive_clusters import pairwise_f1
from repair_races import DATA
from workloads import longest_wait_for_a_signal

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test data is absent")
THRESHOLDS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999]


@needs_data
@pytest.mark.parametrize("name", ["historical", "cora", "abt-buy"])
def test_pairwise_f1(results, name):
    records, pairs = scored_pairs(name)

    def f1(found):
        return pairwise_f1(found.labels_of(records["id"]), records["entity"].to_numpy())

    with using("compiled") as rw:
        scored = {"data": pairs, "keys": records["id"]}
        plain = {
            threshold: f1(rw.components("a", "b", data=kept, keys=records["id"]))
            for threshold in THRESHOLDS
            for kept in [pairs.filter(np.asarray(pairs["score"]) >= threshold)]
        }
        best = max(plain, key=plain.get)
        figures = f"`cluster` {f1(rw.cluster('a', 'b', 'score', **scored)):.3f}"
        if name == "abt-buy":
            found = rw.cluster(
                "a", "b", "score", threshold=0.1, one_per=records["source"], **scored
            )
            figures += f", or {f1(found):.3f} at 0.1 with `one_per`"
    figures += f"; `components` {plain[0.5]:.3f} at 0.5, and {plain[best]:.3f} at its best, {best}"
    results.record("Accuracy of `cluster`", f"Pairwise F1 on `{name}`", figures)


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
