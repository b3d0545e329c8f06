"""What some tests need of their surroundings: timers, devices, a memory cap, certain libraries."""

import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import pytest

HAS_PANDAS_3 = int(version("pandas").split(".")[0]) >= 3  # The oldest NumPy rules it out.

needs_a_terminal = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
needs_a_full_device = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
needs_timers = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
needs_a_memory_cap = pytest.mark.skipif(
    sys.platform != "linux" or "san.so" in os.environ.get("LD_PRELOAD", ""),
    reason="only Linux enforces a cap on memory, and a sanitizer cannot run under one",
)

# DuckDB has no build for free-threaded Python.
duckdb = import_module("duckdb") if find_spec("duckdb") else None
needs_duckdb = pytest.mark.skipif(not duckdb, reason="needs DuckDB")

CAP_MEMORY = """
import resource
def cap(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))
"""
