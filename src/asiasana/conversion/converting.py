"""An organisation's files as RDF or a training corpus, with subject strings made concepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asiasana.conversion.corpora import writer_for
from asiasana.conversion.report import ConversionReport
from asiasana.corpus import Document, Subject, read_corpus
from asiasana.corpus.reading import listed
from asiasana.corpus.subjects import SubjectMapper
from asiasana.errors import InputError
from asiasana.export.metadata import MetadataWatch
from asiasana.plumbing import files, tables
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.progress import progress
from asiasana.text.language import parse_languages
from asiasana.vocabulary import Vocabulary

if TYPE_CHECKING:
    from asiasana.vocabulary.vocabulary import Source


def convert(
    inputs: AnyPath | Iterable[AnyPath],
    output: AnyPath,
    vocabulary: "Source | Iterable[Source] | None" = None,
    *,
    language: str | None = None,
    analyzer: str | None = None,
    base_uri: str | None = None,
    text: bool = True,
    metadata: Sequence[str] = (),
    report: AnyPath | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> ConversionReport:
    """Write the documents in the format that the output's ending names.

    Subjects are mapped to the vocabulary's concepts; without one they stay as given. A training
    corpus gets the concepts alone, and RDF also the rest as free keywords. `text=False` keeps
    texts and abstracts out of RDF, and `metadata` names fields to write besides the descriptive
    ones. `report` is a table of what became of each subject string, and `reading` are the options
    of `read_corpus`. What cannot be read is logged and counted.
    """
    paths = listed(inputs)
    sources = [vocabulary] if isinstance(vocabulary, Vocabulary) else listed(vocabulary or ())
    _check_outputs(output, report, [*paths, *sources, reading.get("mapping")])
    languages, asked = parse_languages(language) if language else (), listed(metadata)
    chosen = {"base_uri": base_uri, "text": text, "metadata": asked}
    writer = partial(writer_for, Path(output), mapping=reading.get("mapping"), **chosen)
    is_rdf = writer()[1]
    if not sources:
        _refuse_unused(analyzer=analyzer, report=report, language=None if is_rdf else language)
    read_corpus(paths, **reading)  # a mistyped path or option fails here, before any output
    mapper = _mapper(Vocabulary.load(sources), language, analyzer) if sources else None
    write, _ = writer(vocabulary=mapper and mapper.vocabulary, text_languages=languages)
    summary, watch = ConversionReport(mapper), MetadataWatch()

    def converted() -> Iterator[Document]:
        documents = read_corpus(paths, on_error=summary.note_failure, jobs=jobs, **reading)
        for document in progress(documents, "Converting", unit=" documents"):
            summary.documents += 1
            watch.note(document)
            if mapper is not None:
                subjects = _mapped(document, mapper, summary, keeps_keywords=is_rdf)
                document = replace(document, subjects=tuple(dict.fromkeys(subjects)))
            summary.without_subjects += not any(s.uri or not mapper for s in document.subjects)
            yield document

    documents = converted()
    if not (first := list(islice(documents, 1))):
        raise InputError("No document could be read, so nothing was written.")
    write(chain(first, documents))
    if files.ending(output) != ".tsv" and not reading.get("mapping"):
        watch.log(asked)
    if report is not None:
        tables.write_table(report, ConversionReport.HEADER, summary.rows())
    return summary


def _mapper(vocabulary: Vocabulary, language: str | None, analyzer: str | None) -> SubjectMapper:
    """Subject strings are taken to be in the vocabulary's main language, as an indexer's are."""
    if not language:
        from asiasana.languages import vocabulary_languages

        language = vocabulary_languages(vocabulary)[0]
    return SubjectMapper(vocabulary, language, analyzer)


def _mapped(
    document: Document, mapper: SubjectMapper, summary: ConversionReport, keeps_keywords: bool
) -> Iterator[Subject]:
    for match in mapper.match(document):
        spelling = summary.note(match, document)
        if match.outcome == "matched":
            yield from map(mapper.subject, match.concepts)
        elif keeps_keywords:
            yield match.subject if match.outcome == "unknown" else Subject(None, spelling)


def _refuse_unused(**options: Any) -> None:
    if name := next((name for name, value in options.items() if value), None):
        problem = f"--{name} has no effect without a vocabulary to map the subjects to"
        raise InputError(problem, remedy="Leave it out, or give --vocabulary.")


def _check_outputs(output: AnyPath, report: AnyPath | None, inputs: list[Any]) -> None:
    files.refuse_overwrite(output, inputs)
    if report is None:
        return
    files.refuse_overwrite(report, inputs)
    if (
        files.ending(report) not in tables.WRITTEN_ENDINGS
        or Path(report).resolve() == Path(output).resolve()
    ):
        raise InputError(
            "the report is a table of its own",
            path=report,
            remedy=f"Give it another name, ending in {', '.join(tables.WRITTEN_ENDINGS)}.",
        )
