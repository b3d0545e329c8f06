"""Which statements are wrong. Start at pipeline.py; docs/design.md has the map."""

from .._base.backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import chains_py, cholesky_py, envelope_py, graph_py, levels_py, slack_py
    from . import reports as reports

    chains, cholesky, envelope = chains_py, cholesky_py, envelope_py
    graph, levels, slack = graph_py, levels_py, slack_py
else:
    __getattr__ = on_first_use(
        __name__, "reports", twins=("chains", "cholesky", "envelope", "graph", "levels", "slack")
    )
