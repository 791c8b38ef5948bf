"""Why a document under review has the suggestions that it has."""

from asiasana.indexer import Indexer
from asiasana.ranking.memory import Memory
from asiasana.review.collection import Collection
from asiasana.review.database import ConflictError
from asiasana.review.entries import Entry
from asiasana.training.examples import text_hash


class WithheldError(ConflictError):
    """The answer could tell one reviewer what another chose."""


def explainer(
    collection: Collection, entry: Entry, stored: Indexer, reviewer: str | None
) -> Indexer:
    """The indexer that made the list, or if its model has been replaced, the present model."""
    recollection = collection.recollection(entry.number)
    if recollection and recollection.fits(stored):
        return recollection.restored(stored)
    if not entry.review_of(reviewer or "").finished_at and _may_know_a_review(stored, entry):
        raise WithheldError(
            "the model may have learned from another's review of this document",
            remedy="Finish your own first.",
        )
    return stored


def _may_know_a_review(indexer: Indexer, entry: Entry) -> bool:
    times = [review.finished_at for review in entry.reviews.values() if review.finished_at]
    memory, trained = indexer.model.stage(Memory), indexer.info.get("trained") or ""
    remembered = memory is not None and text_hash(entry.document) in memory.reviewed.texts
    # Training is timed in whole seconds.
    return bool(times) and (remembered or trained >= min(times).partition(".")[0])
