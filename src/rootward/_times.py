"""Times as counts of nanoseconds, and as Python's own types wherever those can hold them."""

from __future__ import annotations

from datetime import UTC, date, datetime, time, timedelta
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DAY = 86_400 * 10**9
NANOSECONDS = {"W": 7 * DAY, "D": DAY, "h": DAY // 24, "m": 60 * 10**9, "s": 10**9}
NANOSECONDS |= {"ms": 10**6, "us": 1000, "ns": 1}
_PER_NANOSECOND = {"ps": 10**3, "fs": 10**6, "as": 10**9}
_ZEROS: dict[str, Any] = {
    "date": date(1970, 1, 1),
    "datetime": datetime(1970, 1, 1),
    "instant": datetime(1970, 1, 1, tzinfo=UTC),
    "duration": timedelta(),
    "time": datetime(1970, 1, 1),
}


class ExactTime:
    """A time too fine or too far off for Python's own types. Pickles name this class.

    `kind` is "date", "datetime", "instant" (a zoned datetime), "duration" or "time" (of day).
    `nanoseconds` count from 1970, or from midnight.
    """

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


def time_of(kind: str, nanoseconds: int) -> Any:
    if nanoseconds % 1000:
        return ExactTime(kind, nanoseconds)
    try:
        value = _ZEROS[kind] + timedelta(0, 0, nanoseconds // 1000)
    except OverflowError:
        return ExactTime(kind, nanoseconds)
    return value.time() if kind == "time" else value


def measure(value: Any) -> tuple[str, int] | None:
    """The kind and nanoseconds that `time_of` takes, or None for what is no such time."""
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
    """`time_of` for a datetime64 or timedelta64. What is no count of nanoseconds stays as it is."""
    plain = value.item()
    if type(plain) is not int:
        return value if plain is None else plain
    kind, above, below = _scale(value.dtype)
    nanoseconds, remainder = divmod(plain * above, below)
    return time_of(kind, nanoseconds) if above and not remainder else value


@cache
def _scale(dtype: Any) -> tuple[str, int, int]:
    """A dtype's kind of time, and its unit as a fraction of nanoseconds: 0 for months or years."""
    from numpy import datetime_data

    unit, step = datetime_data(dtype)
    kind = "duration" if dtype.kind == "m" else "date" if unit in "WD" else "datetime"
    if unit in _PER_NANOSECOND:
        return kind, step, _PER_NANOSECOND[unit]
    return kind, step * NANOSECONDS.get(unit, 0), 1
