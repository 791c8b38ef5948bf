"""A web page's content, without its menus."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.markup import html_text, parse_html, tidy
from asiasana.corpus.readers.source import Source
from asiasana.errors import LimitError
from asiasana.plumbing import files

MAX_TAGS = 1_000_000

_NEVER = {
    *("head", "script", "style", "noscript", "template", "svg", "iframe", "object"),
    *("nav", "aside", "footer", "menu", "dialog", "button", "select", "textarea"),
}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"}
_FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|menu|valikko|sidebar|breadcrumbs?|footer|toc"
    r"|cookies?|consent|share|skip)(?:$|[\s_-])",
    re.IGNORECASE,
)


def read(source: Source) -> Iterator[Document]:
    page = files.decode(files.read_bytes(source.path), source.path, source.encoding, markup=True)
    root = parse(page, source)
    yield Document("" if root is None else _content(root), source.name)


def parse(page: str, source: Source) -> Any:
    if len(page) > MAX_CHARACTERS:
        raise source.too_long("the page")
    if page.count("<") > MAX_TAGS:
        problem = f"this page has over {MAX_TAGS:,} tags"
        raise LimitError(problem, path=source.path, remedy="Save it as text.")
    try:
        return parse_html(page)
    except ValueError as error:
        problem = "this page is nested more than 2,048 elements deep"
        raise LimitError(problem, path=source.path, remedy="Save it as text.") from error


def _content(root: Any) -> str:
    for element in list(root.iter("script", "style")):
        element.text = None
    mains = root.xpath("//main[not(@hidden)] | //*[@role='main']")
    main = mains[0] if mains and _size(mains[0]) else root
    sizes = _sizes(main)
    around_heading = {outer for h in islice(main.iter("h1"), 100) for outer in h.iterancestors()}

    def is_furniture(element: Any, name: str) -> bool:
        size, in_links = sizes[element]
        if name in _NEVER or element.get("role") in _ROLES or element.get("hidden") is not None:
            return True
        if name == "header" and main is root:
            return next(element.iterancestors("article", "section"), None) is None
        if element in around_heading:
            return False
        if name in ("ul", "ol", "table", "div") and in_links > 0.8 * size:
            return True
        # A wrapper of the whole page may well be called "has-sidebar".
        names = f"{element.get('id', '')} {element.get('class', '')}"
        is_box = name in ("div", "ul", "section", "table", "td", "a", "p")
        return is_box and size < sizes[main][0] / 2 and bool(_FURNITURE.search(names))

    text = html_text(main, is_furniture) or html_text(main, lambda _, name: name in _NEVER)
    headings = ("".join(h.itertext()) for h in root.iter("h1"))
    title = " ".join((next(headings, "") or root.findtext("head/title") or "").split())
    return text if tidy(title) in " ".join(text.split()) else f"{title}\n\n{text}".strip()


def _size(element: Any) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _sizes(root: Any) -> dict[Any, tuple[int, int]]:
    """For each element, how much text it holds and how much of that is in links."""
    sizes: dict[Any, tuple[int, int]] = {}
    for element in reversed(list(root.iter())):
        size, in_links = len((element.text or "").strip()), 0
        for child in element:
            size += sizes[child][0] + len((child.tail or "").strip())
            in_links += sizes[child][1]
        sizes[element] = size, size if element.tag == "a" and element.get("href") else in_links
    return sizes
