"""`mltui plugins check`: each check in a worker, so that a hang or a crash is only a failure."""

from dataclasses import dataclass

from mltui.catalog import catalog
from mltui.contract.errors import MltuiError, unknown
from mltui.contract.progress import Progress, announce
from mltui.contract.results import Result, as_json
from mltui.contract.views import Table, Text
from mltui.contract.wording import counted
from mltui.evaluation.pipeline import blaming
from mltui.jobs.worker import Worker
from mltui.testing import content
from mltui.testing.subject import ROWS
from mltui.testing.suite import checks_for

SECONDS_A_CHECK = 30.0


@dataclass(frozen=True)
class Verdict:
    algorithm: str
    check: str
    error: str | None = None


def inspect_plugin(name: str, worker: Worker) -> Result:
    """`name` is that of a plugin, or else of one algorithm."""
    found = catalog()
    plugins = {plugin.name: plugin for plugin in found.plugins}
    key = name.casefold().replace("-", "_").removeprefix("mltui_").removesuffix(".py")
    if plugin := plugins.get(name) or plugins.get(key):
        algorithms = plugin.algorithms
        verdicts = [
            Verdict(plugin.name, "loading", "it is disabled" * plugin.disabled or plugin.error)
        ]
        contents = [
            *(("sample", n) for n in plugin.samples),
            *(("lesson", n) for n in plugin.lessons),
        ]
    elif key in found.algorithms:
        algorithms, verdicts, contents = (key,), [], [("lesson", key)]
    else:
        known = [*plugins, *found.algorithms]
        raise found.with_suspects(unknown("plugin or model", name, known), name)
    for algorithm in algorithms:
        verdicts += _verdicts(algorithm, worker)
    if not any(verdict.error for verdict in verdicts):  # A lesson cannot draw a model that fails.
        verdicts += [_content_verdict(what, which, worker) for what, which in contents]
    failed = [verdict for verdict in verdicts if verdict.error]
    rows = [
        [v.algorithm, v.check.replace("_", " "), "fail" if v.error else "ok", v.error or ""]
        for v in verdicts
        if v.error or len(algorithms) == 1
    ]
    for place, row in reversed(list(enumerate(rows))):
        row[-1] = "As above." if row[-1] and place and row[-1] == rows[place - 1][-1] else row[-1]
    total = counted(len(verdicts), "check")
    summary = [Table("", ("model", "check", "verdict", ""), rows)] if rows else []
    closing = Text("", f"{len(failed)} of {total} failed." if failed else f"All {total} passed.")
    document = as_json({"name": name, "passed": not failed, "checks": verdicts})
    return Result("check", "", "", document, [*summary, closing])


def _verdicts(algorithm: str, worker: Worker) -> list[Verdict]:
    rules = list(dict.fromkeys(check.name for check in checks_for(catalog().algorithm(algorithm))))
    verdicts: list[Verdict] = []
    for done, rule in enumerate(rules):
        announce(Progress(f"Checking {algorithm}", done, len(rules)))
        try:
            error = worker.call(_failure, algorithm, rule, budget=SECONDS_A_CHECK)
        except MltuiError as stopped:  # The remaining checks would only hang or crash as well.
            return [
                *verdicts,
                Verdict(algorithm, rule, f"It did not finish on {ROWS} rows: {stopped}"),
            ]
        verdicts.append(Verdict(algorithm, rule, error))
    return verdicts


def _failure(algorithm: str, rule: str) -> str | None:
    for check in checks_for(catalog().algorithm(algorithm)):
        if check.name == rule:
            try:
                check()
            except AssertionError as error:
                return f"For {check.case}: {error}"
    return None


def _content_verdict(what: str, name: str, worker: Worker) -> Verdict:
    try:
        return Verdict(
            name, what, worker.call(_content_failure, what, name, budget=SECONDS_A_CHECK)
        )
    except MltuiError as error:
        return Verdict(name, what, str(error))


def _content_failure(what: str, name: str) -> str | None:
    with blaming(f"The {what}"):
        try:
            getattr(content, what)(name)
        except AssertionError as error:
            return str(error)
    return None
