import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# Workers import their work by name, so it lives in a module that they can find.
HERE = str(Path(__file__).parent)
sys.path.append(HERE)


@pytest.fixture(scope="session")
def environment(own_cache):
    return {**os.environ, "PYTHONPATH": HERE}


@pytest.fixture
def script(tmp_path, tmp_path_factory, environment):
    """Start Python code as a script, in a process group of its own."""
    processes = []

    def start(code, *arguments):
        path = tmp_path / f"script{len(processes)}.py"
        path.write_text(textwrap.dedent(code))
        process = subprocess.Popen(
            [sys.executable, path, *map(str, arguments)],
            env={**environment, "TMPDIR": str(tmp_path_factory.getbasetemp())},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate(timeout=60)
