"""MARCXML and Dublin Core, bare or in an OAI-PMH reply, and any XML that has a mapping."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from asiasana.corpus.catalogue import from_dublin_core
from asiasana.corpus.document import Document
from asiasana.corpus.marc_fields import from_marc, marc_of
from asiasana.corpus.markup import local_name
from asiasana.corpus.readers.source import Source, read_source
from asiasana.corpus.xmlmapping import XmlMapping
from asiasana.corpus.xmlstream import XmlStream
from asiasana.plumbing import files

_RECORDS = ("record", "dc", "qualifieddc", "dublin_core", "dim", "mods")
_OTHER_FORMATS = {"RDF": ".rdf", "html": ".html"}
_USE_A_MAPPING = "Say where the records and their text are with --mapping FILE."


def read(source: Source) -> Iterator[Document]:
    with files.open_bytes(source.path) as file:
        stream = XmlStream(file, source.path)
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
        tags = ["{*}record", "{*}error"]
    number = 0
    for number, element in enumerate((e for batch in stream.batches(tags) for e in batch), 1):
        if local_name(element) == "error" and element.get("code") != "noRecordsMatch":
            problem = f"the repository answered with the error {element.get('code')}"
            raise source.error(problem, "Harvest it again.", element.sourceline)
        document = _document(element, source.id_at(number))
        if document and (document.text or document.marc):
            yield document
        elif document:
            problem = "this record has no title or abstract that is known as such"
            source.on_error(source.error(problem, _USE_A_MAPPING, element.sourceline))
    if not number and "MARC21" not in stream.root.tag:
        raise source.error(f"<{root}> holds no MARC or Dublin Core records", _USE_A_MAPPING)


def _document(element: Any, default_id: str) -> Document | None:
    """None for what only says that there is no record."""
    given_id = ""
    if local_name(element) == "error":
        return None
    if len(element) and local_name(header := element[0]) == "header":  # of OAI-PMH
        if header.get("status") == "deleted":
            return None
        if (metadata := element.find("{*}metadata")) is not None:
            given_id, element = header.findtext("{*}identifier", "").strip(), metadata
    field = next(element.iter("{*}datafield", "{*}controlfield"), None)
    if field is not None:
        return from_marc(marc_of(field.getparent()), given_id or default_id)
    return from_dublin_core(element, given_id, default_id)
