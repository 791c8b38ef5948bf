"""The lines of a PDF page, mended by where their glyphs stand: note marks and drawn accents."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import raw

from asiasana.corpus.pages import Line

# TeX's older fonts have no accented letters, so it draws the accent as a glyph of its own.
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_DOTTED = str.maketrans("ıȷ", "ij")
_MARK = re.compile(r"[\d*†‡]+(?:[,–-] ?\d+)*\)?|[ivx]+|[a-z]")
# What a raised character may belong to: "m²", "10³", "19th", "Ca²⁺".
_SYMBOL = re.compile(r"(?<!\w)(?:[A-Za-z][a-z]?|\d{1,3})$")
_WIDEST_MARK = 60  # points
# Shares of a line's height.
_RAISED, _SPACE = 0.15, 0.12


class _Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float


def lines_of(page: Any) -> list[Line]:
    glyphs = _Glyphs(page.get_textpage())
    glyphs.compose_accents()
    glyphs.drop_note_marks()
    _, foot, _, head = page.get_bbox()
    lines, start = [], 0
    for end in [*glyphs.line_ends(), len(glyphs.text)]:
        if (text := glyphs.mended(start, end)).strip():
            first = glyphs.at(glyphs.beside(start - 1, 1))
            lines.append(Line(text, (first.baseline - foot) / (head - foot or 1), first.size))
        start = end + 2
    return lines


class _Glyphs:
    """A page's text, with a place for each of PDFium's UTF-16 units, and the changes to it."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self.text: str = re.sub("[\U00010000-\U0010ffff]", "\\g<0>\0", page.get_text_range())
        self._changes: dict[int, str] = {}

    def at(self, place: int) -> _Glyph:
        index = max(raw.FPDFText_GetCharIndexFromTextIndex(self._page, place), 0)
        left, bottom, right, top = self._page.get_charbox(index, loose=True)
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, index, x, y)
        return _Glyph(left, right, y.value, top - bottom)

    def beside(self, place: int, direction: int) -> int:
        """The nearest glyph that way, or a place outside the text."""
        place += direction
        while 0 <= place < len(self.text) and self.text[place].isspace():
            place += direction
        return place

    def line_ends(self) -> Iterator[int]:
        ends = (found.start() for found in re.finditer("\r\n", self.text))
        return (end for end in ends if end not in self._changes)

    def mended(self, start: int, end: int) -> str:
        text = self.text[start:end]
        if not self._changes.keys().isdisjoint(range(start, end) if self._changes else ()):
            text = "".join([self._changes.get(at, unit) for at, unit in enumerate(text, start)])
        return text.replace("\0", "")

    def compose_accents(self) -> None:
        for found in _ACCENT.finditer(self.text):
            place = found.start()
            accent = self.at(place)
            middle = (accent.left + accent.right) / 2
            for other in self.beside(place, 1), self.beside(place, -1):
                if not self.text[other : other + 1].isalpha() or self.text[other] in _ACCENTS:
                    continue
                letter = self.at(other)
                over = abs(accent.baseline - letter.baseline) < letter.size / 2
                if over and letter.left < middle < letter.right:
                    base = self._changes.get(other) or self.text[other].translate(_DOTTED)
                    self._changes[other] = unicodedata.normalize("NFC", base + _ACCENTS[found[0]])
                    self._remove(place, place + 1)
                    break

    def drop_note_marks(self) -> None:
        for start in self._raised_runs():
            before, found = self.beside(start, -1), _MARK.match(self.text, start)
            if before < 0 or not found:
                continue
            word, mark = self.at(before), self.at(start)
            follows = abs(mark.left - word.right) < word.size / 2 and mark.size < 0.9 * word.size
            raised = _RAISED < (mark.baseline - word.baseline) / (word.size or 1) < 0.7
            symbol = _SYMBOL.search(self.text[max(before - 4, 0) : before + 1])
            if follows and raised and not symbol:
                end = found.end()
                while abs(self.at(end - 1).baseline - mark.baseline) > _RAISED * word.size:
                    end -= 1
                if not (found[0].isalpha() and self._level(end, mark) and self.text[end].isalpha()):
                    self._remove(start, end)
        # A note begins with its number.
        for found in re.finditer(r"(?<![^\n])\d{1,3}(?=[^\W\d]{3})", self.text):
            mark, word = self.at(found.start()), self.at(found.end())
            if mark.baseline - word.baseline > _RAISED * word.size:
                self._changes[found.end() - 1] = found[0][-1] + " "

    def _raised_runs(self) -> Iterator[int]:
        """Where a short run of text begins above the run before it. Asking each glyph is slow."""
        floor = ceiling = 0.0
        for number in range(self._page.count_rects()):
            left, bottom, right, top = self._page.get_rect(number)
            if right - left < _WIDEST_MARK and floor + (ceiling - floor) / 4 < bottom < ceiling + 4:
                index = self._page.get_index(left + 0.5, (bottom + top) / 2, 2, 2)
                if index is not None:
                    yield max(raw.FPDFText_GetTextIndexFromCharIndex(self._page, index), 0)
            floor, ceiling = bottom, top

    def _level(self, place: int, other: _Glyph) -> bool:
        if place >= len(self.text):
            return False
        return abs(self.at(place).baseline - other.baseline) < _RAISED * other.size

    def _remove(self, start: int, end: int) -> None:
        """Take glyphs out, and the breaks that PDFium saw because they stood off the line."""
        self._changes |= dict.fromkeys(range(start, end), "")
        before, after = self.beside(start, -1), self.beside(end - 1, 1)
        if before >= 0 and self._level(after, first := self.at(before)):
            self._changes |= dict.fromkeys(range(before + 1, after), "")
            gap = self.at(after).left - max(first.right, self.at(end - 1).right)
            gap = max(gap, self.at(start).left - first.right)
            joins = self.text[start] not in _ACCENTS and self.text[after].isalnum()
            self._changes[start] = " " * (gap > _SPACE * first.size or joins)
