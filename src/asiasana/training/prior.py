"""The shipped ranker: what holds for any vocabulary. scripts/build_prior.py makes it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from asiasana.plumbing.storage import read_folder, unnest
from asiasana.ranking.forest import Forest
from asiasana.signals.pretrained.embedding import PretrainedEmbedding
from asiasana.signals.signal import Signal

FOLDER = Path(__file__).parents[1] / "prior"  # with a folder for each ranker
KIND, VERSION = "prior", 1


@cache
def read_prior(name: str) -> tuple[dict[str, Forest], tuple[int, float]]:
    """The forests by stage, and a cut, of the ranker "untrained", "trained" or "pretrained"."""
    manifest, arrays = read_folder(FOLDER / name, KIND, VERSION)
    stages = "screen", "forest"
    return {stage: Forest(unnest(stage, arrays)) for stage in stages}, manifest["cut"]


def is_pretrained(signals: Iterable[Signal]) -> bool:
    return any(isinstance(signal, PretrainedEmbedding) for signal in signals)
