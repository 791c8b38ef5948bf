"""Word's body, tables, text boxes and notes; not its headers, comments or deleted text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.markup import PARAGRAPH, attribute, raise_digits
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
    text = office.read_parts(source, "a DOCX file", _PARTS, _BREAKS, _SKIPPED, _prepare)
    yield Document(text, source.name)


def _prepare(root: Any) -> None:
    raised = (e for e in root.iter("{*}vertAlign") if attribute(e, "val") == "superscript")
    raise_digits(run for mark in raised for run in islice(mark.iterancestors("{*}r"), 1))
