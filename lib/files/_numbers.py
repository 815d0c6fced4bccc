"""From cells of text to numbers, without guessing what 1.000 means."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from lib._checks import MAX_TRIALS
from lib.files._cells import UNCALCULATED
from lib.files._columns import Table
from lib.files.errors import FileError, fault

USUAL_THOUSANDS = {",": ",", ";": "."}  # by the file's delimiter
PLAIN_MARKS = str.maketrans("−．，_", "-.,?")  # 10_100 is a code, and no number
NUMBER = re.compile(r"[-+]?(?=\.?\d)([1-9]\d?\d?(_\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?")


def _number(text: str, thousands: str) -> float:
    # Every mark for thousands becomes the one that Python reads, as in 1_200.
    grouped = re.sub(rf"[{thousands}\s'’]", "_", text.translate(PLAIN_MARKS))
    plain = grouped.replace(",", ".")
    return float(plain) if NUMBER.fullmatch(plain) else np.nan


def parse(cells: Table, delimiter: str, thousands: str | None, counts: bool) -> Table:
    """The cells as floats, all read with the same marks. NaN where one is no number."""
    codes, texts = pd.factorize(cells.to_numpy().ravel())  # each text is read once
    readings = pd.DataFrame({m: [_number(text, m) for text in texts] for m in ",."})
    mark = thousands or readings.count().idxmax()
    if not thousands and readings[","].count() == readings["."].count():
        for text in texts[readings.max(axis=1) > readings.min(axis=1)]:
            # Go by the delimiter, if it makes 1.200 a count or 1,200 a measurement.
            mark = USUAL_THOUSANDS.get(delimiter, text[-4] if counts else "")
            # text[-4] is the mark. If all end in .000, they may well be decimals.
            padded = all(other.endswith(text[-4] + "000") for other in texts)
            if not mark or (mark in text) != counts or (counts and padded):
                row, (_, header) = _first(cells == text)
                raise fault("thousands", row=row, header=header, text=text)
    values = readings[mark].to_numpy(float)[codes].reshape(cells.shape)
    return Table(values, cells.index, cells.columns).replace([np.inf, -np.inf], np.nan)


def _first(flags: Table) -> tuple[int, tuple[int, str]]:
    """The row and the column of the first cell that is flagged."""
    row = flags.any(axis=1).idxmax()
    return row, flags.loc[row].idxmax()


def without_percent(cells: pd.Series) -> pd.Series:
    """12% as 12, if every number in the column has the sign: 0.12 could be 12% too."""
    all_percent = cells[cells != ""].str.endswith("%").all()
    return cells.str.rstrip("% \xa0") if all_percent else cells


def tidy(values: pd.Series) -> pd.Series:
    """As integers, where that loses nothing."""
    whole = ((values % 1 == 0) & (abs(values) < 2**53)).all()
    return values.astype(np.int64) if whole else values


def if_numbers(cells: pd.Series, delimiter: str, thousands: str | None) -> pd.Series:
    """Numbers where that loses nothing, and otherwise the text as it stands."""
    with suppress(FileError):
        values = parse(cells.to_frame(), delimiter, thousands, counts=False).iloc[:, 0]
        code = cells.str.match(r"0\d|\+|\d{16}").any()
        if not code and values.notna().equals(cells != ""):
            return tidy(values)
    return cells.str.lstrip(UNCALCULATED)


def check(cells: Table, names: pd.Series, numbers: Table, counts: bool) -> None:
    """Raise an error for the first cell that is uncalculated, or no possible number."""
    from openpyxl.utils import get_column_letter

    if numbers.empty:
        raise fault("no_rows")
    bad = numbers.isna()
    if counts:
        bad |= (numbers % 1 > 0) | (numbers < 0) | (numbers > MAX_TRIALS)
    bad[names.name] = names.str.startswith(UNCALCULATED)
    if bad.any(axis=None):
        row, (i, header) = _first(bad)
        text = cells[i, header][row][:80]
        cell = f"{get_column_letter(i + 1)}{row}"
        kinds = {"": "empty_cell", UNCALCULATED: "formula"}
        kind = kinds.get(text[:1], "no_count" if counts else "no_number")
        text = text.lstrip(UNCALCULATED)
        raise fault(kind, row=row, header=header, cell=cell, text=text)
    if counts and (over := numbers.iloc[:, 0] > numbers.iloc[:, 1]).any():
        row = over.idxmax()
        headers = [header for _, header in numbers]
        raise fault("too_many", row=row, pair=list(numbers.loc[row]), headers=headers)
