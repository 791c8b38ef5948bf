"""From a record's named fields to a document: what is text, what is metadata, what is gold."""

import html.entities
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.dspace import DspaceItem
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
TEXT_ROLES = ("text", "title", "abstract")
_ROLES = {name: role for role, names in NAMES.items() for name in names}
# Whatever else such a column is called, as metadata it would give the gold away.
_OF_SUBJECTS = re.compile("subject|key_?word|asiasan|avainsan|ämnesord|nyckelord")
# What repositories keep under "subject" that is no subject term: class numbers and studies.
_NOT_TERMS = re.compile(
    "ddc|dewey|lcc|ud[ck]|jel|msc|okm.*|classification|luok(ka|itus).*"
    "|discipline|degree.*|.*program(me)?|speciali[sz]ation|major|study.*|fieldof.*|faculty"
    "|oppiaine.*|pääaine|paaaine|.*ohjelma|tieteenala|opintosuunta|suuntautumi.*|tiedekunta"
)
_ENTITY = re.compile(r"&(?:amp;)*(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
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
    name = re.sub(r"^\w+\.(?=(subject|keyword)s?\b)", "", name)  # a repository's own schema
    element, _, qualifier = re.sub("[ -]", "_", name).partition(".")
    if _NOT_TERMS.fullmatch(qualifier):
        return None
    role = _ROLES.get(element)
    if role == "abstract" and qualifier not in ("", "abstract", "tableofcontents"):
        return None  # DSpace keeps provenance and the like under "description"
    if role in ("title", "id") and qualifier:
        return None
    if _OF_SUBJECTS.search(element) or "spatial" in (element, qualifier):
        return "subjects"
    return role


def unescaped(value: str) -> str:
    """Repositories store '&amp;' as it came from a web form, and may escape it again each time."""
    return _ENTITY.sub(_character, value) if "&" in value else value


def _character(entity: re.Match[str]) -> str:
    name = entity[0].split(";")[-2].lstrip("&")
    if name[0] == "#":
        return html.unescape(f"&{name};")
    return html.entities.html5.get(f"{name};") or entity[0].replace("amp;", "")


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
        cell = unescaped(cell)  # or it would be parted at the entity's semicolon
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
    dspace: DspaceItem | None = None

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

    def add_subject(self, label: str, authority: str | None) -> None:
        """A subject field, whose authority may be a URI or some key of the repository's own."""
        if uri := authority and as_subject(authority).uri:
            self.subjects.append(Subject(uri, " ".join(unescaped(label).split()) or None))
        else:
            self.add("", label, "subjects")

    def document(self, default_id: str = "", marc: MarcRecord | None = None) -> Document:
        """The title, the abstract and any further text, with blank lines between."""
        body = "\n\n".join(self.texts)
        titles = [title for title in self.fields.get("title", []) if not body.startswith(title)]
        abstracts = [part for part in self.fields.get("abstract", []) if part not in body]
        text = "\n\n".join(filter(None, _distinct([*titles, *abstracts, body])))
        metadata = {
            name: ("\n\n" if name == "abstract" else "; ").join(_distinct(values))
            for name, values in self.fields.items()
        }
        subjects = tuple(dict.fromkeys(self.subjects))
        return Document(text, self.id or default_id, subjects, metadata, marc, self.dspace)


def _distinct(values: list[str]) -> Iterable[str]:
    return dict.fromkeys(values) if len(values) > 1 else values
