import pytest
from playwright.sync_api import expect

from book._tools.api import names_in
from book._tools.references import glossary, term_label
from tests.site.browser import visit
from tests.site.finding import CHAPTERS, chapter_with, page_path, parsed

TAUGHT = "section > p strong > a[href*='#term-']"


def first_results(tab, site, language, queries):
    """For each query, the element of the built page that its first result leads to."""
    visit(tab, f"{site}{language}/search.html")
    first = "all => all.map(query => search(query)[0]?.address ?? '')"
    for address in tab.evaluate(first, queries):
        path, _, anchor = address.partition("#")
        yield parsed(f"{language}/{path}").find(id=anchor) if address else None


def a_term(language):
    """A chapter, and the glossary's row for a term that it teaches."""
    chapter = chapter_with(TAUGHT)
    link = parsed(page_path(chapter, language)).select_one(TAUGHT)["href"]
    return chapter, next(r for r in glossary() if link.endswith(f"#{term_label(r)}"))


@pytest.mark.parametrize("language", ["en", "da"])
def test_the_passage_that_teaches_a_term_comes_first(tab, site, language):
    terms = [row[language].split("; ")[0] for row in glossary()]
    found = first_results(tab, site, language, terms)
    missed = [
        term
        for term, row, passage in zip(terms, glossary(), found, strict=True)
        if not (passage and passage.select(f"strong > a[href$='#{term_label(row)}']"))
    ]
    advice = "put each in bold where a chapter teaches it: " + ", ".join(missed)
    assert len(missed) <= 0.05 * len(terms), advice


@pytest.mark.parametrize("prefix", ["lib.", ""])
def test_a_call_leads_to_its_entry_in_the_reference(tab, site, prefix):
    # Without its prefix, a short name such as "bootstrap" may be a term as well.
    names = [name for name in names_in("limits") if prefix or "_" in name]
    found = first_results(tab, site, "da", [prefix + name for name in names])
    headings = [entry and entry.select_one("h3 code").text for entry in found]
    assert headings == [f"lib.{name}" for name in names]


def test_a_search_from_disk_shows_an_excerpt_and_lands_on_it(tab, built):
    chapter, row = a_term("da")
    visit(tab, (built / "index.html").as_uri())
    tab.get_by_text("Læs på dansk").click()
    tab.locator(".bd-sidebar-primary .search-button-field").click()
    tab.keyboard.type(row["da"].split("; ")[0])
    tab.keyboard.press("Enter")
    first = tab.locator("#search-results li").first
    expect(first.locator("mark").first).to_be_visible()
    first.get_by_role("link").click()
    tab.wait_for_url(f"**/{chapter.docname}.html#*")
    term = tab.locator(f":target strong > a[href$='#{term_label(row)}']")
    expect(term).to_be_in_viewport()


def test_a_change_of_language_keeps_the_search(tab, site):
    chapter, row = a_term("en")
    query = row["en"].split("; ")[0]
    visit(tab, f"{site}en/search.html?q={query}")
    tab.locator(".language-switch").click()
    expect(tab.locator("html")).to_have_attribute("lang", "da")
    expect(tab.locator(".bd-search-container input")).to_have_value(query)
    assert chapter.docname in tab.locator("#search-results a").first.get_attribute(
        "href"
    )


def test_a_danish_word_is_found_in_any_inflection(tab, site):
    forms = ["sandsynlighed", "sandsynlighedernes", "Sandsynlighedens"]
    visit(tab, f"{site}da/search.html")
    counts = tab.evaluate("all => all.map(query => search(query).length)", forms)
    assert counts[0] > 0
    assert counts == counts[:1] * 3


def test_an_excerpt_gives_no_hint_or_solution_away(tab, site):
    visit(tab, f"{site}en/search.html")
    listed = (
        "Object.fromEntries(PAGES.map(p => [p.address, p.passages.map(q => q.id)]))"
    )
    searched = tab.evaluate(listed)
    for page in CHAPTERS[:3]:
        hidden = parsed(page_path(page)).select(":is(.clue, .solution) [id]")
        ids = set(searched[f"{page.docname}.html"])
        assert ids
        assert not ids & {element["id"] for element in hidden}


@pytest.mark.parametrize("query", ["<img src=x>zzzz", "((", "qqqq" * 500])
def test_a_query_that_finds_nothing_says_so(tab, site, query):
    visit(tab, f"{site}en/search.html?q={query}")
    expect(tab.locator(".search-summary")).to_contain_text("Nothing was found")
