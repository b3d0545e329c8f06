"""The union-find. A public object is a handle on a core, which guards a replaceable engine."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["Core", "Engine", "Handle", "KeyedHandle", "Transaction", "plain_integers"]

if TYPE_CHECKING or BACKEND == "python":
    from .core_py import Core, Handle, KeyedHandle, Transaction
    from .engine_py import Engine, plain_integers
else:
    from .core_c import Core, Handle, KeyedHandle, Transaction
    from .engine_c import Engine, plain_integers
