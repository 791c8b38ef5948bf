"""Learn from documents with keyphrases. Using a model needs nothing from here."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.keyphrases.features import Clues, Tallies, describe
from asiasana.keyphrases.grammar import Grammar
from asiasana.keyphrases.phrases import Phrases, TaggedText, hashes_of, mixed
from asiasana.keyphrases.sampling import sample_within
from asiasana.plumbing.parallel import worker_count
from asiasana.plumbing.progress import progress
from asiasana.ranking.bayes import naive_bayes
from asiasana.ranking.boosting import boost_trees
from asiasana.ranking.forest import Forest
from asiasana.ranking.ranker import Calibration, estimate
from asiasana.signals.features import Features
from asiasana.training.calibration import calibrate, choose_cut
from asiasana.training.examples import text_hash
from asiasana.training.folds import folds_of

TRAINING_CHARACTERS = 6_000_000
_FOLDS = 6

log = logging.getLogger(__name__)


class Learned(NamedTuple):
    tallies: Tallies
    forest: Forest
    info: dict[str, Any]


def learn(
    documents: Iterable[Document], grammar: Grammar, method: str, seed: int, jobs: int | None
) -> Learned:
    sample = _usable(sample_within(documents, TRAINING_CHARACTERS, seed))
    phrases = Phrases.of(TaggedText.of([document.text for document in sample], grammar), method)
    right, gold = _marked(phrases, sample)
    clues, everything = Clues.of(phrases, method), np.ones(len(sample), bool)
    folds = folds_of(np.array(list(map(text_hash, sample)), np.uint64), _FOLDS, seed)
    owners = folds[phrases.documents]
    held = owners == 0
    if not right[~held].any():
        raise InputError(
            "too few of the documents' keyphrases occur in their texts",
            remedy="Check --language, and give more documents.",
        )

    # A candidate is described by tallies that never saw its document.
    candidates = describe(phrases, clues, Tallies.count(phrases, clues, right, folds != 0))
    for fold in progress(range(1, _FOLDS), "Learning", unit="fold"):
        others, own = Tallies.count(phrases, clues, right, folds != fold), owners == fold
        candidates.values[:, own] = describe(phrases, clues, others).values[:, own]

    with threadpool_limits(worker_count(jobs)):
        trial = _fit(candidates.take(np.flatnonzero(~held)), right[~held], method, seed)
        forest = _fit(candidates, right, method, seed)
    tried = phrases.documents[held], estimate(trial, candidates.take(np.flatnonzero(held)))
    calibration = calibrate(*tried, right[held]) if held.any() else Calibration()
    counted = gold * (folds == 0)
    (limit, threshold), figures = choose_cut(tried[0], calibration(tried[1]), right[held], counted)
    info = {
        "features": list(forest.names),
        "calibration": calibration._asdict(),
        "cut": {"limit": limit, "threshold": threshold},
        "training": {
            "documents": len(sample),
            "subjects": int(gold.sum()),
            "held_out": {
                "documents": int(np.count_nonzero(counted)),
                **figures,
                "recall_ceiling": round(float(right[held].sum() / counted.sum()), 4),
            },
        },
    }
    return Learned(Tallies.count(phrases, clues, right, everything), forest, info)


def _fit(candidates: Features, right: np.ndarray, method: str, seed: int) -> Forest:
    if method == "kea":
        return naive_bayes(candidates.names, candidates.values, right)
    trees = int(np.clip(3 * np.sqrt(right.sum()), 50, 300))
    shape: dict[str, Any] = {"trees": trees, "leaves": 16, "rate": 0.06, "seed": seed}
    return boost_trees(candidates.names, candidates.values, right, **shape)


def _usable(documents: list[Document]) -> list[Document]:
    kept = [d for d in documents if d.text.strip() and any(s.label for s in d.subjects)]
    if len(set(map(text_hash, kept))) < 2:
        raise InputError(
            f"only {len(kept)} of the {len(documents)} documents have both text and keyphrases, "
            "and training needs 2 different ones",
            remedy="Give the subjects as labels rather than URIs.",
        )
    if len(kept) < len(documents):
        log.warning(
            f"Left out {len(documents) - len(kept):,} documents without text or keyphrases."
        )
    return kept


def _marked(phrases: Phrases, documents: list[Document]) -> tuple[np.ndarray, np.ndarray]:
    """Which candidates are keyphrases, and how many different ones each document has."""
    given = [(at, s.label) for at, own in enumerate(documents) for s in own.subjects if s.label]
    owners, labels = zip(*given, strict=True)
    keys = mixed(hashes_of(labels, phrases.text.grammar), np.array(owners))
    keys, firsts = np.unique(keys, return_index=True)
    gold = np.bincount(np.array(owners)[firsts], minlength=len(documents))
    return np.isin(mixed(phrases.hashes, phrases.documents), keys), gold
