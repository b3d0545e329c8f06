"""Draws the tables of docs/performance.md: a panel for each kind of work, a bar for each row."""

import re
import sys
from itertools import groupby
from pathlib import Path
from textwrap import shorten

from matplotlib.figure import Figure

_FASTER, _SLOWER = "#2a6f97", "#c1440e"
_ROW = re.compile(r"\|(.*)\|.*\|(.*)\| ([\d.,]+)× (faster|slower) \| ([\d.,]+)–([\d.,]+) \|")
_TICKS = 0.1, 1, 10, 100, 1000
_INCHES_A_BAR = 0.3


def bars(page):
    """For each race: its section, its label, and the ratio and spread against its best rival."""
    rows, section, work = [], None, None
    for line in page.read_text("utf-8").splitlines():
        if line.startswith("### "):
            section = line.removeprefix("### ")
        elif row := _ROW.fullmatch(line):
            work = row[1].strip() or work
            sizes = [float(size.replace(",", "")) for size in row.group(3, 5, 6)]
            ratios = [size if row[4] == "faster" else 1 / size for size in sizes]
            rows.append((section, work, row[2].strip(), *ratios))
    races = groupby(rows, lambda row: row[:2])
    return [min(rivals, key=lambda row: row[3]) for _, rivals in races]


def draw(page, path):
    panels = [(name, list(rows)) for name, rows in groupby(bars(page), lambda bar: bar[0])]
    columns = [[], []]
    for panel in panels:
        min(columns, key=_height).append(panel)
    tallest = max(map(_height, columns))
    figure = Figure(figsize=(15, _INCHES_A_BAR * tallest + 0.5), layout="constrained")
    figure.suptitle("The closest rival's time over rootward's: blue is faster, red is slower")
    for side, column in zip(figure.subfigures(1, 2), columns, strict=True):
        heights = [len(rows) for _, rows in column]
        panes = side.subplots(len(column), height_ratios=heights, squeeze=False)
        for (axes,), (name, rows) in zip(panes, column, strict=True):
            _draw_panel(axes, name, rows)
    figure.savefig(path, dpi=90)


def _height(column):
    return sum(len(rows) + 2 for _, rows in column)


def _draw_panel(axes, name, rows):
    for place, (_, _, _, ratio, *ends) in enumerate(rows):
        axes.barh(place, ratio - 1, left=1, height=0.7, color=_FASTER if ratio >= 1 else _SLOWER)
        axes.plot(ends, [place, place], color="black", linewidth=1)
        text = f" {ratio:,.{ratio < 20:d}f}×" if ratio >= 1 else f" {1 / ratio:.1f}× slower"
        axes.text(max(1, *ends), place, text, va="center", fontsize=8)
    labels = [f"{shorten(row[1], 80)}\nagainst {shorten(row[2], 70)}" for row in rows]
    axes.set_yticks(range(len(rows)), [label.replace("`", "") for label in labels], fontsize=7)
    axes.set(xscale="log", xlim=(0.08, 3000), ylim=(len(rows) - 0.5, -0.5))
    axes.set_xticks(_TICKS, [f"{tick:g}×" for tick in _TICKS], fontsize=7)
    axes.set_title(name, loc="left", fontweight="bold")
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


if __name__ == "__main__":
    draw(*map(Path, sys.argv[1:]))
