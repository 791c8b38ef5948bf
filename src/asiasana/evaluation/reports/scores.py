"""The report of an evaluation or a cross-validation."""

from collections.abc import Iterator
from functools import partial

from asiasana.evaluation import metrics
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook
from asiasana.evaluation.results import Evaluation, Row

_WORST = 15
_MAIN = (
    *("f1@5", "ndcg@5", "ndcg@10", "precision", "recall", "f1"),
    *("eleven_point_precision", "recall_ceiling", "calibration_error"),
)
_AVERAGES = ("", "_micro", "_concept", "_hierarchical", "_partial", "_overlap")
_TERMS = "gold cut precision recall f1 at_k ndcg ceiling calibration interval"


def evaluation_report(result: Evaluation, say: Phrasebook) -> Report:
    rankings, setup = result.rankings, result.setup
    sizes = {"gold": rankings.gold_counts, "kept": rankings.kept, "ranked": rankings.lengths}
    about = facts.facts(
        say,
        setup,
        cut=facts.cut_in_words(say, result.cuts),
        documents=len(result.documents),
        per_document=say("sizes", **{name: float(own.mean()) for name, own in sizes.items()}),
    )
    parts = [*_tables(result, say), *_curves(result, say), *_concepts(result, say)]
    return Report(
        facts.headed(say, setup, "evaluation" if result.folds is None else "crossvalidation"),
        list(_answer(result, say)),
        about,
        parts + _details(result, say),
        _TERMS.split() + ["folds"] * (result.folds is not None),
        facts.caution(say, setup),
        say,
    )


def worst_concepts(concepts: list[Row], key: str) -> list[Row]:
    """Those most often missed or wrong; among equals, those that were right least often."""
    erring = [row for row in concepts if row[key]]
    return sorted(erring, key=lambda row: (-row[key], row["right"], row["label"]))[:_WORST]


def _answer(result: Evaluation, say: Phrasebook) -> Iterator[str]:
    values, setup, documents = result.metrics, result.setup, len(result.documents)
    key = "score_trained_on" if setup.get("on_training_data") else "score"
    span = result.intervals["f1@5"]
    yield say(key, who=_who(result, say), f1=values["f1@5"], span=span, documents=documents)
    where = "at_cut" if any(map(any, result.cuts)) else "uncut"
    yield say(
        "score_at_cut",
        where=say(where, cut=facts.cut_in_words(say, result.cuts)),
        kept=float(result.rankings.kept.mean()),
        precision=values["precision_micro"],
        recall=values["recall_micro"],
    )
    if result.repeats > 1:
        each = [row["f1@5"] for row in result.per_seed()]
        yield say("score_by_seed", repeats=result.repeats, span=(min(each), max(each)))
    yield from facts.reservations(say, setup, documents)


def _who(result: Evaluation, say: Phrasebook) -> str:
    setup = result.setup
    if "training_documents" in setup:
        return say("who_method", method=setup["method"], documents=setup["training_documents"])
    if setup["tools"]:
        return say("who_tool", name=setup["tools"][0]["name"])
    [model] = setup["models"]
    if not model["trained"]:
        return say("who_untrained")
    return say("who_model", name=model["name"]) if setup["model"] else say("who_unnamed")


def _tables(result: Evaluation, say: Phrasebook) -> list[Table | Plot]:
    values, spans = result.metrics, result.intervals
    main = [[say.measure(m), values[m], spans.get(m)] for m in _MAIN if m in values]
    averages = [
        [
            say("average" + end),
            *(values[m + end] for m in ("precision", "recall", "f1")),
            spans.get("f1" + end),
        ]
        for end in _AVERAGES
        if "f1" + end in values
    ]
    depths = [
        [k, *(values[f"{m}@{k}"] for m in ("precision", "recall", "f1", "ndcg"))]
        for k in metrics.DEPTHS
    ]
    return [
        Table(
            "summary", say("summary"), say.each("measure value interval"), main, say("summary_note")
        ),
        Table(
            "averages",
            say("averages"),
            say.each("counted precision recall f1 interval_of_f1"),
            averages,
            say("averages_note"),
        ),
        Table("depths", say("depths"), ["k", *say.each("precision recall f1 ndcg")], depths),
    ]


def _curves(result: Evaluation, say: Phrasebook) -> list[Plot]:
    precision = metrics.interpolated_precision(result.rankings).mean(axis=0)
    at_cut = result.metrics["recall"], result.metrics["precision"]
    draw = partial(plots.precision_at_recall, say, precision, at_cut)
    eleven_points = Plot("precision-recall", say("precision_recall_plot"), draw, 2.7)
    if not result.thresholds:
        return [eleven_points]
    used = [threshold or 0.0 for _, threshold in result.cuts]
    sweep = partial(plots.thresholds, say, result.thresholds, used)
    caption = say("thresholds_plot", cut=facts.cut_in_words(say, result.cuts))
    calibration = partial(plots.calibration, say, result.calibration, result.repeats)
    return [
        Plot("thresholds", caption, sweep),
        eleven_points,
        Plot("calibration", say("calibration_plot"), calibration, 3.2),
    ]


def _concepts(result: Evaluation, say: Phrasebook) -> list[Table | Plot]:
    concepts = result.per_concept()
    parts: list[Table | Plot] = [
        Plot(key, say(f"{key}_plot"), partial(plots.errors, say, worst, key))
        for key in ("missed", "wrong")
        if (worst := worst_concepts(concepts, key))
    ]
    never = [row for row in concepts if row["gold"] and not row["right"]]
    rows = [[row["label"], round(row["gold"]), row["wrong"]] for row in never[:_WORST]]
    note = say("never_right_note", never=len(never), used=sum(row["gold"] > 0 for row in concepts))
    header = say.each("concept gold wrong")
    return [
        *parts,
        Table("never-right", say("never_right"), header, rows, note, terminal=False, digits=1),
        Table.of_records("concepts", concepts),
    ]


def _details(result: Evaluation, say: Phrasebook) -> list[Table | Plot]:
    parts: list[Table | Plot] = []
    seeds = result.per_seed() if result.repeats > 1 else []
    for name, records in ("seeds", seeds), ("folds", result.per_fold()):
        if records:
            header = list(map(say.measure, records[0]))
            rows = [list(record.values()) for record in records]
            caption = say(f"each_of_{name}")
            parts.append(Table(name, caption, header, rows, terminal=False, page=len(rows) <= 20))
    return [
        *parts,
        Table.of_records("thresholds", result.thresholds),
        Table.of_records("calibration", result.calibration),
        Table.of_records("documents", result.per_document()),
    ]
