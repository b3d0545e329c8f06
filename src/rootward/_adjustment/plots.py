"""Two pictures of an adjustment, with matplotlib."""

from typing import Any

import numpy as np

from .._base.errors import brief
from .outcome import AdjustmentOutcome

# From Okabe and Ito's palette, which readers with any kind of colour vision can tell apart.
_COLOURS = {"confirmed": "#999999", "unchecked": "#56B4E9", "rival": "#E69F00", "wrong": "#D55E00"}
_WIDEST_SCORE = 8  # Larger scores share the last bar, so that a gross one cannot squash the rest.


def plot(outcome: AdjustmentOutcome, positions: Any, ax: Any) -> Any:
    try:
        import matplotlib.collections
    except ImportError:
        raise ImportError("plot() needs matplotlib: pip install matplotlib") from None
    points = None if positions is None else _points(outcome, positions)
    if ax is None:
        import matplotlib.pyplot

        _, ax = matplotlib.pyplot.subplots()
    if points is None:
        _plot_scores(outcome, ax)
    else:
        _plot_network(outcome, points, ax, matplotlib.collections.LineCollection)
    ax.set_title(outcome.summary())
    ax.legend(loc="upper right")
    return ax


def _points(outcome: AdjustmentOutcome, positions: Any) -> Any:
    if not hasattr(positions, "items"):
        raise TypeError("positions must map each key to (x, y), as dict(enumerate(array)) does")
    keys = outcome.network.given.keys.tolist()
    for key in keys:
        if key not in positions:
            raise KeyError(f"the key {brief(key)} has no position")
        if np.shape(positions[key]) != (2,):
            raise ValueError(f"the position of {brief(key)} is not a pair (x, y)")
    return np.array([positions[key] for key in keys], np.float64).reshape(-1, 2)


def _plot_scores(outcome: AdjustmentOutcome, ax: Any) -> None:
    from scipy.stats import chi  # type: ignore[import-untyped]

    is_checked, scores = outcome.network.is_checked, np.minimum(outcome.scores, _WIDEST_SCORE)
    edges, step = np.linspace(0, _WIDEST_SCORE, 33, retstep=True)
    groups = [scores[is_checked & outcome.kept], scores[~outcome.kept]]
    colours = [_COLOURS["confirmed"], _COLOURS["wrong"]]
    ax.hist(groups, edges, stacked=True, color=colours, label=["kept", "wrong"])
    # A score is a size, so normal noise gives it a chi distribution.
    along = np.linspace(0, _WIDEST_SCORE, 200)
    expected = len(groups[0]) * step * chi.pdf(along, outcome.network.width)
    ax.plot(along, expected, color="black", linewidth=1, label="normal noise")
    ax.set(xlabel=f"score, in standard deviations (up to {_WIDEST_SCORE})", ylabel="rows")


def _plot_network(outcome: AdjustmentOutcome, points: Any, ax: Any, lines_of: Any) -> None:
    given, statuses = outcome.network.given, outcome.statuses()
    segments = np.stack([points[given.a], points[given.b]], axis=1)
    for place, status in enumerate(statuses.options):
        if (rows := statuses.places == place).any():
            width = 0.6 if status == "confirmed" else 2
            ax.add_collection(
                lines_of(segments[rows], color=_COLOURS[status], lw=width, label=status)
            )
    if len(given.fixed):
        ax.scatter(*points[given.fixed].T, color="black", marker="^", zorder=3, label="fixed")
    ax.set_aspect("equal")
    ax.autoscale_view()
