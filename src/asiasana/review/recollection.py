"""What earlier reviews did to one document's scores, kept so that it can be done again.

The memory of reviews moves on, and comes to hold the document's own. A list is explained by
the model and this, so the reasons are those of its scores and owe nothing to any later review.
"""

from typing import NamedTuple

import numpy as np

from asiasana.corpus.document import Document
from asiasana.indexer import Indexer
from asiasana.ranking.memory import Memory
from asiasana.ranking.stage import Step, Trace
from asiasana.review.learning import taught
from asiasana.signals.observed import Observe

_CANDIDATE = np.dtype([("concept", "<i4"), ("score", "<f8")])


class Recollection(NamedTuple):
    """`candidates` are as the memory left them; None if there was no memory."""

    model: str  # its checksum
    candidates: bytes | None

    @classmethod
    def of(cls, indexer: Indexer, document: Document) -> "Recollection":
        packed = None
        if memory := indexer.model.stage(Memory):
            for _, model, batch in indexer.batches([document]):
                step = dict(model.trace(batch).steps)[memory]
                packed = np.rec.fromarrays([step.keys, step.scores], _CANDIDATE).tobytes()
        return cls(indexer.info.get("checksum", ""), packed)

    def fits(self, indexer: Indexer) -> bool:
        return self.model == indexer.info.get("checksum", "")

    def restored(self, indexer: Indexer) -> Indexer:
        """The indexer as it was, good for this document alone."""
        if self.candidates is None:
            return indexer
        return taught(indexer, _Replay({"candidates": np.frombuffer(self.candidates, _CANDIDATE)}))


class _Replay(Memory):
    def __len__(self) -> int:
        return 1

    def observers(self) -> dict[str, Observe]:
        return {}

    def apply(self, trace: Trace) -> Step:
        candidates = self.arrays["candidates"]
        return Step(candidates["concept"].astype(np.int64), candidates["score"].copy())
