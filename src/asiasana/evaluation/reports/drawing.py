"""What all plots share: their size, frame and labels. Only `to_svg` loads matplotlib."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np

from asiasana.evaluation.reports.wording import ENGLISH, Phrasebook

Axes = Any

SMALL = 8  # points; no text is smaller
_WIDE, _NARROW = 6.3, 3.6  # inches: the text width of an A4 page, and a phone at its true size
_LINE = 0.15  # inches
_MOST_LINES = 4
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
    "text.parse_math": False,  # a label may hold dollar signs
    "svg.fonttype": "none",  # text stays searchable and editable
}


def to_svg(
    draw: Callable[[Axes], None],
    height: float,
    name: str,
    caption: str = "",
    say: Phrasebook = ENGLISH,
    narrow: bool = False,
) -> str:
    """A narrow plot is laid out anew, as shrinking a wide one would make its text unreadable."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import ScalarFormatter

    class LocalTicks(ScalarFormatter):
        def __call__(self, x: float, pos: int | None = None) -> str:
            return say.digits(super().__call__(x, pos))

    with rc_context(_STYLE | {"svg.hashsalt": f"{name} {narrow}"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        figure = Figure(figsize=(_NARROW if narrow else _WIDE, height), layout="constrained")
        figure.get_layout_engine().set(w_pad=0.08, h_pad=0.06)  # type: ignore[call-arg, union-attr]
        draw(figure.subplots())
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            if isinstance(axis.get_major_formatter(), ScalarFormatter):
                axis.set_major_formatter(LocalTicks(useOffset=False))
        output = io.StringIO()
        figure.savefig(
            output, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    svg = re.sub(r'<g id="[^"]*"', "<g", output.getvalue())  # every plot would have the same ids
    opening, rest = svg[svg.index("<svg") :].split(">", 1)
    return f'{opening} role="img"><title>{escape(say.shown(caption or name))}</title>{rest}'


def is_narrow(ax: Axes) -> bool:
    return ax.figure.get_figwidth() < _WIDE


def label(text: str, width: int = 38) -> str:
    """A name in lines of so many characters."""
    # XML cannot hold control characters, and matplotlib hides a label that starts with "_".
    text = ENGLISH.shown(text).lstrip("_")
    lines = textwrap.wrap(text, width)
    if len(lines) > _MOST_LINES:  # names that begin alike differ at their ends
        lines[_MOST_LINES - 1 :] = ["…" + text[1 - width :]]
    return "\n".join(lines)


def name_rows(ax: Axes, names: Sequence[str], least: float = 0.2) -> None:
    """A row for each name, from the top, in a figure that is as tall as they need."""
    labels = [label(name, 19 if is_narrow(ax) else 38) for name in names]
    lines = max(text.count("\n") for text in labels) + 1
    ax.figure.set_figheight(0.75 + len(names) * max(least, _LINE * lines + 0.04))
    ax.set_yticks(np.arange(len(names)), labels, size=SMALL + 0.5)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def frame(
    ax: Axes, x_title: str, y_title: str = "", grid: str | None = "both", **limits: Any
) -> None:
    """Titles, a grid, and above the plot a legend, for which the figure grows."""
    figure = ax.figure
    ax.set(xlabel=label(x_title, 26 if is_narrow(ax) and not y_title else 44), ylabel=y_title)
    ax.set(**limits)
    if grid:
        ax.grid(True, axis=grid)
    count = len(ax.get_legend_handles_labels()[0])
    for rows in range(1, count + 1):  # as few as fit
        legend = figure.legend(loc="outside upper center", ncols=-(-count // rows), fontsize=8.5)
        extent = legend.get_window_extent()
        if rows == count or extent.width <= 0.97 * figure.bbox.width:
            figure.set_figheight(figure.get_figheight() + extent.height / figure.dpi)
            break
        legend.remove()
