"""The beta distribution as what we believe about a rate, before and after the data."""

from dataclasses import field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lib import _checks
from lib._labels import labelled, matched
from lib._results import Interval, Result
from lib._types import Numbers
from lib.ranking._special import beta_cdf, log_density, log_rising, quantile

__all__ = ["BetaPrior", "chance_better"]


class BetaPrior(Result):
    """Beta(a, b): a belief worth ``a`` successes and ``b`` failures.

    Attributes
    ----------
    a, b : float, ndarray or Series
        Positive, with one entry for each unit if there are many.
    mean : float, ndarray or Series
        a/(a + b). It is given only for a rate that is known exactly, as in
        ``BetaPrior(inf, inf, mean=0.3)``.

    Notes
    -----
    Taught in the chapter *Borrowing strength*.

    Examples
    --------
    >>> prior = BetaPrior(7.5, 2.5)
    >>> prior.mean, prior.weight(10), prior.posterior_mean(10, 10)
    (0.75, 0.5, 0.875)
    """

    a: Any
    b: Any
    mean: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        given, labels = matched(**vars(self))
        a, b, mean = given.values()
        if mean is None:
            a, b = _checks.positive("a", a), _checks.positive("b", b)
            mean = a / (a + b)
        elif np.all(np.isposinf(a) & np.isposinf(b)):
            mean = _checks.probability("mean", mean)
        else:
            raise ValueError("mean can be given only where a and b are both infinite")
        for name, value in zip(given, np.broadcast_arrays(a, b, mean), strict=True):
            vars(self)[name] = labelled(value.copy(), labels)

    def __repr__(self) -> str:
        a, b, mean = (np.asarray(x).tolist() for x in (self.a, self.b, self.mean))
        if self.is_point:
            return f"BetaPrior(a=float('inf'), b=float('inf'), mean={mean})"
        return f"BetaPrior(a={a}, b={b})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BetaPrior) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def _beside(self, successes: ArrayLike, trials: ArrayLike) -> tuple[Any, ...]:
        """k, n, a, b and the mean as arrays in one order, and their labels."""
        given, labels = matched(successes=successes, trials=trials, **vars(self))
        successes, trials, *shapes = given.values()
        k, n = _checks.successes_of_trials(successes, trials)
        return k, n, *map(np.asarray, shapes), labels

    @property
    def is_point(self) -> bool:
        """True if a + b is infinite, so that the rate is exactly ``mean``."""
        return bool(np.isinf(self.a).any())

    @property
    def variance(self) -> Numbers:
        """The variance of the rate."""
        return self.mean * (1 - self.mean) / (self.a + self.b + 1)

    def weight(self, trials: ArrayLike) -> Numbers:
        """The prior's share of the posterior mean, (a + b)/(a + b + trials).

        Parameters
        ----------
        trials : array_like
            The trials of each unit.

        Returns
        -------
        float, ndarray or Series
            From 1 without trials towards 0 with many.

        Notes
        -----
        Taught in the chapter *Borrowing strength*.

        Examples
        --------
        >>> BetaPrior(7.5, 2.5).weight([0, 10, 90])
        array([1. , 0.5, 0.1])
        """
        given, labels = matched(trials=trials, size=self.a + self.b)
        n = _checks.non_negative("trials", given["trials"])
        return labelled(1 / (1 + n / np.asarray(given["size"])), labels)

    def posterior(self, successes: ArrayLike, trials: ArrayLike) -> Self:
        """The belief after the data, which is the prior for any later data.

        Parameters
        ----------
        successes, trials : array_like
            The counts of each unit. Series are matched by label.

        Returns
        -------
        BetaPrior
            Beta(a + successes, b + failures) for each unit.

        Notes
        -----
        Taught in the chapter *Borrowing strength*.

        Examples
        --------
        >>> BetaPrior(7.5, 2.5).posterior(125, 133)
        BetaPrior(a=132.5, b=10.5)
        """
        k, n, a, b, mean, labels = self._beside(successes, trials)
        a, b = labelled(a + k, labels), labelled(b + (n - k), labels)
        return type(self)(a, b, mean=mean if self.is_point else None)

    def posterior_mean(self, successes: ArrayLike, trials: ArrayLike) -> Numbers:
        """The estimate of the rate, (a + successes)/(a + b + trials).

        Parameters
        ----------
        successes, trials : array_like
            The counts of each unit. Series are matched by label.

        Returns
        -------
        float, ndarray or Series
            The estimate for each unit.

        Notes
        -----
        Taught in the chapter *Borrowing strength*.

        Examples
        --------
        >>> BetaPrior(7.5, 2.5).posterior_mean([0, 30], [0, 30])
        array([0.75  , 0.9375])
        """
        return self.posterior(successes, trials).mean

    def interval(self, *, confidence_level: float = 0.95) -> Interval:
        """The central interval of the rate; of a posterior, the credible interval.

        Parameters
        ----------
        confidence_level : float, default 0.95
            The probability inside the interval.

        Returns
        -------
        Interval
            With equal probability below and above.

        Notes
        -----
        This is for a prior that you chose. `rate_intervals` is for one that is fitted.

        Taught in the chapter *Borrowing strength*.

        Examples
        --------
        >>> low, high = BetaPrior(7.5, 2.5).posterior(125, 133).interval()
        >>> round(low, 3), round(high, 3)
        (0.879, 0.963)
        """
        tail = (1 - _checks.level(confidence_level)) / 2
        if self.is_point:
            return Interval(self.mean, self.mean)
        low = special.expit(quantile(beta_cdf, self.a, self.b, tail))
        high = special.expit(-quantile(beta_cdf, self.b, self.a, tail))  # by symmetry
        return labelled(Interval(low, high), getattr(self.a, "index", None))

    def log_probability(self, successes: ArrayLike, trials: ArrayLike) -> Numbers:
        """ln P(successes) when the rate is drawn from here: the beta-binomial law.

        Parameters
        ----------
        successes, trials : array_like
            The counts of each unit. Series are matched by label.

        Returns
        -------
        float, ndarray or Series
            The natural logarithm of each unit's probability.

        Notes
        -----
        It stays accurate as a + b grows, and ends in the binomial law.

        Taught in the chapter *Which ranking is right?*.

        Examples
        --------
        >>> round(BetaPrior(3e14, 7e14).log_probability(30, 100), 9)
        -2.444334565
        """
        k, n, a, b, mean, labels = self._beside(successes, trials)
        rest = 1 - mean if self.is_point else b / (a + b)  # with all its digits
        # The rising power a(a + 1)...(a + k - 1) is a**k * exp(log_rising(a, k)).
        # The plain powers make the binomial law, and the rest is the rate's spread.
        ways = -np.log1p(n) - special.betaln(k + 1, n - k + 1)
        binomial = special.xlogy(k, mean) + special.xlogy(n - k, rest)
        spread = log_rising(a, k) + log_rising(b, n - k) - log_rising(a + b, n)
        return labelled(ways + binomial + spread, labels)


def chance_better(
    first: BetaPrior, second: BetaPrior, *, higher_is_better: bool = True
) -> Numbers:
    """The probability that the rate of ``first`` is better than that of ``second``.

    Parameters
    ----------
    first, second : BetaPrior
        Independent beliefs, usually posteriors. Arrays broadcast, and Series are
        matched by label.
    higher_is_better : bool, default True
        False for deaths, infections and the like.

    Returns
    -------
    float, ndarray or Series
        The probability, integrated and not simulated. Two rates known to be equal
        give 0.5.

    Notes
    -----
    Taught in the chapter *Which ranking is right?*.

    Examples
    --------
    >>> prior = BetaPrior(7.5, 2.5)
    >>> roberts, nowitzki = prior.posterior(125, 133), prior.posterior(338, 376)
    >>> round(chance_better(roberts, nowitzki), 3)
    0.88
    """
    if not (isinstance(first, BetaPrior) and isinstance(second, BetaPrior)):
        raise ValueError("first and second must each be a BetaPrior or its posterior")
    if not higher_is_better:
        first, second = second, first
    shapes = {"a": first.a, "b": first.b, "c": second.a, "d": second.b}
    given, labels = matched(first=first.mean, second=second.mean, **shapes)
    return labelled(_exceeds(*given.values()), labels)


@np.vectorize(otypes=[float])
def _exceeds(p: float, q: float, a: float, b: float, c: float, d: float) -> float:
    """P(Beta(a, b) > Beta(c, d)), whose means are p and q."""
    if np.isinf(a) and np.isinf(c):
        return np.heaviside(p - q, 0.5)
    if np.isinf(a):
        return special.betainc(c, d, p)
    if np.isinf(c):
        return special.betaincc(a, b, q)
    # The cdf of one is averaged over the other, which should be the narrower.
    if 1 / a + 1 / b > 1 / c + 1 / d:
        a, b, c, d = d, c, b, a
    # In z = logit(p) the density is one smooth bump. The grid widens away from it.
    t = np.arange(-180, 181) / 20
    z = np.log(a / b) + min(1, np.sqrt(1 / a + 1 / b)) * np.sinh(t)
    weights = special.softmax(log_density(a, b, z)) * np.cosh(t)
    return np.average(beta_cdf(c, d, z), weights=weights)
