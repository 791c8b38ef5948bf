"""The documents' own MARC 21 records, with subjects added as Finnish libraries expect."""

import logging
import re
from collections.abc import Sequence
from datetime import date
from html import escape

from asiasana import __version__
from asiasana.corpus.document import Document
from asiasana.corpus.labels import clean
from asiasana.corpus.marc import BY_MACHINE, SUBFIELD, YKL, MarcRecord, subfields, values
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.format import ExportSettings, Format, Result
from asiasana.plumbing.files import NOT_IN_XML

Field = tuple[str, str]

_YSO = "http://www.yso.fi/onto/yso/p"
_FIRST_YSO_PLACE = 94_000  # YSO Places shares YSO's namespace, and numbers its concepts from here
_SLM = "http://urn.fi/URN:NBN:fi:au:slm:"
_SOURCES = {
    _YSO: "yso/{}",
    _SLM: "slm/{}",
    YKL: "ykl",
    "https://d-nb.info/gnd/": "gnd",
    "http://aims.fao.org/aos/agrovoc/": "agrovoc",
    "http://id.loc.gov/authorities/subjects/": "lcsh",
}
_LANGUAGES = {"fi": "fin", "sv": "swe", "en": "eng", "se": "sme", "de": "ger"}
_NEW_LEADER = "00000nam a22000003i 4500"  # a monograph, at the abbreviated level

log = logging.getLogger(__name__)


class MarcFormat(Format):
    names_language = True

    def __init__(self, settings: ExportSettings) -> None:
        super().__init__(settings)
        self._today = f"{date.today():%Y%m%d}"

    def enriched(self, document: Document, suggestions: list[Suggestion]) -> MarcRecord:
        """The record with a field for each suggestion that it does not have yet."""
        leader, old = document.marc or _new_record(document)
        fields = list(old)
        link = _last_link(old) if self.settings.marc_883 else 0
        given = [content for tag, content in old if tag[:1] == "6" or tag == "084"]
        for suggestion in suggestions:
            tag, indicators, parts = self._subject(suggestion)
            if _has(given, dict(parts)):
                continue
            if self.settings.marc_883:
                link += 1
                parts.insert(0, ("8", f"{link}\\p"))
                provenance = [parts[0], ("a", f"Asiasana {__version__}")]
                provenance += [("c", f"{suggestion.score:.2f}"), ("d", self._today)]
                _insert(fields, _field("883", "0 ", provenance))
            _insert(fields, _field(tag, indicators, [*parts, ("7", BY_MACHINE)]))
        return MarcRecord(leader, fields)

    def _subject(self, suggestion: Suggestion) -> tuple[str, str, list[Field]]:
        if not (uri := suggestion.uri):
            return "653", " 0", [("a", suggestion.label)]
        known = next((code for start, code in _SOURCES.items() if uri.startswith(start)), "")
        language = _LANGUAGES.get(self.settings.language, self.settings.language)
        source = self.settings.marc_source or known.format(language)
        if uri.startswith(YKL) and suggestion.notation:
            return "084", "  ", [("a", suggestion.notation), ("2", source), ("0", uri)]
        number = uri.removeprefix(_YSO)
        is_yso_place = number != uri and number.isdecimal() and int(number) >= _FIRST_YSO_PLACE
        tag = "651" if is_yso_place or uri in self.settings.places else "650"
        tag = "655" if uri.startswith(_SLM) else tag
        # The second indicator is 7 for "the source is in $2", and 4 for "no source is named".
        parts = [("a", suggestion.label), *([("2", source)] if source else []), ("0", uri)]
        return tag, " 7" if source else " 4", parts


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


def _has(given: list[str], new: dict[str, str]) -> bool:
    """Whether a field has this subject. A machine's field in another language does not count."""
    uri = new.get("0", "").partition("://")[2] or new.get("0")
    for content in given:
        if links := [link for link in values(content, "0") if ":" in link]:
            same = any((link.partition("://")[2] or link) == uri for link in links)
            if same and (
                BY_MACHINE not in content
                or new["a"] in values(content, "a")
                or new.get("2") in values(content, "2")
            ):
                return True
        elif clean(new["a"]) in map(clean, values(content, "a")):
            return True
    return False


def _insert(fields: list[Field], new: Field) -> None:
    """Put it after the last field whose tag is no later, leaving the others in their order."""
    earlier = (n for n in range(len(fields), 0, -1) if fields[n - 1][0] <= new[0])
    fields.insert(next(earlier, 0), new)


def _last_link(fields: list[Field]) -> int:
    numbers = (re.match(r"\d{1,9}", link) for _, field in fields for link in values(field, "8"))
    return max((int(number[0]) for number in numbers if number), default=0)


def _field(tag: str, indicators: str, parts: list[Field]) -> Field:
    return tag, indicators + "".join(SUBFIELD + code + _one_line(value) for code, value in parts)


def _one_line(text: str) -> str:
    return " ".join(NOT_IN_XML.sub(" ", text).split())


def _new_record(document: Document) -> MarcRecord:
    """A brief record for a document that came from elsewhere."""
    title = document.metadata.get("title") or document.text.lstrip().partition("\n")[0]
    fields = [("001", _one_line(document.id)), _field("245", "00", [("a", title[:500])])]
    if abstract := document.metadata.get("abstract"):
        pieces = (abstract[start : start + 2400] for start in range(0, len(abstract), 2400))
        fields += [_field("520", "3 ", [("a", piece)]) for piece in pieces]
    for uri, label in document.subjects:
        parts = [(code, value) for code, value in (("a", label), ("0", uri)) if value]
        fields.append(_field("650", " 4", parts))
    return MarcRecord(_NEW_LEADER, fields)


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
