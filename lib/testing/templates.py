"""The search for a signal of known shape, in one bin or many."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._blocks import run_in_blocks
from lib._labels import matched
from lib._results import Result
from lib._types import Floats, Seed
from lib.testing._template_fit import TOLERANCE, Data, Model
from lib.testing._template_limit import asymptotic_limits, toy_limits

__all__ = ["TemplateSearch", "TemplateDiscovery", "TemplateLimit"]
NO_BACKGROUND = 1e-50  # stands for 0, whose logarithm is not finite


class TemplateDiscovery(Result):
    """The test of background alone.

    Attributes
    ----------
    strength : float
        The fitted signal strength, which is never negative.
    statistic : float
        q0. It is infinite if a bin with no background has an event.
    pvalue : float
        The probability of at least that q0 from background alone.
    pvalue_error : float
        Its Monte Carlo standard error, or 0 for the asymptotic method.
    significance : float
        The p-value in standard deviations, one-sided, and 0 for a p-value above 1/2.
    is_bound : bool
        True if no toy reached q0. The p-value is then 1/(n_toys + 1), the least that
        the toys can show, and the significance may be far higher than the one given.
    """

    strength: float
    statistic: float
    pvalue: float
    pvalue_error: float
    significance: float
    is_bound: bool


class TemplateLimit(Result):
    """CLs upper limits on the signal strength.

    Attributes
    ----------
    observed : float
        The limit from the counts.
    expected : ndarray
        The limit from background alone, at -2, -1, 0 (the median), +1 and +2 sigma.
    observed_error : float
        The Monte Carlo standard error of ``observed``, or 0 for the asymptotic method.
    expected_error : ndarray
        The same for ``expected``.
    """

    observed: float
    expected: Floats
    observed_error: float
    expected_error: Floats


class TemplateSearch:
    """A search in Poisson counts whose means are ``mu * signal + background``.

    Parameters
    ----------
    signal, background : float or array_like
        The expected counts in each bin, up to 1e10. Several channels are just more
        bins. Series are matched by label, with each other, the errors and the counts.
    signal_errors, background_errors : dict, optional
        Each maps a name to a relative error e with -1 < e <= 3: one number, or one for
        each bin. It scales the counts by ``(1 + e)**theta``, where theta is measured as
        0 ± 1. A name in both is one parameter.

    Notes
    -----
    Toys are drawn with theta at its best value for the strength under test, and their
    measurements of theta are drawn too. A fit that does not converge raises a
    RuntimeError. The number of bins, times the square of the number of parameters, may
    be at most five million.

    Taught in the chapter *A complete search*.

    References
    ----------
    G. Cowan, K. Cranmer, E. Gross and O. Vitells, Eur. Phys. J. C 71, 1554 (2011).

    Examples
    --------
    >>> search = TemplateSearch(1, 3.2, background_errors={"rate": 0.25})
    >>> round(search.upper_limit(3, rng=1).observed)
    5
    """

    def __init__(
        self,
        signal: ArrayLike,
        background: ArrayLike,
        *,
        signal_errors: Mapping[str, ArrayLike] | None = None,
        background_errors: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        on_s = {} if signal_errors is None else signal_errors
        on_b = {} if background_errors is None else background_errors
        if not (isinstance(on_s, Mapping) and isinstance(on_b, Mapping)):
            raise ValueError('errors must be a dict, such as {"efficiency": 0.1}')
        given = [signal, background, *on_s.values(), *on_b.values()]
        series = (v.copy() for v in given if isinstance(v, pd.Series))
        self._bins = next(series, np.zeros(np.size(signal)))  # their number and labels
        s, b = self._events("signal", signal), self._events("background", background)
        _checks.require(s.any(), "signal must be above 0 in at least one bin")
        names = list({**on_s, **on_b})
        size = len(s) * (len(names) + 1) ** 2
        message = "bins times parameters squared must be at most 5,000,000"
        _checks.require(size <= 5e6, message, size, ". Use pyhf for this model")
        slopes = [self._slope(n, on.get(n, 0)) for on in (on_s, on_b) for n in names]
        templates = np.array([s, np.maximum(b, NO_BACKGROUND)])
        self._model = Model(templates, np.reshape(slopes, (2, len(names), len(s))))

    def discovery(
        self,
        counts: ArrayLike,
        *,
        method: str = "toys",
        n_toys: int = 100_000,
        rng: Seed = None,
        executor: Executor | None = None,
    ) -> TemplateDiscovery:
        """Test background alone, with the statistic q0.

        Parameters
        ----------
        counts : int or array_like
            The observed counts. The asymptotic method also takes fractions, such as
            the Asimov data ``signal + background`` for the expected significance.
        method : {"toys", "asymptotic"}
            The asymptotic significance is the square root of q0.
        n_toys : int
            At most 1e8. If none reaches q0, the result is a bound, with a warning.
        rng : seed or Generator, optional
            The source of random numbers.
        executor : concurrent.futures.Executor, optional
            Shares out the toys. A seed gives the same numbers with any, or none.

        Returns
        -------
        TemplateDiscovery
            The fitted strength, the p-value and the significance.

        Notes
        -----
        Taught in the chapter *A complete search*.

        Examples
        --------
        >>> search = TemplateSearch([1, 5, 1], [2, 2, 2])
        >>> round(search.discovery([3, 7, 3], method="asymptotic").significance, 2)
        2.9
        """
        model, data = self._model, self._data(counts, method)
        strength = model.fits(data)[1][1].item()
        impossible = data.counts[0, model.templates[1] == NO_BACKGROUND].any()
        q0 = np.inf if impossible else model.statistic(data, 0).item()
        if method == "asymptotic":
            z = q0**0.5
            return TemplateDiscovery(strength, q0, ndtr(-z), 0.0, z, False)
        run = self._runner(n_toys, rng, executor)
        toys = self._null_toys(model.asimov(data, 0), run)
        reached = np.sum(toys >= q0 - TOLERANCE)
        if not reached:
            advice = 'Raise n_toys, or use method="asymptotic"'
            _checks.warn(f"no toy reached q0, so p is a bound. {advice}")
        p = (reached + 1) / (toys.size + 1)
        error = np.sqrt(p * (1 - p) / toys.size)
        z = max(0.0, -ndtri(p))
        return TemplateDiscovery(strength, q0, p, error, z, not reached)

    def upper_limit(
        self,
        counts: ArrayLike,
        *,
        confidence_level: float = 0.95,
        method: str = "toys",
        n_toys: int = 20_000,
        rng: Seed = None,
        executor: Executor | None = None,
    ) -> TemplateLimit:
        """The CLs limit on the signal strength, and the band of expected limits.

        Parameters
        ----------
        counts : int or array_like
            The observed counts. The asymptotic method also takes fractions.
        confidence_level : float
            At least 0.5.
        method : {"toys", "asymptotic"}
            Both use the statistic q-tilde. With few events the asymptotic limit is
            often too low, and its band too wide.
        n_toys : int
            Toys at each of the dozen or so strengths that are tested: 1,000 to 1e6.
        rng : seed or Generator, optional
            The source of random numbers.
        executor : concurrent.futures.Executor, optional
            Shares out the toys. A seed gives the same numbers with any, or none.

        Returns
        -------
        TemplateLimit
            The observed limit and five expected ones.

        Notes
        -----
        The toys are weighted by importance sampling, so that each serves both tails of
        CLs, and a deep deficit is within reach.

        Taught in the chapter *A complete search*.

        References
        ----------
        A. L. Read, J. Phys. G 28, 2693 (2002).

        Examples
        --------
        >>> round(TemplateSearch(1, 3.2).upper_limit(0, rng=1).observed, 1)
        3.0
        """
        data = self._data(counts, method)
        level = _checks.level(confidence_level)
        _checks.require(level >= 0.5, "confidence_level must be at least 0.5", level)
        if method == "asymptotic":
            limits = asymptotic_limits(self._model, data, 1 - level)
            errors = np.zeros(6)
        else:
            _checks.whole("n_toys", n_toys, least=1000, most=_checks.MAX_ROWS)
            run = self._runner(n_toys, rng, executor)
            limits, errors = toy_limits(self._model, data, 1 - level, run)
        return TemplateLimit(limits[0], limits[1:], errors[0], errors[1:])

    def null_distribution(
        self, n_toys: int, *, rng: Seed = None, executor: Executor | None = None
    ) -> Floats:
        """The statistic q0 in toys with background alone, drawn at theta = 0.

        Parameters
        ----------
        n_toys : int
            At most 1e8. Only the statistic of each is kept.
        rng : seed or Generator, optional
            The source of random numbers.
        executor : concurrent.futures.Executor, optional
            Shares out the toys. A seed gives the same numbers with any, or none.

        Returns
        -------
        ndarray
            One q0 for each toy.

        Notes
        -----
        Taught in the chapter *A complete search*.

        Examples
        --------
        >>> toys = TemplateSearch(10, 1000).null_distribution(10_000, rng=1)
        >>> print(f"{(toys == 0).mean():.1f}")
        0.5
        """
        nominal = self._data(self._model.templates[1])
        return self._null_toys(nominal, self._runner(n_toys, rng, executor))

    def _runner(self, n_toys: int, rng: Seed, executor: Executor | None) -> Callable:
        """A function that does any work on ``n_toys`` toys, new ones at each call."""
        _, thetas, bins = self._model.slopes.shape
        size = max(32, 2**16 // (bins + thetas**2 // 4 + 8))  # toys fitted together
        total = _checks.n_toys(n_toys)
        stream = np.random.default_rng(rng)
        return lambda work: run_in_blocks(work, total, size, stream, executor)

    def _null_toys(self, truth: Data, run: Callable) -> Floats:
        return run(lambda size, rng: self._model.statistic(truth.toys(size, rng), 0))

    def _per_bin(self, name: str, values: ArrayLike) -> Floats:
        """One number for each bin, in the order of the templates' labels."""
        values = matched(templates=self._bins, **{name: values})[0][name]
        array = np.atleast_1d(_checks.finite(name, values))
        if array.shape != self._bins.shape:
            problem = f"{name} must have one number for each of {len(self._bins)} bins"
            raise ValueError(f"{problem}, but has shape {array.shape}")
        return array

    def _events(self, name: str, values: ArrayLike) -> Floats:
        # With more events, rounding shows in -2 ln L.
        return _checks.non_negative(name, self._per_bin(name, values), 1e10)

    def _slope(self, name: str, error: ArrayLike) -> Floats:
        each = error if np.ndim(error) else np.full(len(self._bins), error)
        e = self._per_bin(f"the error {name!r}", each)
        message = f"the error {name!r} must be above -1 and at most 3"
        _checks.require((e > -1) & (e <= 3), message, e, ". Write 10% as 0.1")
        return np.log1p(e)

    def _data(self, counts: ArrayLike, method: str = "asymptotic") -> Data:
        n = self._events("counts", counts)
        if _checks.choice("method", method, ("toys", "asymptotic")) == "toys":
            _checks.require(n % 1 == 0, "counts must be whole numbers for toys", n)
        possible = self._model.templates.max(axis=0) > NO_BACKGROUND
        message = "counts must be 0 in a bin with neither signal nor background"
        _checks.require(possible | (n <= NO_BACKGROUND), message, n)
        return Data(n[None], np.zeros((1, self._model.slopes.shape[1])))
