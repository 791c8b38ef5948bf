"""The report of an evaluation or a cross-validation."""

from functools import partial

from asiasana.evaluation import metrics
from asiasana.evaluation.reports import plots
from asiasana.evaluation.reports.page import Plot, Report, Table
from asiasana.evaluation.results import Evaluation

_WORST = 15
_AVERAGES = {
    "": "Mean over documents",
    "_micro": "Micro (all suggestions pooled)",
    "_concept": "Mean over concepts",
    "_hierarchical": "With broader concepts added",
    "_partial": "Phrase contains a gold phrase",
    "_overlap": "Either phrase contains the other",
}
_TITLES = {
    "f1@5": "F1@5",
    "ndcg@5": "nDCG@5",
    "ndcg@10": "nDCG@10",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "eleven_point_precision": "Eleven-point precision",
    "recall_ceiling": "Recall ceiling",
    "calibration_error": "Calibration error",
}


def title_of(metric: str) -> str:
    return _TITLES.get(metric, metric)


def evaluation_report(result: Evaluation) -> Report:
    rankings = result.rankings
    setup = result.setup | {
        "documents": len(rankings),
        "per_document": f"{rankings.gold_counts.mean():.1f} gold subjects, "
        f"{rankings.kept.mean():.1f} suggestions at the cut, {rankings.lengths.mean():.1f} ranked",
    }
    title = "Evaluation" if result.folds is None else "Cross-validation"
    return Report(title, setup, [*_tables(result), *_curves(result), *_details(result)])


def _tables(result: Evaluation) -> list[Table]:
    values, spans = result.metrics, result.intervals
    main = [[title, values[m], spans.get(m)] for m, title in _TITLES.items() if m in values]
    averages = [
        [title, *(values[m + end] for m in ("precision", "recall", "f1")), spans.get("f1" + end)]
        for end, title in _AVERAGES.items()
        if "f1" + end in values
    ]
    depths = [
        [k, *(values[f"{m}@{k}"] for m in ("precision", "recall", "f1", "ndcg"))]
        for k in metrics.DEPTHS
    ]
    return [
        Table(
            "summary",
            "Agreement with the gold subjects",
            ["Measure", "Value", "95% interval"],
            main,
            "Precision, recall and F1 are means over documents at the cut. The recall ceiling is "
            "the recall of all ranked candidates. Intervals are from a bootstrap over documents.",
        ),
        Table(
            "averages",
            "At the cut, by average and with near misses",
            ["Counted", "Precision", "Recall", "F1", "95% interval of F1"],
            averages,
            "The first three rows count exact matches. The others are means over documents.",
        ),
        Table(
            "depths", "The k best suggestions", ["k", "Precision", "Recall", "F1", "nDCG"], depths
        ),
    ]


def _curves(result: Evaluation) -> list[Plot]:
    precision = metrics.interpolated_precision(result.rankings).mean(axis=0)
    eleven_points = Plot(
        "precision-recall",
        "Interpolated precision at eleven levels of recall, as a mean over documents. "
        "A level that a document's candidates cannot reach counts as zero.",
        partial(plots.precision_at_recall, precision),
        2.8,
    )
    if not result.thresholds:
        return [eleven_points]
    return [
        Plot(
            "thresholds",
            "Precision, recall and F1 (micro) against the confidence threshold, "
            "with no limit on the number of suggestions.",
            partial(plots.thresholds, result.thresholds),
        ),
        eleven_points,
        Plot(
            "calibration",
            "Calibration of each document's ten best suggestions, in ten bins of score. "
            "Bars are 95% Wilson intervals, and numbers count the suggestions.",
            partial(plots.calibration, result.calibration),
        ),
    ]


def _details(result: Evaluation) -> list[Table | Plot]:
    concepts, folds = result.per_concept(), result.per_fold()
    parts: list[Table | Plot] = []
    for key, how in (("missed", "missed"), ("wrong", "wrongly given")):
        worst = sorted((row for row in concepts if row[key]), key=lambda row: -row[key])[:_WORST]
        if worst:
            caption = f"The concepts most often {how} at the cut."
            draw = partial(plots.errors, worst, key)
            parts.append(Plot(key, caption, draw, 0.9 + 0.18 * len(worst)))
    if folds:
        header = [_TITLES.get(name, name.capitalize()) for name in folds[0]]
        rows = [list(fold.values()) for fold in folds]
        parts.append(
            Table("folds", "Each fold", header, rows, terminal=False, page=len(rows) <= 20)
        )
    return [
        *parts,
        Table.of_records("thresholds", result.thresholds),
        Table.of_records("calibration", result.calibration),
        Table.of_records("concepts", concepts),
        Table.of_records("documents", result.per_document()),
    ]
