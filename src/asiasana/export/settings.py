"""What a format is told: who indexed, and what the user chose."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_128_hexdigest

from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.export.concepts import ConceptFacts
from asiasana.export.metadata import declared_languages, fields_named_in
from asiasana.plumbing.files import AnyPath
from asiasana.text.language import detect, parse_languages

if TYPE_CHECKING:
    from asiasana.vocabulary import Vocabulary

# The settings that only some formats follow: each one's option, and those formats.
OPTIONS = {
    "mentions": ("--mentions", "JSON Lines and RDF"),
    "base_uri": ("--base-uri", "RDF"),
    "text": ("--text or --no-text", "RDF"),
    "metadata": ("--metadata", "RDF and training corpora"),
    "marc_883": ("--marc-883", "MARC"),
    "marc_source": ("--marc-source", "MARC"),
    "places": ("--marc-places", "MARC"),
    "dspace_field": ("--dspace-field", "--profile dspace"),
}


@dataclass(frozen=True)
class ExportSettings:
    language: str | Sequence[str] | None = None  # of the labels: one, or several as "fi,sv"
    model: Mapping[str, Any] = field(default_factory=dict)  # the indexer's `info`, without one
    mentions: bool = False
    base_uri: str | None = None
    text: bool | None = None  # whole texts and abstracts, neither, or by default abstracts
    metadata: Sequence[str] = ()  # fields to write besides the descriptive ones
    marc_883: bool = False
    marc_source: str | None = None  # subfield 2
    places: frozenset[str] = frozenset()  # concepts for field 651
    profile: str | None = None  # the system that a .csv is for
    dspace_field: str | None = None
    indexer: Any = None  # that made the suggestions
    vocabulary: "Vocabulary | None" = None  # without an indexer
    text_languages: tuple[str, ...] = ()  # without an indexer
    mapping: AnyPath | None = None  # the fields that it names have been asked for
    reviewed: bool = False  # the suggestions are `Reviewed`

    def refuse_others(self, followed: Collection[str], what: str) -> None:
        """An option works or is refused."""
        for setting in fields(self):
            value = getattr(self, setting.name)
            is_set = value is not None if setting.name == "text" else bool(value)
            if is_set and setting.name in OPTIONS and setting.name not in followed:
                option, formats = OPTIONS[setting.name]
                remedy = f"It is for {formats}. Leave it out, or write that."
                raise InputError(f"{option} has no effect on {what}", remedy=remedy)

    @cached_property
    def asked_fields(self) -> list[str]:
        return [*self.metadata, *(fields_named_in(self.mapping) if self.mapping else ())]

    @cached_property
    def info(self) -> Mapping[str, Any]:
        return self.indexer.info if self.indexer else self.model

    @cached_property
    def concepts(self) -> ConceptFacts:
        return ConceptFacts(self.indexer.vocabulary if self.indexer else self.vocabulary)

    @cached_property
    def label_languages(self) -> tuple[str, ...]:
        """Those that were asked for, if any."""
        return parse_languages(self.language) if self.language else ()

    @cached_property
    def model_languages(self) -> tuple[str, ...]:
        if self.indexer and self.indexer.language:
            return (self.indexer.language,)
        return self.text_languages or tuple(self.info.get("languages", ()))

    @cached_property
    def fingerprint(self) -> str:
        """It changes whenever the indexer's answers may."""
        facts = [getattr(self.indexer, "fingerprint", None), self.info, self.model_languages]
        facts.append(getattr(self.indexer, "wanted", ()))  # a language named is not one detected
        return xxh3_128_hexdigest(json.dumps(facts, sort_keys=True, default=str).encode())

    def language_of(self, document: Document) -> str | None:
        """The language that the text is indexed in."""
        if self.indexer and self.indexer.vocabulary:
            return self.indexer.language_of(document)
        languages = self.model_languages
        return languages[detect(document.text, languages)] if languages else None

    def languages_of(self, document: Document) -> list[str]:
        """The languages that the record names, or else the one that its text is indexed in."""
        return declared_languages(document) or list(filter(None, [self.language_of(document)]))
