"""Blunders among noisy measurements. Start at pipeline.py; docs/design.md has the map."""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import elimination_py

    elimination = elimination_py
else:
    __getattr__ = on_first_use(__name__, twins=("elimination",))
