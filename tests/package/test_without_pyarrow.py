"""With no extra installed: what works, and that everything else names the extra."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

ADVICE = 'pip install ".[tables]"'

# Where pyarrow is installed, this hides it.
WITHOUT_PYARROW = """
import sys
class Hidden:
    def find_spec(self, name, path=None, target=None):
        if name == "pyarrow":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
sys.meta_path.insert(0, Hidden())
import numpy as np, rootward
"""

CALLS_ON_COLUMNS = """
import pickle
a, b, d = column(list("aba")), column(list("bcc")), column([1, 2, 4])
x, y = column([0, 1, 0]), column([1, 2, 2])
assert rootward.UnionFind(3).union_many(x, y).tolist() == [True, True, False]
assert rootward.KeyedRelations(rootward.Real(0.5)).relate_many(a, b, d).tolist() == [1, 1, 0]
assert rootward.solve(3, x, y, d).conflicts.tolist() == [2]
assert rootward.solve_keyed("a", "b", "d", data=table(a=a, b=b, d=d)).repair().wrong.tolist() == [2]
found = rootward.components("a", "b", data=table(a=a, b=b), keys=column(["z"]))
assert pickle.loads(pickle.dumps(found)).stable_ids(a, [5] * 3, 6)[1] == 7
clusters = rootward.cluster(a, b, column([0.9, 0.6, 0.0]))
assert clusters.overruled.tolist() == [1] and "overruled" in clusters._repr_html_()
assert rootward.link_rows(table(mail=a), ["mail"], max_bucket=9).tolist() == [0, 1, 0]
assert rootward.components("a", "b", data=iter([table(a=a, b=b)] * 2)).n_sets == 1
assert "<table>" in pickle.loads(pickle.dumps(clusters.by_row))._repr_html_()
assert rootward.rationals.closest_many(column([0.5]))[1].tolist() == [2]
print("pyarrow" in sys.modules)
"""


@pytest.mark.parametrize(
    "containers",
    [
        "column, table = list, dict",
        "column, table = np.array, dict",
        "import pandas; column, table = pandas.Series, lambda **named: pandas.DataFrame(named)",
        "import pandas; table = lambda **named: pandas.DataFrame(named);"
        "column = lambda x: pandas.Series(x, dtype='category' if type(x[0]) is str else None)",
    ],
    ids=["lists", "numpy", "pandas", "categoricals"],
)
def test_plain_columns_need_no_pyarrow(python, containers):
    if "pandas" in containers and not find_spec("pandas"):
        pytest.skip("needs pandas")
    assert python(f"{WITHOUT_PYARROW}{containers}{CALLS_ON_COLUMNS}") == "False"


def test_each_way_into_pyarrow_names_the_extra(python):
    program = f"""{WITHOUT_PYARROW}
class Stream:
    def __arrow_c_stream__(self, requested_schema=None): ...
class Array:
    def __arrow_c_array__(self, requested_schema=None): ...
repair = rootward.solve_keyed(["a"], ["b"], [1]).repair()
for call in [
    rootward.components([1], [2]).__arrow_c_stream__,
    rootward.cluster([1], [2], [0.9]).by_row.__arrow_c_stream__,
    repair.by_row.__arrow_c_stream__,
    repair.by_key.__arrow_c_stream__,
    lambda: rootward.components("a", "b", data=Stream()),
    lambda: rootward.components([1], [2], keys=Stream()),
    lambda: rootward.link_rows(Stream(), ["a"], max_bucket=9),
    lambda: rootward.UnionFind(2).find_many(Array()),
    lambda: rootward.KeyedUnionFind(Array()),
    lambda: rootward.Relations(2, rootward.Real()).relate_many([0], [1], Array()),
    lambda: rootward.rationals.closest_many(Array()),
    lambda: rootward.checkers.distance_many(Array(), [(1, 2, 3)]),
]:
    try:
        print(call())
    except ImportError as error:
        print(error)
"""
    messages = python(program).split("\n")
    assert len(messages) == 12 and [text for text in messages if ADVICE not in text] == []


@pytest.mark.usefixtures("rw")
@pytest.mark.parametrize("arguments", [["components"], ["audit", "--group", "int"]])
def test_the_commands_on_tables_name_the_extra(arguments):
    program = f"{WITHOUT_PYARROW}import rootward.cli; rootward.cli.run()"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], input="1,2,3", capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert ADVICE in done.stderr
