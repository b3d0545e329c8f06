"""Adjusting noisy measurements: their blunders, and values with standard errors."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._base.errors import brief
from ._base.pickles import Stored, loading, state_of

if TYPE_CHECKING:
    from ._adjustment.outcome import AdjustmentOutcome
    from ._base.lazy import Array
    from ._results.table import ResultTable


def adjust(
    a: Any,
    b: Any,
    d: Any,
    sigma: Any = None,
    *,
    fixed: Mapping[Any, Any] | None = None,
    period: float | None = None,
    significance: float = 0.001,
    data: Any = None,
) -> Adjustment:
    """Find the blunders among noisy measurements, and fit the other rows by weighted least squares.

    Each row says that `value[b] - value[a]` is about `d`. The method is Baarda's data snooping,
    from a start that gross blunders cannot sway. It needs SciPy, which the extra `adjust` brings.

    Parameters
    ----------
    a, b : column
        Keys. With `data`, a column's name, or a list of names for a composite key.
    d : column, or table of shape (rows, k)
        Real numbers. A row's coordinates stand or fall together. With `data`, a name or a list.
    sigma : column or float, optional
        Each row's standard deviation; with `data`, a name or a number. Without it the rows are
        equally good, and the noise is estimated. If the rows scatter clearly more than it says,
        the test allows for that.
    fixed : mapping, optional
        Values for some keys, which never move. In a set with none, the first key is 0.
    period : float, optional
        Values repeat with this period, as angles do with 360. Results lie in `[0, period)`.
    significance : float
        The chance that a good row is called wrong. With 0, every row is kept.
    data : table, optional
        The table that the per-row arguments name columns of, as in `components`.

    Returns
    -------
    Adjustment

    Raises
    ------
    TypeError
        If a key or a number is missing. The message names the row.
    ValueError
        If a `sigma` is not positive and finite, or over 10**7 times the least; or a `d` is 10**150
        or more in size. The message names the row. Also if `significance` is not in `[0, 1)`, or
        `period` is not positive.
    KeyError
        If a key of `fixed` is in no row, or `data` has no such column.
    ImportError
        If SciPy is not installed.

    Examples
    --------
    >>> rises = [1.02, 0.99, 1.01, 1.52, 2.00]
    >>> found = adjust(list("AAAAB"), list("BBBBC"), rises, 0.02, fixed={"A": 100})
    >>> found.wrong.tolist(), found.values.round(3).tolist(), found.errors.round(3).tolist()
    ([3], [100.0, 101.007, 103.007], [0.0, 0.009, 0.018])
    """
    if find_spec("scipy") is None:
        raise ImportError("adjust() needs SciPy: pip install 'rootward[adjust]'", name="scipy")
    from ._adjustment.measurements import one_number, read_measurements
    from ._adjustment.pipeline import adjusted

    if not 0 <= one_number("significance", significance) < 1:
        raise ValueError(f"significance must be at least 0 and below 1, not {brief(significance)}")
    given = read_measurements(a, b, d, sigma, fixed, period, data)
    return Adjustment(adjusted(given, float(significance)))


class Adjustment(Stored):
    """What `adjust` found. Rows are in input order, and keys in order of first appearance.

    A wrong row's *rivals* are the kept rows that could be the blunder in its place: see `rivals`.

    Each result is made when first read, and is yours: changing it changes no other. Where `d` has
    coordinates, so have `values`, `errors`, `corrected` and `residuals`.

    Examples
    --------
    >>> adjust([0, 0, 0], [1, 1, 1], [1.1, 0.9, 7.0], 0.1)
    <Adjustment: 1 of 3 rows wrong, scale 1.41>
    """

    def __init__(self, outcome: AdjustmentOutcome) -> None:
        self.__core__ = outcome

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.__core__.summary()}>"

    def _repr_html_(self) -> str:
        core = self.__core__
        return core.by_row().html(f"{type(self).__name__}: {core.summary()}", core.worst_first())

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.export(), derived=vars(Adjustment))

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._adjustment.outcome import AdjustmentOutcome

        with loading(self, state):
            self.__core__ = AdjustmentOutcome.restored(state)

    @cached_property
    def keys(self) -> list[Hashable]:
        """The keys, in order of first appearance."""
        return self.__core__.network.given.keys.tolist()

    @cached_property
    def labels(self) -> Array:
        """Per key, its set. Sets are numbered by their first key."""
        return self.__core__.network.labels.copy()

    @cached_property
    def values(self) -> Array:
        """Per key, the weighted least-squares fit to the kept rows."""
        return self.__core__.shaped(self.__core__.values)

    @cached_property
    def errors(self) -> Array:
        """The standard errors of `values`, multiplied by `scale`.

        They are 0 for a fixed key, and for the first key of a set that has no fixed one. A few
        rows may agree closely by chance, and `scale` then makes them too small.
        """
        return self.__core__.shaped_errors()

    @property
    def scale(self) -> float:
        """The root of the kept rows' chi-square for each degree of freedom, or 1 if there is none.

        It is near 1 if `sigma` is right. With no `sigma`, it is the noise.
        """
        return self.__core__.scale

    @property
    def exact(self) -> bool:
        """False if the graph was too tangled to factor, so `errors` and `scores` are estimates."""
        return self.__core__.exact

    @cached_property
    def corrected(self) -> Array:
        """Per row, the `d` that `values` imply."""
        return self.__core__.shaped(self.__core__.corrected())

    @cached_property
    def residuals(self) -> Array:
        """Per row, `d` less `corrected`; with a period, within half of it from 0."""
        return self.__core__.shaped(self.__core__.residuals)

    @cached_property
    def scores(self) -> Array:
        """Per row, the size of its residual in that residual's own standard deviations.

        Those follow `sigma`, and also `scale` if there is no `sigma` or the rows scatter clearly
        more than it says. An unchecked row scores NaN, and a rival 0.
        """
        return self.__core__.scores.copy()

    @cached_property
    def wrong(self) -> Array:
        """The blunders, ascending. Of rivals it holds the least precise, or else the latest."""
        return (~self.__core__.kept).nonzero()[0]

    @cached_property
    def kept(self) -> Array:
        """Per row, whether it is kept."""
        return self.__core__.kept.copy()

    @cached_property
    def unchecked(self) -> Array:
        """The rows that lie on no loop, ascending. A chain between two fixed keys is a loop too."""
        return self.__core__.unchecked()

    @property
    def by_row(self) -> ResultTable:
        """A table of `row`, `a`, `b`, `d`, `corrected`, `status`, `residual` and `score`.

        The status is "wrong", "rival", "unchecked" or "confirmed", as in `Repair.by_row`.
        """
        return self.__core__.by_row()

    @property
    def by_key(self) -> ResultTable:
        """A table of `key`, `set`, `value` and `error`."""
        return self.__core__.by_key()

    def rivals(self, i: SupportsIndex) -> Array:
        """The kept rows that could just as well be at fault as a wrong one.

        Parameters
        ----------
        i : int
            A row.

        Returns
        -------
        ndarray of int64
            Ascending. It is empty for a kept row.

        Raises
        ------
        IndexError
            If there is no such row.

        Examples
        --------
        >>> found = adjust(["p", "q", "p"], ["q", "r", "r"], [1.0, 1.0, 5.0], 0.1)
        >>> found.wrong.tolist(), found.rivals(2).tolist()
        ([2], [0, 1])
        """
        return self.__core__.rivals(i)

    def plot(self, positions: Mapping[Any, Any] | None = None, ax: Any = None) -> Any:
        """Draw the scores against the normal curve, or the network coloured by status.

        Parameters
        ----------
        positions : mapping, optional
            `(x, y)` for every key. With it, the network is drawn.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Raises
        ------
        ImportError
            If matplotlib is not installed.
        KeyError
            If a key has no position.

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> found = adjust([0, 0, 0], [1, 1, 1], [1.1, 0.9, 7.0], 0.1)
        >>> found.plot(ax=Figure().subplots()).get_title()
        '1 of 3 rows wrong, scale 1.41'
        """
        from ._adjustment.plots import plot

        return plot(self.__core__, positions, ax)
