"""The law of the Cramér-von Mises statistic N t, for a known distribution."""

import numpy as np

from lib._blocks import in_pieces
from lib._types import Floats


def _limit_cdf(x: Floats) -> tuple[Floats, Floats]:
    """The limit law's cdf, and the term in 1/N that Csörgő and Faraway add to it.

    The law's Laplace transform at z^2/2 is sqrt(z/sinh z). It is inverted by the
    trapezoid rule along a line through the saddle point, where little cancels.
    """
    x = x.clip(0.001, 4)[
        :, None
    ]  # below, the cdf is under 1e-50; above, 1 - cdf is noise
    step = 0.3 / np.sqrt(x)
    z = np.maximum(0.5 / x, 2 / np.sqrt(x)) + 1j * step * (np.arange(32) + 0.5)
    root = np.exp(-z / 2) * np.sqrt(2 * z / (1 - np.exp(-2 * z)))
    terms = 2 / np.pi * step * np.exp(x * z**2 / 2) * root / z
    first = (24 - 2 * z**2 - 8 * root**2 - 9 * root**4 - 7 * z / np.tanh(z)) / 288
    return terms.real.sum(axis=-1), (terms * first).real.sum(axis=-1)


def _limit_tail(x: Floats) -> Floats:
    """The limit law's tail from 1 on, by Smirnov's integral from pi to 2 pi."""
    angle = (np.arange(128) + 0.5) * np.pi / 128
    z = np.pi * (3 - np.cos(angle)) / 2  # takes away the singularities at the ends
    weights = np.pi * np.sin(angle) / np.sqrt(-z * np.sin(z))
    return (weights * np.exp(-np.outer(np.minimum(x, 200), z**2 / 2))).mean(axis=1)


def known_pvalue(statistic: Floats, n: float) -> Floats:
    """The p-value to order 1/N. As a factor, the correction cannot make it negative."""

    def pvalue(x: Floats) -> Floats:
        cdf, first = _limit_cdf(x)
        limit = np.where(x < 1, 1 - cdf, _limit_tail(x))
        return np.minimum(limit * np.exp(-first / (1 - cdf) / n), 1)

    return in_pieces(pvalue, statistic.ravel(), 500).reshape(statistic.shape)
