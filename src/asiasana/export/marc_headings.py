"""A concept as MARC 21 subject fields, by the practice of Finnish libraries."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from asiasana.corpus.catalogue import CLASS_TAGS, uris_in
from asiasana.corpus.labels import clean
from asiasana.corpus.marc import Field, make_field, values
from asiasana.corpus.schemes import CLASSIFICATIONS, DDC, LCSH, UDC, YKL, YSO, Scheme, scheme_of
from asiasana.export.metadata import marc_language
from asiasana.export.settings import ExportSettings
from asiasana.plumbing.files import NOT_IN_XML

_NAMES_LANGUAGE = re.compile(r"(.+)/([a-z]{3})")
_NO_SOURCE = Scheme("")
_REMEMBERED = 100_000  # concepts


class Heading(NamedTuple):
    """A concept in one language, or a free keyword."""

    tag: str
    indicators: str
    term: str
    source: str = ""
    uri: str = ""  # as it is written
    concept: str = ""  # as the vocabulary has it

    def field(self, *, link: str = "", mark: str = "") -> Field:
        return _field(self, link, mark)


@lru_cache(1 << 15)  # a catalogue repeats its subject fields
def _field(heading: Heading, link: str, mark: str) -> Field:
    parts = zip("8a207", (link, heading.term, heading.source, heading.uri, mark), strict=True)
    return tidy_field(heading.tag, heading.indicators, list(parts))


class HeadingMaker:
    def __init__(self, settings: ExportSettings) -> None:
        self.settings, self.concepts = settings, settings.concepts
        # A catalogue has one language, whatever the language of each text.
        self.languages = settings.label_languages or settings.model_languages[:1] or ("fi",)
        self._made: dict[tuple[object, ...], list[Heading]] = {}

    def headings(
        self,
        uri: str | None,
        label: str | None,
        notation: str | None = None,
        languages: tuple[str, ...] = (),
    ) -> list[Heading]:
        """One for each language that the concept has a label in, or else one in another."""
        if not uri:
            return [Heading("653", " 0", label)] if label and one_line(label) else []
        if (key := (uri, label, notation, languages or self.languages)) not in self._made:
            if len(self._made) > _REMEMBERED:
                self._made.clear()
            self._made[key] = self._headings(*key)
        return self._made[key]

    def _headings(
        self, uri: str, label: str | None, notation: str | None, languages: tuple[str, ...]
    ) -> list[Heading]:
        written, scheme = self._source(uri)
        names = self._names(uri, label, scheme, languages)
        number = notation or self.concepts.notation(uri)
        if scheme == YKL and not number and re.fullmatch(r"\d[\d.]*", tail := uri.split(":")[-1]):
            number = tail
        if scheme.classifies and number:
            indicators = "04" if scheme == DDC else "  "
            source = "" if scheme in (UDC, DDC) else scheme.code  # their $2 is an edition
            return [Heading(scheme.tag, indicators, number, source, written, uri)]
        if not names:  # only the URI is known, and no controlled field is valid without a term
            return [Heading("653", "  ", uri)]
        if scheme == YKL:  # a fiction class
            return [Heading("084", "9 ", next(iter(names.values())), scheme.code, written, uri)]
        scheme = _NO_SOURCE if scheme.classifies else scheme
        made = {}
        for language, term in names.items():
            source = scheme.code + f"/{marc_language(language)}" * bool(scheme.languages)
            # The second indicator: 0 is LCSH, 7 "the source is in $2", 4 "no source is named".
            second, source = ("0", "") if scheme == LCSH else ("7" if source else "4", source)
            tag = self._tag(uri, written, scheme)
            made[term, source] = Heading(tag, f" {second}", term, source, written, uri)
        return list(made.values())

    def states(self, field: Field, heading: Heading) -> bool:
        """Whether a field is this heading already: the same concept in the same language."""
        tag, content = field
        if not heading.concept:  # a controlled term says all that the same free word would
            return tag in ("650", "651", "653") and self._has_term(content, heading.term)
        if not self.names(field, heading):
            return False
        if heading.tag in CLASS_TAGS:
            return True
        theirs, ours = language_in(source_of(field)), language_in(heading.source)
        if theirs and ours:
            return theirs == ours
        labels = self.concepts.labels(heading.concept).values()
        return self._has_term(content, heading.term) or not self._has_term(content, *labels)

    def names(self, field: Field, heading: Heading) -> bool:
        """Whether a field is this heading's concept, in any language."""
        tag, content = field
        if tag == "653":
            return False
        if uris := uris_in(content):
            return any(heading.concept in self.concepts.current(uri) for uri in uris)
        if heading.tag in CLASS_TAGS:
            numbers = [re.sub("[/']", "", number) for number in values(content, "a")]
            same = tag == heading.tag and (tag != "084" or heading.source in source_of(field))
            if same and heading.term in (*numbers, *values(content, "a")):
                return True
        code = source_of(field).partition("/")[0]
        own = source_of(heading.field()).partition("/")[0]
        labels = self.concepts.labels(heading.concept).values()
        is_term = tag in (heading.tag, "650", "651") and self._has_term(
            content, heading.term, *labels
        )
        return bool(code) and code == own and is_term

    @staticmethod
    def _has_term(content: str, *terms: str) -> bool:
        return not {*map(clean, terms)}.isdisjoint(map(clean, values(content, "a")))

    def _source(self, uri: str) -> tuple[str, Scheme]:
        """The URI to write, which of a merged concept is YSO's, and its vocabulary."""
        uris = [uri, *self.concepts.equivalents(uri)]
        written = next((each for each in uris if scheme_of(each) == YSO), uri)
        scheme, code = scheme_of(written), (self.settings.marc_source or "").strip()
        if not code or (scheme and self._has_uncoded):
            return written, scheme or _NO_SOURCE
        if named := _NAMES_LANGUAGE.fullmatch(code):
            languages = (*self.languages, *self.concepts.labels(uri))
            return written, (scheme or _NO_SOURCE)._replace(code=named[1], languages=languages)
        chosen = (scheme or _NO_SOURCE)._replace(code=code, languages=())
        return written, CLASSIFICATIONS.get(code.lower().replace("udk", "udc"), chosen)

    @cached_property
    def _has_uncoded(self) -> bool:
        """If so, --marc-source is for those concepts, and not for YSO's beside them."""
        vocabulary = self.concepts.vocabulary
        return vocabulary is not None and not all(map(scheme_of, vocabulary.uris))

    def _names(
        self, uri: str, label: str | None, scheme: Scheme, languages: tuple[str, ...]
    ) -> dict[str, str]:
        """Terms by language, of those that the source code may name."""
        allowed = scheme.languages or (*languages, *self.concepts.labels(uri))
        known = {c: term for c, term in self.concepts.labels(uri).items() if c in allowed}
        if wanted := {code: known[code] for code in languages if code in known}:
            return wanted
        others = (*self.settings.model_languages, *allowed)
        if fallback := next((code for code in others if code in known), None):
            return {fallback: known[fallback]}
        term = one_line(label or self.concepts.label(uri) or "")
        return {next(c for c in (*languages, *allowed) if c in allowed): term} if term else {}

    def _tag(self, uri: str, written: str, scheme: Scheme) -> str:
        if self.concepts.is_period(uri) or self.concepts.is_period(written):
            return "648"
        is_place = any(map(self.concepts.is_place, (uri, written))) or uri in self.settings.places
        return "651" if is_place else scheme.tag


def source_of(field: Field) -> str:
    """The vocabulary that a field names, such as 'yso/fin'."""
    tag, content = field
    given = "".join(values(content, "2")[:1]).lower().replace(" ", "").rstrip("./")
    return given or (LCSH.code if tag[:1] == "6" and content[1:2] == "0" else "")


def language_in(source: str) -> str | None:
    return found[2] if (found := _NAMES_LANGUAGE.fullmatch(source)) else None


def tidy_field(tag: str, indicators: str, parts: list[tuple[str, str]]) -> Field:
    """A field of the parts that have a value."""
    tidied = ((code, one_line(value)) for code, value in parts)
    return make_field(tag, indicators, (part for part in tidied if part[1]))


def one_line(text: str) -> str:
    return " ".join(NOT_IN_XML.sub(" ", text).split())
