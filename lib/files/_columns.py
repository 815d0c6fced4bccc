"""Which column is which, going by the words in headers.toml."""

import re
import tomllib
import unicodedata
from itertools import permutations
from pathlib import Path

import pandas as pd

from lib.files.errors import fault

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


FILLER, NO_COUNT = _set(KNOWN["filler"]), KNOWN["no_count"]
PAIRS = [
    [_set(f"{pair[role]} {KNOWN['any'][role]}") for role in ("successes", "trials")]
    for pair in KNOWN["pairs"]
]
COUNTING = set().union(*(good | tried for good, tried in PAIRS)) - FILLER


def called(header: list[str], role: str) -> list[int]:
    """The positions of the headers that headers.toml lists under ``role``."""
    names = _set(KNOWN[role])
    return [i for i, cell in enumerate(header) if "".join(words(cell)) in names]


def named_columns(header: list[str], given: dict[str, str]) -> dict[str, int]:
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


def count_columns(header: list[str], given: dict[str, str]) -> dict[str, int]:
    """As `named_columns`, completed with the one pair that belongs together."""
    found = named_columns(header, given)
    roles = {place: role for role, place in found.items() if role != "name"}
    meanings = {i: _set(c) for i, c in enumerate(header) if not re.search(NO_COUNT, c)}
    if scaled := [header[i] for i in roles if i not in meanings]:
        raise fault("not_counts", header=scaled[0])
    if len(roles) == 2:
        return found
    # A named column in words that we do not know is taken on trust.
    meanings |= {i: {role} for i, role in roles.items() if not meanings[i] & COUNTING}
    counting = [i for i in meanings if meanings[i] & (COUNTING | FILLER)]
    pairs = [
        (k, n)
        for k, n in permutations(counting, 2)
        if (k, n) == (found.get("successes", k), found.get("trials", n))
        and _belong_together(meanings[k], meanings[n])
    ]
    pairs = [(k, n) for k, n in pairs if "ft" in meanings[k]] or pairs
    if not pairs:
        raise fault("no_pair", headers=header)
    if len(pairs) > 1:
        raise fault("pairs", pairs=[(header[k], header[n]) for k, n in pairs])
    k, n = pairs[0]
    if "successes" not in given and meanings[k] & _set(KNOWN["harm"]):
        raise fault("harm", header=header[k])
    return found | {"successes": k, "trials": n}


def _belong_together(first: set[str], second: set[str]) -> bool:
    """One has a word for success, the other for trials, and the rest is the same."""
    return any(
        first & good
        and not first & _set("attempt attempts attempted forsøg")
        and second & tried
        and not second & good
        and (first ^ second) <= good | tried | FILLER
        for good, tried in PAIRS
    )


def name_column(header: list[str], cells: pd.DataFrame) -> int:
    """The one of ``cells``' columns that best tells the rows apart."""
    sample = cells.head(10_000)
    distinct = sample.where(sample != "").nunique()
    tiers = [_set(line) for line in KNOWN["names"]]

    def unlike_names(i: int) -> tuple[float, ...]:
        key = "".join(words(header[i]))
        stem = re.sub("(?<=.)(name|s?navn)$|^nameof", "", key)
        tier = next((t for t, names in enumerate(tiers) if stem in names), 3.5)
        code = bool(re.search(KNOWN["code"], key))
        numbers = tier == 3.5 and not sample[i].str.contains(r"[^\W\d]").any()
        # A text column beats a code, which beats other numbers. People have namesakes.
        return not distinct[i], numbers, numbers != code, tier > 0, -distinct[i], tier

    return min(cells.columns, key=unlike_names)
