"""A report as an answer, tables and plots, and the forms in which it is written."""

import textwrap
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asiasana import __version__
from asiasana.evaluation.reports.drawing import Axes, to_svg
from asiasana.evaluation.reports.table import LONG_WORD, Table
from asiasana.evaluation.reports.wording import ENGLISH, Phrasebook
from asiasana.plumbing.files import refuse_overwrite, replacing
from asiasana.plumbing.pages import render

_LINE = 88  # characters of running text in a terminal


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[Axes], None]
    height: float = 3.0  # inches, less the legend; a plot of categories sets its own

    def svg(self, say: Phrasebook = ENGLISH, narrow: bool = False) -> str:
        return to_svg(self.draw, self.height, self.name, self.caption, say, narrow)


@dataclass(frozen=True)
class Report:
    """The `answer` comes first, then the `facts` of what was studied, and the `parts` in order.

    A `caution` stands before all, for a result that must not be read at face value. `terms` are
    the keys of the glossary's entries.
    """

    title: str
    answer: list[str]
    facts: list[tuple[str, str]]
    parts: list[Table | Plot]
    terms: list[str]
    caution: list[str] = field(default_factory=list)
    say: Phrasebook = ENGLISH

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.parts if isinstance(part, Table) and part.rows]

    @property
    def plots(self) -> list[Plot]:
        return [part for part in self.parts if isinstance(part, Plot)]

    def text(self) -> str:
        """The answer and the main tables, for a terminal."""
        lines = textwrap.TextWrapper(_LINE, break_long_words=False, break_on_hyphens=False)
        prose = ["\n".join(map(lines.fill, own)) for own in (self.caution, self.answer) if own]
        facts = "\n".join(f"  {name}: {value}" for name, value in self.facts)
        tables = (table.text(self.say) for table in self.tables if table.terminal)
        return "\n\n".join([self.say.shown(self.title), *prose, facts, *tables])

    def html(self) -> str:
        """One page that needs no other file and runs no script."""
        shown = [p for p in self.parts if isinstance(p, Plot) or (p.page and p.rows)]
        fields = {"report": self, "say": self.say, "parts": shown, "version": __version__}
        return render(__package__, "page.html", link=_link, long_word=LONG_WORD, **fields)

    def write_html(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.html().encode(errors="replace"))

    def write_csv(self, folder: str | Path, protect: Sequence[Any] = ()) -> None:
        """A file for each table, unless one would replace a file that is named in `protect`."""
        paths = [Path(folder, f"{table.name}.csv") for table in self.tables]
        for path in paths:
            refuse_overwrite(path, protect)
        for path, table in zip(paths, self.tables, strict=True):
            with replacing(path) as file:
                file.write(table.csv())

    def write_plots(self, folder: str | Path) -> None:
        """An SVG file for each plot."""
        for plot in self.plots:
            with replacing(Path(folder, f"{plot.name}.svg")) as file:
                file.write(plot.svg(self.say).encode())


def _link(kind: str, content: str | bytes) -> str:
    """An address that holds a whole file, so that saving it takes no script."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return f"data:{kind};base64,{b64encode(data).decode()}"
