"""The rows that `cluster` did not believe, as text for a person."""

from collections.abc import Iterator

import numpy as np

from ... import Clustering
from ..tables.contents import Contents
from ..wording import many, not_shown, quoted

_STEPS_SHOWN = 20


def overruled_lines(
    found: Clustering, rows: Contents, threshold: float | None, size_option: str, limit: int
) -> Iterator[str]:
    overruled, scores = found.overruled, rows.measure
    if not len(overruled):
        yield "No row was overruled."
        return
    order = ""
    if scores is not None and threshold is not None and len(overruled) > 1:
        overruled = overruled[np.argsort(-abs(scores[overruled] - threshold), kind="stable")]
        order = ", most confident first"
    yield f"{many(len(overruled), 'row')} overruled{order}:"
    for row in overruled[:limit].tolist():
        score = "" if scores is None else f", scored {scores[row]:g},"
        keys = f"{quoted(rows.a[row])} and {quoted(rows.b[row])}{score}"
        yield f"    {rows.places.full(row)}: {keys} {_outcome(found, rows, row, size_option)}"
    yield from not_shown(len(overruled) - limit)


def _outcome(found: Clustering, rows: Contents, row: int, size_option: str) -> str:
    reason, steps = found.why(row)
    lines = rows.places.listed(sorted(step.row for step in steps), _STEPS_SHOWN)
    if reason == "same":
        return f"are joined by {lines}" if steps else "are one key"
    if reason == "differ":
        return f"are kept apart by {lines}"
    return f"are kept apart by {size_option}{f', after {lines}' if steps else ''}"
