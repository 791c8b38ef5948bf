"""Documents that a model has learned from, on which it would score far too well."""

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from asiasana.corpus.document import Document

if TYPE_CHECKING:
    from asiasana.indexer import Indexer

log = logging.getLogger(__name__)

T = TypeVar("T")
_NONE = np.zeros(0, np.uint64)


def learned_texts(indexer: "Indexer") -> np.ndarray:
    """The digests of the texts that it was trained on, and of those in its review memory."""
    from asiasana.ranking.memory import Memory

    if indexer.vocabulary is None:  # a keyphrase model has neither stages nor reviews
        return indexer.arrays.get("texts", _NONE)
    memory = indexer.model.stage(Memory)
    return np.concatenate([indexer.model.texts, memory.arrays["texts"] if memory else _NONE])


class Overlap:
    """Keeps the models' training documents out of a corpus, and counts them."""

    def __init__(self, models: "Iterable[Indexer]") -> None:
        self._texts = {text for model in models for text in learned_texts(model).tolist()}
        self.seen = 0
        self.whole = False  # nothing else was there, so they were let through

    def apart(self, items: Iterable[tuple[Document, T]]) -> Iterator[tuple[Document, T]]:
        """The items whose documents no model has seen, or all if there is none such."""
        from asiasana.training.examples import text_hash

        known: list[tuple[Document, T]] = []
        blank: list[tuple[Document, T]] = []
        new = 0
        for item in items:
            if self._texts and text_hash(item[0]) in self._texts:
                self.seen += 1
                known += [] if new else [item]
            elif self._texts and not new and not _has_words(item[0]):
                blank.append(item)  # training passes over these, so they prove no new corpus
            else:
                yield from (*blank, item)
                new, known, blank = new + len(blank) + 1, [], []
        self.whole = bool(known)
        yield from known or blank
        if self.whole:
            log.warning(
                "All %d documents were used in training, so the result flatters the model. "
                "Use other documents, or crossvalidate.",
                self.seen,
            )
        elif self.seen:
            log.warning(
                "Left out %d of %d documents, which were used in training.",
                *(self.seen, self.seen + new),
            )

    @property
    def facts(self) -> dict[str, Any]:
        return {"seen_in_training": self.seen, "on_training_data": self.whole}


def _has_words(document: Document) -> bool:
    return any(map(str.isalnum, document.text + document.metadata.get("title", "")))
