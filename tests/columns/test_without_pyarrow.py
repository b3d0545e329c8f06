"""Lists, NumPy's arrays and pandas' NumPy columns need no pyarrow."""

import pytest

PROGRAM = """
import pickle, sys
sys.modules["pyarrow"] = None  # Importing it now fails.
import numpy as np, pandas as pd, rootward as rw

a, b, p = ["x", "y", "u"], ["y", "z", "v"], [0.9, 0.8, 0.1]
frame = pd.DataFrame({"a": a, "b": b, "p": p})
tables = [{"a": a, "b": b, "p": p}, {"a": np.array(a), "b": np.array(b), "p": np.array(p)}]
tables += [frame, *(frame.astype({"a": kind, "b": kind}) for kind in (object, "category"))]
for table in tables:
    assert rw.components(table["a"], table["b"]).keys == list("xyzuv")
    assert rw.components(["a", "p"], ["b", "p"], data=table).n_sets == 3
    assert rw.link_rows(table, ["a"], max_bucket=None).tolist() == [0, 1, 2]
    found = pickle.loads(pickle.dumps(rw.cluster("a", "b", "p", data=table, keys=table["b"])))
    assert found.stable_ids([], [], 0)[0].tolist() == [2, 2, 1, 2, 0]
    assert "<table>" in pickle.loads(pickle.dumps(found.by_row))._repr_html_()
assert rw.components("a", "b", data=iter(tables)).n_sets == 2

class Stream:
    def __arrow_c_stream__(self, requested_schema=None): ...

for call in [
    lambda: rw.components("a", "b", data=Stream()),
    lambda: rw.components(a, b, keys=Stream()),
    found.__arrow_c_stream__,
    found.by_row.__arrow_c_stream__,
]:
    try:
        call()
    except ImportError as error:
        print('pip install ".[tables]"' in str(error), end=" ")
"""


@pytest.mark.slow
def test_only_what_goes_through_arrow_needs_it(python):
    assert python(PROGRAM).split() == ["True"] * 4
