"""The report of a blind test."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from asiasana.evaluation.blind import BlindAnalysis
from asiasana.evaluation.blind.folder import HUMAN
from asiasana.evaluation.reports import facts, plots
from asiasana.evaluation.reports.page import Plot, Report
from asiasana.evaluation.reports.table import Table
from asiasana.evaluation.reports.wording import Phrasebook, PValue
from asiasana.evaluation.results import Row
from asiasana.evaluation.statistics import SIGNIFICANT

_TOLD = 3  # differences that the answer tells of
_UNEVEN = 2  # times as many ratings as another rater gave
_TERMS = "positive cut superiority p spearman kappa"


def blind_report(result: BlindAnalysis, say: Phrasebook) -> Report:
    test, setup, raters = result.test, result.setup, result.per_rater()
    sources = {name: facts.with_kind(say, setup, name) for name in test.sources}
    sources[HUMAN] = say("people")
    shared = sum(len(entry.sources) > 1 for entry in test.entries.values())
    about = facts.facts(
        say,
        setup,
        cut=facts.cuts_by_name(say, setup),
        statement=test.statement,
        scale=test.scale.choices,
        documents=len(test.texts),
        subjects=say("subjects_shared", subjects=len(test.entries), shared=shared),
        raters=[row["rater"] for row in raters],
        blank_ratings=sum(row["blank"] for row in raters),
        discarded_ratings=sum(row["discarded"] for row in raters) or None,
        alpha=result.alpha if len(result.raters) > 1 else None,
    )
    return Report(
        facts.headed(say, setup, "blind_test"),
        list(_answer(result, say, sources)),
        about,
        [
            *_shares(result, say, sources),
            Table(
                "raters",
                say("raters_table"),
                say.each("rater rated discarded blank"),
                [list(row.values()) for row in raters],
                say("raters_note"),
            ),
            *_tests(result, say, sources),
            Table.of_records("ratings", result.per_rating()),
        ],
        _TERMS.split(),
        facts.caution(say, setup),
        say,
    )


def _answer(result: BlindAnalysis, say: Phrasebook, sources: dict[str, str]) -> Iterator[str]:
    pooled = {row["source"]: row for row in result.shares()}  # the last row is of all raters
    shares = [say("source_share", **row | {"source": sources[n]}) for n, row in pooled.items()]
    yield say("rated_good", shares="; ".join(shares))
    tests = {(r["first"], r["second"]): r for r in result.comparisons()}.values()
    tested = sorted((row for row in tests if not np.isnan(row["p"])), key=lambda row: row["p"])
    for row in [row for row in tested if row["p_holm"] < SIGNIFICANT][:_TOLD]:
        pair = sources[row["first"]], sources[row["second"]]
        first, second = pair if row["superiority"] > 0.5 else pair[::-1]
        yield say("rated_higher", first=first, second=second, p=row["p_holm"])
    if tested and tested[-1]["p_holm"] >= SIGNIFICANT:
        yield say("rated_alike" if tested[0]["p_holm"] >= SIGNIFICANT else "others_rated_alike")
    counts = {row["rater"]: row["counted"] for row in result.per_rater()}
    if silent := [rater for rater in counts if rater not in result.raters]:
        yield say("silent_raters", raters=silent)
    most, least = (pick(result.raters, key=counts.__getitem__) for pick in (max, min))
    if counts[most] > _UNEVEN * counts[least]:
        yield say("uneven_raters", most=most, many=counts[most], least=least, few=counts[least])
    if discarded := sum(row["discarded"] for row in result.per_rater()):
        yield say("only_complete", discarded=discarded)
    yield from facts.reservations(say, result.setup, None)


def _shares(result: BlindAnalysis, say: Phrasebook, sources: dict[str, str]) -> list[Table | Plot]:
    def whose(row: Row) -> list[str]:
        return [sources[row["source"]], row["rater"] or say("all_raters")]

    shares, scale = result.shares(), result.test.scale
    points = [str(point) for point in range(1, len(scale) + 1)]
    names = [", ".join(whose(row)) for row in shares]
    bars = np.array([row["shares"] for row in shares])
    halves = [
        [
            *whose(r),
            f"{'<' if r['side'] == 'below' else '>'} {say.shown(r['median'])}",
            *r["shares"],
            r["n"],
        ]
        for r in result.by_confidence()
    ]
    return [
        Table(
            "shares",
            say("shares"),
            [*say.each("source rater"), *points, say("positive"), "n"],
            [[*whose(r), *r["shares"], r["positive"], r["n"]] for r in shares],
            say("shares_note"),
            digits=2,
        ),
        Plot("ratings", say("ratings_plot"), partial(plots.likert, say, names, bars, scale.labels)),
        Table(
            "confidence",
            say("by_confidence"),
            [*say.each("source rater confidence"), *points, "n"],
            halves,
            say("by_confidence_note"),
            digits=2,
        ),
    ]


def _tests(result: BlindAnalysis, say: Phrasebook, sources: dict[str, str]) -> list[Table]:
    everyone = say("all_raters")
    correlations = [
        [sources[r["source"]], r["rater"] or everyone, r["n"], r["spearman"], PValue(r["p"])]
        for r in result.correlations()
    ]
    comparisons = [
        [
            *(sources[r["first"]], sources[r["second"]], r["rater"] or everyone),
            *(r["n_first"], r["n_second"], r["superiority"], PValue(r["p_holm"])),
        ]
        for r in result.comparisons()
    ]
    return [
        Table(
            "correlations",
            say("correlations"),
            [*say.each("source rater"), "n", *say.each("spearman p")],
            correlations,
            say("median_note"),
            digits=2,
        ),
        Table(
            "comparisons",
            say("between_sources"),
            say.each("first second rater n_first n_second superiority p"),
            comparisons,
            " ".join(say.each("between_sources_note median_note")),
            digits=2,
        ),
        Table(
            "agreement",
            say("between_raters"),
            [*say.each("rater other_rater"), "n", *say.each("same_rating kappa spearman")],
            [list(row.values()) for row in result.agreement()],
            say("between_raters_note"),
            digits=2,
        ),
    ]
