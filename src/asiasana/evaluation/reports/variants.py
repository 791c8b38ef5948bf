"""The report of an experiment."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from asiasana.evaluation.experiments import Experiment
from asiasana.evaluation.plan import UNTITLED
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook, PValue
from asiasana.evaluation.results import Evaluation, Row
from asiasana.evaluation.statistics import SIGNIFICANT

_COLUMNS = ("precision", "recall", "f1", "f1@5", "recall_ceiling")
_CURVES = 6  # more lines cannot be told apart
_TERMS = "gold cut precision recall f1 at_k ceiling paired interval p folds seed"


def experiment_report(result: Experiment, say: Phrasebook) -> Report:
    results = result.results.items()
    documents = len(next(iter(result.results.values())).documents)
    about = facts.facts(
        say,
        result.setup,
        method=list(dict.fromkeys(own.setup["method"] for _, own in results)),
        cut=facts.cut_in_words(say, [cut for _, own in results for cut in own.cuts]),
        documents=documents,
    )
    parts: list[Table | Plot] = [
        *_variants(result, say),
        *_tests(result, say),
        *_curves(result, say),
        Table.of_records("metrics", [{"variant": name} | own.metrics for name, own in results]),
        Table.of_records(
            "thresholds", [{"variant": n} | row for n, own in results for row in own.thresholds]
        ),
        Table.of_records(
            "folds", [{"variant": n} | row for n, own in results for row in own.per_fold()]
        ),
        Table.of_records(
            "seeds", [{"variant": n} | row for n, own in results for row in own.per_seed()]
        ),
    ]
    answer = [*_answer(result, say), *facts.reservations(say, result.setup, documents)]
    title = say("experiment") if result.plan.title == UNTITLED else result.plan.title
    return Report(title, answer, about, parts, _TERMS.split(), say=say)


def _answer(result: Experiment, say: Phrasebook) -> Iterator[str]:
    metric, results = result.plan.metrics[0], result.results
    best, measure = max(results, key=lambda n: results[n].metrics[metric]), say.measure(metric)
    value, span = results[best].metrics[metric], results[best].intervals[metric]
    key = "best_variant" if len(results) > 1 else "only_variant"
    yield say(key, name=best, count=len(results), measure=measure, value=value, span=span)
    tests = [row for row in result.comparisons if row["metric"] == metric]
    if not tests:
        return
    # The best against the first or, if that is the first, against its nearest rival.
    row = max(tests, key=lambda row: row["difference"])
    clear = "clear" if row["p_holm"] < SIGNIFICANT else "unclear"
    if row["to"] == best:
        yield say(f"lead_{clear}", **row, other=row["from"])
    else:
        turned = {
            "difference": -row["difference"],
            "interval": (-row["interval"][1], -row["interval"][0]),
        }
        yield say(f"lead_{clear}", **row | turned, other=row["to"])
    effects = [row for row in result.effects if row["metric"] == metric]
    if len(effects) > 1:
        real = [row for row in effects if row["p_holm"] < SIGNIFICANT]
        top = max(real, key=lambda row: abs(row["difference"]), default=None)
        yield say("largest_effect", **top, measure=measure) if top else say("no_effect")


def _variants(result: Experiment, say: Phrasebook) -> list[Table | Plot]:
    metric, results = result.plan.metrics[0], result.results
    rows = []
    for name, own in results.items():
        best = max(own.thresholds, key=lambda row: row["f1"], default={})
        rows.append(
            [name, *(own.metrics[m] for m in _COLUMNS), best.get("f1"), best.get("threshold")]
        )
    means = [own.metrics[metric] for own in results.values()]
    spans = [own.intervals[metric] for own in results.values()]
    header = [say("variant"), *map(say.measure, _COLUMNS), *say.each("best_f1 at")]
    return [
        Table("variants", say("variants"), header, rows, say("variants_note")),
        Plot(
            "variants",
            say("variants_plot", measure=say.measure(metric)),
            partial(plots.intervals, list(results), means, spans, say.measure(metric)),
        ),
    ]


def _tests(result: Experiment, say: Phrasebook) -> list[Table]:
    repeated = result.setup["repeats"] > 1

    def outcome(row: Row) -> list:
        cells = [
            say.measure(row["metric"]),
            row["difference"],
            row["interval"],
            PValue(row["p_holm"]),
        ]
        return cells + [(min(row["by_seed"]), max(row["by_seed"]))] * repeated

    header = say.each("measure difference interval p" + " seed_range" * repeated)
    main = [row for row in result.comparisons if row["metric"] == result.plan.metrics[0]]
    return [
        Table(
            "effects",
            say("effects"),
            [*say.each("from to"), *header],
            [[row["from"], row["to"], *outcome(row)] for row in result.effects],
            " ".join(say.each("effects_note tests_note")),
        ),
        Table(
            "comparisons",
            say("against_first", name=next(iter(result.results))),
            [say("variant"), *header],
            [[row["to"], *outcome(row)] for row in main],
            say("tests_note"),
        ),
    ]


def _curves(result: Experiment, say: Phrasebook) -> list[Plot]:
    metric, results, variants = result.plan.metrics[0], result.results, result.plan.variants
    best = sorted(results, key=lambda name: -results[name].metrics[metric])
    which = ""
    if len(best) > _CURVES:
        families = {(variants[name].method, variants[name].analyzer): name for name in best[::-1]}
        leaders = [name for name in best if name in families.values()]
        best = list(dict.fromkeys([next(iter(results)), *leaders]))
        which = " " + say("some_variants")
    lines = {n: _sweep(own) for n, own in results.items() if n in best[:_CURVES] and own.thresholds}
    parts = []
    for name, key in ("f1", "f1"), ("precision", "precision_micro"), ("recall", "recall_micro"):
        average = say("average" if key == "f1" else "average_micro").lower()
        caption = say("sweep_plot", measure=say(name), average=average) + which
        draw = partial(plots.curves, lines, "threshold", key, (say("threshold"), say(name)))
        parts += [Plot(f"threshold-{name}", caption, draw)] if lines else []
    if curves := result.learning_curves():
        titles = say("training_documents"), say.measure(metric)
        draw = partial(plots.curves, curves, "documents", metric, titles)
        parts.append(Plot("learning-curve", say("learning_curve_plot"), draw))
    return parts


def _sweep(result: Evaluation) -> list[Row]:
    """With a mark at the step that is nearest to the threshold in use."""
    rows = [row for row in result.thresholds if row["suggestions"]]
    used = np.median([threshold or 0 for _, threshold in result.cuts])
    nearest = min(rows, key=lambda row: abs(row["threshold"] - used))
    return [row | {"marked": row is nearest} for row in rows]
