"""Keys in sets: labelling pairs, and clustering them in order of trust.

`labelling` is what every result holds. `watershed` is the pipeline behind `cluster`, whose two hot
steps, `trust` and `believing`, are twins.
"""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import believing_py, trust_py

    believing = believing_py
    trust = trust_py
else:
    __getattr__ = on_first_use(__name__, twins=("believing", "trust"))
