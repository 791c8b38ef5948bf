"""The profile for DSpace: its batch CSV as an output format."""

from collections.abc import Sequence

from asiasana.corpus import dspace
from asiasana.corpus.suggestion import Suggestion
from asiasana.errors import InputError
from asiasana.export.dspace import BatchCsv, default_field
from asiasana.export.format import Format, Result, Reviewed
from asiasana.export.settings import ExportSettings
from asiasana.text.language import parse_languages


class DspaceImport(Format):
    options = ("dspace_field",)

    def __init__(self, settings: ExportSettings) -> None:
        super().__init__(settings)
        vocabulary, name = settings.concepts.vocabulary, settings.dspace_field
        own = name and dspace.FIELD.fullmatch(name)
        named = parse_languages(own[3][1:-1]) if own and own[3] and own[3][1:-1].strip("*") else ()
        if named and settings.label_languages not in ((), named):
            remedy = "Leave out --label-language."
            raise InputError(f"the labels of {name} are in '{named[0]}'", remedy=remedy)
        # A field has one language, whatever the language of each text.
        self._language = (named or settings.label_languages or settings.model_languages or ["fi"])[
            0
        ]
        name = name or default_field(vocabulary.uris if vocabulary else (), self._language)
        self._csv = BatchCsv(name, dspace.ACCEPTED if settings.reviewed else dspace.UNCERTAIN)

    @property
    def label_languages(self) -> tuple[str, ...]:
        return (self._language,)

    def header(self) -> bytes:
        return self._csv.header()

    def render(self, results: Sequence[Result]) -> bytes:
        return self._csv.render([(document, _to_add(found)) for document, found in results])


def _to_add(found: list[Suggestion]) -> list[Suggestion]:
    if isinstance(found, Reviewed):
        return [each for each in found if found.standings[each].adds_to_record(each)]
    return found
