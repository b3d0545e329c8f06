"""Adjusting noisy measurements: their blunders, and values with standard errors."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from importlib.util import find_spec
from typing import Any, SupportsFloat, SupportsIndex, overload

from .._base.errors import brief, checked_row
from .._base.lazy import Array
from .._base.pickles import Stored, loading, state_of
from .._base.protocols import Column, ColumnNames, Table
from .._base.threads import cached_property
from .._tables.result_table import ResultTable, html_of
from .adjusting import adjusted
from .measurements import one_number, read_measurements
from .plots import plot
from .results import AdjustmentCore


@overload
def adjust(
    a: Column,
    b: Column,
    d: Column,
    sigma: Column | SupportsFloat | None = None,
    *,
    fixed: Mapping[Any, Any] | None = None,
    period: float | None = None,
    significance: float = 0.001,
    data: None = None,
) -> Adjustment: ...
@overload
def adjust(
    a: ColumnNames,
    b: ColumnNames,
    d: ColumnNames,
    sigma: ColumnNames | SupportsFloat | None = None,
    *,
    fixed: Mapping[Any, Any] | None = None,
    period: float | None = None,
    significance: float = 0.001,
    data: Table,
) -> Adjustment: ...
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

    Each row says that `value[b] - value[a]` is about `d`. Blunders, or outliers, are found by
    Baarda's data snooping. Where the rows scatter more than `sigma` says, the call weighs a few
    blunders against a `sigma` that is too small, and takes the more probable; it passes only if the
    blunders clearly win. It needs SciPy, which the extra `adjust` brings.

    Parameters
    ----------
    a, b : column
        Keys. With `data`, a column's name, or a list of names for a composite key.
    d : column, or table of shape (rows, k)
        Real numbers. Integers, decimals and fractions are taken exactly, however large they are
        beside the noise. A row's coordinates stand or fall together. With `data`, a name or a list.
    sigma : column or float, optional
        Each row's standard deviation; with `data`, a name or a number. Each set is then judged
        alone. Without it the rows are equally good, and the noise is estimated: the sets share one
        estimate, but a set that clearly differs has its own.
    fixed : mapping, optional
        Values for some keys, which never move. In a set with none, the first key is 0. A value that
        the rows speak against is named in `doubtful_fixed`.
    period : float, optional
        Values repeat with this period, as angles do with 360. Results lie in `[0, period)`.
    significance : float
        The chance that a good row is called wrong. With 0, every row is kept, and no fixed value is
        doubted. Good rows that go only because it is above 0.001 still count towards `scale`.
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
        If a `sigma` is not positive and finite, or over 10**7 times the least; if a `d` is 10**150
        or more in size; or if a row that would be kept is a float too coarse to show its `sigma`.
        The message names the row. Also if `significance` is not in `[0, 1)`, or `period` is not
        positive.
    KeyError
        If a key of `fixed` is in no row, or `data` has no such column.
    ImportError
        If SciPy is not installed.

    Notes
    -----
    The rows that are blamed, which are the wrong ones and their rivals, do not depend on the order
    or the direction of the rows, provided that the keys can be ordered.

    Time and memory are near-linear. Chains, trees, grids and triangulations are factored exactly.
    Large 3-D grids and random graphs would fill the factor in, and `exact` is then false.

    Examples
    --------
    >>> rises = [1.02, 0.99, 1.01, 1.52, 2.00]
    >>> found = adjust(list("AAAAB"), list("BBBBC"), rises, 0.02, fixed={"A": 100})
    >>> found.wrong.tolist(), found.values.round(3).tolist(), found.errors.round(3).tolist()
    ([3], [100.0, 101.007, 103.007], [0.0, 0.012, 0.023])
    """
    if find_spec("scipy") is None:
        advice = 'in a clone of rootward, run pip install ".[adjust]"'
        raise ImportError(f"adjust() needs SciPy: {advice}", name="scipy")
    if not 0 <= one_number("significance", significance) < 1:
        raise ValueError(f"significance must be at least 0 and below 1, not {brief(significance)}")
    given = read_measurements(a, b, d, sigma, fixed, period, data)
    return Adjustment(adjusted(given, float(significance)))


class Adjustment(Stored):
    """What `adjust` found. Rows are in input order, and keys in order of first appearance.

    Read `passed` first: it says whether the rows agree with `sigma`. A wrong row's *rivals* are the
    kept rows that could be the blunder in its place: see `rivals`.

    Each result is made when first read, and is yours: changing it changes no other. Where `d` has
    coordinates, so have `values`, `errors`, `corrected` and `residuals`.

    Examples
    --------
    >>> adjust([0, 0, 0], [1, 1, 1], [1.1, 0.9, 7.0], 0.1)
    <Adjustment: 1 of 3 rows wrong, scale 1.41>
    """

    __module__ = "rootward"

    def __init__(self, core: AdjustmentCore) -> None:
        self.__core__ = core

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.__core__.summary()}>"

    def _repr_html_(self) -> str:
        core = self.__core__
        return html_of(
            core.by_row(), f"{type(self).__name__}: {core.summary()}", core.worst_first()
        )

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self, self.__core__.export(), derived=vars(Adjustment))

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__ = AdjustmentCore.restored(state)

    @property
    def passed(self) -> bool:
        """Whether every set passes. `by_set` says which do, and the `repr` why one does not.

        A set fails if:

        - its kept rows scatter more than `sigma` allows, by the global chi-square test at 0.001;
        - its wrong rows may just be noise, under a `sigma` that is too small. With few loops the
          two look alike. The `repr` then gives the scale with all rows too;
        - it has a key in `doubtful_fixed`;
        - it is so noisy that part of it may have slipped by a turn of `period`.

        Examples
        --------
        >>> found = adjust([0] * 6, [1] * 6, [1.0, 1.3, 0.8, 1.2, 0.7, 1.1], 0.1)
        >>> found.passed, found
        (False, <Adjustment: 0 of 6 rows wrong, scale 2.32, not passed: noisier than sigma allows>)
        """
        return bool(self.__core__.sets.passed.all())

    @cached_property
    def doubtful_fixed(self) -> dict[Hashable, Any]:
        """The fixed keys that the rows speak against, each with the value that the rest imply.

        A fixed value is doubtful if freeing its key would let two or more wrong rows be kept, or
        would explain why the rows scatter so much. Those rows are then kept, and the set does not
        pass. The fit still holds the value that was given, so its `scale` and `errors` are large.
        Where fixed keys disagree, and nothing tells which is at fault, each of them is here.

        Examples
        --------
        >>> found = adjust(list("AAAB"), list("BBCC"), [1, 1, 3, 2], 0.01, fixed={"A": 0, "C": 3.5})
        >>> {key: round(value, 2) for key, value in found.doubtful_fixed.items()}, found.passed
        ({'A': 0.5, 'C': 3.0}, False)
        """
        return self.__core__.doubtful_fixed()

    @cached_property
    def keys(self) -> list[Hashable]:
        """The keys, in order of first appearance."""
        return self.__core__.given.keys.tolist()

    @cached_property
    def labels(self) -> Array:
        """Per key, its set. Sets are numbered by their first key."""
        return self.__core__.given.labels.copy()

    @cached_property
    def values(self) -> Array:
        """Per key, the weighted least-squares fit to the kept rows, as floats."""
        return self.__core__.shaped(self.__core__.estimates.values)

    @cached_property
    def errors(self) -> Array:
        """The standard errors of `values`.

        With `sigma`, they are what it implies, multiplied by their set's scale where that exceeds
        1. Textbooks always multiply, so their figures are `errors * min(scale, 1)`. Where the wrong
        rows may just be noise, they are wide enough for that too.

        With no `sigma`, they follow the estimated noise, which is at least that of rounding `d` to
        its step: the largest of which all of the set's readings are whole multiples, but for a few
        strays among many. (For a single reading, repeated, it is the table's last decimal.) They
        are NaN if no loop shows the noise.

        They are 0 for a fixed key, and for the first key of a set that has no fixed one. They are
        infinite in a set that may have slipped by a turn of `period`. A row that is listed twice
        counts as two measurements.
        """
        return self.__core__.errors()

    @property
    def scale(self) -> float:
        """The root of the kept rows' chi-square for each degree of freedom, or 1 if there is none.

        Surveyors call it the standard error of unit weight. It is near 1 if `sigma` is right. With
        no `sigma`, it is the noise. It is for the whole table, and `by_set` has each set's.
        """
        return self.__core__.scale

    @property
    def dof(self) -> int:
        """The degrees of freedom: the kept rows less the fitted keys, times the coordinates.

        A row of 0 from a key to itself measures nothing, and does not count.
        """
        return int(self.__core__.sets.dof.sum())

    @property
    def exact(self) -> bool:
        """False if the graph was too tangled to factor.

        `values` are then still the least-squares fit. But `errors` are estimates, which are off by
        about a tenth, and so are `scores` and `redundancy`, by less.
        """
        return self.__core__.exact

    @cached_property
    def corrected(self) -> Array:
        """Per row, the `d` that `values` imply."""
        return self.__core__.between(self.__core__.given.a, self.__core__.given.b)

    @cached_property
    def residuals(self) -> Array:
        """Per row, `d` less `corrected`; with a period, within half of it from 0."""
        return self.__core__.shaped(self.__core__.estimates.residuals)

    @cached_property
    def scores(self) -> Array:
        """Per row, the size of its residual in that residual's own standard deviations.

        Those follow `sigma`, and also the set's scale if `sigma` was found too small. With no
        `sigma` they follow the estimated noise. An unchecked row scores NaN, and a kept row that
        only wrong ones check scores 0.
        """
        return self.__core__.scores.copy()

    @cached_property
    def redundancy(self) -> Array:
        """Per row, its redundancy number: the share of a blunder that would show in its residual.

        It is 0 for a row that no kept row checks, and near 1 for one that the others check well. It
        is NaN for a wrong row. A blunder is found half the time if it is
        `3.3 * sigma / sqrt(redundancy)` in size.

        Examples
        --------
        >>> adjust([0, 0, 1], [1, 1, 2], [1.0, 1.1, 5.0], 0.1).redundancy.tolist()
        [0.5, 0.5, 0.0]
        """
        return self.__core__.redundancy.copy()

    @cached_property
    def wrong(self) -> Array:
        """The blunders, ascending.

        Of rows that lie on just the same loops it holds the least precise, or else the latest.
        """
        return (~self.__core__.kept).nonzero()[0]

    @cached_property
    def kept(self) -> Array:
        """Per row, whether it is kept."""
        return self.__core__.kept.copy()

    @cached_property
    def unchecked(self) -> Array:
        """The rows that lie on no loop, ascending. A chain between two fixed keys is a loop too."""
        return self.__core__.rivals.unchecked.copy()

    @property
    def by_row(self) -> ResultTable:
        """A table of `row`, `a`, `b`, `d`, `corrected`, `status`, and three more columns.

        Those are `residual`, `score` and `redundancy`. The status is "wrong", "rival", "unchecked"
        or "confirmed", as in `Repair.by_row`.
        """
        return self.__core__.by_row()

    @property
    def by_key(self) -> ResultTable:
        """A table of `key`, `set`, `value` and `error`."""
        return self.__core__.by_key()

    @property
    def by_set(self) -> ResultTable:
        """A table of `set`, `dof`, `scale` and `passed`."""
        return self.__core__.by_set()

    def difference(self, a: Hashable, b: Hashable) -> tuple[Any, Any]:
        """`value[b] - value[a]`, and its standard error.

        Keys that lie close together share most of their errors, so their difference is known better
        than `errors` suggest.

        Parameters
        ----------
        a, b : key

        Returns
        -------
        value, error : float
            Arrays, where `d` has coordinates.

        Raises
        ------
        KeyError
            If a key is in no row.
        Unrelated
            If nothing ties the two keys: no chain of rows, and no fixed key in the set of each.

        Notes
        -----
        The first call factors the network again. Each call then takes near-linear time.

        Examples
        --------
        >>> found = adjust(["A", "B"], ["B", "C"], [100.0, 2.0], [0.5, 0.01])
        >>> value, error = found.difference("B", "C")
        >>> value, round(error, 3), found.errors.round(3).tolist()
        (2.0, 0.01, [0.0, 0.5, 0.5])
        """
        return self.__core__.difference(a, b)

    def rivals(self, i: SupportsIndex) -> Array:
        """The kept rows that could just as well be at fault as a wrong one.

        Either every chain of kept rows between the wrong row's ends passes through them, or they
        won a tied vote: moving one key would break them, and satisfy as many wrong rows.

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
        return self.__core__.rivals.of(checked_row(i, len(self.__core__.kept)))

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
        return plot(self.__core__, positions, ax)
