"""Rebuild the package's knowledge of YSO from Finna's records, and the ranker that goes with it.

python scripts/build_pretrained.py --work DIR [knowledge] [ranker] [strangers]

`knowledge` takes about 25 minutes of one core and 8 GB. `ranker` takes three minutes, and must be
run again whenever a feature changes. `strangers` changes nothing: it scores each genre with a
ranker that never saw it. DIR keeps the analysed records between runs.
"""

import argparse
from pathlib import Path

from pretraining import knowledge, ranker

STEPS = {"knowledge": knowledge.build, "ranker": ranker.build, "strangers": ranker.strangers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=["knowledge", "ranker"])
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for step in arguments.steps:
        STEPS[step](arguments.work)


if __name__ == "__main__":
    main()
