"""The report of a comparison."""

from collections.abc import Iterator
from functools import partial

from asiasana.evaluation.comparison import Comparison
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook, PValue
from asiasana.evaluation.results import Row
from asiasana.evaluation.statistics import SIGNIFICANT

_RIVALS = 3  # of the best one, that are told of in detail
_PLOTTED = 15  # pairs
_UNANSWERED = 0.05  # of the documents; with more, a tool's file probably lacks some
_TERMS = "gold cut precision recall f1 at_k ndcg paired interval p"


def comparison_report(result: Comparison, say: Phrasebook) -> Report:
    best, *others = result.results
    details = [
        table
        for place, other in enumerate(others[:_RIVALS], 2)
        for table in _details(result, say, best, other, place)
    ]
    return Report(
        facts.headed(say, result.setup, "comparison"),
        list(_answer(result, say)),
        facts.facts(say, result.setup, documents=len(result.titles)),
        [
            _scores(result, say),
            *_differences(result, say),
            *details,
            Table.of_records("documents", result.per_document()),
            Table.of_records("concepts", result.per_concept()),
        ],
        _TERMS.split(),
        facts.caution(say, result.setup),
        say,
    )


def _answer(result: Comparison, say: Phrasebook) -> Iterator[str]:
    metric, rivals = result.metrics[0], len(result.results) - 1
    # The best one's pairs come first.
    for row, wins in list(zip(result.differences, result.wins, strict=False))[
        : min(rivals, _RIVALS)
    ]:
        a, b = (result.results[row[side]].metrics[metric] for side in ("first", "second"))
        key = "better" if row["p_holm"] < SIGNIFICANT else "not_told_apart"
        yield say(key, **row, measure=say.measure(metric), a=a, b=b)
        if rivals == 1:
            yield say("wins_in", first=row["first"], **wins["documents"])
    if rivals > _RIVALS:
        yield say("more_rivals", more=rivals - _RIVALS)
    for tool in result.setup["tools"]:
        lengths = result.results[tool["name"]].rankings.lengths
        if (empty := int((lengths == 0).sum())) > _UNANSWERED * len(lengths):
            yield say("unanswered", name=tool["name"], documents=empty)
        if result.depth and (lengths < result.depth).mean() > 0.5:
            yield say("short_lists", name=tool["name"], depth=result.depth)
    yield from facts.reservations(say, result.setup, len(result.titles))


def _scores(result: Comparison, say: Phrasebook) -> Table:
    main, *others = dict.fromkeys([*result.metrics, "precision", "recall", "f1"])
    rows = [
        [
            facts.with_kind(say, result.setup, name),
            own.metrics[main],
            own.intervals[main],
            *(own.metrics[metric] for metric in others),
            facts.cut_in_words(say, own.cuts),
        ]
        for name, own in result.results.items()
    ]
    header = [say("indexer"), say.measure(main), say("interval"), *map(say.measure, others)]
    return Table("scores", say("scores"), [*header, say("cut")], rows, say("scores_note"))


def _differences(result: Comparison, say: Phrasebook) -> list[Table | Plot]:
    measure = say.measure(result.metrics[0])
    tests = [
        [
            r["first"],
            r["second"],
            say.measure(r["metric"]),
            r["difference"],
            r["interval"],
            PValue(r["p_holm"]),
        ]
        for r in result.differences
    ]
    plotted = result.differences[: min(len(result.wins), _PLOTTED)]
    names = [f"{row['first']} − {row['second']}" for row in plotted]
    means, spans = ([row[key] for row in plotted] for key in ("difference", "interval"))
    title = say("difference_in", measure=measure)
    wins = [
        [row["first"], row["second"], say(unit), *row[unit].values()]
        for row in result.wins
        for unit in ("documents", "concepts")
    ]
    return [
        Table(
            "differences",
            say("differences"),
            say.each("first second measure difference interval p"),
            tests,
            say("tests_note"),
        ),
        Plot(
            "differences",
            say("differences_plot", measure=measure),
            partial(plots.intervals, names, means, spans, title, zero=True),
        ),
        Table(
            "wins",
            say("wins_and_losses"),
            say.each("first second counted wins losses ties"),
            wins,
            say("wins_note", measure=measure, counted=_counted(result, say)),
        ),
    ]


def _details(
    result: Comparison, say: Phrasebook, first: str, second: str, place: int
) -> list[Table]:
    def marked(suggestions: list[Row]) -> str:
        return (
            "; ".join("✓\N{NO-BREAK SPACE}" * s["right"] + s["label"] for s in suggestions) or "–"
        )

    documents = [
        [
            f"{row['document_id']}: {row['title']}" if row["title"] else row["document_id"],
            row["difference"],
            "; ".join(row["gold"]),
            marked(row["first"]),
            marked(row["second"]),
        ]
        for row in result.differing_documents(first, second)
    ]
    concepts = [
        [
            row["label"],
            row["gold"],
            *row["first"].values(),
            *row["second"].values(),
            row["difference"],
        ]
        for row in result.differing_concepts(first, second)
    ]
    counts = [say(key, name=name) for name in (first, second) for key in ("right_of", "wrong_of")]
    about = {"first": first, "second": second, "counted": _counted(result, say)}
    return [
        Table(
            f"documents-1-{place}",
            say("differing_documents", **about),
            [*say.each("document difference peoples_subjects"), first, second],
            documents,
            say("differing_documents_note", **about),
            terminal=False,
            digits=2,
        ),
        Table(
            f"concepts-1-{place}",
            say("differing_concepts", **about),
            [say("concept"), say("gold"), *counts, say("difference")],
            concepts,
            say("differing_concepts_note", **about),
            terminal=place == 2,
        ),
    ]


def _counted(result: Comparison, say: Phrasebook) -> str:
    return say("counted_best", depth=result.depth) if result.depth else say("counted_at_cut")
