"""From a file to rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lib.files.errors import fault

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file
MAX_BYTES = 200_000_000
UNCALCULATED = "\uffff"  # starts a formula that has no value; no cell can hold it


def sheets(path: Path, encoding: str | None) -> tuple[dict[str, Rows], str]:
    """Each visible sheet by its title; and the delimiter, if it is a text file."""
    try:
        _check_size(path.stat().st_size)
        raw = path.read_bytes()
    except OSError as error:
        kind = "unreadable" if path.exists() else "missing"
        raise fault(kind, path=path.absolute(), cause=error.strerror) from None
    if raw.startswith(b"PK\x03\x04"):
        return _workbook(raw), ""
    text = _decoded(raw, encoding)

    def cells_split_by(delimiter: str) -> int:
        lines = text[:100_000].splitlines()[:200]
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return sum(min(len(row), 3) for row in rows)

    # In a draw the comma loses, as names and numbers hold commas too.
    delimiter = max("\t;|,", key=cells_split_by)
    return {"": _text_rows(text, delimiter)}, delimiter


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise fault("too_large", limit=MAX_BYTES, size=size)


def _decoded(raw: bytes, encoding: str | None) -> str:
    from bs4 import UnicodeDammit  # here, so that `import lib` stays quick

    if encoding:
        text = raw.decode(encoding, errors="replace")
    else:  # Latin-1 takes any bytes, so that no installed detector ever gets to guess
        usual = ["utf-8", "cp1252", "latin-1"]
        text = UnicodeDammit(raw, user_encodings=usual).unicode_markup or ""
    if "\0" in text:
        raise fault("format")
    if re.search("[\x80-\x9f]", text) or (encoding and "\ufffd" in text):
        raise fault("encoding", encoding=encoding or "UTF-8 / Windows-1252")
    return text.removeprefix("\ufeff")


def _text_rows(text: str, delimiter: str) -> Rows:
    lines = io.StringIO(text, newline=None)
    row = 0
    # Strict, because a quotation mark left open would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row, cells in enumerate(reader, 1):
            yield row, list(map(str.strip, cells))
    except csv.Error:
        raise fault("quotes", row=row + 1) from None


def _workbook(raw: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
        _check_size(sum(member.file_size for member in archive.infolist()))
        # A program that cannot calculate stores 0, and asks Excel to do it.
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we ignore
            typed = load_workbook(io.BytesIO(raw), read_only=True)
            saved = load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
        raise fault("format") from None

    def rows(title: str) -> Rows:
        typed[title].reset_dimensions()  # some programs record too small a size
        saved[title].reset_dimensions()
        for row, pair in enumerate(zip(typed[title], saved[title], strict=True), 1):
            yield row, [_cell_text(*cell, stale) for cell in zip(*pair, strict=True)]

    return {s.title: rows(s.title) for s in typed if s.sheet_state == "visible"}


def _cell_text(typed: Any, saved: Any, stale: bool) -> str:
    from openpyxl.utils.escape import unescape

    no_value = saved.data_type == "n" and saved.value in (None, 0 if stale else None)
    if typed.data_type == "f" and no_value:
        return f"{UNCALCULATED}{getattr(typed.value, 'text', typed.value)}"
    if saved.value is None or saved.data_type != "n":
        return "" if saved.value is None else unescape(str(saved.value)).strip()
    percent = "%" in saved.number_format
    text = f"{saved.value * (100 if percent else 1):.15g}"
    if re.fullmatch("0+", saved.number_format) and text.isdigit():
        return text.zfill(len(saved.number_format))
    # A fourth decimal keeps the number 1.234 from looking like a thousand and more.
    return text + "0" * (text[-4:-3] == ".") + "%" * percent
