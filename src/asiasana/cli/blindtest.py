from pathlib import Path
from typing import Any

import click

from asiasana.cli import options, reading, reporting
from asiasana.cli.usage import StrictGroup

_PATH = click.Path(path_type=Path)


@click.group(cls=StrictGroup)
def command() -> None:
    """Let people rate subjects without knowing who gave them.

    \b
    Examples:
      asiasana blindtest create test.jsonl --model my-model --output trial
      asiasana blindtest analyse trial returned/*.xlsx --report trial.html
    """


@command.command()
@options.corpora
@reporting.models
@reporting.suggestions
@options.vocabulary
@options.language
@click.option("--output", required=True, type=_PATH, metavar="DIR", help="A new folder.")
@click.option(
    "--rater", multiple=True, metavar="NAME", help="Repeat it for each rater.  [default: A, B]"
)
@click.option(
    "--sample", type=click.IntRange(min=1), default=30, show_default=True, help="Documents to rate."
)
@click.option("--sheet-language", type=click.Choice(["fi", "en"]), default="fi", show_default=True)
@click.option(
    "--sheet-format", type=click.Choice(["xlsx", "csv"]), default="xlsx", show_default=True
)
@click.option(
    "--scale",
    metavar="LABELS",
    help="Ratings from worst to best, as 'poor,fair,good'.  [default: four-point Likert]",
)
@options.limit
@options.threshold
@options.seed
@reading.options
def create(
    corpora: tuple[Path, ...],
    model: tuple[Path, ...],
    output: Path,
    rater: tuple[str, ...],
    scale: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Write a sheet for each rater and, apart from them, the key.

    The subjects of each model and file are mixed with the people's. Documents that a model was
    trained on are left out. With no model, --vocabulary gives the labels of suggested URIs.

    \b
    Examples:
      asiasana blindtest create test.jsonl --model my-model --output trial
      asiasana blindtest create test.jsonl --model mine --suggestions annif.jsonl \\
          --output trial --rater A --rater B --rater C --sample 50 --sheet-language en
    """
    from asiasana.corpus import read_corpus
    from asiasana.evaluation import blind
    from asiasana.evaluation.blind.folder import KEY, SHEETS

    test = blind.create(
        read_corpus(corpora, **reading),
        [options.open_indexer(folder, (), settings["language"]) for folder in model],
        output,
        corpus=corpora,
        raters=rater or ("A", "B"),
        scale=scale.split(",") if scale else None,
        **settings,
    )
    click.echo(
        f"{len(test.entries)} subjects of {len(test.texts)} documents.\n"
        f"Give each rater their sheet and documents.html from {output / SHEETS}.\n"
        f"Keep {output / KEY} from them."
    )


@command.command()
@click.argument("test", type=_PATH)
@click.argument("sheets", nargs=-1, type=_PATH)
@click.option("--complete", is_flag=True, help="Count only subjects that every rater rated.")
@reporting.options
def analyse(test: Path, sheets: tuple[Path, ...], complete: bool) -> Any:
    """Compare the ratings of people's and models' subjects.

    TEST is the folder that 'create' wrote. SHEETS are the returned files, or a folder of them;
    by default, those in TEST/sheets. Ratings given in the browser are always included.

    \b
    Examples:
      asiasana blindtest analyse trial
      asiasana blindtest analyse trial returned/ --report trial.html --csv tables
    """
    from asiasana.evaluation import blind

    return blind.analyse(test, sheets, complete=complete)
