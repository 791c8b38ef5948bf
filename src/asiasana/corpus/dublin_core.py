"""Dublin Core in XML: plain, as MODS, and in DSpace's dim, xoai, kk and dublin_core.xml."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from asiasana.corpus import dspace
from asiasana.corpus.dspace import DspaceItem
from asiasana.corpus.fields import Record, as_subject, role_of, unescaped
from asiasana.corpus.markup import local_name, without_tags

_NOT_SCHEMAS = ("bundles", "others", "repository", "license")  # in xoai
_PROSE = ("abstract", "text")

# A field's name as in DSpace's CSV, a value, and its authority and confidence
Value = tuple[str, str, str | None, str | None]


def record_of(elements: Iterable[Any], given_id: str = "", handle: str = "") -> Record:
    """The record that these elements describe together."""
    record, values = Record(id=given_id), []
    for element in elements:
        if found := list(_dspace_values(element)):
            values += found
            for kk in element.iterfind(".//{*}identifier[@type='handle']"):
                record.add("identifier", handle := _value(kk))
        else:
            _gather(element, record, "")
    if values:
        record.dspace = DspaceItem("", _fields(values), handle=handle)
        for field, raws in record.dspace.fields.items():
            for raw in raws:
                value, authority = dspace.parted(raw)
                _add(record, *_named(field), value, authority)
    if not record.id:
        names = [v for n, vs in record.fields.items() if n.startswith("identifier") for v in vs]
        names = record.fields.get("identifier.uri", []) + names
        record.id = next((name for name in names if as_subject(name).uri), handle)
    return record


def _add(record: Record, name: str, role: str | None, value: str, uri: str | None) -> None:
    if role in _PROSE:
        record.add(name, without_tags(value), role)
    elif role == "subjects":
        record.add_subject(value, uri)
    elif name and not name.endswith("provenance"):  # it holds depositors' addresses
        record.add(name, " ".join(unescaped(value).split()), role)


@lru_cache(4096)
def _named(field: str) -> tuple[str, str | None]:
    name = field.partition("[")[0].lower()
    return name.removeprefix("dc.").removeprefix("dcterms."), role_of(name)


def _fields(values: list[Value]) -> dict[str, tuple[str, ...]]:
    # DSpace's own crosswalk to dim gives every value of a field the authority of the first.
    meanings = defaultdict(set)
    for field, value, authority, _ in values:
        if authority:
            meanings[field, authority].add(value)
    fields = defaultdict(list)
    for field, value, authority, confidence in values:
        if ".provenance" not in field:
            own = authority if authority and len(meanings[field, authority]) == 1 else None
            fields[field].append(dspace.joined(value, own, confidence))
    return {field: tuple(raws) for field, raws in fields.items()}


def _dspace_values(root: Any) -> Iterator[Value]:
    for element in root.iter("{*}field", "{*}dcvalue", "{*}element"):
        get = element.get
        if name := get("element"):
            schema = get("mdschema") or get("schema") or element.getparent().get("schema") or "dc"
            field = _field((schema, name, get("qualifier")), get("lang", get("language")))
            authority = get("authority")
            yield field, _value(element), authority, authority and get("confidence")
        elif local_name(element) == "element":
            yield from _xoai_values(element)


def _xoai_values(element: Any) -> Iterator[Value]:
    """The schema, name, qualifier and language are nested, and a value's authority follows it."""
    groups: list[dict[str, str]] = []
    for field in element.iterchildren("{*}field"):
        if field.get("name") == "value":
            groups.append({})
        if groups:
            groups[-1][field.get("name")] = field.text or ""
    steps = [e.get("name") for e in element.iterancestors("{*}element")][::-1] if groups else []
    for group in groups if steps and steps[0] not in _NOT_SCHEMAS else ():
        field = _field(tuple(steps), element.get("name"))
        yield field, group["value"], group.get("authority"), group.get("confidence")


def _value(element: Any) -> str:
    text = "".join(element.itertext()) if len(element) else element.text
    return element.get("value") or text or ""


@lru_cache(4096)
def _field(steps: tuple[str | None, ...], language: str | None) -> str:
    name = ".".join(step for step in steps if step and step != "none")
    return name if language in (None, "none") else f"{name}[{language}]"


def _gather(parent: Any, record: Record, within: str) -> None:
    for element in parent:
        tag = local_name(element).lower()
        name = within or tag
        role = role_of(name)
        if len(element) and role not in ("title", *_PROSE):
            if tag not in ("relateditem", "about"):  # these describe something else
                _gather(element, record, name if role else "")
            continue
        links = (v for k, v in element.items() if k.endswith(("resource", "URI", "href")))
        uri = next(links, None) if role == "subjects" else None
        _add(record, name, role, _value(element), uri)
