"""Keys in sets: labelling pairs, and clustering them in order of trust.

`connected` labels a graph, and `labelling` is what every result holds. `watershed` is the pipeline
behind `cluster`: `scored_pairs` and `key_order` say in what order rows are trusted, `trust` sorts
them so, and `believing` judges them under the `rules`. `judged_pairs` explains the result.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["believing", "connected", "trust"]

if TYPE_CHECKING or BACKEND == "python":
    from . import believing_py as believing
    from . import connected_py as connected
    from . import trust_py as trust
else:
    from . import believing_c as believing
    from . import connected_c as connected
    from . import trust_c as trust
