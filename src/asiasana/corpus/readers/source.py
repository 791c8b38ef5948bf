"""A module for each format, imported when the format is met.

Each has `read(source) -> Iterator[Document]`. It hands a fault of one record to
`source.on_error` and goes on, and raises when the rest of the file cannot be read. A record with
no id of its own gets one afterwards.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from asiasana.corpus.document import MAX_CHARACTERS, Document
from asiasana.corpus.fields import role_of
from asiasana.errors import AsiasanaError, InputError, LimitError
from asiasana.plumbing import files, workbooks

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
    **dict.fromkeys((".csv", *workbooks.ENDINGS), "table"),
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    **dict.fromkeys((".mrc", ".marc", ".iso2709"), "iso2709"),
    **dict.fromkeys((".xml", ".marcxml"), "xml"),
    **dict.fromkeys((".ttl", ".nt", ".nq", ".trig", ".rdf", ".jsonld"), "rdf"),
}
READERS = DOCUMENTS | RECORDS
ITEM = "dublin_core.xml"  # stands for a folder in Simple Archive Format, and for its ending


@dataclass
class Sightings:
    """What one file may lack if another of the corpus has it."""

    columns: set[str] = field(default_factory=set)  # of those that the user named
    tokens: dict[str, Path] = field(default_factory=dict)  # with which OAI-PMH pages end
    followed: set[str] = field(default_factory=set)  # with which they were asked for


@dataclass(frozen=True)
class Source:
    """A file to read, and how."""

    path: Path
    name: str  # the id of a document file; the stem of the ids of records that have none
    ending: str
    on_error: Callable[[AsiasanaError], None]
    columns: Mapping[str, list[str]]
    mapping: Path | None = None
    encoding: str | None = None
    forced: bool = False  # the ending was asked for, so the content has no say
    seen: Sightings = field(default_factory=Sightings)

    def chosen_role(self, name: str) -> str | None:
        role = next((role for role, names in self.columns.items() if name in names), None)
        if role:
            self.seen.columns.add(name)
        return role

    def role_for(self, name: str) -> str | None:
        """A role that the user gave to another column is taken, but subjects are never metadata."""
        if chosen := self.chosen_role(name):
            return chosen
        role = role_of(name)
        if role in self.columns:
            return "ignore" if role in ("subjects", name) else None
        return role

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
    module = "saf" if source.ending == ITEM else READERS.get(source.ending, "plain")
    for document in import_module(f"asiasana.corpus.readers.{module}").read(source):
        if len(document.text) > MAX_CHARACTERS:
            source.on_error(source.too_long(f"the text of {document.id or 'a record'}"))
        else:
            yield document


def read_attachment(source: Source, folder: Path, name: str) -> str:
    """The text of a document that a record names, which must be within the folder."""
    folder = folder.resolve()
    path = (folder / name.replace("\\", "/")).resolve()
    if "://" in name or not path.is_relative_to(folder):
        remedy = "Nothing is fetched or read from elsewhere. Put the file there."
        remedy += " 'folder' in the mapping says where the files are." * bool(source.mapping)
        raise InputError(f"it is outside {folder}", path=name, remedy=remedy)
    if (ending := files.ending(path)) not in DOCUMENTS:
        remedy = f"Have 'attachments' select only {' '.join(DOCUMENTS)} files."
        raise InputError("this is not a document", path=path, remedy=remedy)
    attached = replace(source, path=path, name=name, ending=ending, forced=True)
    return "".join(document.text for document in read_source(attached))
