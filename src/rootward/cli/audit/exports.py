"""The findings for programs: JSON, and CSV for a spreadsheet."""

import json
import math
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from ..csv_keys import CsvKeys
from ..tables.columns import ROWS_AT_ONCE
from .adjusting import Adjusted
from .findings import Conflict, Findings

_WHOLE_LOOP = 100  # JSON lists a loop of this many rows in full, whatever --limit is.


def json_report(findings: Findings) -> Iterator[str]:
    """The parts of one line. --limit may be high, so the loops are not all held at once."""
    limit, result = findings.limit, findings.result
    summary: dict[str, Any] = findings.counts()
    if isinstance(findings, Adjusted):
        summary |= {"scale": result.scale, "exact": result.exact}
    else:
        summary["at_least"] = result.at_least
        if findings.statements.rows.measure is not None:
            summary["cost"] = result.cost
    yield json.dumps(summary)[:-1] + ', "details": ['
    longest, is_cut = max(limit, _WHOLE_LOOP), False
    for place, conflict in enumerate(findings.conflicts()):
        is_cut |= max(len(conflict.chain), len(conflict.rivals)) > longest
        yield ", " * (place > 0) + json.dumps(_detail(findings, conflict, longest))
    certain, tied = findings.suspects()
    suspects = [*zip(certain[:limit], repeat(2)), *zip(tied[:limit].tolist(), repeat(1))]
    rest = {
        "suspects": [{**_place(findings, row), "score": score} for row, score in suspects[:limit]],
        "unchecked": _places(findings, findings.unchecked[:limit]),
        "truncated": is_cut or max(len(certain) + len(tied), len(findings.unchecked)) > limit,
    }
    yield f"], {json.dumps(rest)[1:]}\n"


def _detail(findings: Findings, conflict: Conflict, longest: int) -> dict[str, Any]:
    row, given = conflict.row, findings.statements
    a, b = given.ends(row)
    detail = _place(findings, row)
    if (by := given.by(row)) is not None:
        detail["by"] = by
    detail |= {"a": a, "b": b}
    for name, value in ("claimed", given.claim(row)), ("implied", conflict.corrected):
        text = findings.kind.text(value)
        detail[name] = text.split(",") if len(given.rows.d) > 1 else text
    if isinstance(findings, Adjusted):
        score = findings.result.scores.item(row)
        detail["deviations"] = score if math.isfinite(score) else None
    else:
        detail["because"] = _places(findings, conflict.chain[:longest])
    return detail | {"rivals": _places(findings, conflict.rivals[:longest])}


def _place(findings: Findings, row: int) -> dict[str, Any]:
    places = findings.places
    file = {"file": places.file(row)} if places.names_files else {}
    return {**file, "line": places.line(row)}


def _places(findings: Findings, rows: Any) -> list[Any]:
    """Bare lines, if there is only one file."""
    if findings.places.names_files:
        return [_place(findings, row) for row in rows]
    return list(map(findings.places.line, rows))


def values_csv(csv_keys: CsvKeys, findings: Findings) -> Iterator[str]:
    columns = findings.key_columns()
    names = [part for name, column in columns.items() for part in _numbered(name, column[0])]
    yield ",".join([*["by"] * (findings.by is not None), "key", "set", *names]) + "\n"
    texts = [findings.keys] if findings.by is None else [findings.by, findings.keys]
    for count, parts in enumerate(zip(*(column.parts() for column in texts), strict=True)):
        rows = slice(count * ROWS_AT_ONCE, (count + 1) * ROWS_AT_ONCE)
        cells = [[f'"{key}"' for key in csv_keys.inside_quotes(part)] for part in parts]
        cells.append(list(map(str, findings.labels[rows].tolist())))
        for column in columns.values():
            text = findings.kind.text if column.ndim > 1 else findings.kind.scalar.text
            cells.append(list(map(text, column[rows].tolist())))
        yield "".join([",".join(row) + "\n" for row in zip(*cells, strict=True)])


def corrected_csv(csv_keys: CsvKeys, findings: Findings) -> Iterator[str]:
    given, text, places = findings.statements, findings.kind.text, findings.places
    has_by, is_adjusted = given.rows.by is not None, isinstance(findings, Adjusted)
    names = [*["file"] * places.names_files, "line", *["by"] * has_by, "a", "b"]
    names += _numbered("claimed", given.claim(0)) + _numbered("corrected", given.claim(0))
    yield ",".join(names + ["deviations"] * is_adjusted) + "\n"
    for row, corrected in findings.corrections.items():
        keys = csv_keys.inside_quotes([places.file(row)] * places.names_files)
        cells = [*(f'"{file}"' for file in keys), str(places.line(row))]
        keys = csv_keys.inside_quotes(filter(None, [given.by(row), *given.ends(row)]))
        cells += [*(f'"{key}"' for key in keys), text(given.claim(row)), text(corrected)]
        if is_adjusted:
            cells.append(f"{findings.result.scores[row]:.2f}")
        yield ",".join(cells) + "\n"


def _numbered(name: str, example: Any) -> list[str]:
    """The names of the columns for values like `example`: one for each coordinate."""
    return [f"{name}{at + 1}" for at in range(len(example))] if np.ndim(example) else [name]
