"""Keys in sets: labelling pairs, and clustering them in order of trust.

`connected` labels a graph, and `labelling` is what every result holds. `watershed` is the pipeline
behind `cluster`, whose two hot steps are `trust` and `believing`.
"""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import believing_py, connected_py, trust_py

    believing = believing_py
    connected = connected_py
    trust = trust_py
else:
    __getattr__ = on_first_use(__name__, twins=("believing", "connected", "trust"))
