"""From a record's named fields to a document: what is text, what is metadata, what is gold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.marc import MarcRecord

# Field names that need no explaining, by role. `role_of` knows their qualified forms.
NAMES = {
    "id": ("document_id", "id", "recordid", "tunniste", "tunnus"),
    "title": ("title", "otsikko", "nimeke", "nimike", "titel", "rubrik"),
    "abstract": (
        *("abstract", "description", "summary", "tiivistelmä", "kuvaus"),
        *("abstrakt", "sammandrag", "beskrivning"),
    ),
    "text": ("text", "teksti", "content", "sisältö", "body", "fulltext"),
    "subjects": ("tags", "topics", "labels", "uris", "concepts", "aiheet", "aihe", "yso", "ysa"),
}
_ROLES = {name: role for role, names in NAMES.items() for name in names}
# Whatever else such a column is called, as metadata it would give the gold away.
_OF_SUBJECTS = re.compile("subject|key_?word|asiasan|avainsan|ämnesord|nyckelord")
_URI = re.compile(r"(?:https?://|urn:)[^\s<>\"]+", re.IGNORECASE)
_BRACKETED = re.compile(r"<([A-Za-z][\w+.-]*:[^\s<>]+)>")
_URI_IN_LIST = re.compile(
    rf"{_BRACKETED.pattern}|((?:https?://|urn:)(?:[^\s<>\";|,]|,(?!\s|http|$))+)", re.IGNORECASE
)
_COMMA = re.compile(r",(?![^()]{0,100}\))")  # not the one in "kuusi (puu, kasvi)"


@lru_cache(4096)
def role_of(name: str) -> str | None:
    """The role of a case-folded name: 'title', 'dc.title[fi]', 'asiasana 2', 'subject uris'."""
    name = re.sub(
        r"^(dc|dcterms|dct)[.:_]|\s*[\[(].*|[\s_]*\d+$|[ _-](fi|sv|en|de)$", "", name[:100]
    )
    element, _, qualifier = re.sub("[ -]", "_", name).partition(".")
    role = _ROLES.get(element)
    if role == "abstract" and qualifier not in ("", "abstract", "tableofcontents"):
        return None  # DSpace keeps provenance and the like under "description"
    if role in ("title", "id") and qualifier:
        return None
    if _OF_SUBJECTS.search(element) or "spatial" in (element, qualifier):
        return "subjects"
    return role


def as_subject(value: str) -> Subject:
    """One subject: a URI, with or without brackets, or else a label."""
    value = " ".join(value.split())
    if bracketed := _BRACKETED.fullmatch(value):
        return Subject(bracketed[1])
    return Subject(value) if _URI.fullmatch(value) else Subject(None, value)


def parse_subjects(cell: str) -> tuple[Subject, ...]:
    """The subjects in one cell: URIs, and labels between semicolons, bars, lines or commas."""
    try:
        return tuple(map(_uri_subject, cell.split()))
    except ValueError:
        uris = [Subject(bracketed or bare) for bracketed, bare in _URI_IN_LIST.findall(cell)]
        labels = re.split("[;|\n]", _URI_IN_LIST.sub(";", cell))
        return (*uris, *(Subject(None, " ".join(s.split())) for s in labels if s.strip(' ,"\t')))


def split_at_commas(label: str) -> list[str]:
    return [part.strip() for part in _COMMA.split(label) if part.strip()]


@lru_cache(1 << 18)
def _uri_subject(word: str) -> Subject:
    """A large corpus repeats a few thousand URIs, and so shares their objects."""
    found = _URI_IN_LIST.fullmatch(word)
    if found is None:
        raise ValueError(word)
    return Subject(found[1] or found[2])


@dataclass
class Record:
    """Gathers a record's fields in any order."""

    id: str = ""
    subjects: list[Subject] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)

    def add(self, name: str, value: str, role: str | None = None) -> None:
        if not (value := value.strip()):
            return
        if role == "id":
            self.id = self.id or value
        elif role == "subjects":
            self.subjects += parse_subjects(value)
        elif role == "text":
            self.texts.append(value)
        else:
            value = " ".join(value.split()) if role == "title" else value
            self.fields.setdefault(role or name, []).append(value)

    def document(self, default_id: str, marc: MarcRecord | None = None) -> Document:
        """The title, the abstract and any further text, with blank lines between."""
        body = "\n\n".join(self.texts)
        titles = [title for title in self.fields.get("title", []) if not body.startswith(title)]
        abstracts = [part for part in self.fields.get("abstract", []) if part not in body]
        text = "\n\n".join(filter(None, _distinct([*titles, *abstracts, body])))
        metadata = {
            name: ("\n\n" if name == "abstract" else "; ").join(_distinct(values))
            for name, values in self.fields.items()
        }
        return Document(
            text, self.id or default_id, tuple(dict.fromkeys(self.subjects)), metadata, marc
        )


def _distinct(values: Iterable[str]) -> Iterator[str]:
    return iter(dict.fromkeys(values))
