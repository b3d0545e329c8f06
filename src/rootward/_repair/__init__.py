"""Which statements are wrong. Start at repairing.py; docs/design.md has the map."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = [
    "Chains",
    "Factor",
    "Slack",
    "WordLevel",
    "adjacency",
    "bridges",
    "lower",
    "root_forest",
    "stretched",
]

if TYPE_CHECKING or BACKEND == "python":
    from .cholesky_py import Factor, stretched
    from .graph_py import Chains, adjacency, bridges, root_forest
    from .levels_py import WordLevel
    from .slack_py import Slack, lower
else:
    from .cholesky_c import Factor, stretched
    from .graph_c import Chains, adjacency, bridges, root_forest
    from .levels_c import WordLevel
    from .slack_c import Slack, lower
