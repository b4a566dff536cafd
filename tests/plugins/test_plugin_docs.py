"""The tutorial's code runs, conforms and type-checks, and the reference leaves nothing out."""

import ast
import dataclasses
import inspect
import re
import runpy
import tomllib

import pytest

import mltui
import mltui.testing
from mltui.contract import environment, hooks
from mltui.testing import basics, laws
from tests.plugins.commands import ROOT, SKLEARN_PLUGIN, Shell, by

TUTORIAL = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
REFERENCE = (ROOT / "docs" / "contract.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)


def merge(body, additions):
    """Do as a reader would: extend a class, replace a method, and add anything else."""
    for new in additions:
        name = getattr(new, "name", None)
        old = next((node for node in body if name and getattr(node, "name", None) == name), None)
        if isinstance(old, ast.ClassDef):
            merge(old.body, new.body)
        elif old:
            body[body.index(old)] = new
        else:
            body.insert(0 if isinstance(new, ast.ImportFrom) else len(body), new)


def versions(file):
    """The file after each block that is headed by its name."""
    first, *later = [block for block in blocks("python") if block.startswith(f"# {file}\n")]
    module, sources = ast.parse(first), [first]
    for block in later:
        merge(module.body, ast.parse(block).body)
        sources.append(ast.unparse(module))
    return sources


@pytest.fixture
def reader(tmp_path):
    """The folder of someone who has followed the whole tutorial."""
    (tmp_path / "stairs.py").write_text(versions("stairs.py")[-1], encoding="utf-8")
    (tmp_path / "stairs.md").write_text(blocks("markdown")[0], encoding="utf-8")
    (tmp_path / "binning.md").write_text("Cut a column into groups.")
    rows = (f"{grams},{2 + grams // 100}.5\n" for grams in range(7, 1480, 37))
    (tmp_path / "postage.csv").write_text("grams,price\n" + "".join(rows))
    return Shell(tmp_path)


def test_every_block_of_python_belongs_to_a_tested_file():
    headings = {block.split("\n")[0] for block in blocks("python")}
    assert headings == {"# stairs.py", "# test_stairs.py", "# huber.py"}


@pytest.mark.parametrize("file", ["stairs.py", "huber.py"])
def test_the_plugin_conforms_at_every_stage(file, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SKLEARN_PLUGIN)
    for stage, source in enumerate(versions(file)):
        (tmp_path / file).write_text(source, encoding="utf-8")
        module = runpy.run_path(str(tmp_path / file), run_name=f"{file[:-3]}_{stage}")
        (algorithm,) = module["mltui_algorithms"]()
        mltui.testing.assert_conforms(algorithm)


def test_the_finished_plugin_has_its_sample_setting_and_figure(reader):
    report = reader.json("--plugin stairs.py train postage -m stairs -p count=10 --plot stairs")
    assert (report["target"], report["rows"], report["params"]) == ("price", 40, {"count": 10})
    (figure,) = report["figures"]
    assert (figure["title"], len(figure["values"])) == ("Mean price by grams", 10)


def test_the_finished_plugin_has_its_lessons(reader):
    assert "binning" in by("id", reader.json("--plugin stairs.py learn"))
    page = reader.mltui("--plugin stairs.py learn stairs").stdout
    assert "With 6 stairs, the RMSE is" in page
    assert "until each stair holds one point" in page


def test_the_package_passes_its_test_and_strict_mypy(reader, cache):
    (package,) = tomllib.loads(blocks("toml")[0])["project"]["entry-points"]["mltui"].values()
    (reader.folder / package).mkdir()
    (reader.folder / "stairs.py").rename(reader.folder / package / "__init__.py")
    for file in ("test_stairs.py", "huber.py"):
        (reader.folder / file).write_text(versions(file)[-1], encoding="utf-8")
    reader.run("-m", "pytest", "test_stairs.py", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    # If mltui's names were untyped, this ignore would be unused, which strict mypy refuses.
    misuse = f"import {package}\n{package}.Stairs(count='six')  # type: ignore[arg-type]\n"
    (reader.folder / "misuse.py").write_text(misuse)
    options = ("--strict", "--cache-dir", cache.mkdir("tutorial-mypy"))
    reader.run("-m", "mypy", *options, ".", PYTHONPATH=str(SKLEARN_PLUGIN))


def public(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


def members(kind):
    return [*public(kind), *inspect.get_annotations(kind)]


def fields_of_exported_records():
    records = [kind for name in contract_names() if isinstance(kind := getattr(mltui, name), type)]
    # docs/lessons.md describes a lesson, and only the host draws regions.
    records = [kind for kind in records if dataclasses.is_dataclass(kind) and kind != mltui.Lesson]
    return {field.name for kind in records for field in dataclasses.fields(kind)} - {"regions"}


def contract_names():
    return [name for name, home in mltui._HOMES.items() if home.startswith("contract.")]


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(lambda: [n for n in public(hooks) if n.startswith("mltui_")], id="hooks"),
        pytest.param(contract_names, id="exports"),
        pytest.param(fields_of_exported_records, id="fields"),
        pytest.param(lambda: mltui.testing.__all__, id="testing"),
        pytest.param(lambda: members(mltui.Algorithm), id="Algorithm"),
        pytest.param(lambda: members(mltui.Model), id="Model"),
        pytest.param(lambda: members(mltui.Dataset), id="Dataset"),
        pytest.param(lambda: inspect.signature(mltui.param).parameters, id="param"),
    ],
)
def test_the_reference_has_every_public_name(names):
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", REFERENCE))))
    assert names()
    assert set(names()) - in_code == set()


def test_the_reference_lists_exactly_the_checks():
    listed = re.findall(r"^\| `(\w+)` \|", REFERENCE.partition("## Checks")[2], re.MULTILINE)
    assert listed == [check.__name__ for check in (*basics.CHECKS, *laws.CHECKS)]


def test_the_tutorial_has_every_environment_variable():
    variables = set(re.findall(r"MLTUI_\w+", inspect.getsource(environment)))
    assert variables == set(re.findall(r"MLTUI_\w+", TUTORIAL))
