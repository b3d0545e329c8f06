"""An audit as text for a person. Lines hold users' text as it is: pass them to `printable`."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ..messages import joined, many, not_shown, shortened, some_of
from ..tables.doubtful_keys import notes_on
from .advice import advice
from .kinds import Measures, rounded, rounded_text
from .solving import Adjusted, Audit, Conflict, Repaired

_NEGLIGIBLE_SHARE = Fraction(1, 1000)  # of the tolerance; a smaller residual is not worth a line


def text_report(audit: Audit) -> Iterator[str]:
    verdict = "No blunder was found" if isinstance(audit, Adjusted) else "The table is consistent"
    if count := len(audit.wrong):
        yield from _rows_to_change(audit, count)
    elif count := len(audit.unchecked):
        yield f"{verdict}, but nothing checks {many(count, audit.files.unit)}."
    else:
        yield f"{verdict}."
    yield ""
    yield from _summary(audit)


def notes(audit: Audit) -> Iterator[str]:
    """To go beside the JSON: all but the rows to change."""
    yield from filter(None, _summary(audit))
    if isinstance(audit, Repaired):
        yield from advice(audit)


def _summary(audit: Audit) -> Iterator[str]:
    """How the files were read, and how far to trust the result."""
    yield from _reading(audit)
    yield ""
    lines = list(notes_on(audit.keys, audit.limit))
    if audit.by is not None:
        lines += notes_on(audit.by.unique(), audit.limit, "values of --by")
    if lines:
        yield from (*lines, "")
    counts = audit.counts()
    yield (
        f"{many(counts['statements'], 'statement')}: {counts['new']:,} new, "
        f"{counts['redundant']:,} redundant, {many(counts['conflicts'], 'conflict')}. "
        f"{many(counts['elements'], 'element')} in {many(counts['sets'], 'set')}."
    )
    if isinstance(audit, Adjusted):
        yield from _scale_lines(audit, has_loops=len(audit.unchecked) < counts["statements"])
    elif isinstance(audit, Repaired):
        yield from _largest_residual(audit)
        yield from _proof(audit)
    yield from _unchecked_lines(audit)


def _rows_to_change(audit: Audit, count: int) -> Iterator[str]:
    order = ", largest error first" if count > 1 and audit.kind.has_sizes else ""
    yield f"{many(count, 'row')} to change{order}:"
    if isinstance(audit, Repaired):
        yield from advice(audit)  # First, as it may clear most of them.
    for conflict in audit.conflicts():
        yield ""
        yield from _conflict_lines(audit, conflict)
    if count > audit.limit:
        more = many(count - audit.limit, "more row")
        yield from ("", f"{more} not shown; raise --limit, or write them all with --corrected.")


def _says(audit: Audit, row: int) -> str:
    given = audit.statements
    a, b = map(shortened, given.ends(row))
    return given.kind.says(a, b, given.claim(row))


def _row_line(audit: Audit, row: int) -> str:
    return f"    {audit.places.short(row)}: {_says(audit, row)}"


def _conflict_lines(audit: Audit, conflict: Conflict) -> Iterator[str]:
    row, rivals, given = conflict.row, conflict.rivals, audit.statements
    error, by = audit.error_text(row), given.by(row)
    yield (
        f"{audit.places.full(row)}: {f'for {shortened(by)}, ' if by else ''}"
        f"says {_says(audit, row)}, but should say "
        f"{audit.kind.change(conflict.corrected, given.claim(row))}{error and f' ({error})'}"
    )
    if len(set(given.ends(row))) == 1:
        yield "    It relates a key to itself."
    head, cut, tail = conflict.chain_ends()
    yield from (_row_line(audit, each) for each in head)
    if cut:
        yield f"    ... {cut:,} more rows, which --json lists under a high --limit ..."
    yield from (_row_line(audit, each) for each in tail)
    if len(rivals):
        if audit.files.options.matrix:  # A line holds many statements.
            cells = [" to ".join(map(shortened, given.ends(at))) for at in rivals[: audit.limit]]
            tied = some_of(cells, len(rivals))
        else:
            tied = audit.places.listed(rivals, audit.limit)
        which = "that row" if len(rivals) == 1 else "any one of those"
        yield f"    A tie with {tied}: {which} could be the wrong one instead."


def _reading(audit: Audit) -> Iterator[str]:
    files, options = audit.files, audit.files.options
    a, b, *others = map(shortened, files.names)
    d, extras = others[: options.coordinates], others[options.coordinates :]
    meaning = audit.statements.kind.meaning(a, b, d[0] if len(d) == 1 else f"({', '.join(d)})")
    if isinstance(audit, Adjusted):
        meaning += _noise_in_words(audit, extras)
    elif options.measures:
        meaning += f", and weighs {extras[0]}"
    if options.by is not None:
        meaning += f", among the rows of its {extras[-1]}"
    yield f"{files.name}: each {files.unit} says {meaning}"
    yield from files.notes()


def _noise_in_words(audit: Adjusted, extras: list[str]) -> str:
    noise, kind = audit.noise, audit.kind.scalar
    assert isinstance(kind, Measures)
    period = f" (mod {rounded_text(noise.period, 12)})" if noise.period else ""
    size = kind.size_text(noise.sigma) if noise.sigma else extras[0] if noise.column else None
    relative = "relative " * audit.is_ratio
    return period + (f", with the {relative}standard deviation {size}" if size else "")


def _scale_lines(audit: Adjusted, *, has_loops: bool) -> Iterator[str]:
    noise, kind, scale = audit.noise, audit.kind.scalar, Fraction(audit.result.scale)
    assert isinstance(kind, Measures)
    if noise.fixed:
        yield f"Fixed: {joined(list(map(shortened, noise.fixed)))}."
    if not has_loops:
        yield "With no loop, nothing measures the noise, and the scale is taken to be 1."
    elif noise.sigma or noise.column:
        size = rounded_text(scale, 3)
        yield f"The scale is {size}: the kept rows scatter that many times as much as --sigma says."
        if scale > 1:
            yield "If that is clearly more than chance, deviations are counted in the larger unit."
    else:
        size = kind.size_text(Fraction(rounded(scale, 3)))
        yield f"The scale is {size}: that is a kept row's estimated standard deviation."
    if not audit.result.exact:
        yield "The network is too dense to factor, so errors and deviations are estimates."


def _largest_residual(audit: Repaired) -> Iterator[str]:
    kind, d = audit.kind.scalar, audit.statements.rows.d
    if isinstance(kind, Measures) and kind.tolerance and not audit.needs_fractions:
        claimed = np.column_stack([numbers.floats() for numbers in d])
        with np.errstate(all="ignore"):  # in a wrong row
            errors = kind.errors(claimed, audit.result.corrected.reshape(claimed.shape))
        errors[audit.wrong] = 0
        row = int(errors.max(axis=1).argmax())
        size = min(Fraction(errors[row].max()), kind.tolerance)
        if size > _NEGLIGIBLE_SHARE * kind.tolerance:
            text = kind.size_text(Fraction(rounded(size, 3)))
            yield f"The largest residual that agrees is {text}, at {audit.places.short(row)}."


def _proof(audit: Repaired) -> Iterator[str]:
    cost, at_least = audit.result.cost, audit.result.at_least
    if not cost:
        return
    if audit.statements.measure is not None:
        weight = f"The rows to change weigh {cost:,.10g}"
        if math.isclose(cost, at_least):
            yield f"{weight}, which is proved the least."
        else:
            yield f"{weight}. That is not proved the least, which is {at_least:,.10g} or more."
        return
    loops = "1 loop fails" if at_least == 1 else f"{at_least:,} loops that share no row fail"
    if at_least == cost:
        yield f"This is proved the fewest rows to change: {loops}."
    else:
        yield f"This is not proved the fewest: {loops}, so at least {at_least:,} must change."


def _unchecked_lines(audit: Audit) -> Iterator[str]:
    rows, unit = audit.unchecked, audit.files.unit
    if not len(rows):
        yield f"Every {unit} is checked by a loop."
        return
    verb = "is" if len(rows) == 1 else "are"
    yield f"{many(len(rows), unit)} {verb} on no loop, and so unchecked:"
    yield from (_row_line(audit, row) for row in rows[: audit.limit].tolist())
    yield from not_shown(len(rows) - audit.limit)
