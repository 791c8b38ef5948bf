"""Annif's side: an ensemble of MLLM and Omikuji Bonsai, in an environment of its own."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from datetime import date
from functools import reduce
from pathlib import Path

from speed.inputs import Inputs
from speed.measure import Command, Cost, measure, median_run, megabytes

REQUIREMENT = "annif[voikko,omikuji]==1.5.0"
FINNISH = {"language": "fi", "vocab": "yso", "analyzer": "voikko(fi)"}
GERMAN = {"language": "de", "vocab": "gnd", "analyzer": "snowball(german)"}
BONSAI = {"backend": "omikuji", "cluster_balanced": False, "cluster_k": 100, "max_depth": 3}
PROJECTS = {
    "kysy-mllm": FINNISH | {"backend": "mllm"},
    "kysy-bonsai": FINNISH | BONSAI,
    "finna-bonsai": FINNISH | BONSAI,
    "tib-mllm": GERMAN | {"backend": "mllm"},
    "tib-bonsai": GERMAN | BONSAI,
    "kysy": FINNISH | {"backend": "ensemble", "sources": "kysy-mllm,kysy-bonsai"},
    "background": FINNISH | {"backend": "ensemble", "sources": "kysy-mllm,finna-bonsai"},
}
LATENCY = """
import json, statistics, sys, time
import annif, annif.registry
from annif.corpus import Document
with annif.create_flask_app().app_context():
    project, times = annif.registry.get_project("kysy"), []
    texts = json.load(sys.stdin)
    for text in texts * int(sys.argv[1]):
        start = time.perf_counter()
        list(project.suggest([Document(text=text)]).filter(10)[0])
        times.append(time.perf_counter() - start)
print(statistics.median(times[-len(texts) :]))
"""


class Annif:
    def __init__(self, inputs: Inputs, work: Path, jobs: int, retrain: bool) -> None:
        self.inputs, self.jobs, self.folder = inputs, jobs, work / "annif"
        self.kept, self.log = self.folder / "data", self.folder / "last.log"
        self.python = self.folder / "venv/bin/python"
        self.annif = self.python.with_name("annif")
        self.trained: dict[str, Cost] = {}
        if not self.annif.exists():
            subprocess.run(["uv", "venv", "-qp", sys.executable, self.folder / "venv"], check=True)
            install = ["uv", "pip", "install", "--compile-bytecode", "-qp", self.python]
            subprocess.run([*install, REQUIREMENT], check=True)
        if retrain:
            shutil.rmtree(self.kept, ignore_errors=True)
        self.kept.mkdir(exist_ok=True)
        (self.folder / "projects.cfg").write_text(
            "".join(
                f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in settings.items())
                for name, settings in PROJECTS.items()
            )
        )

    def annotate(self, processes: int = 1) -> Cost:
        """`annif index` has no --jobs: to use more cores, its user splits the input."""
        self._keep("kysy")
        return self._run(
            *(
                [
                    *(self.annif, "index", "kysy", self.inputs.documents(part, processes)),
                    *("--no-include-doc", "--force", "--output", self.folder / f"{part}.jsonl"),
                ]
                for part in range(processes)
            )
        )

    def suggest(self, project: str) -> Cost:
        sources = str(PROJECTS[project]["sources"]).split(",")
        for source in sources:
            self._keep(source.partition("-")[0])
        text = self.inputs.one_text()
        cost = median_run(self._run([self.annif, "suggest", project], stdin=text) for _ in range(3))
        return replace(cost, disk=self._size(self.kept, sources))

    def latency(self, rounds: int = 1) -> Cost:
        self._keep("kysy")
        self._run([self.python, "-c", LATENCY, rounds], stdin=self.inputs.unseen())
        return Cost(latency=float(self.log.read_text().split()[-1]))

    def train_kysy(self) -> Cost:
        scratch = self.folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        loading = self._run([self.annif, "load-vocab", "yso", self.inputs.yso], data=scratch)
        return loading.then(self._train("kysy", scratch, self.jobs))

    def train_finna(self) -> Cost:
        return self._keep("finna")

    def train_tib(self) -> Cost:
        return self._keep("tib")

    def _keep(self, corpus: str) -> Cost:
        """Train a corpus's projects once, on one core, which takes the least CPU time."""
        record = self.kept / f"{corpus}.json"
        if corpus not in self.trained and record.exists():
            self.trained[corpus] = Cost(**json.loads(record.read_text()))
        elif corpus not in self.trained:
            name = "gnd" if corpus == "tib" else "yso"
            if not (self.kept / "vocabs" / name / "subjects.ttl").exists():
                self._run([self.annif, "load-vocab", name, getattr(self.inputs, name)])
            cost = self.trained[corpus] = self._train(corpus, self.kept, jobs=1)
            record.write_text(json.dumps(asdict(replace(cost, reused=str(date.today())))))
        return self.trained[corpus]

    def _train(self, corpus: str, data: Path, jobs: int) -> Cost:
        projects = [name for name in PROJECTS if name.startswith(f"{corpus}-")]
        path = getattr(self.inputs, corpus)
        costs = (
            self._run([self.annif, "train", project, path, "--jobs", jobs], data=data)
            for project in projects
        )
        return replace(reduce(Cost.then, costs), disk=self._size(data, projects))

    def _size(self, data: Path, projects: list[str]) -> float:
        """Only what suggesting needs, without the training data that Annif caches."""
        files = [path for name in projects for path in (data / "projects" / name).rglob("*")]
        vocabulary = data / "vocabs" / str(PROJECTS[projects[0]]["vocab"]) / "subjects.csv"
        return megabytes([vocabulary, *(path for path in files if "-train" not in path.name)])

    def _run(self, *commands: Command, data: Path | None = None, **streams: Path) -> Cost:
        env = {
            "ANNIF_PROJECTS": str(self.folder / "projects.cfg"),
            "ANNIF_DATADIR": str(data or self.kept),
            "NLTK_DATA": str(self.inputs.data / "nltk_data"),
        }
        return measure(*commands, env=env, log=self.log, **streams)
