"""10⁹ pairs of 10⁸ keys from a reader of record batches, on two threads.

It needs Linux, 4 GB and some minutes, so it runs only by name: pytest bench/billion_pairs.py
"""

import pytest
from backends import using
from streams import measured


@pytest.mark.parametrize("ids", ["sparse integers", "row numbers"])
def test_a_billion_pairs(results, monkeypatch, ids):
    monkeypatch.setenv("ROOTWARD_THREADS", "2")
    with using("compiled"):
        cost = measured("components", "a reader", ids, 10**8, 10**9)
    figures = f"{cost.seconds:.0f} s, or {cost.processor_seconds:.0f} s of processor time; "
    figures += f"{cost.peak >> 20:,} MB in the whole process"
    results.record("A billion pairs", f"`components`, 10⁸ {ids}", figures)
