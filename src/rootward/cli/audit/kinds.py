"""What each `--group` makes of a table's numbers, and how it words a statement."""

from fractions import Fraction
from typing import Any

from ..._errors import MAX_DIGITS, brief
from ..._numbers import exact
from ...groups import Group, Int, Mod, Ratio, Real, Xor, storage_of
from ...solution import Solution
from .numbers import (
    BadNumber,
    Number,
    as_fraction,
    exact_text,
    float_text,
    read_numbers,
    scaled_text,
)

_MOST_PLACES = 40  # Beyond this, one row's decimals would lengthen every other row's integer.
_TOO_LONG = 10**MAX_DIGITS


class Kind:
    """Whole numbers under addition, unless a subclass says otherwise."""

    group: Group = Int()
    operator = "+"
    remark = ""

    def read(self, texts: list[str], mark: str | None, delimiter: str) -> list[Any]:
        """The group's value for each text."""
        numbers = read_numbers(texts, mark, delimiter)
        return self.convert(texts, numbers)

    def convert(self, texts: list[str], numbers: list[Number]) -> list[Any]:
        return list(map(self.value, texts, numbers))

    def value(self, text: str, number: Number) -> Any:
        if isinstance(number, tuple) and not number[1]:
            return number[0]
        whole, denominator = as_fraction(number).as_integer_ratio()
        if denominator != 1:
            raise BadNumber(text, f"{brief(text)} is not an integer; see --group and --decimal")
        return whole

    def text(self, value: Any) -> str:
        return str(value)

    def change(self, value: Any) -> str:
        """What a statement does to its first key, such as `+ 5`."""
        text = self.text(value)
        if self.operator == "+" and text.startswith("-"):
            return f"- {text[1:]}"
        return f"{self.operator} {text}"

    def largest_residual(self, solution: Solution) -> tuple[int, str] | None:
        """Its row and size, where a tolerance can be given."""
        return None


class Modular(Kind):
    def __init__(self, modulus: int) -> None:
        self.group = Mod(modulus)
        self.remark = f" (mod {modulus})"


class Bits(Kind):
    group = Xor()
    operator = "xor"

    def value(self, text: str, number: Number) -> Any:
        bits = super().value(text, number)
        if bits < 0:
            raise BadNumber(text, f"{brief(text)} is negative, which --group xor does not take")
        return bits


class Signs(Kind):
    group = Mod(2)
    operator = "*"
    remark = " (by sign alone: 1 is the same side, -1 the opposite)"

    def read(self, texts: list[str], mark: str | None, delimiter: str) -> list[Any]:
        # No decimal mark can change a sign, so each number may have its own.
        return [self._sign(text) for text in texts]

    def text(self, value: Any) -> str:
        return "-1" if value else "1"

    def _sign(self, text: str) -> int:
        if text in ("+", "-"):
            return int(text == "-")
        try:
            [number] = read_numbers([text], ".", "")
        except BadNumber:
            [number] = read_numbers([text], ",", "")
        size = number[0] if isinstance(number, tuple) else number
        if not size:
            raise BadNumber(text, "a sign cannot be zero: positive is the same, negative opposite")
        return int(size < 0)


class _Bounded(Group):
    """An exact group that gives up, rather than grind on, once its numbers pass the limit."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self.identity = group.identity

    def combine(self, x: Fraction, y: Fraction) -> Fraction:
        result: Fraction = self._group.combine(x, y)
        if abs(result.numerator) >= _TOO_LONG or result.denominator >= _TOO_LONG:
            raise OverflowError
        return result

    def invert(self, x: Fraction) -> Any:
        return self._group.invert(x)


class Measures(Kind):
    """What `real` and `ratio` share: exact fractions, or floats where there is a tolerance."""

    def __init__(self, group: Real | Ratio, tolerance: Fraction) -> None:
        self.tolerance = tolerance
        self._checked = storage_of(group)
        self.group = group if tolerance else _Bounded(group)

    def value(self, text: str, number: Number) -> Any:
        try:
            return self._checked.decode(self._checked.encode(as_fraction(number)))
        except ValueError as error:
            raise BadNumber(text, str(error)) from None

    def text(self, value: Any) -> str:
        return float_text(value) if isinstance(value, float) else exact_text(value)

    def overflow_cause(self) -> str:
        if self.tolerance:
            return "the values along a chain pass the range of floats"
        return f"the exact values along a chain pass {MAX_DIGITS:,} digits; give --tolerance"


class Offsets(Measures):
    """Decimals are scaled to integers, which the compiled kernel adds exactly."""

    places: int | None = None

    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(Real(tolerance), tolerance)

    def convert(self, texts: list[str], numbers: list[Number]) -> list[Any]:
        decimals = [number for number in numbers if isinstance(number, tuple)]
        places = -min({0} | {exponent for _, exponent in decimals})
        if len(decimals) < len(numbers) or places > _MOST_PLACES:
            return super().convert(texts, numbers)
        self.places = places
        self.group = Real(self.tolerance * 10**places) if self.tolerance else Int()
        return [mantissa * 10 ** (places + exponent) for mantissa, exponent in decimals]

    def text(self, value: Any) -> str:
        return super().text(value) if self.places is None else scaled_text(int(value), self.places)

    def largest_residual(self, solution: Solution) -> tuple[int, str]:
        residuals = solution.residuals
        ends = [int(residuals.argmin()), int(residuals.argmax())]
        row = max(sorted(ends), key=lambda row: abs(residuals.item(row)))
        return row, self.text(abs(residuals.item(row)))


class Ratios(Measures):
    operator = "*"

    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(Ratio(tolerance), tolerance)

    def largest_residual(self, solution: Solution) -> tuple[int, str]:
        errors = abs(solution.residuals - 1)
        row = int(errors.argmax())
        error = min(errors.item(row), 1e300)
        return row, f"{float(error):.3g} of the implied value"


def kind_for(group: str, tolerance: str | None) -> Kind:
    """Raises ValueError, with a message for the user, if the options make no sense."""
    name, _, modulus = group.lower().partition(":")
    if name in ("real", "ratio") and not modulus:
        try:
            allowed = exact(tolerance or 0)
            return Offsets(allowed) if name == "real" else Ratios(allowed)
        except ValueError as error:
            raise ValueError(f"--tolerance: {error}; write it as in 0.01") from None
    if tolerance is not None:
        raise ValueError("--tolerance goes only with --group real or --group ratio")
    if name == "mod" and modulus.isdecimal() and len(modulus) <= MAX_DIGITS and int(modulus):
        return Modular(int(modulus))
    simple: dict[str, type[Kind]] = {"int": Kind, "xor": Bits, "sign": Signs}
    if name not in simple or modulus:
        choices = "real, int, mod:M (with M at least 1), xor, ratio or sign"
        raise ValueError(f"--group is {choices}, not {brief(group)}")
    return simple[name]()
