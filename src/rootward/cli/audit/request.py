"""What the options of `audit` ask for. Those that do not go together are refused here."""

import unicodedata
from argparse import Namespace
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..._base.errors import MAX_DIGITS
from ..messages import quoted
from ..tables.numerals import is_a_float, looks_numeric, number_in_option
from ..tables.options import TableOptions, table_options
from .kinds import BitMasks, Coordinates, Kind, Modular, Offsets, Ratios, Signs

_PLACE = "column:"  # A bare number after --sigma is a standard deviation.


@dataclass
class AdjustOptions:
    """The options of an adjustment."""

    column: str | None = None
    sigma: Fraction | None = None  # With neither, it is estimated.
    is_like_a_place: bool = False  # whether `sigma` was written as a column's number would be
    fixed: dict[str, list[Fraction]] = field(default_factory=dict)
    period: float | None = None
    significance: float = 0.001  # as in `adjust`


@dataclass
class Request:
    kind: Kind
    options: TableOptions
    noise: AdjustOptions | None  # without --sigma, the table is repaired


def request_from(given: Namespace) -> Request:
    """Check the options and gather them. Raises ValueError, with a message for the user."""
    kind = _kind(given.group, given.tolerance)
    noise = _noise(given, kind)
    measure = noise.column if noise else given.weights
    measures, by = () if measure is None else (measure,), tuple(given.by)
    as_matrix = {"matrix": given.matrix, "diagonals": kind.diagonals}
    options = table_options(given, has_d=True, measures=measures, by=by, **as_matrix)
    if options.coordinates > 1:
        if type(kind) not in (Kind, Offsets):
            raise ValueError("--columns takes several coordinates only for --group real or int")
        kind = Coordinates(kind, options.coordinates)
    if noise and any(len(value) != options.coordinates for value in noise.fixed.values()):
        raise ValueError("--fix takes one number for each coordinate, as in BM1=437.5 or P=10,20")
    return Request(kind, options, noise)


def _kind(group: str, tolerance: str | None) -> Kind:
    """Choose the kind for --group and --tolerance."""
    name, _, modulus = group.lower().partition(":")
    if name in ("real", "ratio") and not modulus:
        size = _size("--tolerance", tolerance or "0", is_relative=name == "ratio")
        return (Ratios if name == "ratio" else Offsets)(size)
    if tolerance is not None:
        raise ValueError("--tolerance goes only with --group real or --group ratio")
    if name == "mod" and modulus.isdecimal() and len(modulus) <= MAX_DIGITS and int(modulus):
        return Modular(int(modulus))
    simple: dict[str, type[Kind]] = {"int": Kind, "xor": BitMasks, "sign": Signs}
    if name not in simple or modulus:
        choices = "real, int, mod:M (with M at least 1), xor, ratio or sign"
        raise ValueError(f"--group is {choices}, not {quoted(group)}")
    return simple[name]()


def _size(option: str, text: str, *, is_relative: bool) -> Fraction:
    """Read an option's number, which is not negative. A relative one may be a percentage."""
    text = text.strip()
    try:
        if text.endswith("%") and not is_relative:
            raise ValueError("for real it is in the table's own units, not a percentage")
        size = number_in_option(text[:-1]) / 100 if text.endswith("%") else number_in_option(text)
        if size < 0 or not is_a_float(size):
            raise ValueError("it cannot be negative, or beyond the range of floats")
    except ValueError as error:
        example = "0.002 or 0.2%" if is_relative else "0.01"
        raise ValueError(f"{option}: {error}; write it as in {example}") from None
    return size


def _noise(given: Namespace, kind: Kind) -> AdjustOptions | None:
    """Gather the options of an adjustment, or give None if there is no --sigma."""
    if given.sigma is None:
        for option in "fix", "period", "significance":
            if getattr(given, option) is not None:
                raise ValueError(f"--{option} goes with --sigma")
        return None
    is_ratio = isinstance(kind, Ratios)
    if not isinstance(kind, Offsets | Ratios):
        raise ValueError("--sigma goes only with --group real or --group ratio")
    for option, reason in {
        "tolerance": "the one is for random noise, and the other for rounding",
        "weights": "a row's standard deviation is its weight",
        "graph": "a blunder is found against all the other rows, and not against one loop",
    }.items():
        if getattr(given, option) is not None:
            raise ValueError(f"--sigma does not go with --{option}: {reason}")
    noise = replace(_sigma(given.sigma, is_ratio), fixed=_fixed(given.fix or [], is_ratio))
    if given.period is not None:
        noise.period = float(_size("--period", given.period, is_relative=False))
        if is_ratio or not noise.period:
            raise ValueError("--period is a positive number, and goes with --group real")
    if given.significance is not None:
        noise.significance = given.significance
        if not 0 <= noise.significance < 1:
            raise ValueError("--significance is at least 0 and below 1")
    return noise


def _sigma(text: str, is_ratio: bool) -> AdjustOptions:
    """Read --sigma as `auto`, a column or a number."""
    if text.lower() == "auto":
        return AdjustOptions()
    if not looks_numeric(text.removesuffix("%").strip()):
        return AdjustOptions(column=text.removeprefix(_PLACE))
    if not (sigma := _size("--sigma", text, is_relative=is_ratio)):
        raise ValueError("--sigma cannot be 0; leave it out for an exact check")
    return AdjustOptions(sigma=sigma, is_like_a_place=text.isdecimal())


def _fixed(options: list[str], is_ratio: bool) -> dict[str, list[Fraction]]:
    """Read each --fix as a key and its coordinates."""
    fixed: dict[str, list[Fraction]] = {}
    for option in options:
        key, _, text = option.rpartition("=")
        key = unicodedata.normalize("NFC", key).strip()
        try:
            value = [number_in_option(number) for number in text.split(",")]
            if not key or not all(map(is_a_float, value)):
                raise ValueError("expected a key, and a number within the range of floats")
            if is_ratio and min(value) <= 0:
                raise ValueError("with --group ratio, a value is positive")
            if fixed.setdefault(key, value) != value:
                raise ValueError(f"{quoted(key)} is given two values")
        except ValueError as error:
            raise ValueError(f"--fix KEY=VALUE: {error}") from None
    return fixed
