"""Score each Finnish analyzer against the gold lemmas of a CoNLL-U file.

python scripts/lemma_accuracy.py ../shared/data/ud-finnish-tdt/dev.conllu.gz [ANALYZER…]
"""

import sys
import time
from pathlib import Path

from asiasana.plumbing.files import read_lines
from asiasana.text.morphology import morphology_for


def plain(lemma: str) -> str:
    return lemma.lower().replace("#", "").replace("-", "")


def main(path: str, *analyzers: str) -> None:
    rows = [line.split("\t") for line in read_lines(Path(path))]
    words = [r[1:4] for r in rows if r[0].isdigit() and r[3] not in ("PUNCT", "SYM")]
    forms = {form for form, _, _ in words}
    print(f"{len(words)} words, without punctuation and symbols\n")
    print("| analyzer | first reading | any reading | nouns, any reading | forms/s |")
    print("|---|---|---|---|---|")
    for analyzer in analyzers or ("voikko", "snowball", "none"):
        morphology = morphology_for("fi", analyzer)
        morphology.readings("alku")
        start = time.process_time()
        lemmas = {form: [plain(r.lemma) for r in morphology.readings(form)] for form in forms}
        speed = len(forms) / (time.process_time() - start)
        first = [lemmas[form][0] == plain(gold) for form, gold, _ in words]
        among = [plain(gold) in lemmas[form] for form, gold, _ in words]
        nouns = [hit for hit, (_, _, tag) in zip(among, words, strict=True) if tag == "NOUN"]
        shares = " | ".join(f"{sum(hits) / len(hits):.1%}" for hits in (first, among, nouns))
        print(f"| {analyzer} | {shares} | {speed:,.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
