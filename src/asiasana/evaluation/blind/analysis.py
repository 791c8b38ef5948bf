"""What the ratings of a blind test show."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from asiasana.errors import InputError
from asiasana.evaluation.blind import rank_tests
from asiasana.evaluation.blind.creation import SETUP
from asiasana.evaluation.blind.folder import HUMAN, BlindTest
from asiasana.evaluation.blind.sheets import collect_ratings
from asiasana.evaluation.results import Row
from asiasana.evaluation.statistics import holm
from asiasana.plumbing.files import read_text

log = logging.getLogger(__name__)


def analyse(
    test: BlindTest | str | Path, sheets: Iterable[str | Path] = (), *, complete: bool = False
) -> "BlindAnalysis":
    """Read the returned sheets (files or folders; by default the test's own) and stored ratings.

    With `complete`, only subjects that every rater rated count.
    """
    test = test if isinstance(test, BlindTest) else BlindTest.open(test)
    given = collect_ratings(test, [sheets] if isinstance(sheets, str | Path) else list(sheets))
    ratings = np.array(
        [[own.get(n, np.nan) for n in test.entries] for own in given.values()], float
    )
    written = dict(zip(given, map(len, given.values()), strict=True))
    if complete and given:
        ratings[:, np.isnan(ratings).any(axis=0)] = np.nan
    if np.isnan(ratings).all():
        raise InputError(
            "no subject has been rated" + (" by every rater" if given else ""),
            path=test.folder,
            remedy="Name the sheets that the raters returned.",
        )
    if silent := [rater for rater in test.raters if rater not in given]:
        log.warning("No ratings from %s.", ", ".join(silent))
    if unlisted := [rater for rater in given if rater not in test.raters]:
        log.warning("Counted as further raters: %s.", ", ".join(unlisted))
    return BlindAnalysis(test, list(given), ratings, written, _setup(test))


def _setup(test: BlindTest) -> dict[str, Any]:
    """The key is all that an analysis needs, so a test that lacks this only names less."""
    path = test.folder / SETUP
    try:
        return dict(json.loads(read_text(path))) if path.exists() else {}
    except (TypeError, ValueError) as error:
        raise InputError("this is damaged", path=path, remedy="Restore or delete it.") from error


@dataclass(frozen=True)
class BlindAnalysis:
    """`ratings` is raters × items, NaN where blank. A row whose rater is None joins all raters.

    `written` is how many ratings each rater gave, before any were set aside as incomplete.
    """

    test: BlindTest
    raters: list[str]
    ratings: np.ndarray
    written: dict[str, int]
    setup: dict[str, Any] = field(default_factory=dict)

    def per_rater(self) -> list[Row]:
        """What became of each rater's items, also of one who rated none."""
        counted = dict(zip(self.raters, (~np.isnan(self.ratings)).sum(1).tolist(), strict=True))
        return [
            {"rater": rater, "counted": counted.get(rater, 0)}
            | {"discarded": self.written.get(rater, 0) - counted.get(rater, 0)}
            | {"blank": len(self.test.entries) - self.written.get(rater, 0)}
            for rater in dict.fromkeys([*self.test.raters, *self.raters])
        ]

    def shares(self) -> list[Row]:
        """The share of each rating, by source and rater. A shared subject counts for each.

        The row of all raters pools their ratings, so that each weighs as much as they rated.
        """
        rows = []
        for source in self.test.sources:
            own: list[Row] = [
                {"source": source, "rater": rater} | self._distribution(ratings[self._from(source)])
                for rater, ratings in zip(self.raters, self.ratings, strict=True)
            ]
            rows += [row for row in own if row["n"]]
            if len(own) > 1 and any(row["n"] for row in own):
                pooled = self._distribution(self.ratings[:, self._from(source)].ravel())
                rows.append({"source": source, "rater": None} | pooled)
        return rows

    def by_confidence(self) -> list[Row]:
        """Ratings strictly below and strictly above the median score of each model's subjects."""
        rows = []
        for source, scores in self._scores().items():
            median = float(np.nanmedian(scores))
            for rater, ratings in zip(self.raters, self.ratings, strict=True):
                for side, chosen in (("below", scores < median), ("above", scores > median)):
                    about = {"source": source, "rater": rater, "side": side, "median": median}
                    rows.append(about | self._distribution(ratings[chosen]))
        return [row for row in rows if row["n"]]

    def correlations(self) -> list[Row]:
        """Spearman's correlation of a model's score with the rating."""
        rows = []
        for source, scores in self._scores().items():
            for rater, ratings in self._views():
                rho, p = rank_tests.spearman(scores, ratings)
                n = len(rank_tests.both(scores, ratings)[0])
                rows.append({"source": source, "rater": rater, "n": n, "spearman": rho, "p": p})
        return rows

    def comparisons(self) -> list[Row]:
        """Mann–Whitney tests between sources, on the subjects that only one of the two gave."""
        rows: list[Row] = []
        for first, second in combinations(self.test.sources, 2):
            for rater, ratings in self._views():
                differs = (self._from(first) != self._from(second)) & ~np.isnan(ratings)
                a, b = ratings[differs & self._from(first)], ratings[differs & self._from(second)]
                superiority, p = rank_tests.mann_whitney(a, b)
                rows.append(
                    {"first": first, "second": second, "rater": rater}
                    | {"n_first": len(a), "n_second": len(b), "superiority": superiority}
                    | {"p": p, "p_holm": p}
                )
        for rater, _ in self._views():
            tested = [row for row in rows if row["rater"] == rater and not np.isnan(row["p"])]
            for row, p in zip(tested, holm([row["p"] for row in tested]).tolist(), strict=True):
                row["p_holm"] = p
        return rows

    def agreement(self) -> list[Row]:
        """Each pair of raters, on the subjects that both rated."""
        rows = []
        for (first, a), (second, b) in combinations(zip(self.raters, self.ratings, strict=True), 2):
            a, b = rank_tests.both(a, b)
            if len(a):
                rows.append(
                    {"first": first, "second": second, "n": len(a), "same": float(np.mean(a == b))}
                    | {
                        "kappa": rank_tests.weighted_kappa(a, b),
                        "spearman": rank_tests.spearman(a, b)[0],
                    }
                )
        return rows

    @property
    def alpha(self) -> float:
        """Krippendorff's ordinal alpha over all raters."""
        return rank_tests.krippendorff_alpha(self.ratings, len(self.test.scale))

    def per_rating(self) -> list[Row]:
        """A row for each rating and source, with the key's facts."""
        return [
            {
                "rater": rater,
                "item": entry.number,
                "document_id": self.test.texts[entry.document].document_id,
            }
            | {"uri": entry.uri, "subject": entry.subject, "source": source, "score": score}
            | {"rating": int(rating)}
            for rater, ratings in zip(self.raters, self.ratings, strict=True)
            for entry, rating in zip(self.test.entries.values(), ratings, strict=True)
            for source, score in entry.sources.items()
            if not np.isnan(rating)
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "setup": self.setup,
            "raters": self.raters,
            "per_rater": self.per_rater(),
            "scale": self.test.scale.labels,
            "items": len(self.test.entries),
            "shares": self.shares(),
            "by_confidence": self.by_confidence(),
            "correlations": self.correlations(),
            "comparisons": self.comparisons(),
            "agreement": self.agreement(),
            "alpha": self.alpha,
        }

    def _from(self, source: str) -> np.ndarray:
        return np.array([source in entry.sources for entry in self.test.entries.values()])

    def _scores(self) -> dict[str, np.ndarray]:
        """Each model's score for those of its subjects that somebody rated."""
        scores = {}
        for source in self.test.sources:
            column = np.array([e.sources.get(source) for e in self.test.entries.values()], float)
            column[np.isnan(self.ratings).all(axis=0)] = np.nan
            if source != HUMAN and not np.isnan(column).all():
                scores[source] = column
        return scores

    def _views(self) -> list[tuple[str | None, np.ndarray]]:
        """Each rater's ratings, and then each subject's median rating."""
        views: list[tuple[str | None, np.ndarray]] = [*zip(self.raters, self.ratings, strict=True)]
        if len(views) > 1:
            medians = np.ma.median(np.ma.masked_invalid(self.ratings), axis=0)
            views.append((None, medians.filled(np.nan)))
        return views

    def _distribution(self, ratings: np.ndarray) -> Row:
        points = len(self.test.scale)
        counts = (ratings[:, None] == np.arange(1, points + 1)).sum(axis=0)
        shares = counts / max(counts.sum(), 1)
        positive = float(shares[(points + 1) // 2 :].sum())
        return {"n": int(counts.sum()), "shares": shares.tolist(), "positive": positive}
