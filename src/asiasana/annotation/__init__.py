"""Subjects for any number of documents: as a stream, or written to a file."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from asiasana import __version__
from asiasana.annotation.intake import Inputs, Intake
from asiasana.annotation.worker import Annotator, Suggester
from asiasana.corpus.document import Document
from asiasana.errors import InputError
from asiasana.export.batches import batches
from asiasana.export.draft import changed_since
from asiasana.export.format import Result, Settings
from asiasana.export.output import Output
from asiasana.files import AnyPath, refuse_overwrite
from asiasana.parallel import ordered_map
from asiasana.progress import progress

if TYPE_CHECKING:
    from asiasana.indexer import Indexer

__all__ = ["Summary", "annotate", "suggest_all"]

log = logging.getLogger(__name__)


class Summary(NamedTuple):
    documents: int  # in the output
    failures: int  # documents or files that were reported and left out
    resumed: int  # documents that an earlier run had dealt with


def suggest_all(
    indexer: "Indexer",
    documents: Iterable[Document],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Iterator[Result]:
    """Each document with its suggestions, lazily and in order. `options` are `suggest`'s."""
    under_way: deque[list[Document]] = deque()

    def sent() -> Iterator[list[Document]]:
        for batch in batches(documents):
            under_way.append(batch)
            yield batch

    suggester = Suggester(indexer, options)
    for answers in ordered_map(
        Suggester.suggest, suggester, sent(), jobs=jobs, scheduler=scheduler
    ):
        yield from zip(under_way.popleft(), answers, strict=True)


def annotate(
    indexer: "Indexer",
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
    settings = Settings(base_uri, mentions, label_language or indexer.languages[0], indexer.info)
    target = Output(Path(output), settings)
    intake = Intake(inputs, reading)
    refuse_overwrite(output, [*intake.paths, indexer.folder, reading.get("mapping")])
    options: dict[str, Any] = {"limit": limit, "threshold": threshold, "mentions": mentions}
    options |= {"label_language": label_language, "include": include, "exclude": exclude}
    annotator = Annotator(indexer, options, target)
    job = {
        "version of Asiasana": __version__,
        "model": [indexer.info, indexer.vocabulary.fingerprint, indexer.languages, indexer.cut],
        "options": [options, reading, vars(settings) | {"model": None}],
        "input": intake.sizes(),
    }
    with target.draft(job, resume) as draft:
        place, refusals = draft.position or (intake.skip(0), [])
        if intake.skip(resumed := place[0]) != place:
            raise changed_since(target.path, "input")
        if resumed:
            log.info("Resuming after %s documents.", f"{resumed:,}")
        for refusal in refusals:
            log.error("%s", refusal)

        def written() -> Generator[int, None, None]:
            work = intake.batches(annotator.output.format.needs_subjects)
            pieces = ordered_map(Annotator.render, annotator, work, jobs=jobs, scheduler=scheduler)
            with closing(pieces):
                for data, count, refused in pieces:
                    for refusal in refused:
                        log.error("%s", refusal)
                    refusals.extend(refused)
                    draft.append(data, (intake.places.popleft(), refusals))
                    yield from range(count)

        with closing(written()) as steps:
            deque(progress(steps, "Annotating", unit=" documents"), maxlen=0)
        summary = Summary(intake.count - len(refusals), intake.failures + len(refusals), resumed)
        if summary.failures and not summary.documents:
            raise InputError("no document could be annotated, so nothing was written")
    return summary
