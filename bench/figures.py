"""Usage: figures.py FOLDER. Draws the manual's picture of an adjustment."""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import rootward

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
survey, fixed, positions = __import__("surveys").levelling_network(0)
found = rootward.adjust(*survey[:4], fixed=fixed)
figure = Figure(figsize=(11, 4.6), layout="constrained")
scores, network = figure.subplots(1, 2)
found.plot(ax=scores)
found.plot(dict(enumerate(positions)), network).set(xlim=(-0.03, 1.35), xticks=[], yticks=[])
figure.savefig(Path(sys.argv[1], "adjustment.png"), dpi=80)
