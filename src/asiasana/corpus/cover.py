"""A paged document's title, from its first page and from what the file says of itself."""

import re
from itertools import chain, takewhile
from statistics import median

from asiasana.corpus.pages import Line, mend_hyphens

_LARGER = 1.15  # times the size of the body text
_ALIKE = 0.85  # of the largest size; a scan's lines vary with their letters
_LONGEST = 300  # characters
_OPENING = 3  # pages
_DASHES = ("–", "—", "- ", ":")
# What programs write there by themselves.
_NO_TITLE = re.compile(
    r"(microsoft \w+ - .*|.*\.[a-z]{2,4}|\S*[_\d]\S*|(untitled|nimetön|namnlös)\b.*"
    r"|(powerpoint|dia|slide|document|asiakirja|dokument)\W?(\d*|presentation|esitys))",
    re.IGNORECASE,
)


def title_of(pages: list[list[Line]], stated: str) -> str:
    """The stated title is often a template's or a file's name, so the pages must bear it out."""
    stated, shown = " ".join(stated.split()), _largest(pages)
    if _NO_TITLE.fullmatch(stated) or not _words(stated):
        return shown
    opening = _words(mend_hyphens("\n".join(line.text for line in chain(*pages[:_OPENING]))))
    borne_out = _words(stated) <= opening and not _words(stated) < _words(shown)
    return stated if borne_out or not shown else shown


def _largest(pages: list[list[Line]]) -> str:
    """The first page's lines in the largest type, with the subtitle that a dash joins to them."""
    worded = [[line for line in page if re.search(r"[^\W\d]{2}", line.text)] for page in pages]
    first = sorted(next(filter(None, worded), []), key=lambda line: -line.height)
    if not first:
        return ""
    largest = max(line.size for line in first)
    if largest < _LARGER * median(line.size for page in worded for line in page):
        return ""
    start = next(at for at, line in enumerate(first) if line.size >= _ALIKE * largest)
    title = _block(first[start:])
    if rest := first[start + len(title) :]:
        joined = title[-1].endswith(_DASHES) or rest[0].text.lstrip().startswith(_DASHES)
        title += _block(rest) if joined else []
    text = " ".join(mend_hyphens("\n".join(title)).replace("\xad", "").split())
    return text if len(text) <= _LONGEST else ""


def _block(lines: list[Line]) -> list[str]:
    """The opening lines that are of one size."""
    alike = takewhile(lambda line: _ALIKE <= line.size / (lines[0].size or 1) <= 1 / _ALIKE, lines)
    return [line.text.strip() for line in alike]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
