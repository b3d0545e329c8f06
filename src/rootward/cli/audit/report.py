"""The findings as text for a person. Lines hold users' text as it is: pass them to `printable`."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ..doubtful_keys import notes_on
from ..wording import joined, many, not_shown, shortened, some_of
from .adjusting import Adjusted
from .advice import advice
from .figures import rounded, rounded_text
from .findings import Conflict, Findings
from .measures import Measures
from .repairing import Repaired

_NEGLIGIBLE_SHARE = Fraction(1, 1000)  # of the tolerance; a smaller residual is not worth a line


def text_report(findings: Findings) -> Iterator[str]:
    verdict = (
        "No blunder was found" if isinstance(findings, Adjusted) else "The table is consistent"
    )
    if count := len(findings.wrong):
        yield from _rows_to_change(findings, count)
    elif count := len(findings.unchecked):
        yield f"{verdict}, but nothing checks {many(count, findings.files.unit)}."
    else:
        yield f"{verdict}."
    yield ""
    yield from _summary(findings)


def notes(findings: Findings) -> Iterator[str]:
    """To go beside the JSON: all but the rows to change."""
    yield from filter(None, _summary(findings))
    if isinstance(findings, Repaired):
        yield from advice(findings)


def _summary(findings: Findings) -> Iterator[str]:
    """How the files were read, and how far to trust the result."""
    yield from _reading(findings)
    yield ""
    if lines := list(notes_on(findings.keys, findings.limit)):
        yield from (*lines, "")
    counts = findings.counts()
    yield (
        f"{many(counts['statements'], 'statement')}: {counts['new']:,} new, "
        f"{counts['redundant']:,} redundant, {many(counts['conflicts'], 'conflict')}. "
        f"{many(counts['elements'], 'element')} in {many(counts['sets'], 'set')}."
    )
    if isinstance(findings, Adjusted):
        yield from _scale_lines(findings, has_loops=len(findings.unchecked) < counts["statements"])
    elif isinstance(findings, Repaired):
        yield from _largest_residual(findings)
        yield from _proof(findings)
    yield from _unchecked_lines(findings)


def _rows_to_change(findings: Findings, count: int) -> Iterator[str]:
    order = ", largest error first" if count > 1 and findings.kind.has_sizes else ""
    yield f"{many(count, 'row')} to change{order}:"
    if isinstance(findings, Repaired):
        yield from advice(findings)  # First, as it may clear most of them.
    for conflict in findings.conflicts():
        yield ""
        yield from _conflict_lines(findings, conflict)
    if count > findings.limit:
        more = many(count - findings.limit, "more row")
        yield from ("", f"{more} not shown; raise --limit, or write them all with --corrected.")


def _says(findings: Findings, row: int) -> str:
    given = findings.statements
    a, b = map(shortened, given.ends(row))
    return given.kind.says(a, b, given.claim(row))


def _row_line(findings: Findings, row: int) -> str:
    return f"    {findings.places.short(row)}: {_says(findings, row)}"


def _conflict_lines(findings: Findings, conflict: Conflict) -> Iterator[str]:
    row, rivals, given = conflict.row, conflict.rivals, findings.statements
    error, by = findings.error_text(row), given.by(row)
    yield (
        f"{findings.places.full(row)}: {f'for {shortened(by)}, ' if by else ''}"
        f"says {_says(findings, row)}, but should say "
        f"{findings.kind.change(conflict.corrected, given.claim(row))}{error and f' ({error})'}"
    )
    if len(set(given.ends(row))) == 1:
        yield "    It relates a key to itself."
    head, cut, tail = conflict.chain_ends()
    yield from (_row_line(findings, each) for each in head)
    if cut:
        yield f"    ... {cut:,} more rows, which --json lists under a high --limit ..."
    yield from (_row_line(findings, each) for each in tail)
    if len(rivals):
        if findings.files.hints.matrix:  # A line holds many statements.
            cells = [" to ".join(map(shortened, given.ends(at))) for at in rivals[: findings.limit]]
            tied = some_of(cells, len(rivals))
        else:
            tied = findings.places.listed(rivals.tolist(), findings.limit)
        which = "that row" if len(rivals) == 1 else "any one of those"
        yield f"    A tie with {tied}: {which} could be the wrong one instead."


def _reading(findings: Findings) -> Iterator[str]:
    files, hints = findings.files, findings.files.hints
    a, b, *others = map(shortened, files.names)
    d, extras = others[: hints.coordinates], others[hints.coordinates :]
    meaning = findings.statements.kind.meaning(a, b, d[0] if len(d) == 1 else f"({', '.join(d)})")
    if isinstance(findings, Adjusted):
        meaning += _noise_in_words(findings, extras)
    elif hints.measure is not None:
        meaning += f", and weighs {extras[0]}"
    if hints.by is not None:
        meaning += f", among the rows of its {extras[-1]}"
    yield f"{files.name}: each {files.unit} says {meaning}"
    yield from files.notes()
    yield from findings.statements.rows.notes()


def _noise_in_words(findings: Adjusted, extras: list[str]) -> str:
    noise, kind = findings.noise, findings.kind.scalar
    assert isinstance(kind, Measures)
    period = f" (mod {rounded_text(noise.period, 12)})" if noise.period else ""
    size = kind.size_text(noise.sigma) if noise.sigma else extras[0] if noise.column else None
    relative = "relative " * findings.is_ratio
    return period + (f", with the {relative}standard deviation {size}" if size else "")


def _scale_lines(findings: Adjusted, *, has_loops: bool) -> Iterator[str]:
    noise, kind, scale = findings.noise, findings.kind.scalar, Fraction(findings.result.scale)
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
    if not findings.result.exact:
        yield "The network is too dense to factor, so errors and deviations are estimates."


def _largest_residual(findings: Repaired) -> Iterator[str]:
    kind, d = findings.kind.scalar, findings.statements.rows.d
    if isinstance(kind, Measures) and kind.tolerance and not findings.needs_fractions:
        claimed = np.column_stack([numbers.rough_floats() for numbers in d])
        with np.errstate(all="ignore"):  # in a wrong row
            errors = kind.errors(claimed, findings.result.corrected.reshape(claimed.shape))
        errors[findings.wrong] = 0
        row = int(errors.max(axis=1).argmax())
        size = min(Fraction(errors[row].max()), kind.tolerance)
        if size > _NEGLIGIBLE_SHARE * kind.tolerance:
            text = kind.size_text(Fraction(rounded(size, 3)))
            yield f"The largest residual that agrees is {text}, at {findings.places.short(row)}."


def _proof(findings: Repaired) -> Iterator[str]:
    cost, at_least = findings.result.cost, findings.result.at_least
    if not cost:
        return
    if findings.statements.rows.measure is not None:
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


def _unchecked_lines(findings: Findings) -> Iterator[str]:
    rows, unit = findings.unchecked, findings.files.unit
    if not len(rows):
        yield f"Every {unit} is checked by a loop."
        return
    verb = "is" if len(rows) == 1 else "are"
    yield f"{many(len(rows), unit)} {verb} on no loop, and so unchecked:"
    yield from (_row_line(findings, row) for row in rows[: findings.limit].tolist())
    yield from not_shown(len(rows) - findings.limit)
