import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from asiasana.cli import options


@click.command("info")
@click.option(
    "--model", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model."
)
@options.as_json
def command(model: Path, as_json: bool) -> None:
    """Tell how a model was made and how well it did on held-out training documents.

    \b
    Example:
      asiasana info --model my-model
    """
    info = options.open_indexer(model, ()).info
    if as_json:
        click.echo(json.dumps(info, ensure_ascii=False))
    else:
        click.echo("\n".join(_lines(info | {"features": len(info["features"])})))


def _lines(fields: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in fields.items():
        name = indent + key.replace("_", " ")
        if value and isinstance(value, list) and isinstance(value[0], dict):
            value = {str(number): item for number, item in enumerate(value, 1)}
        if isinstance(value, dict):
            yield name
            yield from _lines(value, indent + "  ")
        elif value not in (None, []):
            yield f"{name:24}{', '.join(value) if isinstance(value, list) else value}"
