import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip"]
    subprocess.run(
        [*pip, "wheel", "-q", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", python, "install", "-q", "--no-deps", wheel], check=True)
    # The dependencies are borrowed. A plain path runs no .pth file, so the checkout stays unseen.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    def run(*arguments):
        return subprocess.check_output(
            [tmp_path / "venv/bin" / arguments[0], *arguments[1:]], cwd=tmp_path, text=True
        )

    assert str(packages) in run("python", "-c", "import mltui_builtin as b; print(b.__file__)")
    report = json.loads(run("mltui", "train", "penguins", "-m", "logistic", "--json"))
    assert report["metrics"]["validation"]["accuracy"] == pytest.approx(0.99, abs=0.01)
    assert "Wrote" in run("mltui", "plugins", "new", "trial")
    assert "residual" in run("mltui", "learn", "linear")
    for shipped in ("mltui/sample_data/SOURCES.md", "mltui/ui/app.tcss", "mltui/py.typed"):
        assert (packages / shipped).is_file()
