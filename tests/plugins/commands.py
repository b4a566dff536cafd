"""Running the real command, and other programs, in a scratch folder."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]
SKLEARN_PLUGIN = ROOT / "plugins" / "mltui-sklearn"


@dataclass(frozen=True)
class Shell:
    folder: Path
    python: str = sys.executable
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, *arguments, status=0, **variables):
        """Python with these arguments. The exit status must be `status`."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("MLTUI_")}
        own = {"MLTUI_HOME": str(self.folder / "home"), "COLUMNS": "200", "PYTHONUTF8": "1"}
        done = subprocess.run(
            [self.python, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | own | {"OPENBLAS_NUM_THREADS": "1"} | self.variables | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def mltui(self, command, status=0, **variables):
        done = self.run("-m", "mltui", *command.split(), status=status, **variables)
        assert "Traceback" not in done.stderr
        return done

    def json(self, command, status=0, **variables):
        return json.loads(self.mltui(f"{command} --json", status, **variables).stdout)


def by(key, entries):
    return {entry[key]: entry for entry in entries}
