"""Plain text, kept exactly, because mentions are offsets into it."""

from collections.abc import Iterator

from asiasana.corpus.document import Document
from asiasana.corpus.readers.source import Source
from asiasana.plumbing import files


def read(source: Source) -> Iterator[Document]:
    yield Document(files.read_text(source.path), source.name)
