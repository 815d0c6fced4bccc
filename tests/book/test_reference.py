"""Every public call of lib is documented as the reference needs it."""

import inspect

import pytest
from numpydoc.docscrape import NumpyDocString

import lib
from book._tools.api import reference
from book._tools.contents import pages, pages_left_out
from book._tools.source import title

PUBLIC = {name: getattr(lib, name) for name in lib.__all__}
METHODS = {
    f"{name}.{key}": member
    for name, thing in PUBLIC.items()
    if inspect.isclass(thing)
    for key, member in vars(thing).items()
    if not key.startswith("_")
}
CALLS = {k: v for k, v in (PUBLIC | METHODS).items() if inspect.isfunction(v)}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_call_has_parameters_returns_an_example_and_its_chapter(call):
    doc = NumpyDocString(inspect.getdoc(call))
    listed = {n.strip(" *") for p in doc["Parameters"] for n in p.name.split(",")}
    assert listed == set(inspect.signature(call).parameters) - {"self"}
    assert doc["Returns"]
    assert doc["Examples"]
    notes = " ".join(" ".join(doc["Notes"]).split())
    assert any(f"*{title(p, 'en')}*" in notes for p in [*pages(), *pages_left_out()])


def test_the_reference_has_every_public_name():
    text = reference("en")
    assert [name for name in lib.__all__ if f"### `lib.{name}`" not in text] == []
