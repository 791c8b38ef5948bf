"""The report of a learning curve."""

from collections.abc import Iterator
from functools import partial

from asiasana.evaluation.curves import MEASURES, NEARLY_ALL, LearningCurve
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook

_MAIN = MEASURES[0]
_TERMS = "gold cut f1 at_k ndcg interval folds seed"


def curve_report(result: LearningCurve, say: Phrasebook) -> Report:
    points, setup = result.points, result.setup
    rows = [
        [
            p["documents"],
            p[_MAIN],
            p["interval"],
            p["gain"],
            p["gain_interval"],
            *(p[m] for m in MEASURES[1:]),
        ]
        for p in points
    ]
    header = [
        say("training_documents"),
        say.measure(_MAIN),
        *say.each("interval gain interval_of_gain"),
    ]
    titles = say("training_documents"), say.measure(_MAIN)
    draw = partial(plots.curves, {setup["method"]: points}, "documents", _MAIN, titles)
    by_seed = [
        {"documents": point["documents"], "seed": seed, _MAIN: value}
        for point in points
        for seed, value in enumerate(point["by_seed"], setup["seed"])
    ]
    return Report(
        say("learning_curve"),
        list(_answer(result, say)),
        facts.facts(
            say, setup, cut=facts.cut_in_words(say, result.cuts), documents=result.documents
        ),
        [
            Plot("learning-curve", say("learning_curve_plot"), draw),
            Table(
                "learning-curve",
                say("learning_curve_table"),
                [*header, *map(say.measure, MEASURES[1:])],
                rows,
                say("learning_curve_note"),
            ),
            Table.of_records("seeds", by_seed),
        ],
        _TERMS.split(),
        say=say,
    )


def _answer(result: LearningCurve, say: Phrasebook) -> Iterator[str]:
    first, before, last = (result.points[at] for at in (0, -2, -1))
    size = last["documents"]
    yield say("curve_ends", none=first[_MAIN], whole=last[_MAIN], size=size, span=last["interval"])
    if result.enough < size:
        yield say(
            "curve_enough" if result.enough else "curve_needless",
            share=NEARLY_ALL,
            size=result.enough,
        )
    if before["documents"]:
        low, high = span = last["gain_interval"]
        yield say(
            "curve_doubling", half=before["documents"], size=size, gain=last["gain"], span=span
        )
        key = "curve_rises" if low > 0 else "curve_unclear" if high >= 0.001 else "curve_flat"
        yield say(key, size=size, gain=last["gain"], high=high)
    else:
        yield say("curve_too_short")
    yield from facts.reservations(say, result.setup, result.documents)
