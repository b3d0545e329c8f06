"""Why a row was overruled. A cause of 0 or more is the believed row that says "differ".

Pickles hold these numbers, so they never change.
"""

SAME = -1  # It says "differ", and its keys were together.
APART = -2
ONE_PER = -3
AGREE = -4
MAX_SIZE = -5

NAMES = {SAME: "same", APART: "apart", ONE_PER: "one_per", AGREE: "agree", MAX_SIZE: "max_size"}
