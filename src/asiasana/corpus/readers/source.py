"""A module for each format, imported when the format is met.

Each has `read(source) -> Iterator[Document]`. It hands a fault of one record to
`source.on_error` and goes on, and raises when the rest of the file cannot be read.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.errors import AsiasanaError, InputError, LimitError

# A file that is one document, and may have its subjects in a file beside it.
DOCUMENTS = {
    ".txt": "plain",
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
    ".docx": "docx",
    ".doc": "doc",
    ".odt": "odt",
}
# A file of records.
RECORDS = {
    ".tsv": "tsv",
    ".csv": "table",
    ".xlsx": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    **dict.fromkeys((".mrc", ".marc", ".iso2709"), "iso2709"),
    **dict.fromkeys((".xml", ".marcxml"), "xml"),
    **dict.fromkeys((".ttl", ".nt", ".nq", ".trig", ".rdf", ".jsonld"), "rdf"),
}
READERS = DOCUMENTS | RECORDS


@dataclass(frozen=True)
class Source:
    """A file to read, and how."""

    path: Path
    name: str  # the id of a document file; the stem of the ids of records that have none
    ending: str
    on_error: Callable[[AsiasanaError], None]
    columns: Mapping[str, list[str]]
    mapping: Path | None = None

    def id_at(self, place: int) -> str:
        return f"{self.name}:{place}"

    def error(self, problem: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(problem, path=self.path, line=line, remedy=remedy)

    def locked(self) -> InputError:
        return self.error("this file is locked with a password", "Save a copy without one.")

    def no_text(self) -> InputError:
        return self.error("this document has no text", "If it holds scans, recognise their text.")

    def too_long(self, what: str = "the text") -> LimitError:
        problem = f"{what} is longer than the limit of {MAX_CHARACTERS:,} characters"
        return LimitError(problem, path=self.path, remedy="Split it.")


def read_source(source: Source) -> Iterator[Document]:
    """The documents of one file. A file with an unknown ending is tried as plain text."""
    reader = import_module(f"asiasana.corpus.readers.{READERS.get(source.ending, 'plain')}")
    for document in reader.read(source):
        if len(document.text) > MAX_CHARACTERS:
            source.on_error(source.too_long(f"the text of {document.id}"))
        else:
            yield document
