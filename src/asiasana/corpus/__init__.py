"""Documents, and the reading of them from an organisation's files."""

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.reading import read_corpus

__all__ = ["Document", "Subject", "read_corpus"]
