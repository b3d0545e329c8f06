"""What some tests need of their surroundings: timers, devices, a memory cap, certain libraries."""

import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import pytest

# The oldest NumPy rules it out, and a bare install has no pandas.
HAS_PANDAS_3 = bool(find_spec("pandas")) and int(version("pandas").split(".")[0]) >= 3


def _can_cap_memory():
    """Only Linux enforces a cap, a sanitizer cannot run under one, and qemu ignores it."""
    if sys.platform != "linux" or "san.so" in os.environ.get("LD_PRELOAD", ""):
        return False
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    harmless = 2**60 if soft == resource.RLIM_INFINITY else soft - 1
    resource.setrlimit(resource.RLIMIT_AS, (harmless, hard))
    is_taken = resource.getrlimit(resource.RLIMIT_AS)[0] == harmless
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
    return is_taken


needs_a_terminal = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
needs_a_full_device = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
needs_timers = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
needs_a_memory_cap = pytest.mark.skipif(not _can_cap_memory(), reason="needs a cap on memory")

# DuckDB has no build for free-threaded Python.
duckdb = import_module("duckdb") if find_spec("duckdb") else None
needs_duckdb = pytest.mark.skipif(not duckdb, reason="needs DuckDB")

CAP_MEMORY = """
import resource
def cap(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))
"""
