"""OpenDocument text, without comments or deleted text."""

from collections.abc import Iterator

from asiasana.corpus.document import Document
from asiasana.corpus.markup import PARAGRAPH
from asiasana.corpus.readers import office
from asiasana.corpus.readers.source import Source

_BREAKS = {"p": PARAGRAPH, "h": PARAGRAPH, "line-break": "\n", "tab": " ", "s": " "}
_SKIPPED = {"annotation", "tracked-changes", "note-citation", "automatic-styles", "binary-data"}


def read(source: Source) -> Iterator[Document]:
    text = office.read_parts(source, "an ODT file", ["content.xml"], _BREAKS, _SKIPPED)
    yield Document(text, source.name)
