"""A few rows as HTML, for notebooks. Users' text is escaped, so it stays text."""

from html import escape
from typing import Any

from .._base.errors import brief

SHOWN_ROWS = 10  # as many as pandas and polars show of a long table


def html_table(summary: str, columns: dict[str, list[Any]], left_out: int) -> str:
    lines = [f"<p>{escape(summary)}</p>"]
    rows = list(zip(*columns.values(), strict=True))
    if rows:
        header = "".join(f"<th>{escape(name)}</th>" for name in columns)
        body = ("".join(f"<td>{escape(_text(cell))}</td>" for cell in row) for row in rows)
        lines += ["<table>", f"<thead><tr>{header}</tr></thead>", "<tbody>"]
        lines += [f"<tr>{cells}</tr>" for cells in body]
        lines += ["</tbody>", "</table>"]
    if left_out:
        lines.append(f"<p>and {left_out:,} more</p>")
    # The classes keep Jupyter's MathJax from reading a key with dollar signs as a formula.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *lines, "</div>"])


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else brief(cell)
