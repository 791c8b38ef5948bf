"""A brief MARC 21 record for a document that came from elsewhere."""

import re
import textwrap
from datetime import date

from asiasana.corpus.document import Document
from asiasana.corpus.marc import MarcRecord
from asiasana.export.marc_headings import one_line, tidy_field
from asiasana.export.metadata import kind_of, marc_language, values_of

_LEADER = "00000nam a22000003i 4500"  # a monograph, at the abbreviated level
_TITLE, _NOTE = 500, 2400  # characters; a field holds 9,999 bytes
_ARTICLES = {"eng": "the|an?", "swe": "en|ett", "ger": "der|die|das|eine?"}


def brief_record(document: Document, languages: list[str]) -> MarcRecord:
    """What the metadata tells, with no subjects."""
    codes = list(map(marc_language, languages)) or ["und"]
    year = "".join(re.findall(r"\b[12]\d{3}\b", " ".join(values_of(document, "date")))[:1])
    dates = f"s{year}    " if year else "nuuuuuuuu"
    # No place is known, and "|" says that no attempt was made to code the rest.
    fixed = f"{date.today():%y%m%d}{dates}xx {'|' * 17}{codes[0]} d"
    fields = [("001", one_line(document.id))] * bool(one_line(document.id)) + [("008", fixed)]
    for isbn in values_of(document, "isbn"):
        number = "".join(re.findall(r"[\dX-]{10,17}", isbn)[:1]).replace("-", "")
        fields += [tidy_field("020", "  ", [("a", number)])] if len(number) in (10, 13) else []
    if codes != ["und"]:
        fields.append(tidy_field("041", "  ", [("a", code) for code in codes]))
    creators, others = values_of(document, "creator"), values_of(document, "contributor")
    fields += [_person("100", name) for name in creators[:1]]
    title = _title(document)
    article = re.match(f"(?:{_ARTICLES.get(codes[0], '$^')}) ", title, re.IGNORECASE)
    indicators = f"{int(bool(creators))}{len(article[0]) if article else 0}"
    fields.append(tidy_field("245", indicators, [("a", title + "." * (title[-1] not in ".?!"))]))
    publisher = "".join(values_of(document, "publisher")[:1])[:_TITLE]
    if publisher or year:
        fields.append(tidy_field("264", " 1", [("b", publisher), ("c", year)]))
    for name, value in document.metadata.items():
        pieces = textwrap.wrap(value, _NOTE) if kind_of(name) == "abstract" else []
        fields += [tidy_field("520", "3 ", [("a", piece)]) for piece in pieces if one_line(piece)]
    fields += [_person("700", name) for name in (*creators[1:], *others)]
    addresses = dict.fromkeys([document.id, *values_of(document, "url")])
    fields += [tidy_field("856", "40", [("u", a)]) for a in addresses if re.match("https?://", a)]
    return MarcRecord(_LEADER, fields)


def _title(document: Document) -> str:
    titles = (value for name, value in document.metadata.items() if kind_of(name) == "title")
    choices = (*titles, document.text.lstrip().partition("\n")[0], document.id, "[Untitled]")
    return next(filter(None, (one_line(choice[:_TITLE]) for choice in choices)))


def _person(tag: str, name: str) -> tuple[str, str]:
    """The first indicator tells "Kivi, Aleksis" from a name in direct order."""
    return tidy_field(tag, "1 " if "," in name else "0 ", [("a", name[:_TITLE])])
