"""Which rows `adjust` drops, against planted truth."""

import numpy as np
import pyarrow as pa
import pytest
from surveys import blamed, dense_baarda, grid, levelling_network, measured, random_survey


def test_a_levelling_network_with_three_classes_of_line(rw):
    survey, fixed, _ = levelling_network(0)
    found = rw.adjust(*survey[:4], fixed=fixed)
    blunders, good_rows = survey.found(found.wrong)
    assert blunders >= 0.9 and good_rows <= 0.003
    assert [found.values[found.keys.index(key)] for key in fixed] == list(fixed.values())
    assert np.count_nonzero(found.errors == 0) == len(fixed)


@pytest.mark.parametrize("sigma", [1, None, 1 / 3])
def test_sigma_right_absent_or_too_small(rw, sigma):
    survey = measured(grid(38, 38), 0)
    found = rw.adjust(*survey[:3], sigma)
    blunders, good_rows = survey.found(found.wrong)
    assert blunders >= 0.9 and good_rows <= 0.004
    assert found.scale * (sigma or 1) == pytest.approx(1, rel=0.07)


def test_a_tenth_of_the_rows_gross(rw):
    """More rows than get new variances in each round, and many keys left with only rivals."""
    survey = measured(grid(42, 42), 0, 0.1, (50, 1000))
    found = rw.adjust(*survey[:3], 1)
    rivals = {rival for row in found.wrong for rival in found.rivals(row).tolist()}
    assert set(np.flatnonzero(survey.is_blunder & found.kept)) <= rivals
    assert found.scale == pytest.approx(1, rel=0.05)


def test_a_fifth_of_the_rows_gross(rw):
    """Least squares smears them, so that at first no score stands out."""
    survey = measured(grid(20, 20), 0, 0.2, (50, 1000))
    found = rw.adjust(*survey[:3])
    assert survey.is_blunder[list(blamed(found))].sum() > 0.93 * survey.is_blunder.sum()
    assert len(found.wrong) <= survey.is_blunder.sum() + 2
    assert found.scale == pytest.approx(1, rel=0.1)


def test_a_group_of_blunders_that_agree_masks_nothing(rw):
    """Eight of the twenty lines that cross a river share one error. Least squares takes a mean."""
    survey = measured(grid(20, 20), 0, share=0)
    crossing = np.flatnonzero((survey.a // 20 == 9) & (survey.b // 20 == 10))
    planted = np.sort(crossing[np.argsort(survey.a[crossing])][:8])
    survey.d[planted] += 200
    found = rw.adjust(*survey[:3], 1, significance=1e-5)
    assert found.wrong.tolist() == planted.tolist()
    survey.d[planted[0]] = 9.9e37  # Nor may the size of one hide the others.
    assert rw.adjust(*survey[:3], 1, significance=1e-5).wrong.tolist() == planted.tolist()


def test_many_middling_blunders_do_not_pass_for_noise(rw):
    """They raise the mean square until none of them stands out."""
    d = np.random.default_rng(0).normal(size=200)
    d[:40] = np.resize([5, -5], 40)
    for sigma in 1, None:
        assert rw.adjust([0] * 200, [1] * 200, d * 1.0001, sigma).wrong.tolist() == list(range(40))


def test_a_hubs_blunders_go_together(rw):
    survey = measured(np.tile([[0], [1]], 4000), 0, 0.05, (4.5, 5))
    assert survey.found(rw.adjust(*survey[:3], 1).wrong)[0] == 1


def test_a_second_gross_blunder_does_not_pass_for_noise(rw):
    found = rw.adjust(list("ABACDC"), list("BCCDEE"), [1, 1, 7, 1, 1, 5], 0.001)
    assert {row: found.rivals(row).tolist() for row in found.wrong} == {2: [0, 1], 5: [3, 4]}


def test_two_blunders_at_one_key_in_any_order(rw):
    table = np.array(
        [list("AAAABBBCCD"), list("BCDECDEDEE"), [-1, 31, 1, 37, 0, -1, 1, 0, 1, -1]], object
    )
    for order in np.arange(10), np.arange(10)[::-1], np.random.default_rng(0).permutation(10):
        assert sorted(order[rw.adjust(*table[:, order].tolist(), 1).wrong]) == [1, 3]


@pytest.mark.parametrize(("keys", "loops", "blunders"), [(10, 10, 1), (15, 10, 2), (30, 30, 5)])
def test_finds_what_baardas_test_finds(rw, keys, loops, blunders):
    surveys = [random_survey(keys, loops, blunders, seed) for seed in range(600 // keys)]
    ours = sum(x.is_blunder[rw.adjust(*x[:4]).wrong].sum() for x in surveys)
    assert ours >= 0.95 * sum(x.is_blunder[dense_baarda(*x[:4])[2]].sum() for x in surveys)


FOUR_AND_A_FIFTH = list("pppqqrpqrs"), list("qrsrssxxxx")


@pytest.mark.parametrize("period", [None, 40.1])
@pytest.mark.parametrize("spur", [[], ["x"]])
def test_a_tied_vote_confirms_nothing(rw, period, spur):
    a, b = FOUR_AND_A_FIFTH
    d = [0] * 6 + [1, 1.1, 21, 21.1] + [5] * len(spur)
    found = rw.adjust(a + spur, b + ["y"] * len(spur), d, 0.1, period=period)
    rivals = {row: found.rivals(row).tolist() for row in found.wrong}
    assert rivals in ({6: [8, 9], 7: [8, 9]}, {8: [6, 7], 9: [6, 7]})
    statuses = pa.table(found.by_row)["status"].to_pylist()
    assert sorted(statuses[:10]) == ["confirmed"] * 6 + ["rival"] * 2 + ["wrong"] * 2


def test_wrong_rows_that_disagree_tie_no_vote(rw):
    found = rw.adjust(*FOUR_AND_A_FIFTH, [0] * 6 + [1, 1.1, 21, 31], 0.1)
    assert blamed(found) == {8, 9}


def test_a_majority_wins_against_a_precise_row(rw):
    """Least squares sides with the precise row, so Baarda's test alone drops the others in turn."""
    found = rw.adjust([0] * 4, [1] * 4, [0, 50, 50.5, 49.5], [0.01, 1, 1, 1])
    assert blamed(found) == {0}


@pytest.mark.parametrize("sigma", [1, None])
def test_a_lax_test_leaves_the_scale_and_the_errors_right(rw, sigma):
    survey = measured(grid(40, 40), 0, share=0)
    found = rw.adjust(*survey[:3], sigma, significance=0.05)
    assert 0.03 < len(found.wrong) / len(survey.d) < 0.06
    assert found.scale == pytest.approx(1, rel=0.05)
    misses = found.corrected - (survey.truth[survey.b] - survey.truth[survey.a])
    errors = [found.difference(*ends)[1] for ends in zip(survey.a[:30], survey.b[:30], strict=True)]
    assert np.mean(np.square(errors)) == pytest.approx(np.mean(misses**2), rel=0.15)


def test_a_noisy_set_beside_a_quiet_one_is_as_when_alone(rw):
    large, small = random_survey(200, 300, 0, 0), random_survey(15, 25, 0, 0, noise=10)
    alone = rw.adjust(*small[:3])
    both = rw.adjust(*map(np.append, small[:3], (large.a + 15, large.b + 15, large.d)))
    assert both.kept[: len(small.d)].tolist() == alone.kept.tolist() == [True] * len(small.d)
    assert both.errors[:15] == pytest.approx(alone.errors)


def test_a_small_set_borrows_the_noise_of_the_others(rw):
    """Alone, one loop could not show a blunder, and a single row has no error."""
    a, b, d = random_survey(30, 60, 0, 0)[:3]
    more = [30, 31, 30, 40], [31, 32, 32, 41], [1.25, 2.5, 503.5, 7]
    found = rw.adjust(*map(np.append, more, (a, b, d)))
    assert (found.wrong.tolist(), found.rivals(2).tolist()) == ([2], [0, 1])
    assert found.errors[found.keys.index(41)] == pytest.approx(rw.adjust(a, b, d).scale)


@pytest.mark.parametrize("sigma", [1, None])
def test_significance_is_the_share_of_good_rows_dropped(rw, sigma):
    survey = measured(np.random.default_rng(0).integers(0, 40, (2, 2900)), 0, share=0)
    assert 0.04 < len(rw.adjust(*survey[:3], sigma, significance=0.05).wrong) / 2900 < 0.065
    survey.d[0] = 1e6
    assert rw.adjust(*survey[:3], sigma, significance=0).kept.all()


def test_a_small_network_with_no_sigma_rarely_loses_a_good_row(rw):
    a, b = np.triu_indices(4, 1)
    noises = np.random.default_rng(0).normal(size=(40, 6))
    assert sum(len(rw.adjust(a, b, noise).wrong) for noise in noises) <= 1


def test_a_gross_blunder_cannot_hide_behind_one_poor_loop(rw):
    assert rw.adjust([0, 0, 0], [1, 1, 1], [0, 3.2, 60], 1).wrong.tolist() == [2]


@pytest.mark.parametrize("sigma", [None, 1e-3])
@pytest.mark.parametrize("make", [np.round, lambda x: x / 3, lambda x: x * 1e7])
def test_no_noise_at_all(rw, sigma, make):
    a, b, _, _, truth, _ = measured(grid(7, 7), 0)
    d = make(truth)[b] - make(truth)[a]
    found = rw.adjust(a, b, d, sigma)
    assert found.kept.all() and found.corrected == pytest.approx(d, rel=1e-12)
    inner = np.flatnonzero(np.isin(a, [16, 31]) & (b == a + 1))
    d[inner] += 5, 9.9e37  # An instrument's code for "out of range".
    found = rw.adjust(a, b, d, sigma)
    assert found.wrong.tolist() == inner.tolist() and np.isfinite(found.scores).all()


def test_the_coordinates_of_a_row_fall_together(rw):
    across, down = measured(grid(12, 12), 0, sizes=(15, 30)), measured(grid(12, 12), 0, share=0)
    found = rw.adjust(*across[:2], np.column_stack([across.d, -down.d]), significance=1e-5)
    assert found.wrong.tolist() == np.flatnonzero(across.is_blunder).tolist()
    assert found.values.shape == found.errors.shape == (144, 2)


@pytest.mark.parametrize("seed", range(2))
def test_headings_are_as_accurate_as_without_wrapping(rw, seed):
    survey = measured(grid(20, 20), seed, 0.05, (20, 175), spread=360)
    unwrapped = rw.adjust(*survey[:3], 1, fixed={0: 359.9})
    found = rw.adjust(*survey[:2], survey.d % 360, 1, fixed={0: -0.1}, period=360)
    assert found.wrong.tolist() == unwrapped.wrong.tolist()
    assert (found.values - unwrapped.values + 180) % 360 - 180 == pytest.approx(0, abs=1e-6)
    assert found.residuals[found.kept] == pytest.approx(unwrapped.residuals[found.kept], abs=1e-6)
    for angles in found.values, found.corrected, found.residuals + 180:
        assert ((angles >= 0) & (angles <= 360)).all()


def test_a_period_with_every_row_kept(rw):
    found = rw.adjust([0, 1, 2], [1, 2, 0], [123, 123, 123], period=360, significance=0)
    assert found.values == pytest.approx([0, 120, 240])
    assert rw.adjust([0], [1], [-1e-20], period=360).values.tolist() == [0, 0]


def test_fixed_keys_close_loops(rw):
    line = ["p", "q", "r", "p"], ["q", "r", "s", "s"], [1, 1, 9, 3.01]
    assert rw.adjust(*(column[:3] for column in line), 0.1).unchecked.tolist() == [0, 1, 2]
    found = rw.adjust(*line, [0.1, 0.2, 0.1, 0.1], fixed={"p": 10, "s": 13})
    assert (found.wrong.tolist(), found.rivals(1).tolist(), found.unchecked.size) == (
        [1],
        [0, 2],
        0,
    )
    assert rw.adjust(*line[:2], [1, 1, 1, 5], 0.1, fixed={"p": 10, "s": 13}).wrong.tolist() == [3]


def test_very_uneven_rows_with_variances_that_are_not_renewed(rw, monkeypatch):
    monkeypatch.setattr(rw._adjustment.normal_equations, "SMALL", 0)
    monkeypatch.setattr(rw._adjustment.normal_equations, "_CHEAP", 0)
    survey = measured(grid(20, 20), 0, 0.03, (20, 50), (1e-4, 1))
    found = rw.adjust(*survey[:4])
    assert np.nanmax(found.scores[found.kept]) < 3.3 < found.scores[found.wrong].min()


@pytest.mark.parametrize("seed", range(4))
def test_every_verdict_agrees_with_its_final_score(rw, seed):
    """Sparse, so that many rows lie in series and dropping one changes the others' variances."""
    ends = np.random.default_rng(seed).integers(0, 200, (2, 330))
    found = rw.adjust(*measured(ends, seed, 0.05, (8, 14))[:3], 1.3)
    assert np.nanmax(found.scores[found.kept]) < 3.3 and found.scores[found.wrong].min() > 3.28


def test_two_rows_in_series_far_apart_cost_one(rw):
    """Both are the worst near them, and together they are all that joins two sites."""
    a, b = np.repeat([[0, 2, 0, 1], [1, 3, 2, 3]], [49, 49, 1, 1], axis=1)
    found = rw.adjust(a, b, np.where(np.arange(100) == 98, 9, 0), 1)
    assert (found.wrong.tolist(), found.rivals(99).tolist()) == ([99], [98])
    assert found.values.tolist() == pytest.approx([0, 0, 9, 9])


@pytest.mark.parametrize("period", [None, 360])
@pytest.mark.parametrize(("copies", "turned"), [(30, False), (180, False), (180, True)])
def test_rows_that_are_listed_twice_say_nothing_of_the_noise(rw, copies, turned, period):
    a, b, d = measured(grid(10, 10), 0, share=0)[:3]
    more = (b, a, -d) if turned else (a, b, d)
    a, b, d = (np.append(x, y[:copies]) for x, y in zip((a, b, d), more, strict=True))
    found = rw.adjust(a, b, d % period if period else d, period=period)
    assert len(found.wrong) <= 2 and 0.7 < found.scale < 1.2


def test_a_matrix_with_its_diagonal(rw):
    a, b = np.triu_indices(6)
    assert rw.adjust(a, b, np.random.default_rng(0).normal(size=21) * (a != b)).kept.all()


def test_noisy_sets_beside_a_few_exact_ones(rw):
    a, b = (np.add.outer(5 * np.arange(30), ends).ravel() for ends in np.triu_indices(5, 1))
    assert len(rw.adjust(a, b, np.random.default_rng(0).normal(size=300) * (a >= 45)).wrong) < 5


@pytest.mark.parametrize("size", [30, 1e4])
def test_a_few_blunders_in_a_small_network_do_not_pass_for_scatter(rw, size):
    d = np.random.default_rng(1).normal(size=10)
    d[[0, 9]] += size
    assert rw.adjust(*np.triu_indices(5, 1), d, 1).wrong.tolist() == [0, 9]


@pytest.mark.parametrize("significance", [0, 0.001])
def test_very_noisy_headings(rw, significance):
    survey = measured(grid(20, 20), 0, share=0, sigmas=[25], spread=360)
    plain = rw.adjust(*survey[:4], significance=significance)
    found = rw.adjust(*survey[:2], survey.d % 360, 25, period=360, significance=significance)
    assert (found.values - plain.values + 180) % 360 - 180 == pytest.approx(0, abs=1e-6)
    assert found.passed and np.isfinite(found.errors).all()


@pytest.mark.parametrize("sigma", [40, None])
def test_a_set_that_may_have_slipped_by_a_turn_does_not_pass(rw, sigma):
    a, b, d = measured(grid(16, 16), 0, share=0, sigmas=[40], spread=360)[:3]
    quiet = [-1] * 9, [-2] * 9, np.linspace(-1, 1, 9)
    sigmas = sigma and [1] * 9 + [sigma] * len(d)
    found = rw.adjust(*map(np.append, quiet, (a, b, d % 360)), sigmas, period=360)
    assert pa.table(found.by_set)["passed"].to_pylist() == [True, False]
    assert np.isfinite(found.errors[:3]).all() and np.isinf(found.errors[3:]).all()
    assert "not passed in 1 of 2 sets: too noisy for the period" in repr(found)


def test_a_long_loop_may_slip_where_short_ones_would_not(rw):
    ring = np.arange(200)
    assert not rw.adjust(ring, np.roll(ring, 1), 0 * ring, 10, period=360).passed
    assert rw.adjust(ring[1:], ring[:-1], 0 * ring[1:], 10, period=360).passed
    assert rw.adjust([0] * 3, [1] * 3, [0, 1, 100], [1, 1, 150], period=360).passed


@pytest.mark.parametrize(
    ("a", "b", "d", "at_fault"),
    [
        ("ppprps", "qqrqsq", [0, 0, 10, 10, 10, 10], range(6)),
        ("ppppqqoo", "qqqqrrpp", [1, 1, 21, 21, 5, 5, 3, 3], range(4)),
        ("abcdabcd", "bcdabcda", [9, 0, 0, 0] * 2, range(8)),
    ],
)
def test_ties_between_chains_blame_both_sides_in_any_order(rw, a, b, d, at_fault):
    columns = np.array(list(a)), np.array(list(b)), np.array(d)
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(d))
        found = rw.adjust(*(column[order] for column in columns), 0.1)
        assert set(order[list(blamed(found))]) == set(at_fault)


def test_a_few_noisy_readings_beside_precise_ones_are_judged_alone(rw):
    precise = [1.001, 1.002, 1.003, 1.002, 1.000, 1.001, 1.003, 1.002, 1.001, 1.002]
    noisy = [5.00, 5.02, 4.98, 5.01, 4.99]
    found = rw.adjust([0] * 10 + [2] * 5, [1] * 10 + [3] * 5, precise + noisy)
    assert not len(found.wrong)
    assert found.errors[3] == pytest.approx(np.std(noisy, ddof=1) / 5**0.5)
