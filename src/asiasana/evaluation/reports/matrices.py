"""The report of consistency between indexers."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from asiasana.evaluation.agreement import Consistency
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook
from asiasana.evaluation.results import Row

_TOLD = 3  # models that the answer tells of
_SHOWN = 12  # indexers whose every pair is tabled on the page


def consistency_report(result: Consistency, say: Phrasebook) -> Report:
    unsorted, measures, setup = result.per_indexer(), list(result.measures), result.setup
    order = np.argsort([-row["rolling"] for row in unsorted], kind="stable")
    rows = [unsorted[at] for at in order]
    people = int(result.human.sum())
    among = "people" if people > 1 else "all"
    cuts = facts.cuts_by_name(say, setup)
    about = facts.facts(
        say,
        setup,
        cut=cuts,
        documents=len(result.documents),
        **{f"{measure}_among_{among}": result.mean(measure) for measure in measures},
        cosine_weights=result.weights and say("weights", **result.weights._asdict()),
    )
    keys = ["documents", "subjects_per_document", "rolling", "rolling_interval", *measures[1:]]
    header = say.each("indexer kind documents subjects_each rolling interval cosine")
    parts: list[Table | Plot] = [
        Table(
            "indexers",
            say("with_people" if people else "with_others"),
            header[: len(keys) + 2],
            [
                [
                    row["name"],
                    say("kind_person" if row["human"] else "kind_model"),
                    *map(row.get, keys),
                ]
                for row in rows
            ],
            say("indexers_note"),
        )
    ]
    names = [r["name"] if r["human"] else facts.with_kind(say, setup, r["name"]) for r in rows]
    for measure in measures:
        matrix, title = result.matrix(measure)[np.ix_(order, order)], say(f"{measure}_title")
        cells = [
            [name, *(None if i == j else value for j, value in enumerate(matrix[i].tolist()))]
            for i, name in enumerate(names)
        ]
        parts += [
            Table(
                measure,
                say("each_pair", title=title),
                [say("indexer"), *names],
                cells,
                terminal=measure == "rolling",
                page=len(rows) <= _SHOWN,
                square=True,
            ),
            Plot(
                measure,
                say("pairs_plot", title=title),
                partial(plots.heat_map, say, names, matrix, title),
            ),
        ]
    return Report(
        facts.headed(say, setup, "consistency"),
        list(_answer(result, rows, say)),
        about,
        [*parts, Table.of_records("documents", result.per_document())],
        [*measures, *["cut"] * bool(cuts), "interval"],
        facts.caution(say, setup),
        say,
    )


def _answer(result: Consistency, rows: list[Row], say: Phrasebook) -> Iterator[str]:
    known = [row for row in rows if row["rolling_interval"]]
    people = [row["rolling"] for row in known if row["human"]]
    count, span = int(result.human.sum()), result.rolling_interval()
    if span:
        key = "people_agree" if count > 1 else "all_agree"
        yield say(key, count=count if count > 1 else len(rows), rolling=result.rolling, span=span)
    if count > 2 and people:
        yield say("people_range", span=(min(people), max(people)))
    for row in [row for row in known if not row["human"]][:_TOLD] if count > 1 and people else ():
        place = "below" if row["rolling"] < min(people) else "among"
        place = "above" if row["rolling"] > max(people) else place
        yield say("model_agrees", **row, place=say(f"place_{place}"))
    yield from facts.reservations(say, result.setup, len(result.per_document()))
