"""An audit as text for a person, with what to try where many loops fail.

Lines hold users' text as it is: pass them to `printable`.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..._adjustment.results import Failure
from ..._base.lazy import Array
from ..messages import joined, many, not_shown, shortened, some_of
from ..tables.cells import cell_at
from ..tables.doubtful_keys import notes_on
from ..tables.numerals import Numbers
from .kinds import Measures, Ratios, rounded, rounded_text
from .solving import Adjusted, Audit, Conflict, Repaired

_NEGLIGIBLE_SHARE = Fraction(1, 1000)  # of the tolerance; a smaller residual is not worth a line
_SMALL = Fraction(1, 50)  # of a typical number: rounding leaves less, and a blunder more
_FAR_OUT = 30  # times the median of the small errors: that is a blunder too
_ROUNDED_SHARE = 0.1  # Rounding breaks at least this share of the loops; a few typos do not.
_NOISY_SHARE, _FEWEST_NOISY = 0.3, 4  # Noise breaks this share, and enough loops to estimate it.
_BEYOND_ROUNDING = 10  # times the numbers' last digit: a tolerance that large is covering noise
_LONG_LOOP = 20  # rows
_FLOAT32_DIGITS, _FLOAT32_STEP = 7, 2.0**-23
_MOST_ROWS_TO_RETRY = 20_000
_MOST_TRIES = 6

_FAILURES = {
    Failure.SLIPPED: "the noise is so great that values may have slipped by a turn of --period.",
    Failure.NOISY: (
        "the kept rows scatter more than --sigma allows, so it is too small or blunders remain."
    ),
    Failure.FEW_LOOPS: (
        "the wrong rows have used up most of the loops, so --sigma may be far too small instead."
    ),
}


def text_report(audit: Audit) -> Iterator[str]:
    verdict = "The table is consistent"
    if isinstance(audit, Adjusted):
        verdict = "No blunder was found" if audit.noise.significance else "Every row was kept"
        yield from _failure(audit)
    if count := len(audit.wrong):
        yield from _rows_to_change(audit, count)
    elif not audit.passed:
        yield "No row was dropped."
    elif count := len(audit.unchecked):
        yield f"{verdict}, but nothing checks {many(count, audit.files.unit)}."
    else:
        yield f"{verdict}."
    yield ""
    yield from _summary(audit)


def notes(audit: Audit) -> Iterator[str]:
    """To go beside the JSON: all but the rows to change."""
    if isinstance(audit, Adjusted):
        yield from filter(None, _failure(audit))
    yield from filter(None, _summary(audit))
    if isinstance(audit, Repaired):
        yield from _advice(audit)


def _failure(audit: Adjusted) -> Iterator[str]:
    if audit.passed:
        return
    yield f"The adjustment has not passed: {_FAILURES[audit.result.__core__.failure()]}"
    if audit.labels.any():
        firsts = audit.failed_sets()
        keys = [shortened(cell_at(audit.keys, key)) for key in firsts[: audit.limit]]
        if audit.by is not None:
            pairs = zip(keys, firsts, strict=False)
            keys = [f"{key} for {shortened(cell_at(audit.by, at))}" for key, at in pairs]
        yield f"That is so in the set{'s' * (len(firsts) > 1)} of {some_of(keys, len(firsts))}."
    yield ""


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
        yield from _scale_lines(audit, has_loops=audit.result.dof > 0)
    elif isinstance(audit, Repaired):
        yield from _largest_residual(audit)
        yield from _proof(audit)
    yield from _unchecked_lines(audit)


def _rows_to_change(audit: Audit, count: int) -> Iterator[str]:
    order = ", largest error first" if count > 1 and audit.kind.has_sizes else ""
    yield f"{many(count, 'row')} to change{order}:"
    if isinstance(audit, Repaired):
        yield from _advice(audit)  # First, as it may clear most of them.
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
        other = "that row could be the wrong one"
        if len(rivals) > 1:
            other = "the fault could lie among those"
        yield f"    A tie with {tied}: {other} instead."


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
        errors = "rest on --sigma alone" if noise.sigma or noise.column else "are unknown"
        yield f"With no loop of kept rows, nothing measures the noise, so the errors {errors}."
    elif noise.sigma or noise.column:
        size = rounded_text(scale, 3)
        yield f"The scale is {size}: the kept rows scatter that many times as much as --sigma says."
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


class Suggestion(NamedTuple):
    tolerance: Fraction
    most_left: int  # With it, no more rows than this need to change.


def _advice(audit: Repaired) -> Iterator[str]:
    kind, counts = audit.kind.scalar, audit.counts()
    if not isinstance(kind, Measures):
        return
    loops = counts["conflicts"] + counts["redundant"]
    noisy = max(_NOISY_SHARE * loops, _FEWEST_NOISY)  # this many wrong rows look like noise
    may_be_noise = counts["conflicts"] >= noisy
    suggestion = None if kind.tolerance else _suggest_tolerance(audit, loops)
    if suggestion:
        is_whole_loops = len(audit.statements) > _MOST_ROWS_TO_RETRY  # and not a row's share
        digits = _BEYOND_ROUNDING * (_LONG_LOOP if is_whole_loops else 1)
        is_rounding = suggestion.tolerance <= digits * _last_digit(audit)
        if not may_be_noise or (is_rounding and suggestion.most_left < noisy):
            left = suggestion.most_left
            result = f"at most {many(left, 'row')} must change" if left else "every row agrees"
            option = f"--tolerance {kind.size_text(suggestion.tolerance)}"
            yield f"The check was exact, but the numbers look rounded: with {option}, {result}."
            return
    if may_be_noise:
        others = ["--tolerance"] * bool(kind.tolerance)
        others += ["--weights"] * (audit.statements.measure is not None)
        instead = f", in place of {' and '.join(others)}," if others else ""
        yield (
            "So many loops fail that the numbers may be noisy measurements: "
            f"if they are, --sigma auto{instead} finds the blunders among them."
        )


def _suggest_tolerance(audit: Repaired, loops: int) -> Suggestion | None:
    """For an exact check that failed on many loops, each by little."""
    statements, conflicts = audit.statements, len(audit.wrong)
    enough = max(_ROUNDED_SHARE * loops, 1)
    if conflicts < enough or not _places(statements.rows.d):
        return None
    small = sorted(_small_errors(audit))
    if len(small) < enough:
        return None
    # Floats round large numbers more than small ones, so their errors may be far apart.
    far_out, of_floats = _FAR_OUT * small[(len(small) - 1) // 2], _float_step(audit)
    small = [error for error in small if error <= far_out or error <= _BEYOND_ROUNDING * of_floats]
    if len(small) < enough:
        return None
    # The kept rows agree exactly, so the largest small error is enough. Spread around its loop,
    # less will often do.
    best, *smaller = _round_numbers_down_from(small[-1])
    left = conflicts - len(small)
    if len(statements) > _MOST_ROWS_TO_RETRY:
        return Suggestion(best, left)
    # Where no rows agree exactly, the exact repair may have kept a blunder and dropped many for it.
    left = min(left, _wrong_rows(audit, best))
    for tolerance in smaller:
        if _wrong_rows(audit, tolerance) > left:
            break
        best = tolerance
    return Suggestion(best, left)


def _small_errors(audit: Repaired) -> Iterator[Fraction]:
    statements, kind = audit.statements, audit.kind
    if isinstance(kind, Ratios):
        errors = (abs(statements.claim(row) / d - 1) for row, d in audit.corrections.items())
        return (error for error in errors if error <= _SMALL)
    typical, places = float(np.median(_sizes(audit))), _places(statements.rows.d)
    last_places = Fraction(2, 10**places) if places > 1 else 0
    bound = max(_SMALL * typical, last_places, _BEYOND_ROUNDING * _float_step(audit))
    errors = (kind.error(statements.claim(row), d) for row, d in audit.corrections.items())
    return (error for error in errors if error <= bound)


def _last_digit(audit: Repaired) -> float:
    """The worth of a number's last digit, in the coarser rows. For a ratio it is relative."""
    d = audit.statements.rows.d
    if isinstance(audit.kind, Ratios):
        steps = 1 / abs(d[0].mantissas)
    else:
        exponents = np.concatenate([numbers.exponents for numbers in d])
        steps = 10.0 ** exponents.clip(max=0).astype(float)
    # Not in the coarsest, since some numbers end in zeros by chance.
    return max(float(np.quantile(steps, 0.75)), _float_step(audit))


def _float_step(audit: Repaired) -> float:
    """For numbers that print more digits than a float32 has: its spacing at the largest of them."""
    if _digits(audit.statements.rows.d) <= _FLOAT32_DIGITS:
        return 0
    return _FLOAT32_STEP * (1 if isinstance(audit.kind, Ratios) else float(_sizes(audit).max()))


def _sizes(audit: Repaired) -> Array:
    return np.abs([numbers.floats() for numbers in audit.statements.rows.d])


def _places(d: list[Numbers]) -> int:
    return max(numbers.places for numbers in d)


def _digits(d: list[Numbers]) -> int:
    return max(len(str(abs(numbers.mantissas).max())) for numbers in d)


def _round_numbers_down_from(size: Fraction) -> list[Fraction]:
    """Such as 0.05, 0.02 and 0.01. The first is the least that reaches `size`."""
    power = math.floor(math.log10(size.numerator) - math.log10(size.denominator)) + 1
    ladder = [step * Fraction(10) ** (power - down) for down in range(5) for step in (5, 2, 1)]
    first = max(place for place, rung in enumerate(ladder) if rung >= size)
    return ladder[first : first + _MOST_TRIES]


def _wrong_rows(audit: Repaired, tolerance: Fraction) -> int:
    statements = audit.statements
    try:
        kind = audit.kind.within(tolerance)
        solution = statements.solve(kind.columns(statements.rows.d)[0], kind.group)
        return len(solution.repair(statements.measure).wrong)
    except (OverflowError, ValueError):  # beyond the range of floats
        return len(statements)
