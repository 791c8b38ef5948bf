from pathlib import Path
from typing import Any

import click

from asiasana.cli import options, reading, reporting, train

_AS_IN_TRAIN = ("method", "background", "analyzer", "pruning", "hierarchy")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run folds on this Dask cluster.")


@click.command(params=[option for option in train.command.params if option.name in _AS_IN_TRAIN])
@options.corpora
@options.vocabulary
@options.language
@click.option("--folds", type=click.IntRange(min=2), metavar="K", help="Folds.  [default: 10]")
@click.option("--leave-one-out", is_flag=True, help="A fold for each text.")
@click.option(
    "--min-subjects",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Use only documents with at least this many subjects.",
)
@click.option(
    "--min-bytes",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Use only documents with at least this much text, as UTF-8.",
)
@options.limit
@options.threshold
@options.seed
@options.jobs
@scheduler
@reading.options
@reporting.options
def command(
    corpora: tuple[Path, ...],
    language: str | None,
    folds: int | None,
    background: tuple[Path, ...],
    reading: dict[str, Any],
    **settings: Any,
) -> Any:
    """Score each document with a model that was trained on the others.

    Nothing learned crosses a fold, and copies of a text stay together. With no --vocabulary,
    the subjects are free keyphrases. Also known as 'ristiinvalidointi'.

    \b
    Examples:
      asiasana crossvalidate corpus.jsonl --vocabulary yso --report report.html
      asiasana crossvalidate norms/ --vocabulary puho.ttl --method maui \\
          --min-subjects 2 --min-bytes 3000 --threshold 0.15
    """
    from asiasana.corpus import read_corpus
    from asiasana.evaluation import crossvalidate

    if folds and settings["leave_one_out"]:
        raise click.UsageError("Give either --folds or --leave-one-out.")
    return crossvalidate(
        read_corpus(corpora, **reading),
        language=language or "fi",
        folds=folds or 10,
        background=read_corpus(background, **reading) if background else None,
        **settings,
    )
