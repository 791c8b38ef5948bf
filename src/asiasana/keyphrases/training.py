"""Learn from documents with keyphrases. Using a model needs nothing from here."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.keyphrases.features import Clues, Tallies, describe
from asiasana.keyphrases.grammar import Grammar
from asiasana.keyphrases.phrases import Phrases, TaggedText, hashes_of, mixed
from asiasana.keyphrases.sampling import sample_within
from asiasana.plumbing.parallel import worker_count
from asiasana.plumbing.progress import progress
from asiasana.ranking.stage import Stage, Supervision
from asiasana.training.examples import text_hash
from asiasana.training.folds import folds_of
from asiasana.training.stages import fit_stages

TRAINING_CHARACTERS = 6_000_000
_FOLDS = 6

log = logging.getLogger(__name__)


class Learned(NamedTuple):
    tallies: Tallies
    stages: list[Stage]
    info: dict[str, Any]
    texts: np.ndarray  # hashes


def learn(
    documents: Iterable[Document], grammar: Grammar, method: str, seed: int, jobs: int | None
) -> Learned:
    sample = _usable(sample_within(documents, TRAINING_CHARACTERS, seed))
    phrases = Phrases.of(TaggedText.of([document.text for document in sample], grammar), method)
    right, gold = _marked(phrases, sample)
    clues, everything = Clues.of(phrases, method), np.ones(len(sample), bool)
    texts = np.array(list(map(text_hash, sample)), np.uint64)
    folds = folds_of(texts, _FOLDS, seed)
    owners = folds[phrases.documents]
    if not right[owners != 0].any():
        raise InputError(
            "too few of the documents' keyphrases occur in their texts",
            remedy="Check --language, and give more documents.",
        )

    # A candidate is described by tallies that never saw its document.
    candidates = describe(phrases, clues, Tallies.count(phrases, clues, right, folds != 0))
    for fold in progress(range(1, _FOLDS), "Learning", unit="fold"):
        others, own = Tallies.count(phrases, clues, right, folds != fold), owners == fold
        candidates.values[:, own] = describe(phrases, clues, others).values[:, own]

    features = dict.fromkeys(candidates.names, False)
    supervision = Supervision(candidates.keys[right], features, method, seed)
    stages, info = fit_stages(candidates, None, supervision, texts, gold, worker_count(jobs))
    info["features"] = list(stages[0].uses)
    info["training"] = {"documents": len(sample), "subjects": int(gold.sum()), **info["training"]}
    return Learned(Tallies.count(phrases, clues, right, everything), stages, info, np.unique(texts))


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
