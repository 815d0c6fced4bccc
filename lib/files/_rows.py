"""Which rows are units, so that nothing counts twice: remarks, seasons and totals.

``keys`` are the names in lower case, with plain single spaces. ``others`` are the
columns that hold neither the names nor the chosen numbers.
"""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib.files._cells import Rows
from lib.files._columns import KNOWN, Table, called
from lib.files.errors import Notes, fault

TOTAL = KNOWN["total"]
SUMMARY = f"(?:{TOTAL}|{KNOWN['summary']}):?"
ALL_PARTS = re.compile(rf"tot|\d+tm|{TOTAL}", re.I)


def body(
    rows: Rows, header: list[str], numeric: list[int], delimiter: str, notes: Notes
) -> Table:
    """The text under the header, without empty rows, rules and remarks."""
    table: dict[int, list[str]] = {}
    loose: list[int] = []  # text set apart below the table
    short = []
    width = len(header)
    for row, cells in rows:
        size = len(cells)
        if delimiter and any(cells[width:]):
            raise fault("long_row", row=row, cells=size, delimiter=delimiter)
        cells = cells[:width] + [""] * (width - size)
        numbers = "".join([cells[i] for i in numeric])
        if cells == header or (not table and re.fullmatch(KNOWN["units"], numbers)):
            continue
        if numbers:
            loose = []
            if size < width and delimiter and header[-1]:
                short.append(row)
        elif not any(cells) or re.match(KNOWN["remark"], "".join(cells)):
            continue
        elif loose or row - 1 not in table or (size == 1 and delimiter):
            loose.append(row)
        table[row] = cells
    notes += [fault("footnote", row=row) for row in loose[:1]]
    notes += [fault("short_row", row=row) for row in short[:1]]
    columns = pd.MultiIndex.from_tuples(enumerate(header))
    return Table(list(table.values()), list(table), columns, object).drop(loose)


def in_season(keys: pd.Series, others: Table, season: str | int | None) -> pd.Series:
    """The keys of the chosen season. Several seasons of one name are refused."""
    years = called(others, "season")
    seasons = [text for text in years.unique() if text]
    listed = ", ".join(seasons[:30])
    if season is None:
        if len(seasons) > 1 and years.groupby(keys).nunique().max() > 1:
            raise fault("seasons", seasons=listed, last=seasons[-1])
        return keys
    if not seasons:
        raise fault("no_season")
    if str(season) not in seasons:
        raise fault("choice", keyword="season", allowed=listed, value=season)
    if (blank := (years == "") & ~keys.str.fullmatch(SUMMARY)).any():
        raise fault("blank_season", row=blank.idxmax())
    return keys[years == str(season)]


def with_ids(keys: pd.Series, others: Table) -> pd.Series:
    """The keys with the ids that tell namesakes apart, unless those are row numbers."""
    longer = keys + " " + called(others, "id")[keys.index]
    return longer if longer.duplicated().any() else keys


def parts(names: pd.Series, keys: pd.Series, others: Table, numbers: Table) -> pd.Index:
    """The rows that a namesake sums up, which has TOT or the like in another column."""
    keys = keys[keys.duplicated(keep=False)]
    marked = others.loc[keys.index].map(ALL_PARTS.fullmatch).notna().any(axis=1)
    is_part = ~marked & keys.isin(keys[marked])
    sums = numbers.groupby(keys[is_part]).sum()
    totals = keys[marked & keys.isin(sums.index)]
    right = _same(numbers.loc[totals.index], sums.loc[totals]) & ~totals.duplicated()
    if not right.all():
        raise fault("wrong_total", row=right.idxmin(), name=names[right.idxmin()])
    return keys.index[is_part]


def sums(numbers: Table) -> pd.Index:
    """The rows that are the sum of others."""
    units = numbers
    while (like_a_sum := _like_a_sum(units)).any():  # again, for totals of subtotals
        units = units[~like_a_sum]
    return numbers.index.difference(units.index)


def to_drop(sums: pd.Series, totals: str | None) -> pd.Index:
    """Which sums to leave out. Unless its name says total, the user must decide."""
    unsure = sums[~sums.str.contains(rf"(?i)\b(?:{TOTAL}|alle?)\b")]
    if totals is None and len(unsure):
        raise fault("like_a_sum", row=unsure.index[0], names=list(unsure)[:10])
    return sums.index.drop(unsure.index) if totals == "keep" else sums.index


def doubts(names: pd.Series, keys: pd.Series, summaries: Table, units: Table) -> Notes:
    """Notes on summaries that are not the sum of the units, and on repeated names.

    A row without a name is a summary only if it adds up.
    """
    odd = names[summaries.index[~_same(summaries, units.sum())]]
    if (odd == "").any():
        raise fault("no_name", row=odd.eq("").idxmax(), header=names.name[1])
    notes = [fault("summary", row=row, name=name) for row, name in odd.head().items()]
    for key in keys[keys.duplicated()].head(1):
        first, second, *_ = keys.index[keys == key]
        notes.append(fault("namesakes", name=names[first], first=first, second=second))
    return notes


def _same(first: Table, second: ArrayLike) -> np.ndarray:
    """Whether each row equals ``second``: counts exactly, decimals up to rounding."""
    whole = (first % 1 == 0).all().to_numpy() & (np.asarray(second) % 1 == 0)
    slack = np.where(whole, 0, 0.005 * abs(first))
    return (abs(first.to_numpy() - np.asarray(second)) <= slack).all(axis=1)


def _like_a_sum(numbers: Table) -> np.ndarray:
    """Which rows are the sum of all the others, or of two or more just beside them."""
    counts = numbers.loc[:, ((numbers % 1 == 0) & (numbers >= 0)).all()]
    size = counts.to_numpy().sum(axis=1)
    found = _same(numbers, numbers.sum() / 2) & (size > 0) & (np.sum(size > 0) > 2)
    for step in 1, -1:
        rows, sizes, start = numbers[::step], size[::step], np.arange(size.size)
        running, reached = rows.cumsum().to_numpy(), sizes.cumsum()
        # The place where the rows that follow a row first add up to its size.
        end = np.searchsorted(reached, reached + sizes).clip(max=size.size - 1)
        match = _same(rows, running[end] - running) & (sizes[end] < sizes)
        # Small counts add up by chance, so there the sums must take in most rows.
        covered = np.sum((end - start + 1)[match]) > 0.7 * size.size
        if covered or counts.median().max() >= 5 * size.size:
            found |= match[::step]
    return found
