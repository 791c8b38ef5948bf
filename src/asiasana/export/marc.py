"""The documents' own MARC 21 records, with subjects added as Finnish libraries expect."""

import logging
from collections.abc import Sequence
from html import escape

from asiasana.corpus.document import Document
from asiasana.corpus.marc import SUBFIELD, MarcRecord, subfields
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.format import Format, Result, Reviewed
from asiasana.export.marc_brief import brief_record
from asiasana.export.marc_editing import RecordEditor
from asiasana.export.marc_headings import HeadingMaker
from asiasana.export.settings import ExportSettings
from asiasana.plumbing.files import NOT_IN_XML

log = logging.getLogger(__name__)


class MarcFormat(Format):
    options = ("marc_883", "marc_source", "places")
    has_languages = True

    def __init__(self, settings: ExportSettings) -> None:
        super().__init__(settings)
        self.maker = HeadingMaker(settings)

    def links_subjects(self, document: Document) -> bool:
        return not document.marc

    def enriched(self, document: Document, suggestions: list[Suggestion]) -> MarcRecord:
        """The record with a field for each suggestion that it does not have yet."""
        record = document.marc or brief_record(document, self.settings.languages_of(document))
        editor = RecordEditor(record, self.maker, document.id)
        editor.renew({each.uri for each in suggestions})
        own = () if document.marc else document.subjects
        # Keywords come last, since a concept of the same name makes one needless.
        for uri, label in sorted(own, key=lambda subject: not subject.uri):
            for concept in self.settings.concepts.current(uri) if uri else [uri]:
                for heading in self.maker.headings(concept, label):
                    editor.add(heading)
        standings = suggestions.standings if isinstance(suggestions, Reviewed) else None
        for new in suggestions:
            if standings and document.marc and not standings[new].adds_to_record(new):
                continue
            for heading in self.maker.headings(new.uri, new.label, new.notation):
                editor.add(heading, None if standings else new.score)
        return editor.record


class Iso2709(MarcFormat):
    def render(self, results: Sequence[Result]) -> bytes:
        return b"".join(self._record(*result) for result in results)

    def _record(self, document: Document, suggestions: list[Suggestion]) -> bytes:
        try:
            return self.enriched(document, suggestions).as_iso2709()
        except ValueError as error:
            if not suggestions:
                problem = f"ISO 2709 cannot hold this record: {error}"
                raise InputError(problem, remedy="Write MARCXML (.xml).") from error
        unchanged = self._record(document, [])
        log.warning("%s: the record is full, so it was written without new subjects.", document.id)
        return unchanged


class MarcXml(MarcFormat):
    def header(self) -> bytes:
        declaration = b'<?xml version="1.0" encoding="UTF-8"?>\n'
        return declaration + b'<collection xmlns="http://www.loc.gov/MARC21/slim">\n'

    def render(self, results: Sequence[Result]) -> bytes:
        return "".join(_as_xml(self.enriched(d, found), d.id) for d, found in results).encode()

    def footer(self) -> bytes:
        return b"</collection>\n"


def _as_xml(record: MarcRecord, record_id: str) -> str:
    leader = record.leader.ljust(24)
    lines = ["<record>", f"  <leader>{escape(leader[:9] + 'a' + leader[10:])}</leader>"]
    for tag, content in record.fields:
        name = escape(tag)
        if tag.startswith("00") or not (tag.isdigit() or SUBFIELD in content):
            lines.append(f'  <controlfield tag="{name}">{escape(content, False)}</controlfield>')
            continue
        first, second = map(escape, content.partition(SUBFIELD)[0][:2].ljust(2))
        lines.append(f'  <datafield tag="{name}" ind1="{first}" ind2="{second}">')
        for code, value in subfields(content):
            lines.append(f'    <subfield code="{escape(code)}">{escape(value, False)}</subfield>')
        lines.append("  </datafield>")
    text, count = NOT_IN_XML.subn(" ", "\n".join([*lines, "</record>\n"]))
    if count:
        log.warning("%s: control characters, which XML cannot hold, became spaces.", record_id)
    return text.replace("\r", "&#13;")
