"""Builds the manual's Cython example in this folder, against the installed package, and runs it."""

import re
import sys
from pathlib import Path

import numpy as np
from Cython.Build.Cythonize import main as cythonize

page = (Path(__file__).parents[1] / "docs" / "kernels.md").read_text("utf-8")
Path("users_module.pyx").write_text(re.findall(r"(?s)```cython\n(.*?)```", page)[0])
cythonize(["--inplace", "--quiet", "users_module.pyx"])
sys.path.append(".")
largest_sets = __import__("users_module").largest_sets
assert largest_sets(5, np.array([[0, 1], [2, 3], [1, 0], [3, 1]], np.int32)) == [2, 2, 2, 4]
