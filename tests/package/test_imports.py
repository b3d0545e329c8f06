"""What importing the package does, and leaves undone."""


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
UnionFind(2).sets(), atcoder.DSU(2).groups(), rationals.closest(0.1)
food_chain.count_lies(3, [(1, 2, 3)])
print({{"numpy", "scipy", "networkx", "atcoder"}} & set(sys.modules))
"""
    assert python(program).endswith("set()")


def test_importing_leaves_the_gil_as_it_was(python):
    program = """
import sys
has_gil = getattr(sys, "_is_gil_enabled", lambda: True)
before = has_gil()
from rootward import *
import rootward.compat
print(has_gil() == before)
"""
    assert python(program) == "True"
