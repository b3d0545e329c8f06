"""The judges' formats: Food Chain's referee, and the scanner of integers."""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import food_py, scan_py

    food = food_py
    scan = scan_py
else:
    __getattr__ = on_first_use(__name__, twins=("food", "scan"))
