"""What the calls return: frozen records that display as small tables."""

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any, NamedTuple, dataclass_transform

import numpy as np

from lib._types import Flags, Numbers


def plain(value: Any) -> Any:
    """A Python number in place of NumPy's."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _cell(value: Any) -> str:
    digits: Any = {"float_kind": "{:.5g}".format, "numpystr": str}
    array = np.asarray(value)
    return escape(np.array2string(array, threshold=9, separator="; ", formatter=digits))


def _table(rows: dict[str, object]) -> str:
    row = '<tr><th scope="row"><code>{}</code></th><td>{}</td></tr>'
    body = "".join(row.format(name, _cell(value)) for name, value in rows.items())
    return f'<table class="dataframe">{body}</table>'


class Interval(NamedTuple):
    """The two ends of an interval, which unpack as ``low, high = interval``.

    Attributes
    ----------
    low, high : float, ndarray or Series
        Floats for one interval, arrays for many, and Series where the input has labels.
    empty : bool, ndarray or Series
        True where no allowed value is accepted. Both ends are then NaN.

    Examples
    --------
    >>> low, high = Interval(2.0, 7.0)
    >>> high - low
    5.0
    """

    low: Numbers
    high: Numbers

    @property
    def empty(self) -> Flags:
        """True where no allowed value is accepted. Both ends are then NaN."""
        return np.isnan(self.low)

    def _repr_html_(self) -> str:
        return _table(self._asdict())


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Result:
    """Each subclass is a frozen dataclass. A field with ``repr=False`` is not shown."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def __post_init__(self) -> None:
        # The fields are frozen, so they are set through vars.
        vars(self).update({name: plain(value) for name, value in vars(self).items()})

    def _repr_html_(self: Any) -> str:
        return _table({f.name: getattr(self, f.name) for f in fields(self) if f.repr})
