"""Small tables of extreme values and tolerances, for the tests and the fuzzer."""

import math
import pickle
import sys
import warnings
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pyarrow as pa

LARGEST, SMALLEST = sys.float_info.max, sys.float_info.min
TOLERANCES = [1, 1, 0.5, 0.01, 1 - 2**-53, 1 + 2**-52, 3, 1e-17, 1e-300, 5e-324, 1e100, LARGEST]
SIZES = [1, 1, 2, 3, 0.5, 1.01, 1e-9, 1e9, 1e150, 1e-150, 1e300, 1e-300, SMALLEST, 5e-324, LARGEST]
WEIGHTS = [1, 1, 2, 0.1, 1e12, 1e-12, 1e300, 1e-300, 5e-324]
INTEGERS = [0, 0, 1, 1, 2, 3, 2**31, 2**63 - 1, 2**63, 2**64, 10**40]


def exercise(rw, below):
    """Draws a table with `below(count)`, and returns every result of its repair.

    A result may be an `OverflowError`. Any other error, warning, NaN or infinity is a failure.
    """

    def pick(choices):
        return choices[below(len(choices))]

    def measurement():
        return pick([1, 1, -1]) * pick([*SIZES, tolerance])

    tolerance, n, rows = pick(TOLERANCES), 1 + below(6), 1 + below(14)
    group, value = pick(
        [
            (rw.Real(tolerance), measurement),
            (rw.Ratio(tolerance), measurement),
            (rw.Ratio(tolerance), measurement),
            (rw.Vector(2, tolerance), lambda: (measurement(), measurement())),
            (pick([rw.Int(), rw.Real(), rw.Xor()]), lambda: pick(INTEGERS)),
            (pick([rw.Ratio(), rw.Mod(2), rw.Mod(2**63 - 1)]), lambda: 1 + pick(INTEGERS)),
        ]
    )
    a, b, d = zip(*((below(n), below(n), value()) for _ in range(rows)), strict=True)
    weights = [pick(WEIGHTS) for _ in range(rows)] if below(2) else None
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            solution = rw.solve(n, a, b, d, group)
            repair = solution.repair(weights)
        except OverflowError:
            return None
        conflicts = math.fsum(weights[row] if weights else 1 for row in solution.conflicts)
        assert repair.at_least <= repair.cost <= conflicts
        if getattr(group, "tolerance", 0):
            with suppress(OverflowError):
                _check_kept_rows(repair, a, b, group.tolerance, isinstance(group, rw.Ratio))
        results = everything_in(rw, repair)
        assert everything_in(rw, pickle.loads(pickle.dumps(repair))) == results
        return results, _outcome(rw, solution.suspects)


def everything_in(rw, repair):
    """Every answer of a repair, in a form that `==` compares."""
    members = [name for name in dir(repair) if name[0] != "_"]
    members = [name for name in members if not callable(getattr(rw.Repair, name, None))]
    results = [_outcome(rw, getattr, repair, name) for name in members]
    results.append(_outcome(rw, repair._repr_html_))
    for row in range(len(repair.kept)):
        results += _outcome(rw, repair.explain, row), _outcome(rw, repair.rivals, row)
    return results, repr(repair)


def _check_kept_rows(repair, a, b, tolerance, are_ratios):
    values, claims = repair.exact_values, np.array(repair.__getstate__()["d"], object)
    allowed = Fraction(repr(tolerance)) * (1 + Fraction(1, 10**6))
    for row in np.flatnonzero(repair.kept):
        start, end = values[a[row]], values[b[row]]
        error = claims[row] * start / end - 1 if are_ratios else claims[row] - (end - start)
        assert np.max(abs(error)) <= allowed


def _outcome(rw, function, *arguments):
    try:
        result = function(*arguments)
    except (OverflowError, rw.Unrelated) as error:
        return type(error).__name__
    if hasattr(result, "__arrow_c_stream__"):
        return pa.table(result).to_pylist()
    if not isinstance(result, np.ndarray):
        return result
    assert result.dtype.kind != "f" or np.isfinite(result).all()
    return result.tolist()
