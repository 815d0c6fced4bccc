"""Which column is which, going by the words in headers.toml."""

import re
import tomllib
import unicodedata
from itertools import islice, product
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from lib.files._cells import Rows
from lib.files.errors import FileError, Notes, fault

# Rows have their numbers in the file as labels, and columns their position and header.
Table: TypeAlias = pd.DataFrame
Given = dict[str, str | None]  # the header that the user gave for each role, if any
KNOWN = tomllib.loads(Path(__file__).with_name("headers.toml").read_text("utf-8"))


def words(header: str) -> list[str]:
    """The words of a header, in one spelling: FTA gives ft and attempted."""
    text = unicodedata.normalize("NFKC", header)
    text = re.sub(r"(?<=[a-zæøå])(?=[A-ZÆØÅ])", " ", text).casefold()
    for pattern, spelling in KNOWN["spellings"]:
        text = re.sub(pattern, spelling, text)
    return re.findall(r"[^\W_]+|[%/]", text)


def _set(text: str) -> set[str]:
    return set(words(text))


NO_COUNT = KNOWN["no_count"]
FILLER = _set(KNOWN["filler"])
LETTER = r"[^\W\d]"
ATTEMPTS = _set(KNOWN["attempts"])
PAIRS = [
    [_set(f"{pair[role]} {KNOWN['any'][role]}") for role in ("successes", "trials")]
    for pair in KNOWN["pairs"]
]
COUNTING = set().union(*(good | tried for good, tried in PAIRS)) - FILLER


def called(cells: Table, role: str) -> pd.Series:
    """The first column that headers.toml lists under ``role``, or else empty cells."""
    listed = _set(KNOWN[role])
    found = (cells[i, title] for i, title in cells if "".join(words(title)) in listed)
    return next(found, pd.Series("", cells.index, object))


def find_header(
    sheets: dict[str, Rows], sheet: str | None, given: Given, counts: bool, notes: Notes
) -> tuple[Rows, list[str], dict[str, int]]:
    """Of the first sheet with a header: its other rows, the header, and the columns."""
    if sheet not in (None, *sheets):
        raise fault("choice", keyword="sheet", allowed=[*sheets], value=sheet)
    named = {role: str(text) for role, text in given.items() if text}
    find = _count_columns if counts else _named_columns
    tables, refusals = {}, {0: fault("empty")}
    for title in sheets if sheet is None else [sheet]:
        for _, cells in islice(sheets[title], 100):
            try:
                tables[title] = sheets[title], cells, find(cells, named)
                break
            except FileError as error:
                labels = sum(bool(re.search(LETTER, cell)) for cell in cells)
                refusals.setdefault(labels, error)
    if not tables:
        raise refusals[max(refusals)]  # of the row that looks most like a header
    if len(tables) > 1:
        notes.append(fault("sheets", titles=[*tables]))
    return next(iter(tables.values()))


def _named_columns(header: list[str], given: dict[str, str]) -> dict[str, int]:
    """The position of each header that the user has named."""
    found = {}
    for role, wanted in given.items():
        exact = [i for i, cell in enumerate(header) if cell == wanted]
        alike = [i for i, cell in enumerate(header) if words(cell) == words(wanted)]
        if not alike:
            raise fault("no_column", role=role, wanted=wanted, headers=header)
        found[role], *others = exact or alike
        if others or len(set(found.values())) < len(found):
            raise fault("distinct", headers=header)
    return found


def _count_columns(header: list[str], given: dict[str, str]) -> dict[str, int]:
    """As `_named_columns`, completed with the one pair that belongs together."""
    found = _named_columns(header, given)
    roles = {place: role for role, place in found.items() if role != "name"}
    terms = {i: _set(c) for i, c in enumerate(header) if not re.search(NO_COUNT, c)}
    if scaled := [header[i] for i in roles if i not in terms]:
        raise fault("not_counts", header=scaled[0])
    if len(roles) == 2:
        return found
    # A named column in words that we do not know is taken on trust.
    terms |= {i: {role} for i, role in roles.items() if not terms[i] & COUNTING}
    pairs = [pair for pair in _pairs(terms, found) if found.get("name") not in pair]
    pairs = [(k, n) for k, n in pairs if "ft" in terms[k]] or pairs
    if not pairs:
        raise fault("no_pair", headers=header)
    if len(pairs) > 1:
        raise fault("pairs", pairs=[(header[k], header[n]) for k, n in pairs])
    k, n = pairs[0]
    if "successes" not in given and terms[k] & _set(KNOWN["harm"]):
        raise fault("harm", header=header[k])
    return found | {"successes": k, "trials": n}


def _pairs(terms: dict[int, set[str]], found: dict[str, int]) -> list[tuple[int, int]]:
    """One has a word for success, the other for trials, and the rest is the same.

    A pair must take in the columns of counts that are already ``found``.
    """
    pairs = set()
    for good, tried in PAIRS:
        firsts = [i for i in terms if terms[i] & good and not terms[i] & ATTEMPTS]
        seconds = [i for i in terms if terms[i] & tried and not terms[i] & good]
        for k, n in product(firsts, seconds):
            as_named = (k, n) == (found.get("successes", k), found.get("trials", n))
            if as_named and (terms[k] ^ terms[n]) <= good | tried | FILLER:
                pairs.add((k, n))
    return sorted(pairs)


def find_names(cells: Table, places: dict[str, int]) -> pd.Series:
    """The user's choice, or first and last names, or what best tells the rows apart."""
    if "name" in places:
        return cells.iloc[:, places["name"]]
    free = cells.drop(columns=cells.columns[[*places.values()]])
    if free.columns.empty:
        raise fault("distinct", headers=[title for _, title in cells])
    first, last = called(free, "first_name"), called(free, "last_name")
    if first.name and last.name:
        return (first + " " + last).str.strip().rename(first.name)
    tiers = [_set(line) for line in KNOWN["names"]]

    def unlike_names(column: tuple[int, str]) -> tuple[float, ...]:
        sample = cells[column].head(10_000)
        key = "".join(words(column[1]))
        distinct = len(set(sample) - {""})
        stem = re.sub(KNOWN["name_of"], "", key)
        # A header in no tier comes just before the last, which is number 4.
        tier = next((t for t, names in enumerate(tiers) if stem in names), 3.5)
        code = bool(re.search(KNOWN["code"], key))
        numbers = tier == 3.5 and not sample.str.contains(LETTER).any()
        # Compared from the left, the smallest wins. Text beats a code, which beats
        # other numbers. People have namesakes, so tier 0 need not be the most distinct.
        return not distinct, numbers, numbers != code, tier > 0, -distinct, tier

    return cells[min(free.columns, key=unlike_names)]
