"""From --group and --tolerance to a `Kind`."""

from ..tables.numerals import MAX_DIGITS, exact
from ..wording import quoted
from .kinds import Bits, Kind, Modular, Signs
from .measures import Offsets, Ratios


def kind_for(group: str, tolerance: str | None) -> Kind:
    """Raises ValueError, with a message for the user, if the options make no sense."""
    name, _, modulus = group.lower().partition(":")
    if name in ("real", "ratio") and not modulus:
        text = (tolerance or "0").strip()
        try:
            if name == "real":
                if text.endswith("%"):
                    raise ValueError("for real it is in the table's own units, not a percentage")
                return Offsets(exact(text))
            return Ratios(exact(text[:-1]) / 100 if text.endswith("%") else exact(text))
        except ValueError as error:
            example = "0.01" if name == "real" else "0.002 or 0.2%"
            raise ValueError(f"--tolerance: {error}; write it as in {example}") from None
    if tolerance is not None:
        raise ValueError("--tolerance goes only with --group real or --group ratio")
    if name == "mod" and modulus.isdecimal() and len(modulus) <= MAX_DIGITS and int(modulus):
        return Modular(int(modulus))
    simple: dict[str, type[Kind]] = {"int": Kind, "xor": Bits, "sign": Signs}
    if name not in simple or modulus:
        choices = "real, int, mod:M (with M at least 1), xor, ratio or sign"
        raise ValueError(f"--group is {choices}, not {quoted(group)}")
    return simple[name]()
