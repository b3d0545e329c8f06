"""Checks an installation: both solvers, as library and command, on the backend named."""

import subprocess
import sys
from fractions import Fraction

import rootward

assert sys.argv[1] == rootward.BACKEND, rootward.BACKEND
assert rootward.food_chain.count_lies(3, [(2, 1, 2), (2, 2, 3), (1, 1, 3)]) == 1
assert rootward.checkers.distance_many([(1, 2, 3)], [(0, 3, 5)]).tolist() == [2]
assert rootward.rationals.closest(1 / 70001) == Fraction(1, 70001)
for command, question, answer in [
    ("food-chain", "3 3  2 1 2  2 2 3  1 1 3", "1\n"),
    ("checkers", "0 1 1000000000  999999998 999999999 1000000000", "YES\n999999998\n"),
]:
    assert subprocess.check_output(["rootward", command], input=question, text=True) == answer
print(f"solved on the {rootward.BACKEND} backend")
