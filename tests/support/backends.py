"""Loads the package once for each backend, so that one run tests both."""

import importlib
import os
import pkgutil
import sys
from contextlib import contextmanager
from importlib.util import find_spec

# The extension is expected unless the build was told to leave it out.
BACKENDS = ["python"] if os.environ.get("ROOTWARD_BUILD") == "python" else ["compiled", "python"]

_loaded = {}


def _swap(modules):
    ours = [name for name in sys.modules if name.partition(".")[0] == "rootward"]
    previous = {name: sys.modules.pop(name) for name in ours}
    sys.modules.update(modules)
    return previous


@contextmanager
def using(backend):
    """Inside the block, `import rootward` and child processes get this backend."""
    previous, setting = _swap(_loaded.get(backend, {})), os.environ.get("ROOTWARD_BACKEND", "")
    os.environ["ROOTWARD_BACKEND"] = backend
    try:
        package = importlib.import_module("rootward")
        assert backend == package.BACKEND
        if backend not in _loaded:
            for module in pkgutil.walk_packages(package.__path__, "rootward."):
                if "dask" in module.name and find_spec("dask") is None:
                    continue  # The race of the backends needs no optional library.
                if not module.name.endswith("_c") or backend == "compiled":
                    importlib.import_module(module.name)
            _loaded[backend] = _swap({})
            _swap(_loaded[backend])
        yield package
    finally:
        os.environ["ROOTWARD_BACKEND"] = setting
        _swap(previous)
