"""Write docs/commands.md from the commands' own help. A test checks that it is current."""

from collections.abc import Iterator
from pathlib import Path

import click

from asiasana.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OPENING = """# Commands

Generated from each command's `--help` by `scripts/command_reference.py`.

Data goes to standard output; progress and warnings go to standard error. The exit status is 1 for
bad input, 2 for a wrong option, and 3 when `annotate` left some documents out.

For completion in Bash, add this to `~/.bashrc` (for Zsh, write `zsh_source`):

```sh
eval "$(_ASIASANA_COMPLETE=bash_source asiasana)"
```

Downloaded and compiled vocabularies are kept in the user's cache folder, or in `$ASIASANA_CACHE`.
It can be deleted at any time.
"""


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = command.make_context(name, [], parent, resilient_parsing=True, terminal_width=100)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for own in command.list_commands(context):
            yield from sections(command.get_command(context, own), own, context)


def page() -> str:
    return "\n".join([OPENING, *sections(main, "asiasana", None)])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
