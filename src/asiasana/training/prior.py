"""The shipped ranker: what holds for any vocabulary. scripts/build_prior.py makes it."""

from functools import cache
from pathlib import Path

from asiasana.plumbing.storage import read_folder, unnest
from asiasana.ranking.forest import Forest

FOLDER = Path(__file__).parents[1] / "prior"
KIND, VERSION = "prior", 1


@cache
def read_prior(name: str) -> tuple[dict[str, Forest], tuple[int, float]]:
    """The forests of the "untrained" or the "trained" ranker by stage, and a cut."""
    manifest, arrays = read_folder(FOLDER, KIND, VERSION)
    stages = "screen", "forest"
    return {stage: Forest(unnest(f"{name}/{stage}", arrays)) for stage in stages}, manifest["cut"]
