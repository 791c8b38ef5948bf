"""The report of consistency between indexers."""

from functools import partial

from asiasana.evaluation.agreement import Consistency
from asiasana.evaluation.reports import plots
from asiasana.evaluation.reports.page import Plot, Report, Table

_TITLES = {"rolling": "Rolling's consistency", "cosine": "Thesaurus-aware cosine"}


def consistency_report(result: Consistency) -> Report:
    rows, measures = result.per_indexer(), list(result.measures)
    among = "the people" if result.human.sum() > 1 else "all"
    setup = {
        "documents": len(result.documents),
        **{f"{_TITLES[m]} among {among}": result.mean(m) for m in measures},
        "cosine_weights": result.weights
        and [f"{name} {weight:.2f}" for name, weight in result.weights._asdict().items()],
    }
    keys = [
        "name",
        "documents",
        "subjects_per_document",
        "rolling",
        "rolling_interval",
        *measures[1:],
    ]
    header = ["Indexer", "Documents", "Subjects each", "Rolling", "95% interval", "Cosine"]
    parts: list[Table | Plot] = [
        Table(
            "indexers",
            "Each indexer's mean consistency with the "
            + ("people" if result.human.any() else "others"),
            header[: len(keys)],
            [[row[key] for key in keys] for row in rows],
            "A pair's consistency is the mean over the documents that both indexed. "
            "Intervals are from a bootstrap over documents.",
        )
    ]
    for measure in measures:
        matrix, title = result.matrix(measure), _TITLES[measure]
        cells = [
            [name, *(None if i == j else value for j, value in enumerate(matrix[i].tolist()))]
            for i, name in enumerate(result.names)
        ]
        caption = f"{title} of each pair"
        parts += [
            Table(
                measure,
                caption,
                ["Indexer", *result.names],
                cells,
                terminal=measure == "rolling",
                page=len(rows) <= 10,
            ),
            Plot(
                measure,
                f"{caption} of indexers.",
                partial(plots.heat_map, result.names, matrix, title),
                min(5.3, 1.5 + 0.35 * len(rows)),
            ),
        ]
    return Report(
        "Consistency between indexers",
        setup,
        [*parts, Table.of_records("documents", result.per_document())],
    )
