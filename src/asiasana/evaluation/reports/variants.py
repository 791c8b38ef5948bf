"""The report of an experiment."""

from functools import partial

from asiasana.evaluation.experiments import Experiment
from asiasana.evaluation.reports import plots
from asiasana.evaluation.reports.page import Plot, PValue, Report, Table
from asiasana.evaluation.reports.scores import title_of

_COLUMNS = ("precision", "recall", "f1", "f1@5", "recall_ceiling")
_CURVES = 6  # more lines cannot be told apart
_TESTS = (
    "Paired two-sided randomisation tests over documents, with Holm's correction for the "
    "comparisons of each measure. Intervals are from a bootstrap, and are not corrected."
)


def experiment_report(result: Experiment) -> Report:
    setup = result.setup | {"documents": len(next(iter(result.results.values())).rankings)}
    results = result.results.items()
    parts: list[Table | Plot] = [
        *_variants(result),
        *_tests(result),
        *_curves(result),
        Table.of_records("metrics", [{"variant": name} | own.metrics for name, own in results]),
        Table.of_records(
            "thresholds", [{"variant": n} | row for n, own in results for row in own.thresholds]
        ),
        Table.of_records(
            "folds", [{"variant": n} | row for n, own in results for row in own.per_fold()]
        ),
    ]
    return Report(result.plan.title, setup, parts)


def _variants(result: Experiment) -> list[Table | Plot]:
    metric, results = result.plan.metrics[0], result.results
    rows = []
    for name, own in results.items():
        best = max(own.thresholds, key=lambda row: row["f1"], default={})
        rows.append(
            [name, *(own.metrics[m] for m in _COLUMNS), best.get("f1"), best.get("threshold")]
        )
    means = [own.metrics[metric] for own in results.values()]
    spans = [own.intervals[metric] for own in results.values()]
    return [
        Table(
            "variants",
            "The variants, cross-validated on the same folds",
            ["Variant", *map(title_of, _COLUMNS), "Best F1", "at"],
            rows,
            "Means over documents; precision, recall and F1 are at the cut. The best F1 is from a "
            "sweep of the threshold on these same documents, and so a little optimistic.",
        ),
        Plot(
            "variants",
            f"{title_of(metric)} of each variant, with its 95% bootstrap interval. Variants whose "
            "intervals overlap may still differ in a paired test.",
            partial(plots.intervals, list(results), means, spans, title_of(metric)),
            0.7 + 0.2 * len(results),
        ),
    ]


def _tests(result: Experiment) -> list[Table]:
    def outcome(row: dict) -> list:
        return [title_of(row["metric"]), row["difference"], row["interval"], PValue(row["p_holm"])]

    header = ["Measure", "Difference", "95% interval", "p"]
    main = [row for row in result.comparisons if row["metric"] == result.plan.metrics[0]]
    return [
        Table(
            "effects",
            "The effect of changing one setting",
            ["From", "To", *header],
            [[row["from"], row["to"], *outcome(row)] for row in result.effects],
            f"Each is a mean over the pairs of variants that differ in this alone. {_TESTS}",
        ),
        Table(
            "comparisons",
            f"Each variant against the first ({next(iter(result.results))})",
            ["Variant", *header],
            [[row["to"], *outcome(row)] for row in main],
            _TESTS,
        ),
    ]


def _curves(result: Experiment) -> list[Plot]:
    metric, results, variants = result.plan.metrics[0], result.results, result.plan.variants
    best = sorted(results, key=lambda name: -results[name].metrics[metric])
    which = ""
    if len(best) > _CURVES:
        families = {(variants[name].method, variants[name].analyzer): name for name in best[::-1]}
        leaders = [name for name in best if name in families.values()]
        best = list(dict.fromkeys([next(iter(results)), *leaders]))
        which = ", for the first variant and the best of each method and analyzer"
    series = {
        n: own.thresholds for n, own in results.items() if n in best[:_CURVES] and own.thresholds
    }
    parts = []
    for key, title in (("f1", "F1"), ("precision_micro", "Precision"), ("recall_micro", "Recall")):
        lines = {name: [row for row in rows if row["suggestions"]] for name, rows in series.items()}
        average = "mean over documents" if key == "f1" else "micro"
        caption = f"{title} ({average}) against the confidence threshold{which}."
        draw = partial(plots.curves, lines, "threshold", key, ("Threshold", title))
        parts += [Plot(f"threshold-{title.lower()}", caption, draw)] if series else []
    if curves := result.learning_curves():
        titles = "Training documents", title_of(metric)
        caption = "Learning curves, with 95% bootstrap intervals."
        parts.append(
            Plot(
                "learning-curve",
                caption,
                partial(plots.curves, curves, "documents", metric, titles),
            )
        )
    return parts
