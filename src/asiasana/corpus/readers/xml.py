"""MARCXML and Dublin Core, bare or in an OAI-PMH reply, and any XML that has a mapping."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from asiasana.corpus.catalogue import from_marc, marc_of
from asiasana.corpus.document import Document
from asiasana.corpus.dublin_core import record_of
from asiasana.corpus.markup import local_name
from asiasana.corpus.readers.source import Source, read_source
from asiasana.corpus.xmlmapping import XmlMapping
from asiasana.corpus.xmlstream import XmlStream
from asiasana.plumbing import files

_RECORDS = ("record", "dc", "qualifieddc", "dublin_core", "dim", "mods")
_OF_REPLY = ("request", "error", "resumptionToken")
_OTHER_FORMATS = {"RDF": ".rdf", "html": ".html"}
_USE_A_MAPPING = "Say where the records and their text are with --mapping FILE."


def read(source: Source) -> Iterator[Document]:
    with files.open_bytes(source.path) as file:
        stream = XmlStream(file, source.path, source.encoding)
        if source.mapping:
            yield from XmlMapping(source.mapping, stream.root.nsmap).read(stream, source)
        elif ending := _OTHER_FORMATS.get(local_name(stream.root)):
            yield from read_source(replace(source, ending=ending))
        else:
            yield from _catalogue(stream, source)


def _catalogue(stream: XmlStream, source: Source) -> Iterator[Document]:
    root = local_name(stream.root)
    tags = [f"{{*}}{name}" for name in _RECORDS]
    if root == "OAI-PMH":
        tags = [f"{{*}}{name}" for name in ("record", *_OF_REPLY)]
    found = False
    for element in (e for batch in stream.batches(tags) for e in batch):
        if root == "OAI-PMH" and local_name(element) in _OF_REPLY:
            found |= _note(element, source)
            continue
        found, document = True, _document(element)
        if document and (document.text or document.marc):
            yield document
        elif document:
            problem = "this record has no title or abstract that is known as such"
            source.on_error(source.error(problem, _USE_A_MAPPING, element.sourceline))
    if not found and "MARC21" not in stream.root.tag:
        raise source.error(f"<{root}> holds no MARC or Dublin Core records", _USE_A_MAPPING)


def _note(element: Any, source: Source) -> bool:
    """Take in a part of an OAI-PMH reply; whether it shows that the reply is a list of records."""
    name = local_name(element)
    if name == "request":
        source.seen.followed.add(element.get("resumptionToken", "").strip())
        return element.get("verb") == "ListRecords"
    if name == "error" and element.get("code") != "noRecordsMatch":
        problem = f"the repository answered with the error {element.get('code')}"
        raise source.error(problem, "Harvest it again.", element.sourceline)
    if name == "resumptionToken" and (token := (element.text or "").strip()):
        source.seen.tokens[token] = source.path
    return name == "error"


def _document(element: Any) -> Document | None:
    """None for what only says that there is no record."""
    given_id = ""
    if len(element) and local_name(header := element[0]) == "header":  # of OAI-PMH
        if header.get("status") == "deleted":
            return None
        if (metadata := element.find("{*}metadata")) is not None:
            given_id, element = header.findtext("{*}identifier", "").strip(), metadata
    field = next(element.iter("{*}datafield", "{*}controlfield"), None)
    if field is not None:
        return from_marc(marc_of(field.getparent()), given_id)
    return record_of([element], given_id).document()
