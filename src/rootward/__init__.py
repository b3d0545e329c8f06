"""A union-find whose elements carry relations, and Euclid's algorithm as a climb up a tree.

One rule holds throughout: the statement `(a, b, d)` says `value[b] = value[a] + d`.
"""

import sys as _sys
import typing as _typing
from importlib import import_module as _import_module
from importlib.machinery import ModuleSpec as _ModuleSpec

from ._base.backend import BACKEND

__version__ = "0.5.0"

__all__ = [
    "BACKEND",
    "Adjustment",
    "Clustering",
    "Components",
    "Contradiction",
    "ExactTime",
    "Group",
    "Int",
    "KeyedRelations",
    "KeyedUnionFind",
    "Merges",
    "Mod",
    "Ratio",
    "Real",
    "Relations",
    "Repair",
    "ResultTable",
    "Solution",
    "Step",
    "UnionFind",
    "Unrelated",
    "Vector",
    "Verdict",
    "Xor",
    "adjust",
    "checkers",
    "cluster",
    "components",
    "food_chain",
    "get_threads",
    "link_rows",
    "rationals",
    "set_threads",
    "solve",
    "solve_keyed",
    "stern_brocot",
]

# Modules that released pickles name, and where their contents are now.
_MOVED = {
    "rootward.adjustment": "rootward",
    "rootward.buckets": "rootward",
    "rootward.clustering": "rootward",
    "rootward.clusters": "rootward._clustering.components",
    "rootward.keyed": "rootward",
    "rootward.relations": "rootward",
    "rootward.repair": "rootward",
    "rootward.solution": "rootward",
    "rootward._keys.known": "rootward._tables.known",
    "rootward._results": "rootward._tables",
    "rootward._results.table": "rootward._tables.result_table",
    "rootward._times": "rootward",
}


class _MovedModules:
    """Finds and loads each module of `_MOVED`, as one that looks its names up in the new place."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> _typing.Any:
        return _ModuleSpec(name, self, is_package=True) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        """Leave it to Python to make an empty module."""

    def exec_module(self, module: _typing.Any) -> None:
        home = _import_module(_MOVED[module.__name__])
        module.__getattr__ = lambda name: getattr(home, name)


_sys.meta_path.append(_MovedModules())

if _typing.TYPE_CHECKING:
    from . import checkers, food_chain, rationals, stern_brocot
    from ._adjustment.adjust import Adjustment, adjust
    from ._base.errors import Contradiction, Unrelated, Verdict
    from ._base.threads import get_threads, set_threads
    from ._base.times import ExactTime
    from ._clustering.cluster import Clustering, cluster
    from ._clustering.components import Components, components
    from ._clustering.link_rows import link_rows
    from ._forest.explanations import Step
    from ._repair.repair import Repair
    from ._repair.solve import Solution, solve, solve_keyed
    from ._tables.result_table import ResultTable
    from ._values.groups import Group, Int, Mod, Xor
    from .groups import Ratio, Real, Vector
    from .union_find import KeyedRelations, KeyedUnionFind, Merges, Relations, UnionFind
else:
    # Names load on first use, so that a command starts without the modules it does not need.
    _HOMES = {
        "_base.errors": ("Contradiction", "Unrelated", "Verdict"),
        "_base.threads": ("get_threads", "set_threads"),
        "_base.times": ("ExactTime",),
        "_forest.explanations": ("Step",),
        "_values.groups": ("Group", "Int", "Mod", "Xor"),
        "groups": ("Ratio", "Real", "Vector"),
        "union_find": ("KeyedRelations", "KeyedUnionFind", "Merges", "Relations", "UnionFind"),
        # The jobs on tables
        "_adjustment.adjust": ("Adjustment", "adjust"),
        "_clustering.cluster": ("Clustering", "cluster"),
        "_clustering.components": ("Components", "components"),
        "_clustering.link_rows": ("link_rows",),
        "_repair.repair": ("Repair",),
        "_repair.solve": ("Solution", "solve", "solve_keyed"),
        "_tables.result_table": ("ResultTable",),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(_import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        if name in (*__all__, "compat", "dask"):
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
