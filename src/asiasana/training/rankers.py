"""Fit each method's ranker to cross-fitted candidates."""

from collections.abc import Mapping

import numpy as np

from asiasana.ranking.bagging import bag_trees
from asiasana.ranking.bayes import naive_bayes
from asiasana.ranking.boosting import boost_trees
from asiasana.ranking.forest import Forest
from asiasana.ranking.ranker import Context, Ranker, estimate, shortlist
from asiasana.signals.associative import SIGNALS
from asiasana.signals.candidates import BACKGROUND, TITLE
from asiasana.signals.features import Features
from asiasana.training.prior import read_prior
from asiasana.training.settings import TrainingSettings

# The screen sees these and the associative signals' scores.
_SCREENING = {
    *("match", "strength_ratio", "early", "title", "nested", "coverage", "label_rarity"),
    *("verbatim", "tfidf", "keyphraseness", "subject_share", "promise", "promise_rank", "support"),
}
_SCREEN_ROWS = 300_000
_PRIOR_SUBJECTS = 500  # the shipped ranker counts for as much as this many right candidates
_LEAST_TRUST = 0.2  # below this it is not worth the time that its trees take


def fit_ranker(
    candidates: Features, right: np.ndarray, context: Context, settings: TrainingSettings
) -> Ranker:
    if settings.method == "maui":
        names, rows = _table(candidates, settings)
        return Ranker(bag_trees(names, rows, right, pruning=settings.pruning, seed=settings.seed))
    if settings.method == "kea++":
        return Ranker(naive_bayes(*_table(candidates, settings), right))
    own = boost_ranker(candidates, right, context, settings)
    trust = _PRIOR_SUBJECTS / (_PRIOR_SUBJECTS + right.sum())
    # The shipped ranker uses every feature, so it would undo a choice to go without some.
    if trust < _LEAST_TRUST or settings.without:
        return own
    prior, _ = read_prior("trained")
    return Ranker.mixed([(1 - trust, own), (trust, prior)])


def boost_ranker(
    candidates: Features,
    right: np.ndarray,
    context: Context,
    settings: TrainingSettings,
    directions: Mapping[str, int] | None = None,
    brevity: float = 1,
) -> Ranker:
    """A `brevity` of 2 takes half as many steps, twice as long."""

    def boost(table: Features, right: np.ndarray, trees: float, leaves: int, rate: float) -> Forest:
        return boost_trees(
            *_table(table, settings),
            right,
            trees=round(trees / brevity),
            leaves=leaves,
            rate=rate * brevity,
            seed=settings.seed,
            directions=directions,
        )

    step = -(-len(right) // _SCREEN_ROWS)
    rough = candidates.only([name for name in candidates.names if _screens(name)])
    screen = boost(rough.take(np.arange(0, len(right), step)), right[::step], 40, 16, 0.15)
    kept, finalists = shortlist(candidates, estimate(screen, rough), context)
    trees = np.clip(2.4 * np.sqrt(right.sum()), 60, 300)
    leaves = 32 if len(kept) > 200_000 else 16
    return Ranker(boost(finalists, right[kept], trees, leaves, 0.055), screen)


def _screens(feature: str) -> bool:
    own = feature.removeprefix(BACKGROUND).removeprefix(TITLE)
    return own in _SCREENING or own.partition("_")[0] in {kind.name for kind in SIGNALS}


def _table(candidates: Features, settings: TrainingSettings) -> tuple[tuple[str, ...], np.ndarray]:
    _, names, values = candidates.only([name for name in candidates.names if settings.uses(name)])
    return names, values
