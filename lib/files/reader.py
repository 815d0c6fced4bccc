"""A table of names and numbers from a user's own file."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lib import _checks
from lib.files import _cells, _columns, _numbers, _rows
from lib.files._columns import Given, Table
from lib.files.errors import FileError, FileWarning, Notes

__all__ = ["read_counts", "read_table"]


def read_counts(
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    successes: str | None = None,
    trials: str | None = None,
    other_columns: bool = False,
    season: str | int | None = None,
    sheet: str | None = None,
    thousands: str | None = None,
    encoding: str | None = None,
    totals: str | None = None,
) -> pd.DataFrame:
    """The columns ``name``, ``successes`` and ``trials`` of a CSV, TSV or xlsx file.

    Parameters
    ----------
    path : str or path
        A file of up to 200 MB.
    name, successes, trials : str, optional
        The headers, unless they are a usual English, Danish or NBA pair. Deaths,
        infections and the like are read only if ``successes`` names them.
    other_columns : bool, default False
        Keep the file's other columns too, for an export.
    season, sheet, thousands, encoding, totals : optional
        As in `read_table`.

    Returns
    -------
    DataFrame
        One row for each unit. ``attrs["columns"]`` holds the headers that were used.
        Where the call chose one itself, they are also printed, to standard error.

    Raises
    ------
    FileError
        If no columns belong together, or a count is missing or impossible.

    Notes
    -----
    Taught in the chapter *League tables*.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "skoler.csv")
    ...     _ = path.write_bytes(b"Skole;Elever;Bestod\\nNord;1.200;950\\nSyd;80;71")
    ...     table = read_counts(path)
    >>> table
       name  successes  trials
    0  Nord        950    1200
    1   Syd         71      80
    >>> table.attrs["columns"]
    {'name': 'Skole', 'successes': 'Bestod', 'trials': 'Elever'}
    """
    given = {"name": name, "successes": successes, "trials": trials}
    options = _Options(given, season, sheet, thousands, encoding, totals, counts=True)
    return _read(Path(path).expanduser(), options, other_columns)


def read_table(
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    season: str | int | None = None,
    sheet: str | None = None,
    thousands: str | None = None,
    encoding: str | None = None,
    totals: str | None = None,
    **columns: str,
) -> pd.DataFrame:
    """Names, the chosen columns of numbers and all other columns of a file.

    Parameters
    ----------
    path : str or path
        A CSV, TSV or xlsx file of up to 200 MB.
    name : str, optional
        The header over the names. By default, the column that tells the rows apart.
    season, sheet : str, optional
        Which of several to read.
    thousands : {".", ","}, optional
        The mark for thousands, where 1.000 could mean two things.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or Windows-1252, such as ``"mac_roman"``.
    totals : {"keep", "drop"}, optional
        For rows that are the sum of other rows without being called a total.
    **columns : str
        The header of each column of numbers, under the name it is to have, such as
        ``observed="Deaths"``. Every unit needs a number there; 12% is read as 12.

    Returns
    -------
    DataFrame
        ``name``, the chosen columns, and the rest under their own headers. Titles,
        empty rows and totals are left out. ``attrs["columns"]`` holds the headers
        that were used.

    Raises
    ------
    FileError
        If a header is not found, or a number is missing or ambiguous.

    Notes
    -----
    Taught in the chapter *League tables*.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "skoler.csv")
    ...     _ = path.write_bytes(b"Skole;By;Snit;SE\\nNord;Ry;7,5;0,2\\nSyd;Ry;6,9;0,4")
    ...     read_table(path, mean="Snit", error="SE")
       name  mean  error  By
    0  Nord   7.5    0.2  Ry
    1   Syd   6.9    0.4  Ry
    """
    if not columns:
        raise ValueError("name at least one column of numbers, as in mean='Grade'")
    given = {"name": name, **columns}
    options = _Options(given, season, sheet, thousands, encoding, totals, counts=False)
    return _read(Path(path).expanduser(), options, other_columns=True)


class _Options(NamedTuple):
    given: Given
    season: str | int | None
    sheet: str | None
    thousands: str | None
    encoding: str | None
    totals: str | None
    counts: bool


def _read(file: Path, options: _Options, other_columns: bool) -> pd.DataFrame:
    """The table, with errors, doubts and choices told under the name of the file."""
    _checks.choice("thousands", options.thousands or ".", (".", ","))
    _checks.choice("totals", options.totals or "keep", ("keep", "drop"))
    notes: Notes = []
    try:
        table = _table(file, options, other_columns, notes)
    except FileError as error:
        raise FileError(*(f"{file.name}: {text}" for text in error.args)) from None
    for note in notes:
        _checks.warn(FileWarning(*(f"{file.name}: {text}" for text in note.args)))
    used = table.attrs["columns"]
    if any(not options.given[role] and used[role] != role for role in used):
        keywords = ", ".join(f"{role}={text!r}" for role, text in used.items())
        print(f"{file.name}: {keywords}", file=sys.stderr)
    return table


def _table(file: Path, options: _Options, other_columns: bool, notes: Notes) -> Table:
    """From the file to cells, and on to numbers, units and the finished table."""
    given, season, sheet, thousands, encoding, totals, counts = options
    sheets, delimiter = _cells.sheets(file, encoding)
    rows, header, places = _columns.find_header(sheets, sheet, given, counts, notes)
    numeric = [places[role] for role in given if role != "name"]
    cells = _rows.body(rows, header, numeric, delimiter, notes)
    names = _columns.find_names(cells, places)
    others = cells.drop(columns=[names.name, *cells.columns[numeric]])

    keys = names.map(lambda name: " ".join(name.casefold().split()))
    keys = _rows.in_season(keys, others, season)
    texts = cells.iloc[:, numeric].loc[keys.index]
    texts = texts if counts else texts.apply(_numbers.without_percent)
    numbers = _numbers.parse(texts, delimiter, thousands, counts)
    nameless = (keys == "") & numbers.notna().all(axis=1)
    summaries = keys.index[keys.str.fullmatch(_rows.SUMMARY) | nameless]
    _numbers.check(cells, names, numbers.drop(summaries), counts)

    keys = _rows.with_ids(keys.drop(summaries), others)
    keys = keys.drop(_rows.parts(names, keys, others, numbers))
    sums = _rows.sums(numbers.loc[keys.index])
    units = numbers.loc[keys.index.drop(sums)]
    keys = keys.drop(_rows.to_drop(names[sums], totals))
    notes += _rows.doubts(names, keys, numbers.loc[summaries], units)

    table = numbers.loc[keys.index].apply(_numbers.tidy)
    table.insert(0, names.name, names)
    used = dict(zip(given, table.droplevel(0, axis=1), strict=True))
    table.columns = list(given)
    if other_columns:
        table = _joined(table, others.loc[keys.index], delimiter, thousands)
    table.attrs["columns"] = used
    return table.reset_index(drop=True).infer_objects()


def _joined(table: Table, others: Table, delimiter: str, marks: str | None) -> Table:
    """With the other columns under their headers, and _ after one that is taken."""
    columns = dict(table.items())
    for (_, title), column in others.items():
        if title or any(column):
            while title in columns:
                title += "_"
            columns[title] = _numbers.if_numbers(column, delimiter, marks)
    return Table(columns)
