"""Times promptls beside tombi, taplo, agnix and ripgrep, which must be on PATH, and prints a Markdown table.

Linux only. Exits 1 if a target is missed, and 2 if a tool did not do the work.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.client import Server
from bench.inputs import write
from bench.measure import WrongAnswerError, require
from bench.peers import inputs, servers


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    #: What promptls is held against, by name. The best one counts.
    others: dict[str, float]
    #: The least that the best other figure, divided by ours, may be.
    target: float


@dataclass(frozen=True)
class Timing:
    wall_ms: float
    cpu_ms: float


class Comparison:
    def __init__(self, program: Path, root: Path) -> None:
        self.program, self.root = str(program), root
        (root / "home").mkdir()
        offline = {"DO_NOT_TRACK": "1", "TOMBI_OFFLINE": "true"}
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root / "home")} | offline
        listing = [self.program, "list", "--output-format", "json"]
        fields = json.loads(subprocess.check_output(listing, env=self.environment))["fields"]
        inputs.write_schema(root, [field["id"] for field in fields])

    def editor(self) -> Iterator[Row]:
        taplo = {"schema": {"catalogs": []}, "taplo": {"configFile": {"path": str(self.root / "taplo.toml")}}}
        peers = {
            "tombi": Server(["tombi", "lsp", "--offline"], self.environment),
            # Given a folder, taplo downloads a catalogue before it reads its settings.
            "taplo": Server(
                ["taplo", "lsp", "--no-auto-config", "stdio"],
                self.environment,
                settings={"evenBetterToml": taplo},
                takes_folder=False,
            ),
        }
        for lines, keystroke_target, start_target in ((5000, 15, 6), (200, 5, 2)):
            path = self.root / f"lines-{lines}/config.toml"
            write(path, inputs.config(lines // 9))
            ours = servers.measure(self.server(), path.parent, path, "sy‸stem.language")
            theirs = {
                name: servers.measure(peer, path.parent, path, "sy‸stem.language") for name, peer in peers.items()
            }
            for title, figure, target in (
                ("Keystroke to diagnostics, ms", "keystroke_ms", keystroke_target),
                ("Start to diagnostics, ms", "start_ms", start_target),
                ("Hover, ms", "hover_ms", 1.5),
                ("Private memory, MiB", "private_mib", 3),
            ):
                others = {name: getattr(figures, figure) for name, figures in theirs.items()}
                yield Row(f"{lines:,} lines: {title}", getattr(ours, figure), others, target)

    def check(self) -> Iterator[Row]:
        taplo = ["taplo", "lint", "--config", str(self.root / "taplo.toml")]
        one, many, home = (self.root / name for name in ("one", "many", "profiles"))
        write(one / "config.toml", inputs.config(22))
        peers = {"tombi": ["tombi", "lint", "--offline", "config.toml"], "taplo": [*taplo, "config.toml"]}
        others = {name: self.time(command, one, runs=21).wall_ms for name, command in peers.items()}
        yield Row("`check`, one config, ms", self.time_check(one, runs=21).wall_ms, others, 3)

        inputs.write_override_files(many, 10_000)
        others = {"taplo": self.time([*taplo, "d*/*.toml"], many).cpu_ms}
        yield Row("`check`, 10,000 TOML files, CPU ms", self.time_check(many).cpu_ms, others, 5)

        # agnix refuses more than 10,000 files, and does not know the planted fault.
        inputs.write_home(home, 9_000)
        others = {"agnix": self.time(["agnix", "."], home, finds_fault=False).cpu_ms}
        yield Row("`check`, 9,000 profiles and skills, CPU ms", self.time_check(home).cpu_ms, others, 10)

    def walk(self) -> Iterator[Row]:
        folder = self.root / "foreign"
        inputs.write_foreign_repository(folder, 50_000)
        search = ["rg", "--hidden", "--glob", "*.{toml,yaml}", inputs.FAULT, "."]
        others = {"ripgrep": self.time(search, folder).cpu_ms}
        yield Row("`check`, 50,000 foreign files, CPU ms", self.time_check(folder).cpu_ms, others, 0.8)

    def typing(self) -> Iterator[Row]:
        keystrokes = []
        for files in (20_000, 200):
            home = self.root / f"typing-{files}"
            inputs.write_home(home, files)
            figures = servers.measure(self.server(home), home, home / ".kiki/agents/team0/role-0.md", "${c‸wd}")
            keystrokes.append(figures.keystroke_ms)
        yield Row("Keystroke in a body, 20,000 files, ms", keystrokes[0], {"200 files": keystrokes[1]}, 0.2)

    def server(self, home: Path | None = None) -> Server:
        return Server([self.program, "server"], self.environment | ({"HOME": str(home)} if home else {}))

    def time_check(self, folder: Path, runs: int = 5) -> Timing:
        return self.time([self.program, "check", "."], folder, runs)

    def time(self, command: list[str], folder: Path, runs: int = 5, finds_fault: bool = True) -> Timing:
        walls, cpus = [], []
        for _ in range(runs):
            cpu_before, started = children_cpu_seconds(), time.perf_counter()
            done = subprocess.run(command, cwd=folder, env=self.environment, capture_output=True, check=False)
            walls.append(time.perf_counter() - started)
            cpus.append(children_cpu_seconds() - cpu_before)
            output = (done.stdout + done.stderr).decode()
            require(inputs.FAULT in output or not finds_fault, f"{command[0]} to find the planted fault", output)
        return Timing(statistics.median(walls) * 1000, statistics.median(cpus) * 1000)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parts = ["editor", "check", "walk", "typing"]
    parser = argparse.ArgumentParser(prog="python3 -m bench.peers", description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of promptls")
    parser.add_argument("--only", choices=parts, help="run one part")
    options = parser.parse_args()

    print("| Measure | promptls | Best other | Ratio | Target |\n|---|--:|---|--:|---|")
    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(options.program.resolve(), Path(scratch).resolve())
        for part in [options.only] if options.only else parts:
            for row in getattr(comparison, part)():
                name = min(row.others, key=row.others.get)
                ratio = row.others[name] / row.ours
                status |= ratio < row.target
                target = f"{row.target}, missed" if ratio < row.target else row.target
                other = f"{name}, {row.others[name]:.2f}"
                print(f"| {row.measure} | {row.ours:.2f} | {other} | {ratio:.1f} | {target} |", flush=True)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except WrongAnswerError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
