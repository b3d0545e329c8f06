"""Drop-ins for the union-finds of SciPy, NetworkX and ac-library-python. None imports those."""

from .. import _core

_core.share_docstrings("dropins")
