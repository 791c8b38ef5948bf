"""The report of a blind test."""

from functools import partial

import numpy as np

from asiasana.evaluation.blind import BlindAnalysis
from asiasana.evaluation.reports import plots
from asiasana.evaluation.reports.page import Plot, PValue, Report, Table

_MEDIAN = "A row for all raters takes each subject's median rating."


def blind_report(result: BlindAnalysis) -> Report:
    test, shares = result.test, result.shares()
    points = [str(point) for point in range(1, len(test.scale) + 1)]
    shared = sum(len(entry.sources) > 1 for entry in test.entries.values())
    setup = {
        "statement": test.statement,
        "scale": test.scale.choices,
        "documents": len(test.texts),
        "subjects": f"{len(test.entries)}, of which {shared} came from more than one source",
        "raters": result.raters,
        "blank_ratings": int(np.isnan(result.ratings).sum()),
        "Krippendorff's_alpha": result.alpha if len(result.raters) > 1 else None,
    }
    names = [f"{row['source']}, {row['rater'] or 'mean'}" for row in shares]
    bars = np.array([row["shares"] for row in shares])
    parts: list[Table | Plot] = [
        Table(
            "shares",
            "Share of each rating, by source and rater",
            ["Source", "Rater", *points, "Positive", "n"],
            [
                [r["source"], r["rater"] or "mean", *r["shares"], r["positive"], r["n"]]
                for r in shares
            ],
            "A subject that several sources gave counts for each. "
            "Positive ratings are those above the middle of the scale.",
            digits=2,
        ),
        Plot(
            "ratings",
            "The ratings by source and rater, parted at the middle of the scale.",
            partial(plots.likert, names, bars, test.scale.labels),
            1.1 + 0.3 * len(names),
        ),
        Table(
            "confidence",
            "Ratings below and above the model's median confidence",
            ["Source", "Rater", "Confidence", *points, "n"],
            [
                [
                    r["source"],
                    r["rater"],
                    f"{'<' if r['side'] == 'below' else '>'} {r['median']:.3f}",
                    *r["shares"],
                    r["n"],
                ]
                for r in result.by_confidence()
            ],
            "Subjects exactly at the median are in neither half.",
            digits=2,
        ),
        Table(
            "correlations",
            "Rank correlation of confidence and rating",
            ["Source", "Rater", "n", "Spearman's ρ", "p"],
            [
                [r["source"], r["rater"] or "all", r["n"], r["spearman"], PValue(r["p"])]
                for r in result.correlations()
            ],
            _MEDIAN,
            digits=2,
        ),
        Table(
            "comparisons",
            "Differences between sources (Mann–Whitney U test)",
            ["First", "Second", "Rater", "n first", "n second", "P(first rated higher)", "p"],
            [
                [
                    r["first"],
                    r["second"],
                    r["rater"] or "all",
                    r["n_first"],
                    r["n_second"],
                    r["superiority"],
                    PValue(r["p"]),
                ]
                for r in result.comparisons()
            ],
            f"Subjects that both gave are left out. Ties count half, so 0.5 is no "
            f"difference. {_MEDIAN}",
            digits=2,
        ),
        Table(
            "agreement",
            "Agreement between raters",
            ["Rater", "Other rater", "n", "Same rating", "Weighted κ", "Spearman's ρ"],
            [list(row.values()) for row in result.agreement()],
            "Cohen's κ has quadratic weights.",
            digits=2,
        ),
        Table.of_records("ratings", result.per_rating()),
    ]
    return Report("Blind test", setup, parts)
