"""From the measurements to their adjustment."""

import numpy as np

from .limits import scatters_more
from .measurements import Measurements
from .network import Network
from .ordering import elimination_order
from .outcome import AdjustmentOutcome, within_period
from .snooping import choose_rows


def adjusted(given: Measurements, significance: float) -> AdjustmentOutcome:
    network = Network(given)
    order = elimination_order(network)
    fit, variances = choose_rows(network, order, significance)
    fit = fit.with_nearest_turns()

    # `noise` is how far a row of variance 1 scatters, in the units of `d`.
    freedom, chi_square = fit.degrees_of_freedom(), fit.chi_square()
    noise = (chi_square / freedom) ** 0.5 if freedom else network.unit
    # Scores are in the deviations that the test went by.
    is_estimated = given.sigma is None or scatters_more(chi_square / network.unit**2, freedom)
    deviation = max(noise if is_estimated else 0, network.least_noise(fit.kept))
    scores = fit.scores(variances) / deviation
    # The fit passes exactly through a kept row that only wrong ones check.
    scores[network.bridges(fit.kept).rows] = 0

    elements = network.element_of_key
    return AdjustmentOutcome(
        network,
        fit.kept,
        values=within_period(network.known + fit.values[elements], given.period),
        errors=noise * np.sqrt(variances.of_values[elements]),
        residuals=fit.residuals,
        scores=np.where(network.is_checked, scores, np.nan),
        scale=noise / network.unit,
        exact=variances.are_exact,
    )
