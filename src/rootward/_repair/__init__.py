"""`solve` judges a table of statements, and `repair` finds the fewest that are wrong.

`solve` and `repair` have the public classes, and `statements` the table. `repairing` runs the
stages: `search`, then under a tolerance `fitting` and `exchange`, and last `ties`. What they found
is explained by `certificate`, `replacements` and `shortest_chains`, and pickled by `stored`.
docs/design.md has a diagram.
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
