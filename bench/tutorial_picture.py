"""Usage: tutorial_picture.py FOLDER. Draws the tutorial's records, from the page's own results."""

import sys
from importlib import import_module
from pathlib import Path

import pyarrow as pa
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
page = import_module("manual").examples_of("tutorial.md")

PLACES = [(0.2, 4.1), (1.6, 3.0), (0.2, 1.9), (3.0, 4.1), (4.4, 3.0), (5.8, 4.1)]
PLACES += [(3.0, 1.7), (4.4, 0.6), (5.8, 1.7), (0.2, 0.9), (1.6, 0.0)]
PLACE_OF = dict(zip(page["records"]["id"], PLACES, strict=True))
COLOURS = ["#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#ffff99"]
LINES = {
    "merged two sets": {"color": "#333333", "linewidth": 2},
    "overruled match": {"color": "#d62728", "linewidth": 1.5, "linestyle": "--"},
    "confirmed by the clerk": {"color": "#1f78b4", "linewidth": 3},
}


def draw(axes, found, title, confirmed=()):
    def line(a, b, kind, label=""):
        xs, ys = zip(PLACE_OF[a], PLACE_OF[b], strict=True)
        axes.plot(xs, ys, **LINES[kind])
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(sum(xs) / 2, sum(ys) / 2, label, ha="center", va="center", size=9, bbox=box)

    for row in pa.table(found.by_row).to_pylist():
        if row["merged"] or (row["overruled"] and not row["together"]):
            kind = "merged two sets" if row["merged"] else "overruled match"
            line(row["a"], row["b"], kind, row["score"])
    for a, b in confirmed:
        line(a, b, "confirmed by the clerk")
    for key, label in zip(found.keys, found.labels, strict=True):
        box = {"boxstyle": "round,pad=0.35", "facecolor": COLOURS[label], "edgecolor": "#333333"}
        axes.text(*PLACE_OF[key], page["name"][key], ha="center", va="center", bbox=box)
    axes.set(title=title, xlim=(-0.9, 6.7), ylim=(-0.4, 4.5), xticks=[], yticks=[])


figure = Figure(figsize=(11, 4.4), layout="constrained")
before, after = figure.subplots(1, 2)
draw(before, page["found"], "From the scores alone")
confirmed = page["decisions"].query("same")[["left", "right"]].to_numpy()
draw(after, page["reviewed"], "After the clerk's decisions", confirmed)
handles = [Line2D([], [], label=label, **style) for label, style in LINES.items()]
figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
figure.savefig(Path(sys.argv[1], "tutorial.png"), dpi=90)
