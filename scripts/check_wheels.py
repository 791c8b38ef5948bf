"""Check that Asiasana installs with no compiler on every system and Python that it declares.

    python scripts/check_wheels.py [pyproject.toml]

An installer takes the newest release that the bounds allow, though it has no wheel. So the
dependencies are first resolved as for a user, and then those very releases from wheels alone.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-manylinux_2_28",
)
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
COMPILE = ("uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate")


def failure(releases: str, system: str, python: str) -> str:
    """Why these releases would need a compiler, or nothing."""
    command = [*COMPILE, "--only-binary", ":all:", "--no-deps", "-"]
    command += ["--python-platform", system, "--python-version", python]
    done = subprocess.run(command, input=releases, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def main() -> int:
    project = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pyproject.toml"
    universal = [*COMPILE, "--universal", "--python-version", PYTHONS[0], project]
    releases = subprocess.check_output(universal, text=True)
    targets = list(product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(len(targets)) as pool:
        failures = list(pool.map(lambda target: failure(releases, *target), targets))
    for (system, python), why in zip(targets, failures, strict=True):
        print(f"{'FAIL' if why else 'ok  '} {system} {python}\n{why}".strip())
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())
