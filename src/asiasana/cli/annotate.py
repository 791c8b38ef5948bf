import logging
from pathlib import Path
from typing import Any

import click

from asiasana.cli import options
from asiasana.cli.reading import inputs_argument, output_option
from asiasana.cli.reading import options as reading_options

SOME_FAILED = 3

log = logging.getLogger(__name__)


@click.command("annotate")
@inputs_argument
@options.model
@options.vocabulary
@output_option
@options.language
@options.analyzer
@options.limit
@options.threshold
@options.label_language
@options.include
@options.exclude
@click.option("--mentions", is_flag=True, help="Also write where in the text each subject occurs.")
@click.option("--base-uri", metavar="URI", help="In RDF, what goes before a document's id.")
@click.option("--marc-883", is_flag=True, help="In MARC, add field 883: process, date and score.")
@click.option(
    "--marc-source", metavar="CODE", help="In MARC, subfield 2, if not YSO, YKL, SLM or GND."
)
@click.option(
    "--marc-places",
    multiple=True,
    metavar="URI",
    help="In MARC, concepts for field 651 besides YSO's places; written as for --include.",
)
@click.option("--resume", is_flag=True, help="Go on from where the same command was stopped.")
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@reading_options
def command(
    inputs: tuple[Path, ...],
    model: Path | None,
    vocabulary: tuple[str, ...],
    output: Path,
    language: str | None,
    analyzer: str | None,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Suggest subjects for files, folders or catalogue records, and write them to a file.

    The formats are JSON Lines (.jsonl), RDF (.ttl, .nt, .rdf, .jsonld), MARC (.mrc, .xml) and
    spreadsheets (.csv, .xlsx). A document that cannot be read is reported, the rest are
    written, and the exit status is 3.

    \b
    Examples:
      asiasana annotate documents/ --model my-model --output subjects.jsonl
      asiasana annotate theses.csv --vocabulary yso --output subjects.ttl --base-uri https://example.org/
      asiasana annotate titles.tsv.gz --model my-model --output subjects.nt.gz --resume
    """
    from asiasana.annotation import annotate
    from asiasana.plumbing.files import refuse_overwrite

    refuse_overwrite(output, vocabulary)
    indexer = options.open_indexer(model, vocabulary, language, analyzer)
    summary = annotate(indexer, inputs, output, **choices, **reading)
    log.info("Documents written to %s: %s.", output, f"{summary.documents:,}")
    if summary.failures:
        log.error("Documents or files left out, as reported above: %s.", f"{summary.failures:,}")
        raise SystemExit(SOME_FAILED)
