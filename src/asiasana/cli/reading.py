"""The options of every command that reads documents."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

inputs_argument = click.argument(
    "inputs",
    nargs=-1,
    required=True,
    metavar="INPUT...",
    type=click.Path(path_type=Path, allow_dash=True, readable=False),
)
output_option = click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path, allow_dash=True),
    metavar="FILE",
    help="Its ending picks the format. '-' prints JSON Lines.",
)


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and give them as one argument: `read_corpus(paths, **reading)`."""

    @click.option(
        "--column",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help="A table's own name for its id, title, abstract, text or subjects, or one to ignore.",
    )
    @click.option(
        "--mapping",
        type=click.Path(path_type=Path, exists=True, dir_okay=False),
        metavar="FILE",
        help="XPath expressions that say where things are in your XML.",
    )
    @click.option(
        "--input-format", metavar="ENDING", help="Read files as this format, such as 'jsonl'."
    )
    @wraps(command)
    def with_reading(
        *arguments: Any, column: Any, mapping: Any, input_format: Any, **others: Any
    ) -> Any:
        reading = {"columns": column, "mapping": mapping, "input_format": input_format}
        return command(*arguments, reading=reading, **others)

    return with_reading


def _columns(_context: Any, _option: Any, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, _, name = pair.partition("=")
        if not name:
            raise click.BadParameter(f"write it as ROLE=NAME, such as 'title={pair}'")
        columns.setdefault(role.strip().lower(), []).append(name)
    return columns
