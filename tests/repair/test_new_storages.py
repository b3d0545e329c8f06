"""A storage that is added as docs/design.md says can be solved and repaired."""

from fractions import Fraction
from operator import mul

import numpy as np
import planted
from repair_checks import check_measured


def group_on_a_new_storage(rw, *, has_error_model):
    class Lengths(rw._values.storage.Storage):
        identity, tolerance = Fraction(0), 0.005

        def __init__(self, group):
            super().__init__(group)
            self.agree = lambda claimed, implied: abs(claimed - implied) <= self.tolerance

        def encode(self, value):
            return Fraction(value)

        def array(self, column):
            return np.array(column, np.float64)

    if has_error_model:
        models = rw._repair.error_models
        models.error_model.register(Lengths, models.ErrorModel)

    class Length(rw.Real):
        def __storage__(self):
            return Lengths(self)

    return Length(0.005)


def test_with_an_error_model_it_is_repaired_as_real_is(rw):
    table = planted.levelling(60, 0.05)
    solution = rw.solve(*table.columns, group_on_a_new_storage(rw, has_error_model=True))
    repair = check_measured(rw, solution, table.rows, 0.005)
    assert table.precision_and_recall(repair.wrong) == (1, 1)
    true_rows = (column[~table.faulty] for column in table[1:4])
    assert np.allclose(repair.values, planted.least_squares(table.n, *true_rows), 0, 1e-9)


def test_without_one_it_is_repaired_by_its_own_test_and_proves_nothing(rw):
    group = group_on_a_new_storage(rw, has_error_model=False)
    repair = rw.solve(2, [0] * 3, [1] * 3, [9, 1.001, 1.002], group).repair()
    assert (repair.wrong.tolist(), repair.at_least) == ([0], 0)
    assert abs(repair.values[1] - 1.0015) < 0.001


def test_its_arithmetic_may_be_methods_or_attributes_of_the_class(rw):
    class Signs(rw._values.storage.Storage):
        identity, combine = 1, mul

        def invert(self, sign):
            return sign

    class Sign(rw.Int):
        def __storage__(self):
            return Signs(self)

    assert rw.solve(3, [0, 1], [1, 2], [-1, -1], Sign()).values.tolist() == [1, -1, 1]
    assert rw.solve(2, [0] * 3, [1] * 3, [1, -1, -1], Sign()).repair().wrong.tolist() == [0]
