"""A report as tables and plots, and the forms in which it is written."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asiasana import __version__
from asiasana.evaluation.reports.plots import Axes, to_svg
from asiasana.plumbing.files import printable, refuse_overwrite, replacing
from asiasana.plumbing.pages import render
from asiasana.plumbing.tables import write_table


class PValue(float):
    """A number that is shown as papers show a p-value."""


@dataclass(frozen=True)
class Table:
    """`terminal` and `page` say where it is shown; every table is written as CSV.

    A cell is text, a number, None, or a (low, high) interval.
    """

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    terminal: bool = True
    page: bool = True
    digits: int = 3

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

    def cells(self) -> list[list[str]]:
        return [[_shown(cell, self.digits) for cell in row] for row in self.rows]

    def text(self) -> str:
        rows = [list(self.header), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        pads = [str.rjust if numeric else str.ljust for numeric in self.numeric]
        lines = (
            "  ".join(pad(cell, n) for pad, cell, n in zip(pads, row, widths, strict=True)).rstrip()
            for row in rows
        )
        return "\n".join([self.caption, *lines])

    def write(self, path: Path) -> None:
        """Write the values unrounded, with an interval's ends in two columns."""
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
                value
                for cell, pair in zip(row, pairs, strict=True)
                for value in ((cell or (None, None)) if pair else (cell,))
            ]
            for row in self.rows
        )
        write_table(path, header, rows)


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[Axes], None]
    height: float = 3.3  # inches

    def svg(self) -> str:
        return to_svg(self.draw, self.height, self.name)


@dataclass(frozen=True)
class Report:
    """`setup` names what was studied; `parts` stand in reading order."""

    title: str
    setup: dict[str, Any]
    parts: list[Table | Plot] = field(default_factory=list)

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.parts if isinstance(part, Table) and part.rows]

    @property
    def plots(self) -> list[Plot]:
        return [part for part in self.parts if isinstance(part, Plot)]

    @property
    def facts(self) -> list[tuple[str, str]]:
        return [
            (name.replace("_", " ").capitalize(), _shown(value, 3))
            for name, value in self.setup.items()
            if value is not None and value != []
        ]

    def text(self) -> str:
        """The main tables, for a terminal."""
        head = "\n".join([self.title, *(f"  {name}: {value}" for name, value in self.facts)])
        return "\n\n".join([head, *(table.text() for table in self.tables if table.terminal)])

    def html(self) -> str:
        """One page that needs no other file and runs no script."""
        shown = [p for p in self.parts if isinstance(p, Plot) or (p.page and p.rows)]
        return render(__package__, "page.html", report=self, parts=shown, version=__version__)

    def write_html(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.html().encode())

    def write_csv(self, folder: str | Path, protect: Sequence[Any] = ()) -> None:
        """A file for each table, unless one would replace a file that is named in `protect`."""
        paths = [Path(folder, f"{table.name}.csv") for table in self.tables]
        for path in paths:
            refuse_overwrite(path, protect)
        for path, table in zip(paths, self.tables, strict=True):
            table.write(path)

    def write_plots(self, folder: str | Path) -> None:
        """An SVG file for each plot."""
        for plot in self.plots:
            with replacing(Path(folder, f"{plot.name}.svg")) as file:
                file.write(plot.svg().encode())


def _shown(cell: Any, digits: int) -> str:
    match cell:
        case None:
            return "–"
        case bool():
            return "yes" if cell else "no"
        case int():
            return f"{cell:,}"
        case float() if math.isnan(cell):
            return "–"
        case PValue() if cell < 0.001:
            return "<0.001"
        case PValue():
            return f"{cell:.3f}"
        case float():
            return f"{cell * (1 + 1e-12):z.{digits}f}"  # 38/80 is 0.48, as by hand
        case tuple():
            return f"[{_shown(cell[0], digits)}, {_shown(cell[1], digits)}]"
        case list():
            return ", ".join(map(str, cell))
    return printable(str(cell))
