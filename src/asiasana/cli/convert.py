import json
import logging
from pathlib import Path
from typing import Any

import click

from asiasana.cli import options
from asiasana.cli.annotate import SOME_FAILED, metadata_option
from asiasana.cli.reading import inputs_argument, output_option
from asiasana.cli.reading import options as reading_options

log = logging.getLogger(__name__)


@click.command("convert")
@inputs_argument
@options.vocabulary
@output_option
@click.option(
    "--language",
    metavar="L",
    help="The subjects' language, or several as 'de,en'.  [default: the vocabulary's main one]",
)
@options.analyzer
@click.option("--base-uri", metavar="URI", help="In RDF, what goes before a document's id.")
@click.option(
    "--text/--no-text", default=True, help="In RDF, keep or leave out texts and abstracts."
)
@metadata_option
@click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A .csv or .xlsx table of what became of each subject string.",
)
@options.as_json
@options.jobs
@reading_options
def command(
    inputs: tuple[Path, ...],
    vocabulary: tuple[str, ...],
    output: Path,
    as_json: bool,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Turn your files into a training corpus or RDF, mapping their subjects to concepts.

    A corpus is .jsonl, .tsv, .csv or .xlsx, and RDF is .ttl, .nt, .nq, .trig, .rdf or .jsonld.
    A homonym that the document does not settle is listed. A document that cannot be read is
    reported, the rest are written, and the exit status is 3.

    \b
    Examples:
      asiasana convert catalogue.mrc --vocabulary yso --output corpus.jsonl
      asiasana convert books.xlsx --column subjects=Luokitus --vocabulary yso -o corpus.jsonl
      asiasana convert a.xml --mapping a.toml --vocabulary yso -o a.ttl --report check.xlsx
    """
    from asiasana.conversion import convert

    if as_json and str(output) == "-":
        raise click.UsageError(
            "--json and --output - would both print. Write the output to a file."
        )
    report = convert(inputs, output, vocabulary, **choices, **reading)
    log.info("%s", report)
    if as_json:
        click.echo(json.dumps(report.as_json(), ensure_ascii=False))
    if report.failures:
        log.error("Documents or files left out, as reported above: %s.", f"{report.failures:,}")
        raise SystemExit(SOME_FAILED)
