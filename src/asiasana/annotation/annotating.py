"""Subjects for any number of documents: as a stream, or written to a file."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from asiasana import __version__
from asiasana.annotation.intake import Inputs, Intake
from asiasana.annotation.worker import Annotator, AnyIndexer, Suggester
from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.export.format import ExportSettings, Result
from asiasana.export.output import Output
from asiasana.plumbing.files import AnyPath, refuse_overwrite
from asiasana.plumbing.parallel import ordered_map
from asiasana.plumbing.progress import progress
from asiasana.suggesting import batched
from asiasana.text.language import parse_languages


class Summary(NamedTuple):
    documents: int  # in the output
    failures: int  # documents or files that were reported and left out
    resumed: int  # documents that an earlier run had dealt with


def suggest_all(
    indexer: AnyIndexer,
    documents: Iterable[Document],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Iterator[Result]:
    """Each document with its suggestions, lazily and in order. `options` are `suggest`'s."""
    under_way: deque[list[Document]] = deque()

    def sent() -> Iterator[list[Document]]:
        for batch in batched(documents):
            under_way.append(batch)
            yield batch

    suggester = Suggester(indexer, options)
    for answers in ordered_map(
        Suggester.suggest, suggester, sent(), jobs=jobs, scheduler=scheduler
    ):
        yield from zip(under_way.popleft(), answers, strict=True)


def annotate(
    indexer: AnyIndexer,
    inputs: Inputs,
    output: AnyPath,
    *,
    limit: int | None = None,
    threshold: float | None = None,
    label_language: str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    mentions: bool = False,
    base_uri: str | None = None,
    marc_883: bool = False,
    marc_source: str | None = None,
    marc_places: Sequence[str] = (),
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Summary:
    """Write the documents' subjects in the format that the output's ending names.

    `inputs` are documents, or files and folders to read with `read_corpus`'s options. What
    cannot be read is logged and counted, and the rest go on. The output appears when all is
    done; `resume` takes up a run that stopped before that.
    """
    vocabulary = indexer.vocabulary
    places = []
    if marc_places and vocabulary:
        places = list(compress(vocabulary.uris, vocabulary.select(marc_places)))
    settings = ExportSettings(
        language=parse_languages(label_language or indexer.language or indexer.languages)[0],
        model=indexer.info,
        mentions=mentions,
        base_uri=base_uri,
        marc_883=marc_883,
        marc_source=marc_source,
        places=frozenset(places),
    )
    target = Output(Path(output), settings)
    intake = Intake(inputs, reading | {"jobs": jobs})
    refuse_overwrite(output, [*intake.paths, indexer.folder, reading.get("mapping")])
    if target.format.names_language:
        label_language = settings.language
    options: dict[str, Any] = {"limit": limit, "threshold": threshold, "mentions": mentions}
    options |= {"label_language": label_language, "include": include, "exclude": exclude}
    annotator = Annotator(indexer, options, target)
    job = {
        "version of Asiasana": __version__,
        "model": [indexer.info, vocabulary and vocabulary.fingerprint, indexer.language],
        "options": [options, reading, base_uri, marc_883, marc_source, marc_places],
        "input": intake.sizes(),
    }
    with target.draft(job, resume) as draft:
        resumed = intake.resume(draft.position, target.path) if draft.position else 0
        work = intake.batches(with_subjects=target.format.needs_subjects)
        pieces = ordered_map(Annotator.render, annotator, work, jobs=jobs, scheduler=scheduler)

        def write() -> Iterator[int]:
            for data, count, refusals in pieces:
                draft.append(data, intake.finish_batch(refusals))
                yield from range(count)

        with closing(pieces):
            deque(progress(write(), "Annotating", unit=" documents"), maxlen=0)
        written, failures = intake.count - intake.refused, intake.unreadable + intake.refused
        if (failures or intake.paths) and not written:
            why = "No document could be annotated" if failures else "The input has no documents"
            raise InputError(f"{why}, so nothing was written.")
    return Summary(written, failures, resumed)
