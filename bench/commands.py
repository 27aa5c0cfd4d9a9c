"""The command line's cases. A sample is the wall time of one whole process."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from bench.measure import Case, Sample, Samples, Subject, require

TIMEOUT_SECONDS = 120


def run(subject: Subject, folder: Path, arguments: str, status: int = 0) -> tuple[Sample, str]:
    command = [str(subject.program), *arguments.split()]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=subject.environment, capture_output=True, timeout=TIMEOUT_SECONDS)
    seconds = time.perf_counter() - started
    require(done.returncode == status, f"exit status {status}", (done.returncode, done.stdout[:200], done.stderr[:200]))
    return Sample(seconds, len(done.stdout)), done.stdout.decode()


def prints(place: str, arguments: str, *expected: str, status: int = 0) -> Case:
    """A command, run in one of the tree's folders, whose output must hold each expected text."""

    def samples(subject: Subject) -> Samples:
        while True:
            sample, output = run(subject, getattr(subject.tree, place), arguments, status)
            require(all(text in output for text in expected), f"all of {expected}", output)
            yield sample

    return samples


def check_valid(place: str, subject: Subject) -> Samples:
    tree = subject.tree
    least = {"home": tree.profiles + tree.skills + tree.models + tree.recipes, "project": 4 * tree.specs}[place]
    while True:
        sample, output = run(subject, getattr(tree, place), "check --output-format json")
        report = json.loads(output)
        require(not report["diagnostics"], "no finding", report["diagnostics"])
        require(report["summary"]["files"] >= least, f"{least} files or more", report["summary"])
        yield sample


def explain_all_contexts(subject: Subject) -> Samples:
    last = subject.tree.profiles - 1
    expected = ["Worker 0 writes", f"Worker {last} writes", "Leased worker 1 "]
    return prints("home", "explain system.coding --all-contexts", *expected)(subject)


#: How to count the findings in each format.
FORMATS: dict[str, Callable[[str], int]] = {
    "full": lambda output: output.count("┌─"),
    "concise": lambda output: output.count(".toml:"),
    "json": lambda output: len(json.loads(output)["diagnostics"]),
    "sarif": lambda output: len(json.loads(output)["runs"][0]["results"]),
    "github": lambda output: output.count("::error "),
    "gitlab": lambda output: len(json.loads(output)),
    "junit": lambda output: len(ElementTree.fromstring(output).findall(".//failure")),
}


def report(output_format: str, subject: Subject) -> Samples:
    while True:
        sample, output = run(subject, subject.tree.faulty, f"check --output-format {output_format}", status=1)
        count = FORMATS[output_format](output)
        require(count == subject.tree.findings, f"{subject.tree.findings} findings", count)
        yield sample


def fix(subject: Subject) -> Samples:
    while True:
        folder = subject.tree.write_faulty("fixed")
        sample, _ = run(subject, folder, "check --fix")
        quoted = sum(file.read_bytes().count(b'.guidance" = ') for file in folder.rglob("*.toml"))
        require(quoted == subject.tree.findings, f"{subject.tree.findings} quoted ids", quoted)
        yield sample


CASES: dict[str, Case] = {
    "check, Kiki home": partial(check_valid, "home"),
    "check, Kimi project": partial(check_valid, "project"),
    "check, foreign repository": prints("foreign", "check", "lone.md", "Lone Wolf", status=1),
    "check --fix": fix,
    **{f"check, {name} output": partial(report, name) for name in FORMATS},
    "explain": prints("home", "explain system.language --agent worker-0 --model engine-1", "on another engine"),
    "explain --all-contexts": explain_all_contexts,
    "render, profile": prints("home", "render agents/unit-0/worker-0.md", "worker 0 of 平台组"),
    "render --blame": prints("home", "render --agent worker-0 --blame", "worker-0.md:", "config.toml:"),
    "inspect": prints("home", "inspect", "worker-99", "engine-19"),
    "diff": prints("changed_home", "diff --home kiki", "system.shared", "worker-0"),
    "check --since": prints("changed_home", "check --home kiki --since HEAD", "${cdw}"),
    "render, Recipe": prints("home", "render recipes/style-0 --option terse=true", "# Style 0", "One line per answer."),
    "render, Kimi CLI spec": prints("project", "render kimi/helper-1.yaml", "area 1.", "rules of 星图", "task-19"),
    "render, Kimi Code agent": prints("project", "render .kimi-code/agents/helper-0.md --var cwd=/w", "works in /w."),
}
