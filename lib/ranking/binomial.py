"""Exact binomial p-values, as logarithms so that strong evidence does not tie at 0."""

import numpy as np
from numpy.typing import ArrayLike

from lib import _checks
from lib._labels import by_label
from lib._types import Numbers
from lib.ranking._special import beta_log_tails

__all__ = ["binomial_log_tail"]


@by_label
def binomial_log_tail(
    successes: ArrayLike,
    trials: ArrayLike,
    p0: ArrayLike,
    *,
    alternative: str = "greater",
) -> Numbers:
    """ln P(X >= successes) for X binomial with ``trials`` and the rate ``p0``.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    p0 : array_like
        The rate under the null hypothesis.
    alternative : {"greater", "less"}
        With ``"less"`` it is ln P(X <= successes).

    Returns
    -------
    float, ndarray or Series
        The natural logarithm of the exact p-value.

    Notes
    -----
    Taught in the chapter *Two ways to rank*.

    Examples
    --------
    >>> binomial_log_tail([3000, 3100], 5000, 0.25).round(4)
    array([-1373.4018, -1528.0142])
    """
    k, n = _checks.successes_of_trials(successes, trials)
    p = _checks.probability("p0", p0)
    q = 1 - p
    if _checks.choice("alternative", alternative, ("greater", "less")) == "less":
        k, p, q = n - k, q, p  # that is, at least so many failures
    # At least k successes means that the k-th smallest of n uniforms is below p.
    return np.where(k == 0, 0.0, beta_log_tails(np.maximum(k, 1), n - k + 1, p, q)[0])
