"""Rows that would count something twice: seasons, totals and repeated names.

Every table here has the rows' numbers in the file as its index. ``keys`` are the
names in lower case, with plain single spaces.
"""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib.files._columns import KNOWN
from lib.files.errors import fault

TOTAL, SUMMARY = KNOWN["total"], f"(?:{KNOWN['total']}|{KNOWN['summary']}):?"


def in_season(keys: pd.Series, years: pd.Series, season: str | int | None) -> pd.Series:
    """Which rows are of the chosen season. Several seasons of one name are refused."""
    seasons = [text for text in years.unique() if text]
    listed = ", ".join(seasons[:30])
    if season is None:
        if len(seasons) > 1 and years.groupby(keys).nunique().max() > 1:
            raise fault("seasons", seasons=listed, last=seasons[-1])
        return pd.Series(True, keys.index)
    if str(season) not in seasons:
        raise fault("choice", keyword="season", allowed=listed, value=season)
    if (blank := (years == "") & ~keys.str.fullmatch(SUMMARY)).any():
        raise fault("blank_season", row=blank.idxmax())
    return years == str(season)


def parts_of_totals(
    names: pd.Series, keys: pd.Series, others: pd.DataFrame, numbers: pd.DataFrame
) -> pd.Index:
    """The rows that a namesake sums up, which has TOT or the like in another column."""
    keys = keys[keys.duplicated(keep=False)]
    all_parts = re.compile(rf"tot|\d+tm|{TOTAL}", re.I)
    marked = others.loc[keys.index].map(all_parts.fullmatch).notna().any(axis=1)
    is_part = ~marked & keys.isin(keys[marked])
    sums = numbers.groupby(keys[is_part]).sum()
    totals = keys[marked & keys.isin(sums.index)]
    right = _same(numbers.loc[totals.index], sums.loc[totals]) & ~totals.duplicated()
    if not right.all():
        raise fault("wrong_total", row=right.idxmin(), name=names[right.idxmin()])
    return keys.index[is_part]


def total_rows(
    names: pd.Series, keys: pd.Series, numbers: pd.DataFrame, totals: str | None
) -> tuple[pd.Series, pd.Series]:
    """Which rows sum up others, and which of those are only called so."""
    named = keys.str.fullmatch(SUMMARY)
    units = numbers[~named & (keys != "")]
    like_a_sum = pd.Series(False, keys.index)
    while (found := _sums(units)).any():  # again, for totals of subtotals
        like_a_sum.loc[found.index[found]] = True
        units = units[~found]
    whole = _same(numbers, units.sum())
    named |= keys.where(like_a_sum, "").str.contains(rf"\b(?:{TOTAL}|alle?)\b")
    if (unsure := like_a_sum & ~named).any() and totals is None:
        raise fault("like_a_sum", row=unsure.idxmax(), names=list(names[unsure][:10]))
    is_total = named | (whole & (keys == "")) | (unsure & (totals == "drop"))
    return is_total, named & ~whole & ~like_a_sum


def _same(first: pd.DataFrame, second: ArrayLike) -> np.ndarray:
    """Whether each row equals ``second``: counts exactly, decimals up to rounding."""
    whole = (first % 1 == 0).all().to_numpy() & (np.asarray(second) % 1 == 0)
    slack = np.where(whole, 0, 0.005 * abs(first))
    return (abs(first.to_numpy() - np.asarray(second)) <= slack).all(axis=1)


def _sums(numbers: pd.DataFrame) -> pd.Series:
    """Which rows are the sum of all the others, or of two or more just beside them."""
    found = pd.Series(False, numbers.index)
    counts = numbers.loc[:, ((numbers % 1 == 0) & (numbers >= 0)).all()]
    if counts.empty:
        return found
    size = counts[counts.sum().idxmax()].to_numpy()
    found |= _same(numbers, numbers.sum() / 2) & (size > 0) & (np.sum(size > 0) > 2)
    for step in 1, -1:
        rows, sizes, start = numbers[::step], size[::step], np.arange(size.size)
        running, reached = rows.cumsum().to_numpy(), sizes.cumsum()
        end = np.searchsorted(reached, reached + sizes).clip(max=size.size - 1)
        match = (
            _same(rows, running[end] - running) & (sizes[end] < sizes) & (end > start)
        )
        # Small counts add up by chance, so there the sums must take in most rows.
        covered = np.sum((end - start + 1)[match]) > 0.7 * size.size
        if covered or np.median(size) >= 5 * size.size:
            found |= match[::step]
    return found
