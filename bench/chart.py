"""Draws the tables of docs/performance.md: a panel for each kind of work, a dot for each result."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

_FASTER, _SLOWER = "#2a6f97", "#c1440e"
_ROW = re.compile(r"\|.*\|.*\|(.*)\| ([\d.,]+)× (faster|slower) \|.*\|")
_TICKS = 0.1, 1, 10, 100, 1000
_INCHES_A_ROW = 0.27


def ratios(page):
    """Per section and rival, that rival's time over ours in each race."""
    panels, section = defaultdict(lambda: defaultdict(list)), None
    for line in page.read_text("utf-8").splitlines():
        if line.startswith("### "):
            section = line.removeprefix("### ")
        elif row := _ROW.fullmatch(line):
            size, rival = float(row[2].replace(",", "")), row[1].strip().replace("`", "")
            panels[section][rival].append(size if row[3] == "faster" else 1 / size)
    return panels


def draw(page, path):
    columns = [[], []]
    for panel in ratios(page).items():
        min(columns, key=_height).append(panel)
    figure = Figure(figsize=(12, _INCHES_A_ROW * max(map(_height, columns))), layout="constrained")
    figure.suptitle("rootward's speed against each rival. A dot is a workload; red is slower.")
    for side, column in zip(figure.subfigures(1, 2), columns, strict=True):
        heights = [len(rivals) for _, rivals in column]
        panes = side.subplots(len(column), height_ratios=heights, sharex=True)
        for axes, (name, rivals) in zip(panes, column, strict=True):
            _draw_panel(axes, name, rivals)
    figure.savefig(path, dpi=90)


def _height(column):
    return sum(len(rivals) + 2 for _, rivals in column)


def _draw_panel(axes, name, rivals):
    for place, found in enumerate(rivals.values()):
        colours = [_FASTER if ratio >= 1 else _SLOWER for ratio in found]
        axes.plot([min(1, *found), max(1, *found)], [place, place], color="#cccccc", zorder=1)
        axes.scatter(found, [place] * len(found), c=colours, s=22, zorder=2)
        ends = dict.fromkeys(
            f"{x:.0f}" if x >= 10 else f"{x:.2g}" for x in (min(found), max(found))
        )
        axes.text(1.3 * max(1, *found), place, f"{'–'.join(ends)}×", va="center", fontsize=9)
    axes.set_yticks(range(len(rivals)), rivals, fontsize=9)
    axes.set(xscale="log", xlim=(0.07, 4000), ylim=(len(rivals) - 0.5, -0.5))
    axes.set_xticks(_TICKS, [f"{tick:g}×" for tick in _TICKS])
    axes.set_title(name, loc="left", fontweight="bold")
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8, zorder=1)
    axes.spines[["top", "right"]].set_visible(False)


if __name__ == "__main__":
    draw(*map(Path, sys.argv[1:]))
