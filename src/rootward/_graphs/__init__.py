"""Graph tools that the repair and the adjustment share: forests, bridges and Laplacian solvers."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["Chains", "Factor", "adjacency", "bridges", "root_forest", "stretched"]

if TYPE_CHECKING or BACKEND == "python":
    from .cholesky_py import Factor, stretched
    from .graph_py import Chains, adjacency, bridges, root_forest
else:
    from .cholesky_c import Factor, stretched
    from .graph_c import Chains, adjacency, bridges, root_forest
