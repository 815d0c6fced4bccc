"""A table of names and numbers from a user's own file."""

import os

import pandas as pd

from lib.files._reading import Reading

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
    reading = Reading(given, season, sheet, thousands, encoding, totals, counts=True)
    return reading.read(path, other_columns)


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
    reading = Reading(given, season, sheet, thousands, encoding, totals, counts=False)
    return reading.read(path, other_columns=True)
