"""Graph tools that the repair and the adjustment share.

`forests` has spanning forests and bridges, on the kernel `graph`, and `rivals` the kept rows that
could be at fault in place of a dropped one. `least_squares` solves Laplacian systems, with the
kernel `cholesky`. `reproducible` has arithmetic that comes out the same on every machine.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["Chains", "Factor", "adjacency", "bridges", "laplacian_times", "root_forest"]

if TYPE_CHECKING or BACKEND == "python":
    from .cholesky_py import Factor, laplacian_times
    from .graph_py import Chains, adjacency, bridges, root_forest
else:
    from .cholesky_c import Factor, laplacian_times
    from .graph_c import Chains, adjacency, bridges, root_forest
