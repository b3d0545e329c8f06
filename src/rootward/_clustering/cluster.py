"""Clustering scored pairs: believe them in order of confidence, and overrule the rest."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, SupportsFloat, SupportsIndex, overload

from .._base.errors import MAX_ELEMENTS
from .._base.lazy import Array, np
from .._base.pickles import loading
from .._base.protocols import Column, ColumnNames, Table
from .._columns.reading import check_lengths, checked_floats
from .._forest.explanations import Step
from .._tables.known import read_pairs
from .._tables.result_table import ResultTable, html_of
from . import rules, watershed
from .components import Components, handed_out
from .judged_pairs import JudgedPairs
from .scored_pairs import ScoredPairs, checked_neutral, checked_threshold


@overload
def cluster(
    a: Column,
    b: Column,
    score: Column | None = None,
    *,
    threshold: SupportsFloat | None = None,
    neutral: SupportsFloat | None = None,
    keys: Column | None = None,
    together: tuple[Column, Column] | None = None,
    apart: tuple[Column, Column] | None = None,
    one_per: Column | None = None,
    agree: Column | None = None,
    max_size: SupportsIndex | None = None,
    data: None = None,
) -> Clustering: ...
@overload
def cluster(
    a: ColumnNames,
    b: ColumnNames,
    score: ColumnNames | None = None,
    *,
    threshold: SupportsFloat | None = None,
    neutral: SupportsFloat | None = None,
    keys: Column | None = None,
    together: tuple[Column, Column] | None = None,
    apart: tuple[Column, Column] | None = None,
    one_per: Column | None = None,
    agree: Column | None = None,
    max_size: SupportsIndex | None = None,
    data: Table,
) -> Clustering: ...
def cluster(
    a: Column | ColumnNames,
    b: Column | ColumnNames,
    score: Column | ColumnNames | None = None,
    *,
    threshold: SupportsFloat | None = None,
    neutral: SupportsFloat | None = None,
    keys: Column | None = None,
    together: tuple[Column, Column] | None = None,
    apart: tuple[Column, Column] | None = None,
    one_per: Column | None = None,
    agree: Column | None = None,
    max_size: SupportsIndex | None = None,
    data: Table | None = None,
) -> Clustering:
    """Put keys into sets by believing scored pairs in order of confidence.

    A row whose score reaches `threshold` says that its keys are the same, and any other row that
    they differ. A row that contradicts those believed before it is overruled. The method is known
    as the mutex watershed (Wolf and others, 2018). With scores, the order of the rows and the
    direction of a pair change no set.

    Parameters
    ----------
    a, b : column
        One pair of keys a row. With `data`, a column's name, or a list of names for a composite
        key.
    score : column, optional
        A number or a boolean for each row; with `data`, its name. Without it every row says "same",
        in the order of the input.
    threshold : float, optional
        The least score of a match, 0.5 by default. It must be given if any score lies outside
        0..1. A narrow float that prints as the threshold, such as ``float32(0.7)``, reaches it.
    neutral : float, optional
        The score that says nothing either way. Rows are trusted by their distance from it. By
        default it is 0.5 if `threshold` is above 0 and at most 1, which suits probabilities, and
        otherwise `threshold`. Give 0 for log-odds, such as match weights, and the threshold for
        similarities, such as cosines.
    keys : column, optional
        Keys that come first, so that those in no pair get a set too. This is a column even with
        `data`; for composite keys, a table with a column for each field.
    together : tuple of two columns, optional
        Must-link pairs, which are believed before every row. Keys that appear nowhere else come
        last.
    apart : tuple of two columns, optional
        Cannot-link pairs: no set may hold both keys of any of them.
    one_per : column, optional
        A value beside each of `keys`, such as its source. No set may hold two keys with one value.
    agree : column, optional
        A value beside each of `keys`, such as a birth date. No set may hold two different values.
        Here and in `one_per`, a missing value restricts nothing, and nor does a key that is not in
        `keys`.
    max_size : int, optional
        No set may hold more keys than this.
    data : table, optional
        The table that `a`, `b` and `score` name columns of, as in `components`.

    Returns
    -------
    Clustering

    Raises
    ------
    TypeError
        If a key is missing, or a score is missing, NaN or no number. The message names the row.
        Also if `keys` or `together` is a column of a type that no pair could hold.
    KeyError
        If `apart` has a key that appears nowhere else, or `data` has no such column.
    ValueError
        If a threshold is needed, a key is apart from itself or is given two values, `together`
        breaks a rule, composite keys have their fields in another order than the pairs, or columns
        differ in length.

    Notes
    -----
    Rows are taken by descending distance from `neutral`. Those between it and the threshold come
    after all the others, the furthest from the threshold first. Scores that mirror each other but
    for rounding, such as 0.8 and 0.2 about 0.5, tie.

    If no row says "differ" and no rule applies, the result is that of single linkage, and its
    ``repr`` says so. It also says if no row says "same".

    On a tie "differ" goes first, and then the row with the lesser keys, each pair being read lesser
    key first. Text and bytes are ordered by their length and then as in Python, so that ids order
    alike as numbers and as digits. Only where matches connect keys that cannot be ordered, such as
    ``1`` and ``"a"``, does the order of the input break their ties.

    It costs O(k log k) for k pairs, of which there may be 2³¹ − 1. With `one_per`, the first match
    between two sets costs up to the smaller one's size, even if it is overruled.

    Examples
    --------
    >>> found = cluster(["ann", "anne", "ann"], ["anne", "annie", "annie"], [0.95, 0.6, 0.1])
    >>> found.labels.tolist(), found.overruled.tolist()
    ([0, 0, 1], [1])
    """
    rules.check_beside_keys(keys, one_per=one_per, agree=agree)
    largest = rules.checked_size("max_size", max_size)

    def read_scores(column: Column | None) -> tuple[Array | None, float]:
        scores = None if column is None else checked_floats(column, "score", keep_narrow=True)
        return scores, checked_threshold(threshold, scores)

    (known, a, b, listed), (scores, cut) = read_pairs(
        data, a, b, score, read=read_scores, keys=keys
    )
    if scores is not None:
        check_lengths([a, b, scores])
    if len(a) > MAX_ELEMENTS:
        raise ValueError(f"at most {MAX_ELEMENTS:,} pairs fit, not {len(a):,}")
    neutral = checked_neutral(neutral, threshold, scores)
    a, b = np.stack([a, b], axis=1).T  # Rows are fetched at random, now with one cache miss each.
    pairs = ScoredPairs(known, a, b, scores, cut, neutral, rules.read_together(known, together))
    given = rules.SetRules(
        apart=rules.read_apart(known, apart),
        one_per=rules.read_values(known, listed, "one_per", one_per),
        agree=rules.read_values(known, listed, "agree", agree),
        max_size=largest,
    )
    return Clustering(JudgedPairs(pairs, watershed.objections(pairs, given)))


class Clustering(Components):
    """What `cluster` found: a `Components` that can also explain each join and each refusal.

    Examples
    --------
    >>> cluster([1, 2, 1], [2, 3, 3], [0.9, 0.6, 0.1])
    <Clustering: 3 keys, 2 sets, 1 of 3 rows overruled>
    """

    __module__ = "rootward"
    __slots__ = ()
    __core__: JudgedPairs

    def __init__(self, judged: JudgedPairs) -> None:
        self.__core__ = judged

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {_summary(self)}>"

    def _repr_html_(self) -> str:
        core = self.__core__
        worst = core.most_confident_overruled()
        return html_of(core.by_row(), f"{type(self).__name__}: {_summary(self)}", worst)

    def __setstate__(self, state: dict[str, Any]) -> None:
        with loading(self, state):
            self.__core__ = JudgedPairs.restored(state)

    @property
    def overruled(self) -> Array:
        """The rows that were not believed, ascending."""
        return handed_out(self, "overruled", self.__core__.overruled.copy)

    @property
    def by_row(self) -> ResultTable:
        """A table of `row`, `a`, `b`, `score`, `together`, `overruled` and `merged`.

        It is in the input's order. ``together`` says whether the row's keys ended in one set, and
        ``merged`` whether this row joined two sets: a set's weakest such row is the one to review.
        The first use sorts the matches.
        """
        return self.__core__.by_row()

    def explain(self, x: Hashable, y: Hashable) -> list[Step]:
        """List the believed matches that lead from one key to another in its set.

        No other chain of believed matches has a stronger weakest step. The first call sorts the
        matches. Later ones cost about their number of steps.

        Parameters
        ----------
        x, y : hashable

        Returns
        -------
        list of Step
            Each has a `row`, its keys `a` and `b`, and its score as `d`. For a pair of `together`,
            `row` and `d` are None.

        Raises
        ------
        KeyError
            If a key is unknown.
        Unrelated
            If the keys are in different sets.

        Examples
        --------
        >>> found = cluster(["ann"], ["anne"], [0.95], together=(["annie"], ["anne"]))
        >>> [tuple(step) for step in found.explain("ann", "annie")]
        [(0, 'ann', 'anne', 0.95), (None, 'anne', 'annie', None)]
        """
        return self.__core__.explain(x, y)

    def why(self, i: SupportsIndex) -> tuple[str, list[Step]]:
        """Give the case against an overruled row, from rows that were believed before it.

        The first call sorts the matches. Later ones cost about their number of steps.

        Parameters
        ----------
        i : int
            One of `overruled`.

        Returns
        -------
        reason : str
            "same" if the row says "differ" of keys that were already joined. Otherwise what forbade
            the join: "differ" for a believed row, or "apart", "one_per", "agree" or "max_size".
            Where a row breaks several rules, this is one of them.
        steps : list of Step
            As in `explain`. They lead from the `a` of row `i` to its `b`. For "differ", one of them
            is the row that parts the two sets. For "apart", "one_per" and "agree", they have a gap
            between the two keys that the rule parts. For "max_size", they are the rows that had
            made the two sets, outwards from `a` and then from `b`.

        Raises
        ------
        IndexError
            If there is no such row.
        ValueError
            If the row was not overruled.

        Examples
        --------
        >>> found = cluster(["ann", "anne", "ann"], ["anne", "annie", "annie"], [0.95, 0.6, 0.1])
        >>> reason, steps = found.why(1)
        >>> reason, [tuple(step) for step in steps]
        ('differ', [(0, 'anne', 'ann', 0.95), (2, 'ann', 'annie', 0.1)])
        """
        return self.__core__.why(i)


def is_single_linkage(found: Clustering) -> bool:
    """Tell whether there are rows, all say "same", and no rule changed their components."""
    pairs = found.__core__.pairs
    is_ruled = len(found.__core__.overruled) or len(pairs.together)
    return bool(len(pairs.a) and not is_ruled and pairs.says_same().all())


def has_no_match(found: Clustering) -> bool:
    """Tell whether there are rows, and all say "differ"."""
    pairs = found.__core__.pairs
    return bool(len(pairs.a) and not pairs.says_same().any())


def most_confident_overruled(found: Clustering) -> Array:
    """List the overruled rows by descending confidence, and then ascending."""
    return found.__core__.most_confident_overruled()


def rows_against(found: Clustering, i: SupportsIndex) -> tuple[str, Array]:
    """Give the reason and the ascending rows of `why`, without making a `Step` for each."""
    return found.__core__.rows_against(i)


def _summary(found: Clustering) -> str:
    core = found.__core__
    counts = (
        f"{len(core.labels)} keys, {core.n_sets} sets, "
        f"{len(core.overruled)} of {len(core.pairs.a)} rows overruled"
    )
    if is_single_linkage(found):
        return f'{counts}; no row says "differ", so this is single linkage'
    return f'{counts}; no row says "same"' if has_no_match(found) else counts
