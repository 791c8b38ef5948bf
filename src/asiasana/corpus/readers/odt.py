"""OpenDocument text, without comments or deleted text."""

import re
from collections.abc import Iterator
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.markup import PARAGRAPH, attribute, local_name, raise_digits
from asiasana.corpus.readers import office
from asiasana.corpus.readers.source import Source

_BREAKS = {"p": PARAGRAPH, "h": PARAGRAPH, "line-break": "\n", "tab": " ", "s": " "}
_SKIPPED = {"annotation", "tracked-changes", "note-citation", "automatic-styles", "binary-data"}
_ABOVE = re.compile("super|[1-9]")  # a position may also be a percentage


def read(source: Source) -> Iterator[Document]:
    text = office.read_parts(source, "an ODT file", ["content.xml"], _BREAKS, _SKIPPED, _prepare)
    yield Document(text, source.name)


def _prepare(root: Any) -> None:
    raised = {
        attribute(properties.getparent(), "name")
        for properties in root.iterfind(".//{*}text-properties")
        if _ABOVE.match(attribute(properties, "text-position"))
    }
    raise_digits(span for span in root.iter("{*}span") if attribute(span, "style-name") in raised)
    # A note stands in the middle of its sentence, and is read after the text.
    for note in root.findall(".//{*}note-body"):
        if not any(local_name(outer) in _SKIPPED for outer in note.iterancestors()):
            root.append(note)
