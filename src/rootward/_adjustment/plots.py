"""Two pictures of an adjustment, with matplotlib."""

from importlib.util import find_spec
from typing import Any

from .._base.errors import brief
from .._base.lazy import LazyModule, np
from .results import AdjustmentCore

collections = LazyModule("matplotlib.collections")
pyplot = LazyModule("matplotlib.pyplot")
stats = LazyModule("scipy.stats")

# From Okabe and Ito's palette, which readers with any kind of colour vision can tell apart.
_COLOURS = {"confirmed": "#999999", "unchecked": "#56B4E9", "rival": "#E69F00", "wrong": "#D55E00"}
_WIDEST_SCORE = 8  # Larger scores share the last bar, so that a gross one cannot squash the rest.


def plot(core: AdjustmentCore, positions: Any, ax: Any) -> Any:
    """Draw the scores, or with `positions` the network. `Adjustment.plot` has the details."""
    if find_spec("matplotlib") is None:
        raise ImportError("plot() needs matplotlib: pip install matplotlib")
    points = None if positions is None else _points(core, positions)
    if ax is None:
        _, ax = pyplot.subplots()
    if points is None:
        _plot_scores(core, ax)
    else:
        _plot_network(core, points, ax)
    ax.set_title(core.summary())
    ax.legend(loc="upper right")
    return ax


def _points(core: AdjustmentCore, positions: Any) -> Any:
    """Check `positions`, and list them in the order of the keys."""
    if not hasattr(positions, "items"):
        raise TypeError("positions must map each key to (x, y), as dict(enumerate(array)) does")
    keys = core.given.keys.tolist()
    for key in keys:
        if key not in positions:
            raise KeyError(f"the key {brief(key)} has no position")
        if np.shape(positions[key]) != (2,):
            raise ValueError(f"the position of {brief(key)} is not a pair (x, y)")
    return np.array([positions[key] for key in keys], np.float64).reshape(-1, 2)


def _plot_scores(core: AdjustmentCore, ax: Any) -> None:
    is_checked, scores = ~np.isnan(core.scores), np.minimum(core.scores, _WIDEST_SCORE)
    edges, step = np.linspace(0, _WIDEST_SCORE, 33, retstep=True)
    groups = [scores[is_checked & core.kept], scores[~core.kept]]
    colours = [_COLOURS["confirmed"], _COLOURS["wrong"]]
    ax.hist(groups, edges, stacked=True, color=colours, label=["kept", "wrong"])
    # A score is a size, so normal noise gives it a chi distribution.
    along = np.linspace(0, _WIDEST_SCORE, 200)
    expected = len(groups[0]) * step * stats.chi.pdf(along, core.width)
    ax.plot(along, expected, color="black", linewidth=1, label="normal noise")
    ax.set(xlabel=f"score, in standard deviations (up to {_WIDEST_SCORE})", ylabel="rows")


def _plot_network(core: AdjustmentCore, points: Any, ax: Any) -> None:
    given, statuses = core.given, core.rivals.statuses()
    segments = np.stack([points[given.a], points[given.b]], axis=1)
    for place, status in enumerate(statuses.options):
        if (rows := statuses.places == place).any():
            width = 0.6 if status == "confirmed" else 2
            ax.add_collection(
                collections.LineCollection(
                    segments[rows], color=_COLOURS[status], lw=width, label=status
                )
            )
    if len(given.fixed):
        ax.scatter(*points[given.fixed].T, color="black", marker="^", zorder=3, label="fixed")
    ax.set_aspect("equal")
    ax.autoscale_view()
