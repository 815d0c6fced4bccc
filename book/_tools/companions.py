"""The files that stand beside the pages, such as notebooks, and the links to them."""

import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from book._tools.appendix import pages_with_exercises
from book._tools.contents import ROOT, Page, page_at, pages
from book._tools.deck import flatten
from book._tools.document import Figure, load, load_deck
from book._tools.edition_script import edition_script
from book._tools.first_cell import DOWNLOAD, getting_started
from book._tools.handout import handout_files
from book._tools.labels import labels
from book._tools.project_sheet import (
    has_project_sheet,
    project_sheet,
    project_sheet_name,
)
from book._tools.repository import known_repository
from book._tools.slides import slides_html
from book._tools.student import notebook_path, notebook_text
from book._tools.templating import render
from book._tools.widgets import frames_file
from lib.teaching.language import pick

_SHEETS = {"sheet_word": ".docx", "sheet_notebook": ".ipynb"}


def _sheet_name(page: Page, ending: str) -> str:
    return f"sheets/{page.stem}-sheet{ending}"


def reader_options(app: Sphinx) -> dict[str, str]:
    return app.config.nb_custom_formats[".md"][1]


def pdf_names(app: Sphinx) -> list[str]:
    return [path.name for path in Path(app.outdir).glob("*.pdf")]


def add_links(app: Sphinx, name: str, _: str, context: dict, doctree: Any) -> None:
    language, words = app.config.language, labels(app.config.language)
    context["words"] = words
    context["other_language"] = app.config.book_bilingual and pick("da", "en", language)
    page = page_at(name)
    if page is None:
        return
    links, repository, start = {}, known_repository(), getting_started()
    if page in (pages()[0], start):
        links["download"] = context["pathto"](DOWNLOAD, 1)
        if repository:
            links["repository"] = repository.url
    if page.has_notebook:
        links["notebook"] = context["pathto"](f"notebooks/{page.stem}.ipynb", 1)
        if repository:
            path = notebook_path(page, language).relative_to(ROOT).as_posix()
            links["binder"] = repository.binder(path)
            links["colab"] = repository.colab(language, page.stem)
    if start and page != start and links:
        links["getting_started"] = context["pathto"](start.docname)
    if page.number:
        links["slides"] = context["pathto"](f"slides/{page.stem}.html", 1)
    for kind, ending in _SHEETS.items() if page in pages_with_exercises() else ():
        links[kind] = context["pathto"](_sheet_name(page, ending), 1)
    if has_project_sheet(page):
        links["project_sheet"] = context["pathto"](project_sheet_name(language), 1)
    for pdf in pdf_names(app):
        links["pdf"] = context["pathto"](pdf, 1)
    context["body"] = render("links.html", links=links, words=words) + context["body"]


def write_companions(app: Sphinx, error: Exception | None) -> None:
    """Each chapter's notebook, slides, sheet and frames, beside the pages."""
    if error or app.builder.format != "html":
        return
    language, only = app.config.language, reader_options(app).get("only")
    built = [page for page in pages() if only in (None, page.name)]
    files: dict[str, str | bytes] = {"book.js": edition_script(built, language)}
    for page in built:
        if page.has_notebook:
            files[f"notebooks/{page.stem}.ipynb"] = notebook_text(
                page, language, known_repository()
            )
        if page.number:
            files[f"slides/{page.stem}.html"] = slides_html(
                page, language, app.config.book_bilingual
            )
        if page in pages_with_exercises():
            sheet = handout_files([page.name], language, key=False)
            files |= {_sheet_name(page, end): data for end, data in sheet.items()}
        if has_project_sheet(page):
            files[project_sheet_name(language)] = project_sheet(page, language)
        for block in flatten(load(page, language) + load_deck(page, language)):
            if isinstance(block, Figure) and "frames" in block.data:
                files.update([frames_file(block)])
    shutil.rmtree(Path(app.outdir, "frames"), ignore_errors=True)
    for name, text in files.items():
        path = Path(app.outdir, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
