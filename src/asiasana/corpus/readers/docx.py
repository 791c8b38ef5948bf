"""Word's body, tables, text boxes and notes; not its headers, comments or deleted text."""

from collections.abc import Iterator

from asiasana.corpus.document import Document
from asiasana.corpus.markup import PARAGRAPH
from asiasana.corpus.readers import office
from asiasana.corpus.readers.source import Source

_PARTS = ["word/document*.xml", "word/footnotes.xml", "word/endnotes.xml"]
_BREAKS = {"p": PARAGRAPH, "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
# "Fallback" repeats a text box for older programs; the last five place pictures.
_SKIPPED = {
    *("pPr", "rPr", "del", "moveFrom", "instrText", "fldData", "Fallback"),
    *("positionH", "positionV", "sizeRelH", "sizeRelV", "binData"),
}


def read(source: Source) -> Iterator[Document]:
    yield Document(office.read_parts(source, "a DOCX file", _PARTS, _BREAKS, _SKIPPED), source.name)
