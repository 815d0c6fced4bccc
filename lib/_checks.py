"""Checks of arguments, whose errors name the argument; and warnings."""

import inspect
import warnings
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from lib._types import Floats

MAX_COUNT = 10**9  # in an interval: as far as the tails are tested in high precision
MAX_TRIALS = 10**12  # of one unit in a ranking
MAX_ROWS = 10**6  # observations or units, where each costs a fit or a pass over all
MAX_VALUES = 10**8  # numbers held at once, such as toys or replicates: 800 MB
MAX_STEPS = 10**10  # numbers drawn or evaluated in one call: some minutes


def require(
    ok: ArrayLike, message: str, got: ArrayLike | None = None, advice: str = ""
) -> None:
    """Raise a ValueError unless all is ``ok``. It quotes the first bad value."""
    ok = np.asarray(ok)
    if ok.all():
        return
    if got is not None:
        first = np.unravel_index(np.argmin(ok), ok.shape)
        where = f" at position {', '.join(map(str, first))}" if first else ""
        message += f", but got {np.broadcast_to(got, ok.shape)[first]:.12g}{where}"
    raise ValueError(message + advice)


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Warn at the line of the user's own call, however deep in lib this is."""
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("lib."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, category, stacklevel=depth)


def finite(name: str, values: ArrayLike, most: float = np.inf) -> Floats:
    """Finite numbers as floats, so that small integer types cannot overflow."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "mMc":
            # As floats they would be ticks of some clock, or lose a part.
            raise TypeError("convert dates, durations and complex numbers first")
        if np.ma.is_masked(values) or array.ndim > 1:  # a list's rows may have masks
            array = np.ma.asarray(values, dtype=float).filled(np.nan)
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from None
    require(np.isfinite(array), f"{name} must be finite, with nothing missing", array)
    require(array <= most, f"{name} must be at most {most:,.0f}", array)
    return array


def non_negative(name: str, values: ArrayLike, most: float = np.inf) -> Floats:
    array = finite(name, values, most)
    require(array >= 0, f"{name} must not be negative", array)
    return array


def positive(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values)
    require(array > 0, f"{name} must be positive", array)
    return array


def probability(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values)
    require((array >= 0) & (array <= 1), f"{name} must lie between 0 and 1", array)
    return array


def counts(name: str, values: ArrayLike, most: float = np.inf) -> Floats:
    array = non_negative(name, values, most)
    advice = (
        ". For sums of weights, use lib.bootstrap on the events, or see the chapter "
        "'Random numbers'. For observed against expected counts, see 'League tables'"
    )
    require(array == np.floor(array), f"{name} must be a whole number", array, advice)
    return array


def together(**arrays: Floats) -> tuple[Floats, ...]:
    """The arguments broadcast to one shape."""
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = " and ".join(f"{name} {a.shape}" for name, a in arrays.items())
        raise ValueError(f"the shapes of {shapes} do not fit together") from None


def successes_of_trials(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, ...]:
    k, n = counts("successes", successes), counts("trials", trials)
    k, n = together(successes=k, trials=n)
    require(k <= n, "successes must not exceed trials", k)
    return k, n


def single(name: str, value: ArrayLike, most: float = np.inf) -> float:
    number = finite(name, value, most)
    require(number.ndim == 0, f"{name} must be a single number")
    return float(number)


def whole(name: str, value: ArrayLike, *, least: int = 1, most: float = np.inf) -> int:
    """One whole number within limits, such as a number of toys."""
    number = single(name, value, most)
    require(number.is_integer(), f"{name} must be a whole number", number)
    require(number >= least, f"{name} must be at least {least}", number)
    return int(number)


def level(value: float, name: str = "confidence_level") -> float:
    """A probability strictly between 0 and 1."""
    number = single(name, value)
    hint = f". Did you mean {number / 100:.10g}?" if 1 < number < 100 else ""
    require(0 < number < 1, f"{name} must lie strictly between 0 and 1", number, hint)
    return number


def choice(name: str, value: str, allowed: Collection[str]) -> str:
    listed = ", ".join(map(repr, allowed))
    require(value in allowed, f"{name} must be one of {listed}, but got {value!r}")
    return value


def n_toys(value: int, toy_size: int = 1) -> int:
    """A number of toys that fits in memory, and can be drawn in some minutes."""
    return whole("n_toys", value, most=min(MAX_VALUES, MAX_STEPS // toy_size))
