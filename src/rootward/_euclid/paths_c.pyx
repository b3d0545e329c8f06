# cython: annotation_typing=False, wraparound=True
"""paths_py, compiled as it stands.

Its loops are a few steps long and work on integers of any size. Most of their time in Python goes
on calls and bytecode, so compiling is all that they need.
"""

include "paths_py.py"
