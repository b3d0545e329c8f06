"""Keys in sets: `components`, `cluster` and `link_rows`, each in the module of its name.

`labelling` is what every result holds. `watershed` is the pipeline behind `cluster`: `scored_pairs`
says in what order rows are trusted, and `believing` judges them under the `rules`. `judged_pairs`
explains the result.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["believing"]

if TYPE_CHECKING or BACKEND == "python":
    from . import believing_py as believing
else:
    from . import believing_c as believing
