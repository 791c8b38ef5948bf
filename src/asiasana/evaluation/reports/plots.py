"""The plots. Only `to_svg` loads matplotlib; the rest draw on the axes that it hands them."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from asiasana.plumbing.files import printable

Axes = Any
Rows = Sequence[Mapping[str, Any]]

# Okabe and Ito's colours, which colour-blind readers can tell apart; dashes serve grey print.
BLUE, RED, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#777777"
_COLOURS = (BLUE, RED, GREEN, "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_WIDTH = 6.3  # inches: the text width of an A4 page
_LONGEST_LABEL = 44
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


def to_svg(draw: Callable[[Axes], None], height: float, name: str) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE | {"svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        figure = Figure(figsize=(_WIDTH, height), layout="constrained")
        draw(figure.subplots())
        output = io.StringIO()
        figure.savefig(
            output, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    svg = output.getvalue()
    return svg[svg.index("<svg") :]


def thresholds(rows: Rows, ax: Axes) -> None:
    rows = [row for row in rows if row["suggestions"]]
    for key, label, colour, dashes in (
        ("precision_micro", "Precision", RED, "--"),
        ("recall_micro", "Recall", GREEN, "-."),
        ("f1_micro", "F1", BLUE, "-"),
    ):
        ax.plot(*_columns(rows, "threshold", key), dashes, color=colour, label=label)
    best = max(rows, key=lambda row: row["f1_micro"])
    point = best["threshold"], best["f1_micro"]
    ax.plot(*point, "o", color=BLUE, label=f"Best F1: {point[1]:.3f} at {point[0]:g}")
    _frame(ax, "Threshold", "Score", xlim=(0, 1), ylim=(0, 1.02))


def curves(series: Mapping[str, Rows], x: str, y: str, titles: tuple[str, str], ax: Axes) -> None:
    """A line for each variant; a row's "interval" becomes a band."""
    styles = zip(cycle(_COLOURS), cycle(_DASHES))
    for (name, rows), (colour, dashes) in zip(series.items(), styles, strict=False):
        xs, ys = _columns(rows, x, y)
        banded = "interval" in rows[0]
        ax.plot(xs, ys, dashes, marker="o" if banded else "", color=colour, label=_label(name))
        if banded:
            lows, highs = zip(*(row["interval"] for row in rows), strict=True)
            ax.fill_between(xs, lows, highs, color=colour, alpha=0.15, linewidth=0)
    ax.set_xlim(left=0)
    _frame(ax, *titles)


def precision_at_recall(precision: np.ndarray, ax: Axes) -> None:
    ax.plot(np.arange(11) / 10, precision, "o-", color=BLUE, clip_on=False)
    _frame(ax, "Recall", "Interpolated precision", xlim=(0, 1), ylim=(0, 1))


def calibration(rows: Rows, ax: Axes) -> None:
    score, right, count = map(np.array, _columns(rows, "score", "right", "count"))
    z2 = 1.96**2
    middle = (right * count + z2 / 2) / (count + z2)  # of Wilson's interval
    half = np.sqrt(z2 * (right * (1 - right) * count + z2 / 4)) / (count + z2)
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="Perfect calibration")
    ax.vlines(score, middle - half, middle + half, color=BLUE, linewidth=1)
    ax.plot(score, right, "o", color=BLUE, clip_on=False, label="Observed")
    for x, y, n in zip(score, middle + half, count, strict=True):
        ax.annotate(f"{n:,}", (x, y), (0, 3), textcoords="offset points", ha="center", size=7)
    _frame(ax, "Mean score", "Share of right suggestions", xlim=(0, 1), ylim=(0, 1.06))


def errors(rows: Rows, key: str, ax: Axes) -> None:
    """How often each concept was missed, or wrongly given, beside how often it was right."""
    labels, wrong, right = _columns(rows, "label", key, "right")
    places = np.arange(len(rows))
    title = "Missed" if key == "missed" else "Wrongly given"
    ax.bar_label(
        ax.barh(places, wrong, color=RED, label=title), label_type="center", color="white", size=7
    )
    ax.barh(places, right, left=wrong, color="#c9d6df", label="Rightly given")
    ax.xaxis.get_major_locator().set_params(integer=True)
    _categories(ax, labels, "Documents")


def intervals(
    names: Sequence[str],
    means: Sequence[float],
    spans: Sequence[tuple[float, float]],
    title: str,
    ax: Axes,
) -> None:
    places = np.arange(len(names))
    ax.hlines(places, *zip(*spans, strict=True), color=BLUE)
    ax.plot(means, places, "o", color=BLUE)
    _categories(ax, names, title)


def heat_map(names: Sequence[str], matrix: np.ndarray, title: str, ax: Axes) -> None:
    shown = np.ma.masked_invalid(np.where(np.eye(len(names)), np.nan, matrix))
    top = max(float(shown.max()), 0.01)
    mesh = ax.pcolormesh(shown, cmap="Blues", vmin=0, vmax=top, edgecolors="white")
    for row, column in np.argwhere(~np.ma.getmaskarray(shown)) if len(names) <= 16 else ():
        value = shown[row, column]
        colour = "white" if value > 0.6 * top else "black"
        ax.text(
            column + 0.5,
            row + 0.5,
            f"{value:.2f}",
            ha="center",
            va="center",
            color=colour,
            size=min(9, 110 / len(names)),
        )
    places, labels = np.arange(len(names)) + 0.5, list(map(_label, names))
    ax.set_xticks(places, labels, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(places, labels)
    ax.invert_yaxis()
    ax.set_aspect("equal")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(mesh, ax=ax, label=title, shrink=0.8, anchor=(0, 0.5))
    bar.solids.set(rasterized=False, edgecolor="face")  # as shapes, with no seams between them


def likert(names: Sequence[str], shares: np.ndarray, scale: Sequence[str], ax: Axes) -> None:
    """Bars that part at the middle of the scale: disagreement left, agreement right."""
    from matplotlib import colormaps

    points = len(scale)
    middle = (shares[:, : points // 2].sum(axis=1) + shares[:, : (points + 1) // 2].sum(axis=1)) / 2
    lefts = shares.cumsum(axis=1) - shares - middle[:, None]
    for point, tone in enumerate(np.linspace(0.13, 0.87, points)):
        bars = ax.barh(
            np.arange(len(names)),
            shares[:, point],
            left=lefts[:, point],
            color=colormaps["RdBu"](tone) if tone != 0.5 else "#d9d9d9",
            label=_label(scale[point]),
        )
        texts = [f"{share + 1e-12:.0%}" if share >= 0.075 else "" for share in shares[:, point]]
        colour = "white" if abs(tone - 0.5) > 0.3 else "black"
        ax.bar_label(bars, texts, label_type="center", color=colour, size=7.5)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlim(-middle.max() - 0.03, 1.03 - middle.min())
    ax.xaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    _categories(ax, names, "Share of ratings")


def _columns(rows: Rows, *keys: str) -> list[list[Any]]:
    return [[row[key] for row in rows] for key in keys]


def _label(text: str) -> str:
    # XML cannot hold control characters, and matplotlib hides a label that starts with "_".
    text = printable(text).lstrip("_")
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _categories(ax: Axes, names: Sequence[str], title: str) -> None:
    ax.set_yticks(np.arange(len(names)), list(map(_label, names)))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    _frame(ax, title, "", ylim=(len(names) - 0.4, -0.6))
    ax.grid(False, axis="y")


def _frame(ax: Axes, x_title: str, y_title: str, **limits: Any) -> None:
    ax.set(xlabel=x_title, ylabel=y_title, **limits)
    ax.grid(True)
    count = len(ax.get_legend_handles_labels()[0])
    for rows in range(1, count + 1):  # as few as fit
        legend = ax.figure.legend(loc="outside upper center", ncols=-(-count // rows), fontsize=8.5)
        if rows == count or legend.get_window_extent().width <= ax.figure.bbox.width:
            break
        legend.remove()
