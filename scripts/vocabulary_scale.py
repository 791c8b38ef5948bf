"""Measure the first and the later loads of vocabularies, and their use with no training.

python scripts/vocabulary_scale.py 100000 1000000 ../shared/data/vocabularies/yso.ttl.gz

A number stands for a generated vocabulary of that many concepts.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SYLLABLES = [consonant + vowel for consonant in "hjklmnprstv" for vowel in "aeiouyäö"]
LOAD = "import sys, asiasana; print(len(asiasana.Vocabulary.load(sys.argv[1])))"
SUGGEST = """
import sys, asiasana
indexer = asiasana.Indexer.untrained(sys.argv[1])
label = indexer.vocabulary.label(7, "fi")
assert label in [found.label for found in indexer.suggest(label, limit=10)]
print(len(indexer.vocabulary))
"""


def generate(path: Path, size: int) -> None:
    """Turtle with three labels a concept, a random tree, and some cross links."""
    chance = random.Random(0)

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=chance.randint(3, 5)))

    with path.open("w", encoding="utf-8") as file:
        file.write("@prefix : <http://example.org/generated/> .\n")
        file.write("@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n")
        for concept in range(size):
            file.write(f":c{concept} a skos:Concept ; skos:inScheme :scheme ; ")
            file.write(f'skos:prefLabel "{word()}"@fi, "{word()}"@sv ; ')
            file.write(f'skos:altLabel "{word()} {word()}"@fi')
            if concept > 4:
                file.write(f" ; skos:broader :c{chance.randrange(concept // 4)}")
            if concept and concept % 2 == 0:
                file.write(f" ; skos:related :c{chance.randrange(concept)}")
            file.write(" .\n")
            if concept % 10 == 0:
                file.write(f":collection skos:member :c{concept} .\n")


def measure(program: str, path: Path, cache: Path) -> str:
    """Run in a new process, start-up included."""
    start = time.perf_counter()
    environment = os.environ | {"ASIASANA_CACHE": str(cache), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", program, str(path)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        _, status, used = os.wait4(process.pid, 0)
        if status or not process.stdout:
            sys.exit(f"{path} did not load")
        concepts = int(process.stdout.read())
    wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    return f"{concepts:,} concepts, {wall:.2f} s, CPU {cpu:.2f} s, {used.ru_maxrss // 1024} MB"


def main() -> None:
    for argument in sys.argv[1:] or ["100000", "1000000"]:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(argument)
            if argument.isdigit():
                generate(path := Path(scratch, "generated.ttl"), int(argument))
            for work, program in ("load", LOAD), ("suggest", SUGGEST):
                for turn in "first", "later":
                    cost = measure(program, path, Path(scratch))
                    print(f"{path.name}, {turn} {work}: {cost}", flush=True)


if __name__ == "__main__":
    main()
