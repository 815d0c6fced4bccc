"""The Sphinx extension: the edition's words, its links, and no stale pages."""

import hashlib
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.smartquotes import smartchars
from sphinx import addnodes
from sphinx.application import Sphinx

from book._tools.cells import split
from book._tools.companions import (
    add_links,
    pdf_names,
    reader_options,
    write_companions,
)
from book._tools.contents import BUILD, caption_in, page_at, pages
from book._tools.labels import labels
from book._tools.reader import read
from book._tools.repository import known_repository
from book._tools.templating import render
from book._tools.widgets import size_of

_FIGURE = re.compile(r'src="[./]*_images/(fig-[^"]+-[0-9a-f]{10}\.svg)"')


def _changed_pages(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """Sphinx watches only the source, but a page also follows lib and other pages."""
    before = getattr(env, "book_digests", {})
    env.book_digests = {
        page.docname: hashlib.sha256(
            repr(read(page.text, **reader_options(app))).encode()
        ).hexdigest()
        for page in pages()
    }
    changed = [
        name for name, new in env.book_digests.items() if before.get(name) != new
    ]
    for pdf in pdf_names(app) if changed else ():  # it would no longer match the pages
        Path(app.outdir, pdf).unlink()
    return changed


def _pages_to_write(app: Sphinx, env: Any) -> set[str]:
    """Every page shows the titles of the others, and the same links and scripts."""
    folders = (Path(__file__).with_name(n) for n in ("static", "templates", "theme"))
    assets = sorted(file for folder in folders for file in folder.iterdir())
    shown = [
        [title.astext() for title in env.titles.values()],
        known_repository(),
        pdf_names(app),
        [file.stat().st_mtime for file in assets],
    ]
    stale, env.book_frame = getattr(env, "book_frame", None) != shown, shown
    return env.found_docs if stale else set()


def _translate_parts(app: Sphinx, doctree: nodes.document) -> None:
    for toctree in doctree.findall(addnodes.toctree):
        if caption := toctree.get("caption"):
            toctree["caption"] = caption_in(caption, app.config.language)


def _add_progress(app: Sphinx, name: str, _: str, context: dict, doctree: Any) -> None:
    """The room in which static/progress.js shows how far the reader has come."""
    page = page_at(name)
    if page is None:
        return
    lists_exercises = any(c.meta.get("insert") == "exercises" for c in split(page))
    overview = lists_exercises or page == pages()[0]
    room = render("progress.html", overview=overview, words=labels(app.config.language))
    context["body"] = room + context["body"]


def _defer_images(app: Sphinx, name: str, _: str, context: dict, doctree: Any) -> None:
    """A figure loads when it comes near. Its size keeps the text from moving then."""

    def deferred(source: re.Match) -> str:
        svg = (BUILD / "figures" / source[1]).read_text(encoding="utf-8")
        width, height = size_of(svg)
        return f'loading="lazy" width="{width:.0f}" height="{height:.0f}" {source[0]}'

    if "body" in context:
        context["body"] = _FIGURE.sub(deferred, context["body"])


def setup(app: Sphinx) -> dict[str, Any]:
    # Docutils would turn the apostrophe of "Bayes' sætning" into a closing ‹.
    smartchars.quotes["da"] = "»«’’"
    app.setup_extension("book._tools.selection")
    app.setup_extension("book._tools.maths")
    app.setup_extension("book._tools.download")
    app.setup_extension("book._tools.passages")
    app.add_config_value("book_bilingual", False, "html")
    app.connect("env-get-outdated", _changed_pages)
    app.connect("env-updated", _pages_to_write)
    app.connect("doctree-read", _translate_parts, priority=400)
    app.connect("html-page-context", _add_progress)
    app.connect("html-page-context", add_links)
    app.connect("html-page-context", _defer_images)
    app.connect("build-finished", write_companions)
    return {"parallel_read_safe": True}
