"""What counts as an integer. Apart from `_numbers`, whose imports would slow a command's start."""

from operator import index


def integer(value: object) -> int:
    """A Python int from any integer or boolean, NumPy's included."""
    try:
        return index(value)  # type: ignore[arg-type]
    except TypeError:
        if type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_"):
            return int(bool(value))
        raise
