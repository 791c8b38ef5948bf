"""Undoing page layout: running headers, hyphenation and wrapped lines."""

import re
from collections import Counter
from typing import NamedTuple

from asiasana.corpus.markup import tidy

_MARGIN = 0.13  # of the page's height, at the top and at the bottom
_ROWS = 200  # lines this close to the same height are on the same row
_NEAR = 4  # rows
# PDFium writes U+FFFE or U+0002 for a hyphen that ends a line.
_BREAK = re.compile(r"(?<!\w)(\w+)(?:[\ufffe\x02]\n?|\xad\n|\n?[-\u2010]\n)(?=(\w+))")
_CONJUNCTIONS = {"ja", "tai", "sekä", "että", "och", "eller", "and", "or", "und", "oder"}


class Line(NamedTuple):
    text: str
    height: float  # from 0 at the foot of the page to 1 at its head
    size: float  # of its type, in points


def running_text(pages: list[list[Line]]) -> tuple[str, tuple[int, ...]]:
    """The text, and where each page begins in it."""
    kept = _without_running_lines(pages)
    kept = kept if _joined(kept) else pages
    text = tidy(re.sub(r"\n(?=[a-zåäöü])", " ", mend_hyphens(_joined(kept))))
    # Mending moves spaces and hyphens, but keeps every letter and digit.
    starts, place = [0], 0
    for page in kept[:-1]:
        count = len(re.sub(r"\W+", "", _joined([page])))
        if passed := re.compile(rf"(?:\W*+\w){{{count}}}\W*+").match(text, place):
            place = passed.end()
        starts.append(place)
    return text, tuple(starts)


def letters_in(page: list[Line]) -> int:
    return sum(len(re.sub(r"[\W\d]+", "", line.text)) for line in page)


def _joined(pages: list[list[Line]]) -> str:
    return "\n".join(line.text.strip() for page in pages for line in page).strip()


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop what recurs in the margin at the same height, page numbers aside."""

    def key(line: Line) -> tuple[int, str] | None:
        # A hyphen may come as a line of its own.
        if _MARGIN < line.height < 1 - _MARGIN or not re.search(r"\w", line.text):
            return None
        return round(line.height * _ROWS), re.sub(r"[\W\d]", "", line.text)

    counts = Counter(k for page in pages for k in set(map(key, page)) if k)
    enough = 2 if len(pages) <= 4 else 3
    running = {k for k, count in counts.items() if count >= enough}
    # A row that mostly holds running lines is for headers, also those of a short chapter.
    balance: Counter[int] = Counter()
    for (row, letters), count in counts.items():
        balance[row] += count if (row, letters) in running else -2 * count

    def body(page: list[Line]) -> list[Line]:
        own = [(line, k) for line in page if (k := key(line)) not in running]
        rows = {k[0] for _, k in own if k}

        def is_header(row: int) -> bool:  # a figure may reach that row too, with lines beside it
            return balance[row] > 0 and not any(1 < abs(row - other) <= _NEAR for other in rows)

        return [line for line, k in own if not (k and is_header(k[0]))]

    return list(map(body, pages))


def mend_hyphens(text: str) -> str:
    """Join words broken at line ends. The text's other words show where a hyphen belongs."""
    words = set(re.findall(r"\w+(?:-\w+)*", text.lower()))

    def mended(found: re.Match[str]) -> str:
        left, right = found[1], found[2]
        if (left + right).lower() in words:
            return left
        if right in _CONJUNCTIONS and not left.endswith("tta"):  # opetta-ja
            return f"{left}- "
        belongs = (
            f"{left}-{right}".lower() in words
            or not (left[1:] + left[-1]).islower()  # EU-maa, MyData-tili
            or left[-1].isdigit()
            or not right[0].islower()
            or (left[-1] == right[0] and right[0] in "aeiouyäö")  # linja-auto
        )
        capitals = left.isupper() and right.isupper() and left[-1] != right[0]
        return f"{left}-" if belongs and not capitals else left

    return re.sub("[\ufffe\x02]", "-", _BREAK.sub(mended, text))
