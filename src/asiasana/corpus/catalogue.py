"""What the fields of a MARC 21 record say of its document."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.fields import Record, as_subject
from asiasana.corpus.marc import BY_MACHINE, SUBFIELD, MarcRecord, links, values
from asiasana.corpus.schemes import DDC, UDC, YKL, YKL_NAMESPACE

# Tag: the field's name, and the subfields that make its value.
_DESCRIPTION = {
    "020": ("isbn", "a"),
    "100": ("creator", "a"),
    "110": ("creator", "ab"),
    "245": ("title", "abnp"),
    "260": ("publisher", "b"),
    "264": ("publisher", "b"),
    "490": ("series", "a"),
    "520": ("abstract", "ab"),
    "700": ("contributor", "a"),
}
CLASS_TAGS = ("080", "082", "084")
_SUBJECT_TAGS = frozenset((*CLASS_TAGS, "648", "650", "651", "653", "655", "688", "689"))
TERMS = "axz"  # the subfields that are a subject each, in a field that has no URI
_CLOSING_PUNCTUATION = re.compile(r"(?:\s[/:;=]|,|(?<=\w\w)\.)$")
_GND = re.compile(r"(?:\(DE-588[a-c]?\)\s*|https?://d-nb\.info/gnd/)([\dX-]+)$")


def from_marc(marc: MarcRecord, default_id: str) -> Document:
    record = Record()
    for tag, content in marc.fields:
        if tag == "880":
            tag = stands_for(tag, content)
        if tag in _DESCRIPTION:
            name, codes = _DESCRIPTION[tag]
            value = unicodedata.normalize("NFC", " ".join(values(content, codes)))
            record.add(name, value if name == "abstract" else _CLOSING_PUNCTUATION.sub("", value))
        elif tag == "001":
            record.id = content.strip()
        elif tag == "008":
            record.add("date", content[7:11] if content[7:11].isdigit() else "")
            record.add("language", content[35:38] if content[35:38].isalpha() else "")
    record.subjects += _subjects(marc, by_machine=False)
    return record.document(default_id, marc)


def machine_subjects(marc: MarcRecord | None) -> list[Subject]:
    """The subjects that the record says a machine assigned. They are no gold."""
    return _subjects(marc, by_machine=True) if marc else []


def subject_fields(marc: MarcRecord) -> Iterator[tuple[int, list[Subject], bool]]:
    """Each subject field's place, its subjects, and whether a machine made it."""
    guessed = (c for tag, c in marc.fields if tag == "883" and c.startswith("0"))
    machine_links = {link for content in guessed for link in links(content)}
    for place, (tag, content) in enumerate(marc.fields):
        if tag == "880":
            tag = stands_for(tag, content)
        if tag in _SUBJECT_TAGS:
            linked = bool(machine_links and machine_links & links(content))
            yield place, subjects_of(tag, content), linked or BY_MACHINE in content


def stands_for(tag: str, content: str) -> str:
    """A field in another script (880) is read as the field that its $6 names."""
    named = tag == "880" and re.search(r"\d{3}", "".join(values(content, "6")))
    return named[0] if named else tag


@lru_cache(1 << 16)  # a catalogue repeats its subject fields
def uris_in(content: str) -> tuple[str, ...]:
    """The URIs in $0. German records name a concept by its number, and then list web pages."""
    given = [link.removeprefix("(uri)").strip() for link in values(content, "0")]
    gnd = [f"https://d-nb.info/gnd/{found[1]}" for found in map(_GND.match, given) if found]
    others = [link for link in given if as_subject(link).uri]
    is_own = others and not re.search(r"dnb\.de|d-nb|viaf", others[0])
    return (*others, *gnd) if is_own else (*gnd, *others)


def subjects_of(tag: str, content: str) -> list[Subject]:
    uris = uris_in(content)
    if tag in CLASS_TAGS:
        return [Subject(uris[0])] if uris else _classes(tag, content)
    terms = [_CLOSING_PUNCTUATION.sub("", term) for term in values(content, TERMS) if term]
    if uris:
        return [Subject(uris[0], " -- ".join(terms) or None)]
    if tag == "655" or (tag == "689" and "f" in values(content, "A")):
        return []  # a bare genre would be taken for a topic of that name
    return list(map(as_subject, terms))


def _subjects(marc: MarcRecord, by_machine: bool) -> list[Subject]:
    found: dict[str | None, Subject] = {}  # a concept stands once for each language
    for _, subjects, machine_made in subject_fields(marc):
        for subject in subjects if machine_made == by_machine else ():
            found.setdefault(subject.uri or subject.label, subject)
    return list(found.values())


def _classes(tag: str, content: str) -> list[Subject]:
    numbers = list(filter(None, values(content, "a")))
    if tag == UDC.tag:
        return [Subject(None, UDC.class_name(number)) for number in numbers]
    if tag == DDC.tag:  # the marks show where a small library may cut the number short
        return [Subject(None, DDC.class_name(re.sub("[/']", "", number))) for number in numbers]
    if f"{SUBFIELD}2ykl" not in content.lower():
        return []
    # A fiction class is a word, and its URI cannot be told from it.
    return [
        Subject(YKL_NAMESPACE + number.rstrip("."))
        if re.fullmatch(r"\d[\d.]*", number)
        else Subject(None, YKL.class_name(number))
        for number in numbers
    ]


def marc_of(element: Any) -> MarcRecord:
    """The record of a MARCXML element."""
    leader, fields = "", []
    for child in element:
        kind = child.tag
        if kind.endswith("datafield"):
            parts = [(child.get("ind1") or " ") + (child.get("ind2") or " ")]
            parts += [(sub.get("code") or " ") + (sub.text or "") for sub in child]
            fields.append((child.get("tag", ""), SUBFIELD.join(parts)))
        elif kind.endswith("controlfield"):
            fields.append((child.get("tag", ""), child.text or ""))
        elif kind.endswith("leader"):
            leader = child.text or ""
    return MarcRecord(leader, fields)
