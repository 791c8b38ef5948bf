"""Fit each method's ranker to cross-fitted candidates."""

import numpy as np

from asiasana.ranking.bagging import bag_trees
from asiasana.ranking.bayes import naive_bayes
from asiasana.ranking.boosting import boost_trees
from asiasana.ranking.forest import Forest
from asiasana.ranking.ranker import Context, Ranker, estimate, shortlist
from asiasana.signals.associative import SIGNALS
from asiasana.signals.candidates import BACKGROUND
from asiasana.signals.features import Features
from asiasana.training.settings import Settings

_SCREENING = {
    *(
        "match",
        "strength_ratio",
        "early",
        "title",
        "nested",
        "coverage",
        "label_rarity",
        "word_rarity",
        "verbatim",
    ),
    *("tfidf", "keyphraseness", "subject_share", "promise", "promise_rank", "support", "words"),
}
_PRIOR_SUBJECTS = 800  # the shipped ranker counts for as much as this many right candidates


def fit_ranker(
    candidates: Features,
    right: np.ndarray,
    context: Context,
    settings: Settings,
    prior: Ranker | None,
    jobs: int,
) -> Ranker:
    if settings.method == "maui":
        table = _table(candidates, settings)
        return Ranker(
            bag_trees(*table, right, pruning=settings.pruning, seed=settings.seed, jobs=jobs)
        )
    if settings.method == "kea++":
        return Ranker(naive_bayes(*_table(candidates, settings), right))
    hits = int(right.sum())
    trust = _PRIOR_SUBJECTS / (_PRIOR_SUBJECTS + hits)
    if prior is not None and trust < 0.15:
        prior = None  # not worth the time that its trees take

    def boost(table: Features, right: np.ndarray, known: Forest | None, **shape: int) -> Forest:
        forest = boost_trees(*_table(table, settings), right, seed=settings.seed, **shape)
        return Forest.mixed([(1 - trust, forest), (trust, known)]) if known else forest

    screened = [at for at, name in enumerate(candidates.names) if _screens(name)]
    names = tuple(candidates.names[at] for at in screened)
    rough = Features(candidates.keys, names, candidates.values[screened])
    screen = boost(rough, right, prior and prior.screen, trees=32, leaves=16, rate=0.2)
    kept, finalists = shortlist(candidates, estimate(screen, candidates), context)
    trees = int(np.clip(1.6 * np.sqrt(hits), 50, 250))
    forest = boost(
        finalists, right[kept], prior and prior.forest, trees=trees, leaves=16, rate=0.06
    )
    return Ranker(forest, screen)


def _screens(feature: str) -> bool:
    own = feature.removeprefix(BACKGROUND)
    return own in _SCREENING or own.partition("_")[0] in {kind.name for kind in SIGNALS}


def _table(candidates: Features, settings: Settings) -> tuple[list[str], np.ndarray]:
    used = [at for at, name in enumerate(candidates.names) if settings.uses(name)]
    return [candidates.names[at] for at in used], candidates.values[used]
