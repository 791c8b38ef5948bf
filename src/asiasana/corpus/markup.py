"""The text of a tree of elements, be it a web page or an office document."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lxml import etree

from asiasana.corpus.fields import unescaped

PARAGRAPH = "\n\n"

_HTML_BLOCKS = (
    "address article blockquote caption dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 "
    "header hr li main ol p pre section summary table td th title tr ul"
)
_HTML_BREAKS = {**dict.fromkeys(_HTML_BLOCKS.split(), PARAGRAPH), "br": "\n"}
_HTML_TAG = re.compile(r"</(p|div|span|i|b|em|strong|li|a)>|<br ?/?>", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d\s,)–-]+")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def local_name(element: Any) -> str:
    # A prefix that the file never declared stays in the tag.
    return element.tag.rpartition("}")[2].rpartition(":")[2]


def attribute(element: Any, name: str) -> str:
    """Its value, in whichever namespace."""
    return next((v for key, v in element.items() if key.rpartition("}")[2] == name), "")


def text_of(root: Any, breaks: Mapping[str, str], skip: Callable[[Any, str], bool]) -> str:
    """All text but that of skipped elements. `breaks` gives what an element stands for."""
    parts = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        name = local_name(element)
        mark = breaks.get(name, "")
        if event == "end":
            parts += [mark if mark == PARAGRAPH else "", _flowed(element.tail)]
        elif skip(element, name):
            walk.skip_subtree()
        else:
            parts += [mark, _flowed(element.text)]
    return tidy("".join(parts[:-1]))  # the root's tail is not its own


def raise_digits(superscripts: Iterable[Any]) -> None:
    """Keep numbers raised in plain text, or a note's would become a part of the word before it."""
    for element in (inner for outer in superscripts for inner in (outer, *outer)):
        if element.text and _NUMBERS.fullmatch(element.text):
            element.text = element.text.translate(_RAISED)


def tidy(text: str) -> str:
    """Single spaces, no soft hyphens, and one blank line at most."""
    lines = (" ".join(line.split()) for line in text.replace("\xad", "").splitlines())
    return re.sub(r"\n{3,}", PARAGRAPH, "\n".join(lines)).strip()


def parse_html(page: str) -> Any:
    """The root, or None for an empty page. Nesting past the parser's limit raises ValueError."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(page.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    return root


def html_text(root: Any, skip: Callable[[Any, str], bool] = lambda *_: False) -> str:
    if root is None:
        return ""
    raise_digits(root.iter("sup"))
    return text_of(root, _HTML_BREAKS, skip)


def without_tags(value: str) -> str:
    """Repositories often keep an abstract as HTML."""
    if not _HTML_TAG.search(value):
        value = unescaped(value)  # which may bring its tags to light
    try:
        return unescaped(html_text(parse_html(value))) if _HTML_TAG.search(value) else tidy(value)
    except ValueError:
        return tidy(value)


def _flowed(text: str | None) -> str:
    return text.replace("\n", " ").replace("\r", " ") if text else ""
