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


def _import_unless_it_needs_an_extra(name):
    """The core's tests and the race of the backends run with no optional library."""
    try:
        importlib.import_module(name)
    except ImportError as error:
        library = (error.name or "rootward").partition(".")[0]
        if find_spec(library):
            raise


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
                if not module.name.endswith("_c") or backend == "compiled":
                    _import_unless_it_needs_an_extra(module.name)
            _loaded[backend] = _swap({})
            _swap(_loaded[backend])
        yield package
    finally:
        os.environ["ROOTWARD_BACKEND"] = setting
        _swap(previous)
