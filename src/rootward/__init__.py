"""A union-find whose elements carry relations, and Euclid's algorithm as a climb up a tree.

One rule holds throughout: the statement `(a, b, d)` says `value[b] = value[a] + d`.
"""

import typing as _typing
from importlib import import_module as _import_module

from ._base.backend import BACKEND

__version__ = "0.4.0"

__all__ = [
    "BACKEND",
    "Adjustment",
    "Clustering",
    "Components",
    "Contradiction",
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

if _typing.TYPE_CHECKING:
    from . import checkers, food_chain, rationals, stern_brocot
    from ._base.errors import Contradiction, Unrelated, Verdict
    from ._base.threads import get_threads, set_threads
    from ._forest.explanations import Step
    from .adjustment import Adjustment, adjust
    from .buckets import link_rows
    from .clustering import Clustering, cluster
    from .clusters import Components, components
    from .groups import Group, Int, Mod, Ratio, Real, Vector, Xor
    from .repair import Repair
    from .solution import Solution, solve, solve_keyed
    from .union_find import KeyedRelations, KeyedUnionFind, Merges, Relations, UnionFind
else:
    # Names load on first use, so that a command starts without the modules it does not need.
    _HOMES = {
        "_base.errors": ("Contradiction", "Unrelated", "Verdict"),
        "_base.threads": ("get_threads", "set_threads"),
        "_forest.explanations": ("Step",),
        "adjustment": ("Adjustment", "adjust"),
        "buckets": ("link_rows",),
        "clustering": ("Clustering", "cluster"),
        "clusters": ("Components", "components"),
        "groups": ("Group", "Int", "Mod", "Ratio", "Real", "Vector", "Xor"),
        "repair": ("Repair",),
        "solution": ("Solution", "solve", "solve_keyed"),
        "union_find": ("KeyedRelations", "KeyedUnionFind", "Merges", "Relations", "UnionFind"),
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
