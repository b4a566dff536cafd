"""`python -m benchmarks [SECTION [WORD]...]` prints Markdown tables. Words pick rows by name."""

import os
import sys
import tempfile
from importlib import import_module

SECTIONS = ("models", "memory", "search", "commands", "app")

if __name__ == "__main__":
    for slows_the_peers in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(slows_the_peers, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MLTUI_HOME"] = home
        for section in sys.argv[1:2] or SECTIONS:
            print(f"\n## {section.capitalize()}\n")
            for row in import_module(f"benchmarks.{section}").rows(sys.argv[2:]):
                print(f"| {' | '.join(row)} |", flush=True)
