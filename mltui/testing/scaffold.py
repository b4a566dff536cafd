"""`mltui plugins new`: a complete plugin package, which works as it is."""

import keyword
import re
import tempfile
from pathlib import Path
from string import Template

from mltui.catalog import catalog
from mltui.contract.errors import InputError
from mltui.contract.results import Result
from mltui.contract.views import Text

_TEMPLATES = Path(__file__).with_name("template")
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "model.py": "$package/__init__.py",
    "lesson.md": "$package/$name.md",
    "test.py": "tests/test_$name.py",
}


def scaffold(wanted: str, parent: Path) -> Result:
    name = wanted.casefold().replace("-", "_").removeprefix("mltui_")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or keyword.iskeyword(name):
        raise InputError(f"'{wanted}' cannot be a name. Use letters, digits and _, as in my_model.")
    found = catalog()
    if name in (*found.algorithms, *found.lessons, *(p.name for p in found.plugins), "builtin"):
        raise InputError(f"The name '{name}' is taken. Choose another.")
    folder = parent / f"mltui-{name.replace('_', '-')}"
    if folder.exists():
        raise InputError(f"{folder} already exists. Choose another name, or move it away.")
    words = {
        "name": name,
        "package": f"mltui_{name}",
        "project": folder.name,
        "title": name.replace("_", " ").capitalize(),
        "Class": f"{name.title().replace('_', '')}Algorithm",
    }
    files = [Template(path).substitute(words) for path in _FILES.values()]
    # The folder appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=parent) as draft:
        for template, file in zip(_FILES, files, strict=True):
            text = (_TEMPLATES / f"{template}.in").read_text(encoding="utf-8")
            path = Path(draft, folder.name, file)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(Template(text).substitute(words), encoding="utf-8")
        Path(draft, folder.name).rename(folder)
    steps = (
        f"The model is in {folder / files[2]}. To try it:\n\n"
        f"  pip install -e ./{folder}\n"
        f"  mltui plugins check {name}\n"
        f"  mltui train penguins -m {name}"
    )
    document = {"name": name, "folder": str(folder), "files": files}
    return Result("new", f"Wrote {folder}", "", document, [Text("", steps)])
