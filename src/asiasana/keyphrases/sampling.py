"""A random part of a corpus that is too large to hold."""

import logging
from collections.abc import Iterable

import numpy as np

from asiasana.corpus.document import Document
from asiasana.plumbing.progress import progress

log = logging.getLogger(__name__)


def sample_within(documents: Iterable[Document], characters: int, seed: int) -> list[Document]:
    """All the documents if they fit, in their order; else each has the same chance."""
    random, ceiling = np.random.default_rng(seed), 1.0
    kept: list[tuple[float, Document]] = []
    size = total = 0
    for document in progress(documents, "Reading", unit="doc"):
        total += 1
        if (lot := random.random()) < ceiling:
            kept.append((lot, document))
            size += _size(document)
        while size > characters and kept[2:]:
            ceiling = sorted(lot for lot, _ in kept)[len(kept) * 19 // 20]
            kept = [entry for entry in kept if entry[0] < ceiling]
            size = sum(_size(own) for _, own in kept)
    if len(kept) < total:
        log.info(f"The corpus is large: using a random {len(kept):,} of its {total:,} documents.")
    return [document for _, document in kept]


def _size(document: Document) -> int:
    return len(document.text) + 100
