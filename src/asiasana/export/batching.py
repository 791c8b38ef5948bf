"""Batches of about equal work, however long the documents are."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from asiasana.corpus.document import Document
from asiasana.export.format import Result

T = TypeVar("T", Document, Result)

# Some 100 abstracts or 400 titles: enough for array operations to pay, little to hold.
BATCH_CHARACTERS = 150_000
# What a document costs before its first character.
_DOCUMENT_CHARACTERS = 300


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len((item if isinstance(item, Document) else item[0]).text) + _DOCUMENT_CHARACTERS
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
