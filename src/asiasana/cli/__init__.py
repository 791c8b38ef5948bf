"""The command line."""

from asiasana.cli.group import main

__all__ = ["main"]
