"""Plain text, kept exactly, because mentions are offsets into it."""

from collections.abc import Iterator

from asiasana import files
from asiasana.corpus.document import Document
from asiasana.corpus.readers import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(files.read_text(source.path), source.name)
