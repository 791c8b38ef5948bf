"""A table of a report, for a terminal, a page, a spreadsheet or a paper."""

import math
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from asiasana.evaluation.reports.wording import ENGLISH, Phrasebook
from asiasana.plumbing.tables import csv_lines

LONG_WORD = 24  # characters; a page may break a longer one anywhere
_PROSE = 16  # characters that a column of running text needs to be readable
_LATEX_LINE = 70  # characters
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # at the start of a row they would be arguments
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"ρ": r"$\rho$", "κ": r"$\kappa$", "α": r"$\alpha$", "✓": r"$\surd$"}
    | {"\N{NO-BREAK SPACE}": "~"}
)


@dataclass(frozen=True)
class Table:
    """`terminal` and `page` say where it is shown; every table is written as CSV.

    A cell is text, a number, None, or a (low, high) interval. A `square` table has its rows'
    names as columns too, and shows them by number there.
    """

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    terminal: bool = True
    page: bool = True
    digits: int = 3
    square: bool = False

    @classmethod
    def of_records(cls, name: str, records: list[dict[str, Any]]) -> "Table":
        """A long table for further analysis."""
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [[record.get(key) for key in header] for record in records]
        return cls(name, name, header, rows, terminal=False, page=False)

    @property
    def numeric(self) -> list[bool]:
        return [
            not any(isinstance(row[i], str) and row[i] for row in self.rows)
            for i in range(len(self.header))
        ]

    @property
    def names(self) -> int:
        """How many of the first columns tell what a row is of."""
        return max(1, [*self.numeric, True].index(True))

    def cells(self, say: Phrasebook = ENGLISH) -> list[list[str]]:
        """The header and the rows, as they are shown."""
        rows = [[say.shown(cell, self.digits) for cell in row] for row in (self.header, *self.rows)]
        for number, row in enumerate(rows[1:] if self.square else (), 1):
            rows[0][number], row[0] = str(number), f"{number}. {row[0]}"
        return rows

    def least_width(self, say: Phrasebook) -> int:
        """How many digits wide a page must be to show all columns side by side."""
        width = 0.0
        for (title, *cells), numeric in zip(self._columns(say), self.numeric, strict=True):
            whole = max(map(len, cells))
            body = whole if numeric else max(min(whole, _PROSE), _longest_word(cells))
            width += max(body, 1.1 * _longest_word([title])) + 1.6  # bold type, and the padding
        return math.ceil(width)

    def text(self, say: Phrasebook = ENGLISH) -> str:
        rows = self.cells(say)
        widths = [max(map(len, column)) for column in self._columns(say)]
        rows.insert(1, ["-" * width for width in widths])
        pads = [str.rjust if numeric else str.ljust for numeric in self.numeric]
        lines = (
            "  ".join(pad(cell, n) for pad, cell, n in zip(pads, row, widths, strict=True)).rstrip()
            for row in rows
        )
        return "\n".join([self.caption, *lines])

    def csv(self) -> bytes:
        """The values unrounded, with an interval's ends in two columns."""
        pairs = [
            any(isinstance(row[i], tuple) for row in self.rows) for i in range(len(self.header))
        ]
        header = [
            name
            for title, pair in zip(self.header, pairs, strict=True)
            for name in ((f"{title} low", f"{title} high") if pair else (title,))
        ]
        rows = (
            [
                None if isinstance(value, float) and math.isnan(value) else value
                for cell, pair in zip(row, pairs, strict=True)
                for value in ((cell or (None, None)) if pair else (cell,))
            ]
            for row in self.rows
        )
        return BOM_UTF8 + csv_lines([header, *rows])

    def latex(self, say: Phrasebook = ENGLISH) -> str:
        """A floating table. One that is too wide has its text wrapped, and then is shrunk."""
        texts = self._columns(say)
        widths = [max(map(len, column)) for column in texts]
        wraps = sum(widths) + 2 * len(widths) > _LATEX_LINE
        columns = ""
        for column, width, numeric in zip(texts, widths, self.numeric, strict=True):
            least = max(LONG_WORD, *(len(word) for cell in column for word in cell.split(" ")))
            wrapped = rf">{{\raggedright\arraybackslash}}p{{{0.55 * least:.0f}em}}"
            columns += "r" if numeric else wrapped if wraps and width > least else "l"
        header, *rows = ([cell.translate(_LATEX) for cell in row] for row in self.cells(say))
        if wraps:  # a word a line, so that a column of numbers is no wider than it must be
            header = [
                r"\shortstack[r]{" + r"\\".join(title.split(" ")) + "}" if numeric else title
                for title, numeric in zip(header, self.numeric, strict=True)
            ]
        lines = [
            r"% Needs \usepackage{array,booktabs,graphicx}",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{say.shown(self.caption).translate(_LATEX)}}}",
            rf"\label{{tab:{self.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(header) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
            *([rf"\par\smallskip\raggedright {self.note.translate(_LATEX)}"] if self.note else []),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _columns(self, say: Phrasebook) -> list[tuple[str, ...]]:
        return list(zip(*self.cells(say), strict=True))


def _longest_word(texts: Sequence[str]) -> int:
    return min(LONG_WORD, max(len(word) for text in texts for word in text.split(" ")))
