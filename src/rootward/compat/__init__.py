"""Drop-ins for the union-finds of SciPy, NetworkX and ac-library-python. None imports those."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND, compiled_in

__all__ = ["AtCoderHandle", "DropInHandle", "NetworkXHandle", "SciPyHandle", "hot"]

hot = compiled_in(f"{__name__}._handles_c")

if TYPE_CHECKING or BACKEND == "python":
    from ._handles_py import AtCoderHandle, DropInHandle, NetworkXHandle, SciPyHandle
else:
    from ._handles_c import AtCoderHandle, DropInHandle, NetworkXHandle, SciPyHandle
