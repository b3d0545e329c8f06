"""What importing the package does, and leaves undone."""

import sys
import sysconfig

import pytest


def test_numpy_waits_for_the_first_array(python, tmp_path):
    (tmp_path / "in").write_text("1 2 3 0 3 5")
    (tmp_path / "food").write_text("3 1 2 1 1")
    program = f"""
import pickle, sys, rootward, rootward.cli
from rootward import *
from rootward.compat import atcoder, networkx, scipy
rootward.cli.main(["checkers", {str(tmp_path / "in")!r}, "--moves"])
rootward.cli.main(["food-chain", {str(tmp_path / "food")!r}, "--explain"])
keyed = KeyedRelations(Ratio(), record=True)
keyed.relate("a", "b", "2.5"), keyed.explain("a", "b"), keyed.values(), pickle.dumps(keyed)
KeyedUnionFind().union("a", "b"), Relations(2, Real(1)).relate(0, 1, "0.5")
UnionFind(2).sets(), atcoder.DSU(2).groups(), rationals.closest(0.1)
food_chain.count_lies(3, [(1, 2, 3)])
print({{"numpy", "scipy", "networkx", "atcoder"}} & set(sys.modules))
"""
    assert python(program).endswith("set()")


@pytest.mark.parametrize(
    "program",
    [
        "from rootward import KeyedRelations, KeyedUnionFind, Mod, Relations, UnionFind;"
        "KeyedUnionFind(['a']).union('a', 'b'); Relations(2, Mod(3)).relate(0, 1, 2)",
        "from rootward.compat import atcoder, networkx, scipy; scipy.DisjointSet('ab').subsets()",
    ],
)
def test_the_core_loads_nothing_of_the_jobs_on_tables(python, program):
    loaded = python(f"{program}; import sys; print(*sys.modules)").split()
    jobs = "_adjustment _clustering _columns _graphs _repair _tables cli dask"
    unwanted = {f"rootward.{name}" for name in jobs.split()}
    unwanted |= {"dataclasses", "decimal", "fractions", "inspect", "numpy", "uuid", "zoneinfo"}
    assert unwanted & {*loaded} <= {*python("import sys; print(*sys.modules)").split()}


@pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free-threaded Python"
)
def test_importing_leaves_the_gil_off(rw, python):
    compiled = [name for name in sys.modules if name.startswith("rootward.") and name[-2:] == "_c"]
    program = (
        f"import sys, {', '.join(['rootward.compat', *compiled])}; print(sys._is_gil_enabled())"
    )
    assert python(program) == "False"
