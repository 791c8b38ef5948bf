"""What a Dublin Core record says, in the dialects of repositories."""

from typing import Any

from asiasana.corpus.document import Document, Subject
from asiasana.corpus.fields import Record, as_subject, role_of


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
