"""`solve` judges a table of statements, and `repair` finds the fewest that are wrong.

The search starts in `repairing`. docs/design.md has the map.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["Slack", "WordLevel", "lower"]

if TYPE_CHECKING or BACKEND == "python":
    from .levels_py import WordLevel
    from .slack_py import Slack, lower
else:
    from .levels_c import WordLevel
    from .slack_c import Slack, lower
