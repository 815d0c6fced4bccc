"""The languages, parts and pages of the book, as _toc.yml gives them."""

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from lib.teaching.language import LANGUAGES, pick

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "_build"
SITE = BUILD / "site"
FRONT_MATTER = re.compile(r"\A(?:---\n(.*?\n)---\n)?", re.DOTALL)


class SourceError(Exception):
    """Faults in the sources, each with its file and line, for the author to mend."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n\n".join(faults))
        self.faults = faults


def raise_all(errors: Iterable[SourceError]) -> None:
    """Raise one error that holds every fault once, if there is any."""
    faults = dict.fromkeys(fault for error in errors for fault in error.faults)
    if faults:
        raise SourceError(*faults)


def did_you_mean(word: object, known: Collection[str]) -> str:
    close = difflib.get_close_matches(str(word), known, n=1, cutoff=0.75)
    return f". Did you mean {close[0]!r}?" if close else ""


@dataclass(frozen=True)
class Page:
    docname: str
    number: int | None = None  # only chapters have one

    @property
    def name(self) -> str:
        return Path(self.docname).name

    @property
    def label(self) -> str:
        return f"ch-{self.name}"

    @property
    def text(self) -> str:
        return (ROOT / f"{self.docname}.md").read_text(encoding="utf-8-sig")

    @property
    def stem(self) -> str:
        """The name of the page's notebook and slides."""
        return f"{self.number:02}-{self.name}" if self.number else self.name

    @property
    def has_notebook(self) -> bool:
        return self.number is not None or self.name in (
            "getting-started",
            "which-method",
        )

    def numbered(self, count: int) -> str:
        """The number of the page's count'th exercise, figure or equation."""
        header = FRONT_MATTER.findall(self.text)[0]
        letter = re.search(r"(?m)^prefix: *(\w+)", header)
        prefix = self.number or (letter and letter[1])
        return f"{prefix}.{count}" if prefix else str(count)

    def error(self, line: int, message: str) -> SourceError:
        return SourceError(f"{self.docname}.md:{max(line, 1)}: {message}")


@dataclass(frozen=True)
class Part:
    caption: str  # "English | Danish", or one text for both
    pages: tuple[Page, ...]

    def title(self, language: str) -> str:
        return caption_in(self.caption, language)


def caption_in(caption: str, language: str) -> str:
    english, _, danish = caption.partition(" | ")
    return pick(english, danish or english, language)


def _toc_text() -> str:
    return (ROOT / "_toc.yml").read_text(encoding="utf-8-sig")


def _toc_error(near: str, message: str) -> SourceError:
    line = _toc_text().rpartition(near)[0].count("\n") + 1
    return SourceError(f"_toc.yml:{line}: {message}")


@cache
def _toc() -> dict:
    try:
        toc = yaml.safe_load(_toc_text())
    except yaml.YAMLError as error:
        raise SourceError(f"_toc.yml is not valid YAML: {error}") from None
    if not {"root", "parts"} <= set(toc):
        raise SourceError("_toc.yml:1: give a 'root', and the chapters under 'parts'")
    return toc


def languages() -> tuple[str, ...]:
    """The editions to build."""
    chosen = (_toc().get("meta") or {}).get("languages", LANGUAGES)
    chosen = [chosen] if isinstance(chosen, str) else chosen
    if not chosen or set(chosen) - set(LANGUAGES):
        raise _toc_error("languages", "languages must be [en], [da] or [en, da]")
    return tuple(language for language in LANGUAGES if language in chosen)


@cache
def parts() -> tuple[Part, ...]:
    found, faults, names, chapters = [], [], set(), 0
    for part in _toc()["parts"]:
        members, caption = [], str(part.get("caption", ""))
        if not part.get("chapters"):
            faults.append(_toc_error(caption, "this part has no chapters: remove it"))
        for entry in part.get("chapters") or []:
            chapters += bool(part.get("numbered"))
            docname = entry["file"].removesuffix(".md")
            page = Page(docname, chapters if part.get("numbered") else None)
            if not (ROOT / f"{docname}.md").exists():
                problem = f"there is no {docname}.md: write it, or remove this line"
                faults.append(_toc_error(docname, problem))
            elif page.name in names:
                problem = f"two pages are named {page.name!r}: rename or remove one"
                faults.append(_toc_error(docname, problem))
            names.add(page.name)
            members.append(page)
        found.append(Part(caption, tuple(members)))
    raise_all(faults)
    return tuple(found)


def pages() -> list[Page]:
    return [Page(_toc()["root"]), *(page for part in parts() for page in part.pages)]


def pages_left_out() -> list[Page]:
    """The sources that are on disk, and not in _toc.yml."""
    listed = {page.name for page in pages()}
    files = sorted(ROOT.glob("book/**/*.md"))
    return [
        Page(file.relative_to(ROOT).with_suffix("").as_posix())
        for file in files
        if file.stem not in listed and ".ipynb_checkpoints" not in file.parts
    ]


def page_at(docname: str) -> Page | None:
    """The page that Sphinx knows by this name. None for one of its own."""
    return next((page for page in pages() if page.docname == docname), None)


def find_page(name: str) -> Page:
    """The page with this chapter number, name or path."""
    for page in pages():
        if name == str(page.number) or Path(name).stem == page.name:
            return page
    names = [page.name for page in pages()]
    raise SourceError(f"_toc.yml has no page {name!r}{did_you_mean(name, names)}")
