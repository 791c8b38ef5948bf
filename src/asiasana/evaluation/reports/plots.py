"""The plots. Each draws on the axes that `to_svg` hands it."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from asiasana.evaluation.metrics import CALIBRATION_BINS
from asiasana.evaluation.reports.drawing import SMALL, Axes, frame, is_narrow, label, name_rows
from asiasana.evaluation.reports.wording import Phrasebook

Rows = Sequence[Mapping[str, Any]]

# Okabe and Ito's colours, which colour-blind readers can tell apart; dashes serve grey print.
BLUE, RED, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#777777"
_PALE = "#c9d6df"
_COLOURS = (BLUE, RED, GREEN, "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")


def thresholds(say: Phrasebook, rows: Rows, used: Sequence[float], ax: Axes) -> None:
    """`used` are the thresholds in use: one, or each fold's."""
    rows = [row for row in rows if row["suggestions"]]
    for key, colour, dashes in (
        ("precision", RED, "--"),
        ("recall", GREEN, "-."),
        ("f1", BLUE, "-"),
    ):
        ax.plot(*_columns(rows, "threshold", f"{key}_micro"), dashes, color=colour, label=say(key))
    best = max(rows, key=lambda row: row["f1_micro"])
    x, y = best["threshold"], best["f1_micro"]
    ax.plot(x, y, "o", color=BLUE, label=say("best_f1_at", f1=y, threshold=x))
    ax.axvspan(min(used), max(used), color=GREY, alpha=0.15, linewidth=0)
    middle = float(np.median(used))
    title = say("threshold_in_use", threshold=middle)
    ax.axvline(middle, color="black", linewidth=1, clip_on=False, zorder=3, label=title)
    frame(ax, say("threshold"), say("value"), xlim=(0, 1), ylim=(0, 1.02))


def curves(series: Mapping[str, Rows], x: str, y: str, titles: tuple[str, str], ax: Axes) -> None:
    """A line for each name. A row's "interval" becomes a band, its values "by_seed" crosses, and
    a row that is "marked" a diamond."""
    styles = zip(cycle(_COLOURS), cycle(_DASHES))
    for (name, rows), (colour, dashes) in zip(series.items(), styles, strict=False):
        xs, ys = _columns(rows, x, y)
        banded = "interval" in rows[0]
        style = {"color": colour, "clip_on": False}
        ax.plot(xs, ys, dashes, marker="o" if banded else "", label=label(name), **style)
        if banded:
            lows, highs = zip(*(row["interval"] for row in rows), strict=True)
            ax.fill_between(xs, lows, highs, color=colour, alpha=0.15, linewidth=0)
        for row in rows:
            if len(seeds := row.get("by_seed", ())) > 1:
                ax.plot([row[x]] * len(seeds), seeds, "x", alpha=0.6, markeredgewidth=0.7, **style)
            if row.get("marked"):
                ax.plot(row[x], row[y], "D", markeredgecolor="black", markersize=5, **style)
    ax.set_xlim(left=0)
    ax.locator_params(axis="x", nbins=5 if is_narrow(ax) else 8)
    frame(ax, *titles)


def precision_at_recall(
    say: Phrasebook, precision: np.ndarray, at_cut: tuple[float, float], ax: Axes
) -> None:
    ax.plot(np.arange(11) / 10, precision, "o-", color=BLUE, clip_on=False)
    ax.plot(*at_cut, "D", color="black", clip_on=False, label=say("at_the_cut"))
    frame(ax, say("recall"), say("interpolated"), xlim=(0, 1), ylim=(0, 1))


def calibration(say: Phrasebook, rows: Rows, repeats: int, ax: Axes) -> None:
    start, score, right, count = map(np.array, _columns(rows, "from", "score", "right", "count"))
    count = np.ceil(count / repeats).astype(int)  # a repeat adds no new documents
    z2 = 1.96**2
    middle = (right * count + z2 / 2) / (count + z2)  # of Wilson's interval
    half = np.sqrt(z2 * (right * (1 - right) * count + z2 / 4)) / (count + z2)
    ax.plot([0, 1], [0, 1], ":", color=GREY, label=say("perfect_calibration"))
    ax.vlines(score, middle - half, middle + half, color=BLUE, linewidth=1)
    ax.plot(score, right, "o", color=BLUE, clip_on=False, label=say("observed"))
    counts = ax.secondary_xaxis("top")  # outside the plot, where no line crosses them
    counts.set_xticks(start + 0.5 / CALIBRATION_BINS, list(map(say.shown, count.tolist())))
    counts.tick_params(length=0, pad=6, labelsize=SMALL, labelrotation=90 * is_narrow(ax))
    counts.spines["top"].set_visible(False)
    frame(ax, say("mean_score"), say("share_right"), xlim=(0, 1), ylim=(0, 1))


def errors(say: Phrasebook, rows: Rows, key: str, ax: Axes) -> None:
    """How often each concept was missed, or wrongly given, beside how often it was right."""
    labels, wrong, right = _columns(rows, "label", key, "right")
    places, totals = np.arange(len(rows)), np.add(wrong, right)
    ax.barh(places, wrong, color=RED, label=say(key))
    bars = ax.barh(places, right, left=wrong, color=_PALE, label=say("right"))
    counts = [f"{say.shown(a, 1)}/{say.shown(a + b, 1)}" for a, b in zip(wrong, right, strict=True)]
    ax.bar_label(bars, counts, padding=3, size=SMALL)
    ax.locator_params(axis="x", integer=True, nbins=4 if is_narrow(ax) else 8)
    name_rows(ax, labels)
    room = max(map(len, counts)) * (0.06 if is_narrow(ax) else 0.025)
    frame(ax, say("documents"), grid=None, xlim=(0, totals.max() * (1.05 + room)))


def intervals(
    names: Sequence[str],
    means: Sequence[float],
    spans: Sequence[tuple[float, float]],
    title: str,
    ax: Axes,
    zero: bool = False,
) -> None:
    places = np.arange(len(names))
    if zero:
        ax.axvline(0, color="black", linewidth=0.8)
    ax.hlines(places, *zip(*spans, strict=True), color=BLUE)
    ax.plot(means, places, "o", color=BLUE)
    ax.locator_params(axis="x", nbins=3 if is_narrow(ax) else 6)
    name_rows(ax, names, 0.24)
    frame(ax, title, grid="x")


def heat_map(
    say: Phrasebook, names: Sequence[str], matrix: np.ndarray, title: str, ax: Axes
) -> None:
    """The colours span the values that there are, which often lie close together."""
    count = len(names)
    shown = np.ma.masked_invalid(np.where(np.eye(count), np.nan, matrix))
    low, high = (float(shown.min()), float(shown.max())) if shown.count() else (0, 1)
    low, high = (low, high) if high - low > 0.005 else (max(low - 0.05, 0), min(high + 0.05, 1))
    places = np.arange(count)
    mesh = ax.pcolormesh(places, places, shown, cmap="YlGnBu", vmin=low, vmax=high, ec="white")
    with_values = count <= (6 if is_narrow(ax) else 12)
    for row, column in np.argwhere(~np.ma.getmaskarray(shown)) if with_values else ():
        value = float(shown[row, column])
        colour = "white" if value > low + 0.58 * (high - low) else "black"
        ax.text(
            column, row, say.shown(value, 2), ha="center", va="center", color=colour, size=SMALL
        )
    name_rows(ax, [f"{number}. {name}" for number, name in enumerate(names, 1)], 0.3)
    ticks = places[:: -(-count // (10 if is_narrow(ax) else 20))]
    ax.set_xticks(ticks, ticks + 1, size=SMALL + 0.5)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.figure.set_figheight(ax.figure.get_figheight() + 0.3)
    title = label(title, 24 if is_narrow(ax) else 44)
    bar = ax.figure.colorbar(mesh, ax=ax, label=title, location="bottom", pad=0.02, aspect=35)
    bar.ax.locator_params(nbins=3 if is_narrow(ax) else 6)
    bar.solids.set(rasterized=False, edgecolor="face")  # as shapes, with no seams between them


def likert(
    say: Phrasebook, names: Sequence[str], shares: np.ndarray, scale: Sequence[str], ax: Axes
) -> None:
    """Bars that part at the middle of the scale: disagreement left, agreement right."""
    from matplotlib import colormaps

    points = len(scale)
    middle = (shares[:, : points // 2].sum(axis=1) + shares[:, : (points + 1) // 2].sum(axis=1)) / 2
    lefts = shares.cumsum(axis=1) - shares - middle[:, None]
    left, right = -middle.max() - 0.03, 1.03 - middle.min()
    least = (right - left) * (0.18 if is_narrow(ax) else 0.09)  # a share whose figure fits its bar
    for point, tone in enumerate(np.linspace(0.13, 0.87, points)):
        bars = ax.barh(
            np.arange(len(names)),
            shares[:, point],
            left=lefts[:, point],
            color=colormaps["RdBu"](tone) if tone != 0.5 else "#d9d9d9",
            label=label(scale[point]),
        )
        texts = [say.format("{:%}", share) if share >= least else "" for share in shares[:, point]]
        colour = "white" if abs(tone - 0.5) > 0.3 else "black"
        ax.bar_label(bars, texts, label_type="center", color=colour, size=SMALL)
    ax.axvline(0, color="black", linewidth=0.8, zorder=0.8)  # behind the bars and their figures
    ax.xaxis.set_major_formatter(lambda share, _: say.format("{:%}", abs(share)))
    ax.locator_params(axis="x", nbins=4 if is_narrow(ax) else 8)
    name_rows(ax, names, 0.3)
    frame(ax, say("share_of_ratings"), grid="x", xlim=(left, right))


def _columns(rows: Rows, *keys: str) -> list[list[Any]]:
    return [[row[key] for row in rows] for key in keys]
