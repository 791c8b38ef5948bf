"""Give an indexer a memory of reviews."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from asiasana.corpus.document import Document
from asiasana.indexer import Indexer
from asiasana.ranking.memory import Memory, Reviewed
from asiasana.ranking.registry import STAGES
from asiasana.signals.sparse import indicator
from asiasana.signals.terms import document_terms
from asiasana.suggesting import batched
from asiasana.training.examples import text_hash
from asiasana.vocabulary.links import as_pairs


class Lesson(NamedTuple):
    """A document whose subjects are all that a person chose, and the URIs turned down."""

    document: Document
    rejected: Sequence[str] = ()
    finished_at: str | None = None


def learn(indexer: Indexer, lessons: Iterable[Lesson | Document]) -> Indexer:
    """A new indexer that also heeds these reviews. The given one is not changed."""
    given = (Lesson(each) if isinstance(each, Document) else each for each in lessons)
    return taught(indexer, remember(indexer, given))


def taught(indexer: Indexer, memory: Memory | None) -> Indexer:
    if memory is None:
        return indexer
    return Indexer(indexer.model.with_stage(memory), indexer.folder, indexer.wanted or None)


def remember(indexer: Indexer, lessons: Iterable[Lesson]) -> Memory | None:
    """These reviews, and those of other texts that the indexer has learned; None if no lesson."""
    if not (parts := list(_study(indexer, lessons))):
        return None
    if earlier := indexer.model.stage(Memory):
        kept = ~np.isin(earlier.reviewed.texts, np.concatenate([part.texts for part in parts]))
        parts.append(Reviewed._make(column[kept] for column in earlier.reviewed))
    *tables, texts, new = zip(*parts, strict=True)
    stacked = (vstack(column, "csr") for column in tables)
    return Memory.of(Reviewed._make([*stacked, np.concatenate(texts), np.concatenate(new)]))


def _study(indexer: Indexer, lessons: Iterable[Lesson]) -> Iterator[Reviewed]:
    vocabulary, trained = indexer.vocabulary, indexer.info.get("trained") or ""
    before = STAGES[: STAGES.index(Memory)]

    def marks(rows: list[Iterable[str | None]]) -> csr_matrix:
        pairs = {
            (row, concept)
            for row, uris in enumerate(rows)
            for uri in uris
            for concept in vocabulary.successors(uri or "")
        }
        owners, concepts = as_pairs(list(pairs)).T
        return indicator(owners, concepts, (len(rows), len(vocabulary)))

    lessons, ahead = tee(lessons)
    for documents in batched(lesson.document for lesson in ahead):
        part = list(islice(lessons, len(documents)))
        for chosen, model, batch in indexer.batches(documents):
            own, stages = (
                [part[at] for at in chosen],
                [s for s in model.stages if type(s) in before],
            )
            rows, concepts, scores = replace(model, stages=stages).trace(batch).ranking
            yield Reviewed(
                document_terms(batch),
                csr_matrix((scores, (rows, concepts)), (len(own), len(vocabulary))),
                marks([[subject.uri for subject in each.subjects] for each in batch.documents]),
                marks([lesson.rejected for lesson in own]),
                np.array(list(map(text_hash, batch.documents)), np.uint64),
                np.array([not each.finished_at or each.finished_at > trained for each in own]),
            )
