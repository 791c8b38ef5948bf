"""An output file: its format, and how it comes into being."""

import gzip
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from asiasana.errors import InputError
from asiasana.export.draft import Draft, Stream
from asiasana.export.format import Format, Result
from asiasana.export.settings import ExportSettings
from asiasana.plumbing import files

# A new format is a module of this package with a `Format` in it, and a line here.
FORMATS = {
    ".jsonl": "jsonl.JsonLines",
    ".ttl": "turtle.Turtle",
    ".nt": "ntriples.NTriples",
    ".nq": "ntriples.NQuads",
    ".trig": "turtle.TriG",
    ".rdf": "rdfxml.RdfXml",
    ".jsonld": "jsonld.JsonLd",
    ".mrc": "marc.Iso2709",
    ".xml": "marc.MarcXml",
    ".marcxml": "marc.MarcXml",
    ".csv": "table.Csv",
    ".xlsx": "table.Xlsx",
}
PROFILES = {("dspace", ".csv"): "repository.DspaceImport"}
STANDARD_OUTPUT = Path("-")


class Output:
    """It pickles, so that workers can render and compress their own batches."""

    def __init__(self, path: Path, settings: ExportSettings) -> None:
        self.path = path
        self.gzipped = path.suffix.lower() == ".gz"
        ending = ".jsonl" if path == STANDARD_OUTPUT else files.ending(path)
        if ending not in FORMATS:
            raise InputError(
                "the output's ending names no format",
                path=path,
                remedy=f"End it in one of {', '.join(FORMATS)}.",
            )
        name = PROFILES.get((settings.profile, ending)) if settings.profile else FORMATS[ending]
        if name is None:
            known = ", ".join(f"{profile} writes {ending}" for profile, ending in PROFILES)
            problem = f"there is no profile '{settings.profile}' for {ending}"
            raise InputError(problem, path=path, remedy=f"The profile {known}.")
        module, _, kind = name.partition(".")
        self.format: Format = getattr(import_module(f"asiasana.export.{module}"), kind)(settings)
        if self.gzipped and not self.format.appends:
            raise InputError(f"{ending} cannot be gzipped", path=path, remedy="Leave out .gz.")
        settings.refuse_others(self.format.options, ending)
        if settings.label_languages[1:] and not self.format.has_languages:
            remedy = "Give --label-language one, or write RDF or MARC."
            raise InputError(f"{ending} has labels in one language", remedy=remedy)

    def render(self, results: Sequence[Result]) -> bytes:
        return self.compress(self.format.render(results))

    @contextmanager
    def draft(
        self,
        job: dict[str, Any] | None = None,
        resume: bool = False,
        when_whole: Callable[[Path, Path], None] | None = None,
    ) -> Iterator[Stream]:
        """Append renderings to what this yields; leaving without an error publishes them.

        With a `job`, which describes the run, the draft outlives a failure and can be resumed.
        `when_whole` gets the files of the output and of its notes, just before it is published.
        """
        if self.path != STANDARD_OUTPUT:
            stream: Stream = Draft(self.path, self.format.publish, job, resume)
        elif resume:
            raise InputError("standard output cannot be resumed", remedy="Write to a file.")
        else:
            stream = Stream(sys.stdout.buffer)
        with stream:
            if stream.position is None:
                stream.append(self.compress(self.format.header()))
            yield stream
            stream.append(self.compress(self.format.footer()))
            if when_whole and isinstance(stream, Draft):
                when_whole(stream.data, stream.notes)

    def compress(self, data: bytes) -> bytes:
        # Gzip members may simply follow one another. Level 3 is twice as fast as the default.
        return gzip.compress(data, 3, mtime=0) if self.gzipped else data
