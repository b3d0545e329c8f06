"""Each kind of group, with arithmetic written apart from the package's, and values to try."""

import operator
import sys
from fractions import Fraction
from itertools import permutations

from hypothesis import strategies as st
from oracles import Arithmetic


def compose(x, y):
    return tuple(x[i] for i in y)


def undo(x):
    return tuple(sorted(range(len(x)), key=x.__getitem__))


def shuffles(rw):
    """A custom group that does not commute. It is made importable, so that it pickles."""
    name = f"Shuffles_{rw.BACKEND}"
    if not hasattr(sys.modules[__name__], name):
        members = {
            "identity": (0, 1, 2),
            "combine": staticmethod(compose),
            "invert": staticmethod(undo),
            "__module__": __name__,
        }
        setattr(sys.modules[__name__], name, type(name, (rw.Group,), members))
    return getattr(sys.modules[__name__], name)()


def _modular(m):
    arithmetic = Arithmetic(0, lambda x, y: (x + y) % m, lambda x: -x % m)
    return lambda rw: rw.Mod(m), arithmetic, st.sampled_from([0, 1 % m, m // 2, m - 1])


_ADDITION = Arithmetic(0, operator.add, operator.neg)
_PRODUCT = Arithmetic(1, operator.mul, lambda x: 1 / Fraction(x))
_XOR = Arithmetic(0, operator.xor, lambda x: x)
_PAIRS = Arithmetic((0, 0), lambda x, y: (x[0] + y[0], x[1] + y[1]), lambda x: (-x[0], -x[1]))
_SMALL = st.integers(-2, 2)
_NEAR_LIMIT = st.sampled_from([0, 1, 2**62, -(2**62), 2**63 - 1, -(2**63)])
_SINGLES = Arithmetic((0,), lambda x, y: (x[0] + y[0],), lambda x: (-x[0],))
_QUARTERS = st.sampled_from([0.0, 0.25, -1.5])
# With a tolerance of 0.01, C holds floats below 2**72; and exact numbers below 2**191 / 10**28.
_HUGE_FLOATS = st.sampled_from([0.0, 2.0**40, 2.0**71, -(2.0**71), -(2.0**72), 2.0**72 - 2.0**40])
_EDGE_DECIMALS = st.sampled_from(
    [
        Fraction(units, 10**28)
        for units in (0, 1, -1, 2**64, -(2**128), 2**190, 2**191 - 1, -(2**191))
    ]
)

# Per name: how to make the group, the oracle's arithmetic, and values to draw. The oracle's results
# are passed back as `d`. A name with "float" in it is left out of the tests of exact repairs.
GROUPS = {
    "int": (lambda rw: rw.Int(), _ADDITION, _SMALL),
    "int near the limit": (lambda rw: rw.Int(), _ADDITION, _NEAR_LIMIT),
    "int past the limit": (lambda rw: rw.Int(), _ADDITION, _SMALL | st.just(10**30)),
    **{f"mod {m}": _modular(m) for m in (1, 3, 2**32 - 1, 2**32, 2**63 - 1, 2**63, 10**30)},
    "xor": (lambda rw: rw.Xor(), _XOR, st.sampled_from([0, 1, 6, 2**63, 2**64 - 1])),
    "xor past the limit": (lambda rw: rw.Xor(), _XOR, st.sampled_from([0, 1, 2**64])),
    "vector": (lambda rw: rw.Vector(2), _PAIRS, st.tuples(_SMALL, _NEAR_LIMIT)),
    "vector of one": (lambda rw: rw.Vector(1), _SINGLES, st.tuples(_NEAR_LIMIT | st.just(2**64))),
    "float vector": (lambda rw: rw.Vector(2, 0.01), _PAIRS, st.tuples(_QUARTERS, _HUGE_FLOATS)),
    "decimals": (lambda rw: rw.Real(), _ADDITION, _EDGE_DECIMALS),
    "huge floats": (lambda rw: rw.Real(0.01), _ADDITION, _HUGE_FLOATS),
    "fine ratio": (lambda rw: rw.Ratio(1e-30), _PRODUCT, st.sampled_from([1.0, -2.0, 0.5])),
    "real": (lambda rw: rw.Real(), _ADDITION, st.fractions(-1, 1, max_denominator=3)),
    # Quarters and powers of two are exact in floats, so the same model serves.
    "float real": (lambda rw: rw.Real(0.01), _ADDITION, _QUARTERS),
    "ratio": (lambda rw: rw.Ratio(), _PRODUCT, st.sampled_from([1, -1, 3, Fraction(2, 3)])),
    "float ratio": (lambda rw: rw.Ratio(0.01), _PRODUCT, st.sampled_from([1.0, -2.0, 0.5])),
    "shuffles": (
        shuffles,
        Arithmetic((0, 1, 2), compose, undo),
        st.sampled_from(list(permutations(range(3)))),
    ),
}


def plain(array):
    """An array of values as a list, with tuples for vectors."""
    return [tuple(value) if isinstance(value, list) else value for value in array.tolist()]
