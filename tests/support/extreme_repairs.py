"""Small tables of extreme values and tolerances, for the tests and the fuzzer."""

import sys
import warnings

import numpy as np

LARGEST, SMALLEST = sys.float_info.max, sys.float_info.min
TOLERANCES = [1, 1, 0.5, 0.01, 1 - 2**-53, 1 + 2**-52, 3, 1e-17, 1e-300, 5e-324, 1e100, LARGEST]
SIZES = [1, 1, 2, 3, 0.5, 1.01, 1e-9, 1e9, 1e150, 1e-150, 1e300, 1e-300, SMALLEST, 5e-324, LARGEST]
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
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            solution = rw.solve(n, a, b, d, group)
            repair = solution.repair()
        except OverflowError:
            return None
        assert repair.at_least <= len(repair.wrong) <= len(solution.conflicts)
        members = ["wrong", "values", "corrected", "corrections", "witnesses", "unchecked"]
        results = [_outcome(rw, getattr, repair, name) for name in members]
        for row in range(rows):
            results += _outcome(rw, repair.explain, row), _outcome(rw, repair.rivals, row)
        return results, solution.suspects(), repr(repair)


def _outcome(rw, function, *arguments):
    try:
        result = function(*arguments)
    except (OverflowError, rw.Unrelated) as error:
        return type(error).__name__
    if not isinstance(result, np.ndarray):
        return result
    assert result.dtype.kind != "f" or np.isfinite(result).all()
    return result.tolist()
