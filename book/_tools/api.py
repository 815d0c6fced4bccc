"""The lib reference, written from the numpydoc docstrings."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

import lib
from book._tools.contents import pages
from book._tools.prose_numbers import escape
from book._tools.source import title
from lib.teaching.language import pick

_TOPICS = {
    "_results": ("In every topic", "Fælles for alle emner"),
    "ranking": ("Ranking", "Rangering"),
    "files": ("Reading your own table", "Indlæsning af din egen tabel"),
    "limits": ("Confidence limits", "Konfidensgrænser"),
    "monte_carlo": ("Monte Carlo and resampling", "Monte Carlo og resampling"),
    "testing": ("Testing hypotheses", "Hypotesetest"),
}
_LISTS = ["Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns"]


def _prose(lines: list[str]) -> str:
    """reStructuredText as Markdown, with each chapter's title as a link to it."""
    text = re.sub(r"(?m)^\.\. \[\w+\] ", "\n", "\n".join(lines))
    text = re.sub(r" ?\[\w+\]_|:\w+:(?=`)", "", text)
    parts = re.split(r"(`+[^`]+`+|\*[A-Z][^*]*\*)", text)
    chapters = {f"*{title(page, 'en')}*": page.label for page in pages()}
    for i, part in enumerate(parts):
        if label := chapters.get(" ".join(part.split())):
            parts[i] = f"[{part}](#{label})"
        elif i % 2 == 0:
            parts[i] = escape(part)
    return "".join(parts)


def _item(entry: Parameter) -> str:
    name = f"`{entry.name}`" if entry.name else ""
    kind = f"*{escape(entry.type)}*" if entry.type else ""
    description = _prose(entry.desc).replace("\n", "\n  ")
    return f"- {', '.join(filter(None, [name, kind]))}. {description}"


def _signature(name: str, thing: Any) -> str:
    """Without annotations, since the list of parameters gives the types in words."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return name
    parameters = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return name + str(inspect.Signature(bare))


def _entry(name: str, thing: Any) -> Iterator[str]:
    doc = NumpyDocString(inspect.getdoc(thing) or "")
    yield f"`{_signature(name, thing)}`"
    yield _prose([*doc["Summary"], "", *doc["Extended Summary"]])
    for section in _LISTS:
        if doc[section]:
            yield f"**{section}**\n\n" + "\n".join(map(_item, doc[section]))
    yield _prose(doc["Notes"])
    if doc["References"]:
        yield f"**References**\n\n{_prose(doc['References'])}"
    for paragraph in "\n".join(doc["Examples"]).split("\n\n"):
        is_code = paragraph.startswith(">>>")
        yield f"```pycon\n{paragraph}\n```" if is_code else _prose([paragraph])


def _call(name: str) -> Iterator[str]:
    thing = getattr(lib, name)
    yield f"(lib-{name.lower().replace('_', '-')})=\n### `lib.{name}`"
    yield from _entry(f"lib.{name}", thing)
    for key, member in vars(thing).items() if inspect.isclass(thing) else ():
        is_method = inspect.isfunction(member) or isinstance(member, property)
        # A property without a docstring is described among the attributes.
        if is_method and member.__doc__ and not key.startswith("_"):
            yield from _entry(f"{name}.{key}", member)


def names_in(topic: str) -> list[str]:
    """The public names that come from one subpackage of lib."""
    modules = {name: getattr(lib, name).__module__ for name in lib.__all__}
    return [name for name, module in modules.items() if module.split(".")[1] == topic]


def reference(language: str) -> str:
    parts = []
    for topic, heading in _TOPICS.items():
        parts.append(f"## {pick(*heading, language)}")
        parts += [part for name in names_in(topic) for part in _call(name)]
    return "\n\n".join(filter(None, parts))
