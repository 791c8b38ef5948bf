"""Batches of about equal work, however long the documents are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from asiasana.corpus.document import Document

T = TypeVar("T")

# Some 100 abstracts or 400 titles: enough for array operations to pay, little to hold.
BATCH_CHARACTERS = 150_000
# What a document costs before its first character.
_DOCUMENT_CHARACTERS = 300


def batches(
    items: Iterable[T], document_of: Callable[[T], Document], characters: int | None = None
) -> Iterator[list[T]]:
    batch: list[T] = []
    size, full = 0, characters or BATCH_CHARACTERS
    for item in items:
        batch.append(item)
        size += len(document_of(item).text) + _DOCUMENT_CHARACTERS
        if size >= full:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
