"""Models of earlier formats, rearranged as today's when they are opened."""

from typing import Any

import numpy as np

from asiasana.plumbing.storage import Arrays, nest, unnest
from asiasana.ranking.calibration import Calibration
from asiasana.ranking.forest import Forest

_ASSOCIATIVE = "labels", "neighbours", "linear", "embedding"
_ENDINGS = "", "_rank", "_ratio"
_RENAMED = {f"promise{end}": f"tf_keyphraseness{end}" for end in _ENDINGS}


def from_format_1(info: dict[str, Any], old: Arrays) -> tuple[dict[str, Any], Arrays]:
    signals = {"lexical": {"longest": old["own/usage/longest"]}, "ontology": {}}
    sources = [("", "own"), ("background_", "background")] + [("title_", "own")] * int(
        old["titles"][0]
    )
    for prefix, source in sources:
        if prefix != "title_" and (usage := unnest(f"{source}/usage", old)):
            signals[f"{prefix}usage"] = usage
        learned = unnest(f"{source}/associations", old)
        weighting = nest("weighting", unnest("weighting", learned))
        for kind in sorted({name.partition("/")[0] for name in learned} - {"weighting"}):
            signals |= {"links": {}, prefix + kind: unnest(kind, learned) | weighting}

    # Trees that came with the package could ask for a signal that the model lacked, and got zero.
    lacking = {kind + end: 0 for kind in _ASSOCIATIVE if kind not in signals for end in _ENDINGS}
    stages = {
        name: Forest(trees).renamed(_RENAMED).fixing(lacking).arrays
        for name in ("screen", "forest")
        if (trees := unnest(f"ranker/{name}", old))
    }
    stages["calibration"] = Calibration.of(**info["calibration"]).arrays

    kept = "vocabulary/", "lexicons/", "allowed"
    arrays = {name: array for name, array in old.items() if name.startswith(kept)}
    arrays |= nest("reader", unnest("observer", old)) | {"texts": np.zeros(0, np.uint64)}
    for folder, parts in ("signals", signals), ("stages", stages):
        for name, part in parts.items():
            arrays |= nest(f"{folder}/{name}", part)

    def renamed(names: list[str]) -> list[str]:
        return [_RENAMED.get(name, name) for name in names]

    info = info | {
        "signals": list(dict.fromkeys([*signals, *info["signals"]])),
        "stages": list(stages),
        "features": renamed([name for name in info["features"] if name not in lacking]),
    }
    if settings := info.get("settings"):
        info["settings"] = settings | {"without": renamed(settings["without"])}
    return info, arrays
