"""docs/algorithms.md, made from the catalog: `make docs` writes it, and a test keeps it current."""

from mltui.contract.params import spell
from mltui.workflows.listings import shelf

INTRODUCTION = """\
# Algorithms

`make docs` writes this page from the catalog. `mltui algorithms NAME` prints the same settings, and
`mltui learn NAME` the lesson.

Settings have scikit-learn's names and scaling, and those of `xgboost` have XGBoost's. The defaults
are our own. A setting that depends on the data defaults to `auto`, and the report shows the value
that was used. None of these wraps another library: all are written on numpy, scipy and numba.
"""


def page():
    algorithms = shelf().algorithms.values()
    lines = [INTRODUCTION, "| name | tasks | nearest in scikit-learn |", "|---|---|---|"]
    for model in algorithms:
        link = f"[`{model.name}`](#{model.name})"
        lines.append(f"| {link} | {', '.join(model.tasks)} | {model.sklearn} |")
    for model in algorithms:
        lines += ["", f"## {model.name}", "", model.summary]
        lines += ["", "| setting | default | takes | meaning |", "|---|---|---|---|"] * bool(
            model.params
        )
        for p in model.params:
            meaning = f"{p.help} For {p.task} only." if p.task else p.help
            name = f"`{p.name}` {p.symbol.removeprefix(p.name)}".strip()
            cells = (name, spell(p.default), p.allowed, meaning.replace("|", r"\|"))
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
