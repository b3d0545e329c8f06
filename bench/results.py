"""One run's figures, as the tables of docs/benchmarks.md."""

import os
import platform
import re
from collections import defaultdict
from importlib.metadata import distributions
from itertools import groupby
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy as np
from race import BY_HAND, CALLS, FALLBACK, OURS, SECTIONS, Race, power

_PEERS = "numpy", "scipy", "pandas", "polars", "pyarrow", "networkx", "fastdsu", "polars-grouper"
_PEERS += ("mwatershed", "networkit", "numba")
_PEERS += ("scikit-image",)


class Outcome(NamedTuple):
    """A rival's time over ours: the median round's, and the middle half of the rounds'."""

    race: Race
    rival: str
    seconds: float  # ours
    ratio: float
    low: float
    high: float


class Results:
    def __init__(self):
        self.clock = perf_counter
        self.seconds = {}  # per race and contender, each round's time
        self.missed = []  # goals that are no ratio of times
        self._figures = defaultdict(dict)
        self.memory = self._figures["Memory"]

    def record(self, section, label, text):
        self._figures[section][label] = text

    def outcomes(self):
        for race in sorted(self.seconds, key=lambda race: _place(race.section)):
            for rival in race.goals:
                ratios = np.divide(self.seconds[race][rival], self.seconds[race][OURS])
                spread = (25, 75) if len(ratios) > 4 else (0, 100)
                ours = median(self.seconds[race][OURS])
                yield Outcome(race, rival, ours, *np.percentile(ratios, (50, *spread)))

    def tables(self):
        lines = [
            f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores; "
            f"{', '.join([f'CPython {platform.python_version()}', *self._versions()])}."
        ]
        for section, outcomes in groupby(self.outcomes(), lambda outcome: outcome.race.section):
            table = _call_table if section == CALLS else _race_table
            lines += ["", f"### {section}", "", *table(outcomes)]
        for section, figures in self._figures.items():
            if figures:
                lines += ["", f"### {section}", "", "| Work | Result |", "|---|--:|"]
                lines += [f"| {work} | {figure} |" for work, figure in figures.items()]
        return "\n".join(lines)

    def _versions(self):
        has_peers = any(race.goals.keys() - {FALLBACK, BY_HAND} for race in self.seconds)
        installed = {package.name.replace("_", "-"): package for package in distributions()}
        names = _PEERS if has_peers else ["numpy"]
        return [f"{name} {installed[name].version}" for name in names if name in installed]

    def shortfalls(self):
        """For whoever runs the benchmarks. These are not published."""
        return self.missed + [
            f"below its goal of {_speed(goal)}: {race.work}{_where(race)}, "
            f"against {rival}: {_speed(ratio)}"
            for race, rival, _, ratio, _, _ in self.outcomes()
            if (goal := race.goals[rival]) and ratio < goal
        ]

    def publish(self, page):
        between_marks = r"(?s)(?<=<!-- figures -->\n).*(?=\n<!-- end of figures -->)"
        text = re.sub(between_marks, lambda _: self.tables(), page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def _race_table(outcomes):
    """A row for each race and rival."""
    lines, last = ["| Work | Time | Against | Result | Spread |", "|---|--:|---|--:|--:|"], None
    for race, rival, seconds, ratio, low, high in outcomes:
        ours = " | " if race is last else f"{race.work} | {_time(seconds)}"
        spread = "–".join(map(size, (low, high) if ratio >= 1 else (1 / high, 1 / low)))
        lines.append(f"| {ours} | {rival} | {_speed(ratio)} | {spread} |")
        last = race
    return lines


def _call_table(outcomes):
    """A row for each call and a column for each size. A cell has a ratio for each form of input."""
    cells = defaultdict(lambda: defaultdict(list))
    for outcome in outcomes:
        cells[outcome.race.work][outcome.race.cell[0]].append(f"{size(outcome.ratio)}×")
    sizes = sorted({n for row in cells.values() for n in row})
    rows = [["Call", *map(power, sizes)], ["---", *["--:"] * len(sizes)]]
    rows += [[work, *("; ".join(row[n]) for n in sizes)] for work, row in cells.items()]
    return [f"| {' | '.join(row)} |" for row in rows]


def _where(race):
    if race.cell is None:
        return ""
    n, form = race.cell
    return f" at {power(n)}" + (form and f" from {form}")


def size(number):
    return f"{number:,.{0 if number >= 20 else 1 if number >= 2 else 2}f}"


def _place(section):
    return SECTIONS.index(section) if section in SECTIONS else len(SECTIONS), section


def _speed(ratio):
    return f"{size(max(ratio, 1 / ratio))}× {'faster' if ratio >= 1 else 'slower'}"


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"
