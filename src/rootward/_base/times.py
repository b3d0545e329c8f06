"""Times as counts of nanoseconds, and as Python's own types wherever those can hold them."""

import sys
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any, NamedTuple

from .lazy import np

NOT_A_TIME = -(2**63)  # the count that NumPy and pandas keep for NaT
DAY = 86_400 * 10**9
NANOSECONDS = {"W": 7 * DAY, "D": DAY, "h": DAY // 24, "m": 60 * 10**9, "s": 10**9}
NANOSECONDS |= {"ms": 10**6, "us": 1000, "ns": 1}
KINDS = "date", "datetime", "instant", "duration", "time"
_PER_NANOSECOND = {"ps": 10**3, "fs": 10**6, "as": 10**9}
_ZEROS: dict[str, Any] = {
    "date": date(1970, 1, 1),
    "datetime": datetime(1970, 1, 1),
    "instant": datetime(1970, 1, 1, tzinfo=UTC),
    "duration": timedelta(),
    "time": datetime(1970, 1, 1),
}


class ExactTime:
    """A time too fine or too far off for Python's own types.

    `kind` is "date", "datetime", "instant" (a zoned datetime), "duration" or "time" (of day).
    `nanoseconds` count from 1970, or from midnight. A column of times gives such keys where
    `datetime` could not hold them.

    Parameters
    ----------
    kind : str
    nanoseconds : int
        Both are attributes too.

    Examples
    --------
    >>> ExactTime("duration", 1).nanoseconds
    1
    """

    __module__ = "rootward"
    __slots__ = ("__core__",)

    def __init__(self, kind: str, nanoseconds: int) -> None:
        self.__core__ = kind, nanoseconds

    @property
    def kind(self) -> str:
        return self.__core__[0]

    @property
    def nanoseconds(self) -> int:
        return self.__core__[1]

    def __repr__(self) -> str:
        return f"ExactTime({self.kind!r}, {self.nanoseconds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return ExactTime, self.__core__

    def __hash__(self) -> int:
        return hash(self.__core__)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExactTime):
            return NotImplemented
        return self.__core__ == other.__core__


class TimeType(NamedTuple):
    """A column's type of time. Called with nanoseconds, it gives such a column's value."""

    library: str  # "arrow", "numpy" or "pandas"
    kind: str  # one of `KINDS`
    unit: str  # one of `NANOSECONDS`
    zone: tzinfo | None = None

    @property
    def kind_number(self) -> int:
        return KINDS.index(self.kind)

    @property
    def nanoseconds(self) -> int:
        """The length of the unit."""
        return NANOSECONDS[self.unit]

    def __call__(self, nanoseconds: int) -> Any:
        if self.library == "arrow":
            value = time_of(self.kind, nanoseconds)
            if type(value) is not ExactTime:
                can_shift = self.zone is not None and 1 < value.year < 9999
                return value.astimezone(self.zone) if can_shift else value
            if self.kind not in ("datetime", "duration"):  # NumPy has no type for it either.
                return value
        count = nanoseconds // self.nanoseconds
        scalar: Any = np.timedelta64 if self.kind == "duration" else np.datetime64
        if self.library != "pandas":
            return scalar(count, self.unit)
        if self.kind == "duration":
            return sys.modules["pandas"].Timedelta(scalar(count, self.unit))
        return sys.modules["pandas"].Timestamp(count, unit=self.unit, tz=self.zone)


def time_of(kind: str, nanoseconds: int) -> Any:
    """Make a time of Python's own type, if that can hold it, and otherwise an `ExactTime`."""
    if nanoseconds % 1000 or (kind == "time" and not 0 <= nanoseconds < DAY):
        return ExactTime(kind, nanoseconds)
    try:
        value = _ZEROS[kind] + timedelta(0, 0, nanoseconds // 1000)
    except OverflowError:
        return ExactTime(kind, nanoseconds)
    return value.time() if kind == "time" else value


def measure(value: Any) -> tuple[str, int] | None:
    """Give the kind and nanoseconds that `time_of` takes, or None for what is no such time."""
    if isinstance(value, ExactTime):
        return value.kind, value.nanoseconds
    if isinstance(value, datetime):
        kind = "datetime" if value.utcoffset() is None else "instant"
    elif isinstance(value, time) and value.tzinfo is None:
        kind, value = "time", datetime.combine(_ZEROS["date"], value)
    elif isinstance(value, date | timedelta):
        kind = "date" if isinstance(value, date) else "duration"
    else:
        return None
    return kind, (value - _ZEROS[kind]) // timedelta.resolution * 1000


def from_numpy(value: Any) -> Any:
    """Convert a datetime64 or timedelta64 by `time_of`, if it is whole nanoseconds."""
    plain = value.item()
    if type(plain) is not int:
        return value if plain is None else plain
    kind, above, below = _scale(value.dtype)
    nanoseconds, remainder = divmod(plain * above, below)
    return time_of(kind, nanoseconds) if above and not remainder else value


def numpy_time_type(dtype: Any) -> TimeType | None:
    """Describe a NumPy type of time, or give None unless its unit is in `NANOSECONDS`."""
    unit, step = np.datetime_data(dtype)
    is_plain = step == 1 and unit in NANOSECONDS
    return TimeType("numpy", _kind_of(dtype, unit), unit) if is_plain else None


def _kind_of(dtype: Any, unit: str) -> str:
    return "duration" if dtype.kind == "m" else "date" if unit in "WD" else "datetime"


@cache
def _scale(dtype: Any) -> tuple[str, int, int]:
    """Give a dtype's kind of time, and its unit in nanoseconds as a fraction: 0 for months."""
    unit, step = np.datetime_data(dtype)
    kind = _kind_of(dtype, unit)
    if unit in _PER_NANOSECOND:
        return kind, step, _PER_NANOSECOND[unit]
    return kind, step * NANOSECONDS.get(unit, 0), 1
