"""What some tests need of their surroundings: signals, a cap on memory, a recent pandas."""

import os
import sys
from importlib.metadata import version

import pytest

HAS_PANDAS_3 = int(version("pandas").split(".")[0]) >= 3  # The oldest NumPy rules it out.

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
needs_a_memory_cap = pytest.mark.skipif(
    "san.so" in os.environ.get("LD_PRELOAD", ""), reason="a sanitizer cannot run under a cap"
)

CAP_MEMORY = """
import resource
def cap(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))
"""
