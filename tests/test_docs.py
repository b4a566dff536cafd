import re
import shlex
from pathlib import Path

import pytest

from mltui.catalog import catalog
from mltui.cli.main import cli as commands
from mltui.data import limits
from tests.algorithms_page import page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / name).read_text(), re.S)


@pytest.mark.parametrize("name", ["README.md", "docs/guide.md", "docs/commands.md"])
def test_the_commands_and_code_shown_run(name, cli, monkeypatch):
    lines = "".join(blocks(name, "console")).splitlines()
    assert lines
    for line in lines:
        assert cli(*shlex.split(line.removeprefix("$ mltui"))).stdout
    monkeypatch.chdir(cli.folder)
    exec("\n".join(blocks(name, "python")), {})


def test_the_page_of_algorithms_is_current():
    assert (ROOT / "docs/algorithms.md").read_text() == page() + "\n", "run `make docs`"


def test_the_readme_counts_the_catalog():
    text = (ROOT / "README.md").read_text()
    assert f"{len(catalog().algorithms)} algorithms" in text
    assert f"{len(catalog().lessons)} lessons" in text


def test_every_flag_is_documented():
    text = (ROOT / "docs/commands.md").read_text()
    for command in commands.commands.values():
        for flag in (flag for option in command.params for flag in option.opts if flag[0] == "-"):
            assert re.search(rf"`{flag}[ `]", text), flag


def test_every_limit_is_stated():
    text = (ROOT / "docs/data.md").read_text()
    for name, limit in vars(limits).items():
        if name.isupper():
            assert (f"{limit // 10**9} GB" if "BYTES" in name else f"{limit:,}") in text, name


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`.*?`", "", path.read_text(), flags=re.S)
    for target in re.findall(r"\]\(([^)#:]+)[#)]", prose):
        assert (path.parent / target).exists(), target
