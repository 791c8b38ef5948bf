"""What a catalogue record says: MARC 21, and Dublin Core in the dialects of repositories."""

import re
import unicodedata
from typing import Any

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.fields import Record, as_subject, role_of
from asiasana.corpus.marc import BY_MACHINE, SUBFIELD, YKL, MarcRecord, values

# Tag: the field's name, and the subfields that make its value.
_MARC_FIELDS = {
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
_MARC_SUBJECTS = ("084", "648", "650", "651", "653", "655")
_ONLY_WITH_URI = ("648", "655")  # a bare period or genre would be taken for a topic of that name
_CLOSING_PUNCTUATION = re.compile(r"(?:\s[/:;=]|,|(?<=\w\w)\.)$")


def from_marc(marc: MarcRecord, default_id: str) -> Document:
    record = Record()
    subjects: dict[str | None, Subject] = {}  # a concept stands once for each language
    guessed = [c for tag, c in marc.fields if tag == "883" and c.startswith("0")]
    by_machine = {link for content in guessed for link in _links(content)}
    for tag, content in marc.fields:
        if tag in _MARC_FIELDS:
            name, codes = _MARC_FIELDS[tag]
            value = unicodedata.normalize("NFC", " ".join(values(content, codes)))
            record.add(name, value if name == "abstract" else _CLOSING_PUNCTUATION.sub("", value))
        elif tag in _MARC_SUBJECTS:
            if BY_MACHINE in content or (by_machine and by_machine & _links(content)):
                continue
            for subject in _marc_subjects(tag, content):
                subjects.setdefault(subject.uri or subject.label, subject)
        elif tag == "001":
            record.id = content.strip()
        elif tag == "008":
            record.add("date", content[7:11] if content[7:11].isdigit() else "")
            record.add("language", content[35:38] if content[35:38].isalpha() else "")
    record.subjects += subjects.values()
    return record.document(default_id, marc)


def _links(content: str) -> set[str]:
    """The link numbers in $8, which may go on with a sequence number and a type: '3.1\\p'."""
    return {re.split(r"[.\\]", link)[0] for link in values(content, "8")}


def _marc_subjects(tag: str, content: str) -> list[Subject]:
    if tag == "084":
        in_ykl = f"{SUBFIELD}2ykl" in content
        return [Subject(YKL + number) for number in values(content, "a") if in_ykl]
    terms = [_CLOSING_PUNCTUATION.sub("", term) for term in values(content, "axz") if term]
    links = [link.removeprefix("(uri)").strip() for link in values(content, "0")]
    if uris := [link for link in links if as_subject(link).uri]:
        return [Subject(uris[0], " -- ".join(terms) or None)]
    return [Subject(None, term) for term in terms if tag not in _ONLY_WITH_URI]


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


def from_dublin_core(element: Any, given_id: str, default_id: str) -> Document:
    record = Record(id=given_id)
    _gather(element, record, "")
    if not record.id:
        names = [v for n, vs in record.fields.items() if n.startswith("identifier") for v in vs]
        record.id = next((name for name in names if as_subject(name).uri), "")
    return record.document(default_id)


def _gather(parent: Any, record: Record, within: str) -> None:
    from asiasana.corpus.markup import local_name, without_tags

    for element in parent:
        name = tag = local_name(element).lower()
        if element.get("element"):  # DSpace's kk, dim and dublin_core.xml
            qualifier = element.get("qualifier", "none")
            name = element.get("element") + ("" if qualifier in ("none", "") else f".{qualifier}")
        elif tag == "element":  # DSpace's xoai nests the schema, name, qualifier and language
            step = element.get("name", "")
            is_language = not any(local_name(child) == "element" for child in element)
            name = within if is_language or step == "dc" else f"{within}.{step}".lstrip(".")
        elif tag == "field" and within:
            name = within if element.get("name") == "value" else ""
        elif within and role_of(within):
            name = within
        name = name.lower()
        role = role_of(name)
        if len(element) and role not in ("title", "abstract", "text"):
            if tag not in ("relateditem", "about"):  # these describe something else
                _gather(element, record, name if role or tag == "element" else "")
            continue
        value = element.get("value") or "".join(element.itertext())
        if role == "subjects":
            links = (v for k, v in element.items() if k.endswith(("resource", "URI", "href")))
            if uri := next(links, None):
                record.subjects.append(Subject(uri, " ".join(value.split()) or None))
                continue
        if role in ("abstract", "text"):
            record.add(name, without_tags(value), role)
        elif name and not name.endswith("provenance"):  # it holds depositors' addresses
            record.add(name, " ".join(value.split()), role)
