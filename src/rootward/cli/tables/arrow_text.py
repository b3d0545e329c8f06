"""pyarrow's typed columns as text, which is the same for one value in whichever type it comes."""

from decimal import Decimal
from importlib import import_module
from typing import Any

import numpy as np

from .workbook import cell_text

_SECONDS = {"s": 0, "ms": -3, "us": -6, "ns": -9}  # as powers of ten


def key_texts(array: Any) -> Any:
    """Raises ValueError, with what to say of the column."""
    pa, kind = _pyarrow(), array.type
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return _texts([key if key is None else str(key) for key in array.to_pylist()])
    if pa.types.is_floating(kind):  # as pandas holds integers with gaps
        return _float_texts(array)
    if pa.types.is_decimal(kind):
        return _texts([key if key is None else _decimal_text(key) for key in array.to_pylist()])
    if pa.types.is_duration(kind):
        counts, power = array.cast(pa.int64()).to_pylist(), _SECONDS[kind.unit]
        return _texts(
            [n if n is None else f"{_decimal_text(Decimal(n).scaleb(power))} s" for n in counts]
        )
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return _time_texts(array)
    try:
        texts = array if kind in (pa.string(), pa.large_string()) else array.cast(pa.large_string())
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raise ValueError("holds bytes that are not UTF-8; save them as text, such as hex") from None
    return texts


def number_texts(array: Any, decimal_mark: str) -> Any:
    pa = _pyarrow()
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        texts = array.cast(pa.large_string())
        return texts if decimal_mark == "." else _compute().replace_substring(texts, ".", ",")
    if pa.types.is_duration(array.type):  # in its own unit
        return array.cast(pa.large_string())
    return _compute().utf8_trim_whitespace(key_texts(array))


def _float_texts(array: Any) -> Any:
    keys = [None if key != key else key for key in array.to_pylist()]
    bits = np.finfo(f"float{array.type.bit_width}").nmant + 1
    if large := next((key for key in keys if key and abs(key) >= 2**bits), None):
        raise ValueError(
            f"holds the key {large!r} as a float, and from 2^{bits} on those merge different ids; "
            "save the ids again from their source, as integers or text"
        )
    return _texts([key if key is None else cell_text(key) for key in keys])


def _decimal_text(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _time_texts(array: Any) -> Any:
    """Without zeros at the end of the seconds. A zoned time is its instant, in UTC."""
    pa, is_zoned = _pyarrow(), bool(getattr(array.type, "tz", None))
    texts = (array.cast(pa.timestamp(array.type.unit)) if is_zoned else array).cast(pa.string())
    texts = _compute().replace_substring_regex(texts, r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")
    return _compute().replace_substring_regex(texts, "^(.+)$", r"\1Z") if is_zoned else texts


def _texts(cells: list[str | None]) -> Any:
    return _pyarrow().array(cells, "large_string")


def _pyarrow() -> Any:
    return import_module("pyarrow")  # A plain install lacks it, and still imports this module.


def _compute() -> Any:
    return import_module("pyarrow.compute")  # It is slow to import, and text does without it.
