"""What the jobs on tables share: the keys of their rows, and their results as tables.

`known` numbers the keys as the rows are read, and `key_order` ranks them, with the kernel
`sorting`. `result_table` is what a job hands out, and `exporting` turns its columns into Arrow's.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["sorting"]

if TYPE_CHECKING or BACKEND == "python":
    from . import sorting_py as sorting
else:
    from . import sorting_c as sorting
