import json
import logging
from pathlib import Path
from typing import Any

import click

from asiasana.cli import options

log = logging.getLogger(__name__)


@click.command("harvest")
@click.argument("url")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    default="harvest.xml",
    show_default=True,
    metavar="FILE.xml",
    help="The corpus to make, or to bring up to date.",
)
@click.option(
    "--set", "sets", multiple=True, metavar="SPEC", help="Only this set. May be repeated."
)
@click.option(
    "--metadata-prefix", metavar="FORMAT", help="Such as 'oai_dc'.  [default: the best offered]"
)
@click.option("--from", "since", metavar="DATE", help="Only records changed on or after this.")
@click.option("--until", metavar="DATE", help="Only records changed on or before this.")
@click.option("--full", is_flag=True, help="Fetch everything again, not only what has changed.")
@options.as_json
def command(url: str, output: Path, as_json: bool, **choices: Any) -> None:
    """Fetch a repository's records by OAI-PMH, into a corpus that every command reads.

    The next run fetches only what has changed, and drops deleted records. A run that fails
    leaves the file as it was, and the same command goes on from where it stopped.

    \b
    Examples:
      asiasana harvest https://example.org/server/oai/request
      asiasana harvest https://example.org/oai/request --set col_123_4 --output theses.xml
    """
    from asiasana.corpus.harvest.harvesting import harvest

    summary = harvest(url, output, **choices)
    log.info(
        f"Records in {output}: {summary.records:,}, as {summary.metadata_prefix}. "
        f"New: {summary.new:,}, changed: {summary.changed:,}, deleted: {summary.deleted:,}."
    )
    if as_json:
        click.echo(json.dumps(summary._asdict()))
