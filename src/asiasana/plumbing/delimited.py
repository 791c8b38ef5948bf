"""Splitting delimited text into cells, whether its writer quoted cells or not.

A spreadsheet encloses a cell in quotation marks and doubles those within. A database dump or a
person writes titles as they are, and many titles begin with a quotation mark. `csv` knows only
the first kind, and lets such a title swallow the rows under it.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from asiasana.plumbing.files import MAX_LINE

Row = tuple[int, list[str]]  # its line, and its cells

ONE_COLUMN = "\0"  # a separator that no line has

_SAMPLE = 1 << 18  # characters at the top that show how the writer quotes
_INSIDE = r'(?:[^"]++|"")*+'
_STILL_INSIDE = re.compile(_INSIDE)
_FENCE = re.compile(r"```\w*\s*")  # round a table that was copied from a chat or a manual
_DIGIT = re.compile(r"\d")


def split_rows(
    lines: Iterator[str],
    separator: str,
    *,
    width: int = 0,
    first_line: int = 1,
    header: bool = True,
    on_unpaired: Callable[[int], None] | None = None,
) -> Iterator[Row]:
    """Each row, with untrimmed cells. `width` is how many a row should have, if that is known.

    A row whose quotation mark never closes, and which does not look whole without that, is
    left out and told to `on_unpaired`, if there is one.
    """
    top, size = [], 0
    for line in lines:
        top.append(line)
        if (size := size + len(line)) > _SAMPLE:
            break
    lines = chain(top, lines)
    splitter = _Splitter(lines, separator, width, top, header)
    ahead, number = splitter.ahead, first_line
    while line := ahead.popleft() if ahead else next(lines, ""):
        if '"' not in line:
            if line[0] != "`" or not _FENCE.fullmatch(line):
                yield number, line.split(separator)
            number += 1
            continue
        cells, count, unpaired = splitter.split(line)
        if unpaired and on_unpaired:
            on_unpaired(number)
        else:
            yield number, cells
        number += count


class _Splitter:
    """Splits the lines that have quotation marks. `ahead` has those read but not yet used."""

    def __init__(
        self, lines: Iterator[str], separator: str, width: int, top: list[str], header: bool
    ) -> None:
        self.ahead: deque[str] = deque()
        self._lines, self._separator, self._width = lines, separator, width
        self._tabs, self._header = separator == "\t", header
        mark = re.escape(separator)
        opening, closing = '"' if self._tabs else ' *"', rf'" *(?={mark}|\n|\Z)'
        self._quoted = re.compile(f"{opening}({_INSIDE}){closing}")
        self._opens = re.compile(opening + _INSIDE)
        self._closes = re.compile(_INSIDE + closing)
        self._opens_title = re.compile(rf'"[^\s"{mark}][^"]*\Z')
        self._closes_title = re.compile(rf'[^"]*[^\s"{mark}]"')
        self._undoubled = re.compile(rf'{opening}(.*?)"(?={mark}(?! )|\n?\Z)')
        # A comma that a space follows is prose, unless the header is written so.
        is_spaced = self._tabs or not top or f"{separator} " in top[0]
        self._between = re.compile(mark if is_spaced else f"{mark}(?! )")

        # Marks that only quoting explains are weighed against those that it never leaves.
        sample = "".join(top)
        end = rf"(?:{closing}|\Z)" if len(sample) > _SAMPLE else closing
        needed = bare = 0
        for found in re.finditer(rf'(?<![^{mark}\n]){opening}({_INSIDE}){end}|"', sample):
            if (inside := found[1]) is None:
                bare += 1
            elif '""' in inside or (separator in inside) != ("\n" in inside):
                needed += 1
        self._quotes_all = header and bool(top) and bool(self._quoted.match(top[0]))
        self._raw = bare > 2 * needed and not self._quotes_all
        self._quoting = self._quotes_all or (needed > 0 and not self._raw)

    def split(self, line: str) -> tuple[list[str], int, bool]:
        """The row's cells, the number of its lines, and whether a mark was left open."""
        if self._quotes_all and line.startswith('"') and len(line) > 2 and line.endswith('"\n'):
            cells = line[1:-2].split(f'"{self._separator}"')
            if line.count('"') == 2 * len(cells):  # the usual row, which has no other marks
                return cells, 1, False
        cells, count, unpaired = self._cells(line, undoubled=self._quotes_all)
        if count == 1 and self._width and len(cells) != self._width:
            if len(cells) > self._width:  # perhaps "Sanoi "hei", ja lähti"
                other = self._cells(line, undoubled=True, alone=True)[0]
            else:  # perhaps "Koira TAB Levy 12"
                other = line.split("\t") if self._tabs and not self._quotes_all else []
            if len(other) == self._width:
                return other, 1, False
        return cells, count, unpaired and not self._is_whole(line)

    def _cells(
        self, line: str, *, undoubled: bool, alone: bool = False
    ) -> tuple[list[str], int, bool]:
        cells: list[str] = []
        at, count, unpaired = 0, 1, False
        while at <= len(line):
            found = self._quoted.match(line, at)
            if not found and not alone and self._opens.fullmatch(line, at):
                if rest := self._rest_of_cell(line, len(cells)):
                    line, count = line + "".join(rest), count + len(rest)
                    continue
                unpaired = rest is None
            if not found and undoubled:
                found = self._undoubled.match(line, at)
            if found and self._is_quoted(found[1], line):
                cells.append(found[1].replace('""', '"'))
                end = found.end()
            else:
                end = len(line) if (end := line.find(self._separator, at)) < 0 else end
                cells.append(line[at:end])
            at = end + 1 if line[end : end + 1] == self._separator else len(line) + 1
        return cells, count, unpaired

    def _is_quoted(self, inside: str, line: str) -> bool:
        """Whether the marks round this are the writer's, and not those of a title."""
        if "\n" in inside or not (self._tabs or self._raw):
            return True
        if self._raw:
            return not self._tabs and (self._separator in inside or '"' in inside)
        # Excel also quotes a cell that has a comma, but the form without a header has no quoting.
        needs = '"\t,;' if self._header or self._quoting else '"\t'
        return self._quotes_all or any(mark in inside for mark in needs) or '"\t"' in line

    def _rest_of_cell(self, line: str, column: int) -> list[str] | None:
        """The lines on which an open cell goes on: none if they are rows, None if it never ends."""
        rest, size = [], 0
        for more in chain(iter(self._next_ahead, ""), self._lines) if self.ahead else self._lines:
            rest.append(more)
            size += len(more)
            if size > MAX_LINE or ('"' in more and not _STILL_INSIDE.fullmatch(more)):
                break
        closed = bool(rest) and self._closes.match(rest[-1])
        if closed and not self._are_rows([line, *rest], column):
            return rest
        self.ahead.extendleft(reversed(rest))
        return [] if closed else None

    def _are_rows(self, lines: list[str], column: int) -> bool:
        """Whether lines that could be one row are likelier a row each."""
        if self._quoting or not self._width:
            return False
        lines = [line for line in lines if not line.isspace()]
        widths = [len(self._between.findall(line)) + 1 for line in lines]
        if self._raw:
            return self._width == 1 or (min(widths) > 1 and sum(widths) >= self._width + len(lines))
        # A title's own marks touch its letters.
        if not (self._opens_title.search(lines[0]) and self._closes_title.match(lines[-1])):
            return False
        # Rows are alike in the columns that the cell is not in: numbered, or with URIs, or not.
        beside = [line.split(self._separator)[0 if column else -1] for line in lines]
        kinds = {(bool(_DIGIT.search(cell)), "://" in cell) for cell in beside}
        if self._width > 1 and set(widths) == {self._width}:
            return len(kinds) == 1 or len(lines) > 2
        # Some writers leave out the empty cells at the end of a row.
        is_numbered = column > 0 and all(cell.isdigit() for cell in beside)
        return is_numbered and len(lines) > 2 and 1 < min(widths) <= max(widths) <= self._width

    def _is_whole(self, line: str) -> bool:
        """Whether a line with an open mark is a row, and not the start of a cell cut short."""
        if self._tabs and not self._quoting:
            return True
        following = next((more for more in self.ahead if not more.isspace()), None)
        return (
            line.endswith("\n")
            and not self._quotes_all
            and line.count(self._separator) + 1 >= self._width
            and (following is None or self._width == 1 or bool(self._between.search(following)))
        )

    def _next_ahead(self) -> str:
        return self.ahead.popleft() if self.ahead else ""
