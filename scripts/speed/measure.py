"""What whole processes cost: wall time, CPU time and memory."""

import os
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

Command = Sequence[str | int | Path]


@dataclass(frozen=True)
class Cost:
    """Seconds and megabytes. `reused` is the date of a figure that an earlier run measured."""

    wall: float = 0
    cpu: float = 0
    memory: float = 0
    disk: float = 0
    latency: float = 0
    reused: str | None = None

    def then(self, later: "Cost") -> "Cost":
        return Cost(self.wall + later.wall, self.cpu + later.cpu, max(self.memory, later.memory))


def measure(
    *commands: Command, env: Mapping[str, str], log: Path, stdin: Path = Path(os.devnull)
) -> Cost:
    """Run the commands side by side, with their output in `log`.

    CPU time is user and system time, children included. Memory is the peak of the proportional
    set size (PSS) summed over all processes, so that a shared page counts once. It is sampled,
    so the kernel's exact peak of the largest single process serves as its floor.
    """
    with log.open("wb") as output, stdin.open("rb") as source:
        start = time.perf_counter()
        processes = [
            subprocess.Popen(
                list(map(str, command)),
                env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **env},
                stdin=source,
                stdout=output,
                stderr=output,
            )
            for command in commands
        ]
        done, samples = threading.Event(), [0]
        sampler = threading.Thread(target=_sample, args=(processes, done, samples), daemon=True)
        sampler.start()
        usages = []
        for process in processes:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            usages.append(usage)
        wall = time.perf_counter() - start
        done.set()
    for process in processes:
        if process.returncode:
            raise SystemExit(f"Failed: {process.args!r}\n{log.read_text()[-3000:]}")
    return Cost(
        wall=wall,
        cpu=sum(usage.ru_utime + usage.ru_stime for usage in usages),
        memory=max(*samples, *(usage.ru_maxrss * 1024 for usage in usages)) / 1e6,
    )


def _sample(processes: list[subprocess.Popen], done: threading.Event, samples: list[int]) -> None:
    pause = 0.05
    while not done.wait(pause):
        start, total = time.thread_time(), 0
        for process in processes:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                for member in (root, *root.children(recursive=True)):
                    with suppress(psutil.Error):
                        total += member.memory_full_info().pss
        samples.append(total)
        # Reading the page tables of a large process is slow; take at most 3% of one core.
        pause = max(0.05, 30 * (time.thread_time() - start))


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def median_run(costs: Iterable[Cost]) -> Cost:
    ordered = sorted(costs, key=lambda cost: cost.wall)
    return ordered[len(ordered) // 2]
