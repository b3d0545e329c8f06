"""The judges' formats: Food Chain's referee, and the scanner of integers."""

from .._backend import twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import food_py, scan_py

    food = food_py
    scan = scan_py
else:
    __getattr__ = twins(__name__, "food", "scan")
