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

# What commands call their arguments that name documents. With none, two read standard input.
_INPUTS = ("corpora", "background", "queue", "indexers", "documents", "file", "files", "inputs")
_STANDARD_INPUT = {"files", "inputs"}


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and give them as one argument: `read_corpus(paths, **reading)`."""

    @click.option(
        "--column",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help="Your column or JSON key for id, title, abstract, text or subjects, or one to ignore.",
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
    @click.option(
        "--encoding", metavar="NAME", help="Of text files, such as 'cp850'.  [default: detected]"
    )
    @click.option(
        "--root",
        type=click.Path(path_type=Path, exists=True, file_okay=False),
        metavar="DIR",
        help="Make each file's id its path within this folder, however the file is named.",
    )
    @wraps(command)
    def with_reading(*arguments: Any, column: Any, **others: Any) -> Any:
        reading = {"columns": column}
        reading |= {
            name: others.pop(name) for name in ("mapping", "input_format", "encoding", "root")
        }
        if any(reading.values()) and (inputs := _inputs(others)) is not None:
            _refuse_unused(reading, inputs)
        return command(*arguments, reading=reading, **others)

    return with_reading


def _inputs(arguments: dict[str, Any]) -> list[Path] | None:
    """The paths that the command will read, or None if its arguments do not tell."""
    given = [arguments[name] for name in _INPUTS if name in arguments]
    paths = [path for value in given for path in (value if isinstance(value, tuple) else [value])]
    if paths or not given or "plan" in arguments:
        return paths or None
    return [Path("-")] if _STANDARD_INPUT & arguments.keys() else []


def _refuse_unused(reading: dict[str, Any], inputs: list[Path]) -> None:
    """Inputs may be of many formats, so an option is refused when it is for none of them."""
    from asiasana.corpus.readers.source import READERS
    from asiasana.corpus.reading import endings_in

    def is_table(ending: str) -> bool:
        return READERS.get(ending) in ("table", "tsv", "jsonl") or ending == ".txt"

    def is_text(ending: str) -> bool:
        binary = READERS.get(ending) in ("pdf", "doc", "docx", "odt", "rdf", "table")
        return ending == ".csv" or not binary

    uses: dict[str, tuple[str, str, Callable[[str], bool]]] = {
        "columns": ("--column", "tables and JSON", is_table),
        "mapping": ("--mapping", "XML", lambda ending: ending in (".xml", ".marcxml", ".rdf", "")),
        "encoding": ("--encoding", "text, CSV, JSON, HTML, XML and MARC", is_text),
        "root": ("--root", "files", lambda _: True),
        "input_format": ("--input-format", "documents", lambda _: True),
    }
    if not all(str(path) == "-" or path.exists() for path in inputs):
        return  # that is the fault to tell
    for name, (option, formats, applies) in uses.items():
        if reading[name] and not any(map(applies, endings_in(inputs, reading["input_format"]))):
            remedy = " If its ending misleads, add --input-format." if inputs else ""
            raise click.UsageError(f"{option} is for {formats}, and the input has none.{remedy}")


def _columns(_context: Any, _option: Any, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, _, name = pair.partition("=")
        if not name:
            raise click.BadParameter(f"write it as ROLE=NAME, such as 'title={pair}'")
        columns.setdefault(role.strip().lower(), []).append(name)
    return columns
