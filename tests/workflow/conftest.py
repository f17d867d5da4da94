import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

WARM = Path(__file__).with_name("warm")


@pytest.fixture(scope="module")
def warm_jobs():
    """Spares each job of a DAG the seconds that importing torch takes. The demo goes without."""
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        command = [sys.executable, WARM / "server.py", f"{folder}/socket"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout.readline() == "ready\n"
            patch.setenv("WARM_PYTHON", f"{folder}/socket")
            patch.setenv("PYTHONPATH", f"{WARM}{os.pathsep}{WARM.parents[1]}", prepend=os.pathsep)
            yield
            server.terminate()
