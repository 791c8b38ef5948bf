"""The shipped ranker: what holds for any vocabulary. scripts/build_prior.py makes it."""

from functools import cache
from pathlib import Path
from typing import Any

from asiasana.plumbing.storage import read_folder, unnest
from asiasana.ranking.ranker import Ranker

FOLDER = Path(__file__).parents[1] / "prior"
KIND, VERSION = "prior", 1


@cache
def read_prior(name: str) -> tuple[Ranker, dict[str, Any]]:
    """The "untrained" or the "trained" ranker, with its cut."""
    manifest, arrays = read_folder(FOLDER, KIND, VERSION)
    return Ranker.stored(unnest(name, arrays)), manifest
