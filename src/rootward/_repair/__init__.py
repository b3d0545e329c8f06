"""Which statements are wrong: the search for them, the loops that prove it, and the fit."""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import chains_py, cholesky_py, graph_py, slack_py, votes_py

    chains, cholesky, graph, slack, votes = chains_py, cholesky_py, graph_py, slack_py, votes_py
else:
    __getattr__ = on_first_use(__name__, twins=("chains", "cholesky", "graph", "slack", "votes"))
