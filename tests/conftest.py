import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a history of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MLTUI_HOME", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in ("LC_ALL", "NO_COLOR", "COLUMNS", "MLTUI_PLUGIN_FILES", "MLTUI_DISABLE_PLUGINS"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write_file


class Command:
    """The real `mltui`, in a process of its own."""

    def __init__(self, folder: Path):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "mltui", *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self(*arguments, "--json", **options).stdout, parse_constant=refuse)


@pytest.fixture
def cli(tmp_path):
    return Command(tmp_path)
