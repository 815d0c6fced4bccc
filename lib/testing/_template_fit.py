"""The likelihood of a template search, fitted to many data sets at once.

The mean count is s + b, with s = mu * unit: ``unit`` is the signal at a strength of 1.
Arrays have one row for each data set, and one column for each bin or each theta.
"""

from typing import NamedTuple

import numpy as np

from lib._types import Floats

Bounds = tuple[float, float]  # on mu
MAX_NEWTON_STEPS = 500
TOLERANCE = 1e-6  # in -2 ln L: a smaller fall ends a fit, and a smaller gap is a tie


class Data(NamedTuple):
    counts: Floats
    measured: Floats  # the measurement of each theta

    def take(self, rows: np.ndarray) -> "Data":
        return Data(self.counts[rows], self.measured[rows])

    def cost(self, mean: Floats, theta: Floats) -> Floats:
        """-2 ln L, apart from a constant."""
        poisson = mean.sum(axis=-1) - np.vecdot(self.counts, np.log(mean))
        return 2 * poisson + np.sum((theta - self.measured) ** 2, axis=1)

    def toys(self, size: int, rng: np.random.Generator) -> "Data":
        """Data sets that scatter about these counts and measurements."""
        counts = rng.poisson(self.counts, (size, self.counts.shape[1]))
        measured = rng.normal(self.measured, 1, (size, self.measured.shape[1]))
        return Data(counts.astype(float), measured)


def _pairs(weight: Floats, left: Floats, right: Floats) -> Floats:
    """For each two thetas j and k, the sum over bins of weight * left[j] * right[k]."""
    return np.tensordot(weight, left.T[:, :, None] * right.T[:, None, :], 1)


class Model(NamedTuple):
    templates: Floats  # the signal and the background, at theta = 0
    slopes: Floats  # ln(1 + e) for each template, theta and bin

    def shifted(self, theta: Floats) -> Floats:
        return self.templates[:, None] * np.exp(theta @ self.slopes)

    def mean(self, mu: Floats, theta: Floats) -> Floats:
        signal, background = self.shifted(theta)
        return mu[:, None] * signal + background

    def asimov(self, data: Data, mu: float) -> Data:
        """The expected data at ``mu``, with theta at its best value for that ``mu``."""
        _, _, at_zero = self.fit(data, (0, 0), data.measured)
        _, strength, theta = self.fit(data, (mu, mu), at_zero)
        return Data(self.mean(strength, theta), theta)

    def fits(self, data: Data) -> tuple[list[Floats], list[Floats]]:
        """The fit at mu = 0, which has only one minimum, and from there the best."""
        null = self.fit(data, (0, 0), data.measured)
        return null, self.fit(data, (0, np.inf), null[2])

    def statistic(self, data: Data, mu: float) -> Floats:
        """q0 if ``mu`` is 0, and otherwise q-tilde."""
        (at_zero, _, _), (lowest, best, theta) = self.fits(data)
        if mu == 0:
            return np.where(best > 0, at_zero - lowest, 0).clip(0)
        rows, q = best < mu, np.zeros(len(best))
        q[rows] = self.fit(data.take(rows), (mu, mu), theta[rows])[0] - lowest[rows]
        return q.clip(0)

    @np.errstate(all="ignore")  # a step that overflows is refused like any bad step
    def fit(self, data: Data, bounds: Bounds, start: Floats) -> list[Floats]:
        """The lowest cost, and the mu and theta that give it."""
        theta = start.copy()
        signal, background = self.shifted(theta).sum(axis=2)
        excess = np.maximum(data.counts.sum(axis=1) - background, 0.5)
        mu = np.clip(excess / signal, *bounds)
        cost = data.cost(self.mean(mu, theta), theta)
        rows, damping = np.arange(len(mu)), np.zeros(len(mu))
        for _ in range(MAX_NEWTON_STEPS):
            part = data.take(rows)
            step = self._step(part, mu[rows], theta[rows], damping, bounds)
            new_mu, new_theta, fall = step
            new_cost = part.cost(self.mean(new_mu, new_theta), new_theta)
            better = new_cost - cost[rows] <= 1e-14 * np.abs(cost[rows])
            for old, new in (cost, new_cost), (mu, new_mu), (theta, new_theta):
                old[rows[better]] = new[better]
            converged = fall * (1 + damping) ** 2 < TOLERANCE  # never true of NaN
            if converged.all():
                return [cost, mu, theta]
            damping = np.where(better, damping / 5, 5 * damping + 1)
            rows, damping = rows[~converged], damping[~converged]
        raise RuntimeError("a fit did not converge: can the model describe the counts?")

    def _step(
        self, data: Data, mu: Floats, theta: Floats, damping: Floats, bounds: Bounds
    ) -> list[Floats]:
        """Where a damped Newton step leads, and the fall in cost that it promises."""
        unit, b = self.shifted(theta)
        s = mu[:, None] * unit
        # The first two derivatives of -ln L by a bin's mean, and then the chain rule.
        first, second = 1 - data.counts / (s + b), data.counts / (s + b) ** 2
        by_s, by_b = first + second * s, second * b
        on_s, on_b = self.slopes  # the derivatives of ln s and ln b by each theta
        d_theta = (first * s) @ on_s.T + (first * b) @ on_b.T + theta - data.measured
        d_mu_theta = (by_s * unit) @ on_s.T + (by_b * unit) @ on_b.T
        mixed = _pairs(by_b * s, on_s, on_b)
        hessian = _pairs(by_s * s, on_s, on_s) + _pairs((first + by_b) * b, on_b, on_b)
        hessian += mixed + mixed.mT + np.multiply.outer(1 + damping, np.eye(len(on_s)))
        # Theta is solved for first. What is left is a parabola in mu, with bounds.
        solved = np.linalg.solve(hessian, np.stack([d_mu_theta, d_theta], axis=2))
        per_mu, at_this_mu = solved[..., 0], solved[..., 1]
        slope = np.vecdot(first, unit) - np.vecdot(d_mu_theta, at_this_mu)
        curvature = np.abs(np.vecdot(second, unit**2) - np.vecdot(d_mu_theta, per_mu))
        move = np.clip(mu - slope / curvature / (1 + damping), *bounds) - mu
        fall = np.abs(slope * move) + np.abs(d_theta * at_this_mu).sum(axis=1)
        shift = -at_this_mu - per_mu * move[:, None]
        # No theta rescales a bin by more than exp(1): a leap can end in any valley.
        excess = np.abs(shift * np.abs(self.slopes).max((0, 2))).max(axis=1, initial=1)
        return [mu + move / excess, theta + shift / excess[:, None], fall]
