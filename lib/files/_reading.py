"""The steps from a file to a table: header, rows, names, numbers and totals."""

import os
import re
import sys
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from lib import _checks
from lib.files import _cells, _columns, _numbers, _repeats
from lib.files._cells import UNCALCULATED
from lib.files._columns import KNOWN
from lib.files.errors import FileError, FileWarning, fault

# Indexed by the row numbers of the file, and by the positions of its columns.
Table: TypeAlias = pd.DataFrame


@dataclass
class Reading:
    """One call's options, and the header, columns and notes that it finds."""

    given: dict[str, str | None]
    season: str | int | None
    sheet: str | None
    thousands: str | None
    encoding: str | None
    totals: str | None
    counts: bool
    notes: list[FileError] = field(default_factory=list)

    def read(self, path: str | os.PathLike[str], other_columns: bool) -> pd.DataFrame:
        _checks.choice("thousands", self.thousands or ".", (".", ","))
        _checks.choice("totals", self.totals or "keep", ("keep", "drop"))
        file = Path(path).expanduser()
        try:
            self.find_header(*_cells.sheets(file, self.encoding))
            table = self.table(self.body(), other_columns)
        except FileError as error:
            raise FileError(*(f"{file.name}: {text}" for text in error.args)) from None
        for note in self.notes:
            texts = (f"{file.name}: {text}" for text in note.args)
            warnings.warn(FileWarning(*texts), stacklevel=3)
        used = {role: self.header[self.places[role]] for role in self.given}
        if any(not self.given[role] and used[role] != role for role in used):
            keywords = ", ".join(f"{role}={text!r}" for role, text in used.items())
            print(f"{file.name}: {keywords}", file=sys.stderr)
        table.attrs["columns"] = used
        return table

    def find_header(self, sheets: dict[str, _cells.Rows], delimiter: str) -> None:
        """Read each sheet up to its header, and take the first that has one."""
        if self.sheet not in (None, *sheets):
            raise fault("choice", keyword="sheet", allowed=[*sheets], value=self.sheet)
        given = {role: str(text) for role, text in self.given.items() if text}
        find = _columns.count_columns if self.counts else _columns.named_columns
        tables, refusals = {}, {0: fault("empty")}
        for title in sheets if self.sheet is None else [self.sheet]:
            for row, cells in enumerate(islice(sheets[title], 100), 1):
                try:
                    tables[title] = sheets[title], row, cells, find(cells, given)
                    break
                except FileError as error:
                    labels = sum(bool(re.search(r"[^\W\d]", cell)) for cell in cells)
                    refusals.setdefault(labels, error)
        if not tables:
            raise refusals[max(refusals)]  # of the row that looks most like a header
        if len(tables) > 1:
            self.notes.append(fault("sheets", titles=[*tables]))
        self.rows, self.top, self.header, self.places = next(iter(tables.values()))
        self.numeric = [self.places[role] for role in self.given if role != "name"]
        self.delimiter = delimiter

    def body(self) -> pd.DataFrame:
        """The text under the header, without empty rows, rules and remarks."""
        width, delimiter = len(self.header), self.delimiter
        rows: dict[int, list[str]] = {}
        loose: list[int] = []  # text set apart below the table
        short, gap = [], False
        for row, cells in enumerate(self.rows, self.top + 1):
            size = len(cells)
            if delimiter and any(cells[width:]):
                raise fault("long_row", row=row, cells=size, delimiter=delimiter)
            cells = cells[:width] + [""] * (width - size)
            numbers = "".join([cells[i] for i in self.numeric])
            gap = not any(cells) or (gap and not numbers)
            if cells == self.header or (
                not rows and re.fullmatch(KNOWN["units"], numbers)
            ):
                continue
            if numbers:
                loose = []
                if size < width and delimiter and self.header[-1]:
                    short.append(row)
            elif not any(cells) or re.match(KNOWN["remark"], "".join(cells)):
                continue
            elif gap or (size == 1 and delimiter):
                loose.append(row)
            rows[row] = cells
        for message, found in ("footnote", loose), ("short_row", short):
            self.notes += [fault(message, row=row) for row in found[:1]]
        return Table(list(rows.values()), list(rows), range(width), object).drop(loose)

    def names(self, cells: Table) -> pd.Series:
        first = _columns.called(self.header, "first_name")
        last = _columns.called(self.header, "last_name")
        if "name" not in self.places and first and last:
            self.places["name"] = first[0]
            return (cells[first[0]] + " " + cells[last[0]]).str.strip()
        if "name" not in self.places:
            free = cells.drop(columns=self.numeric)
            if free.columns.empty:
                raise fault("distinct", headers=self.header)
            self.places["name"] = _columns.name_column(self.header, free)
        return cells[self.places["name"]]

    def numbers(self, cells: Table) -> pd.DataFrame:
        for i in () if self.counts else cells:
            if cells[i].str.endswith("%").all():
                cells[i] = cells[i].str.rstrip("% \xa0")
        options = self.delimiter, self.thousands, self.counts
        return _numbers.parse(cells, self.header, *options)

    def table(self, cells: Table, other_columns: bool) -> pd.DataFrame:
        names = self.names(cells)
        keys = names.map(lambda name: " ".join(name.casefold().split()))
        years = set(_columns.called(self.header, "season")) - set(self.places.values())
        if years:
            keys = keys[_repeats.in_season(keys, cells[min(years)], self.season)]
        elif self.season is not None:
            raise fault("no_season")
        numbers = self.numbers(cells.loc[keys.index, self.numeric].copy())
        others = cells.drop(columns=list(self.places.values()))
        kept = self.unit_rows(cells, names, keys, numbers)

        columns = [names[kept], *(_tidy(numbers[i][kept]) for i in self.numeric)]
        table = dict(zip(self.given, columns, strict=True))
        for i in others if other_columns else ():
            title = self.header[i]
            while title in table:
                title += "_"
            if self.header[i] or any(others[i]):
                table[title] = self.other_column(others.loc[kept, [i]])
        return pd.DataFrame(table).reset_index(drop=True).infer_objects()

    def unit_rows(
        self, cells: Table, names: pd.Series, keys: pd.Series, numbers: Table
    ) -> pd.Index:
        """The rows that are left when nothing counts twice, all of them checked."""
        units = keys[(keys != "") & ~keys.str.fullmatch(_repeats.SUMMARY)]
        self.check(cells, names, numbers.loc[units.index])
        for i in _columns.called(self.header, "id")[:1]:
            with_id = units + " " + cells[i][units.index]
            if with_id.duplicated().any():  # so it is no mere row number
                units = with_id
        parts = _repeats.parts_of_totals(names, units, cells, numbers)
        left = names[keys.index].drop(parts), keys.drop(parts), numbers.drop(parts)
        is_total, doubtful = _repeats.total_rows(*left, self.totals)
        kept = is_total.index[~is_total]
        self.check(cells, names, numbers.loc[kept])
        for row in doubtful.index[doubtful][:5]:
            self.notes.append(fault("summary", row=row, name=names[row]))
        if (again := units[kept].duplicated()).any():
            a, b, *_ = kept[units[kept] == units[again.idxmax()]]
            self.notes.append(fault("namesakes", name=names[a], first=a, second=b))
        return kept

    def other_column(self, cells: Table) -> pd.Series:
        """Numbers where that loses nothing, and otherwise the text as it stands."""
        text = cells.iloc[:, 0].str.lstrip(UNCALCULATED)
        with suppress(FileError):
            options = self.delimiter, self.thousands, False
            values = _numbers.parse(cells, self.header, *options).iloc[:, 0]
            code = text.str.match(r"0\d|\+|\d{16}").any()
            if not code and values.notna().equals(text != ""):
                return _tidy(values)
        return text

    def check(self, cells: Table, names: pd.Series, numbers: Table) -> None:
        """Raise an error for the first cell without a name or a possible number."""
        from openpyxl.utils import get_column_letter

        if numbers.empty:
            raise fault("no_rows")
        fine = np.isfinite(numbers)
        if self.counts:
            fine = (numbers % 1 == 0) & (numbers >= 0) & (numbers <= _checks.MAX_TRIALS)
        starts = names[numbers.index].to_numpy(dtype="U1")
        fine[self.places["name"]] = ~np.isin(starts, ["", UNCALCULATED])
        if not fine.all(axis=None):
            row, i = fine.stack().idxmin()
            text, cell = cells.at[row, i][:80], f"{get_column_letter(i + 1)}{row}"
            kinds = {"": "empty_cell", UNCALCULATED: "formula"}
            kind = kinds.get(text[:1], "no_count" if self.counts else "no_number")
            text = text.lstrip(UNCALCULATED)
            raise fault(kind, row=row, header=self.header[i], cell=cell, text=text)
        if self.counts and (over := numbers.iloc[:, 0] > numbers.iloc[:, 1]).any():
            row, headers = over.idxmax(), [self.header[i] for i in numbers]
            pair = list(numbers.loc[row])
            raise fault("too_many", row=row, pair=pair, headers=headers)


def _tidy(values: pd.Series) -> pd.Series:
    whole = ((values % 1 == 0) & (abs(values) < 2**53)).all()
    return values.astype(np.int64) if whole else values
