"""Compares `promptls render` with the requests that the real Kimi hosts send, byte for byte.

    python scripts/compare_hosts.py target/debug/promptls --kimi-cli PROGRAM --kimi-code PROGRAM

`.ci/hosts` installs both hosts and runs this. Each runs in a temporary home, against a mock model on loopback.
The time of each host's run is printed beside that of the slowest `render` of its case.
"""

import argparse
import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from host_projects import CASES, Case
from mock_model import Json, mock_model

HOMES = {"kimi-cli": ".kimi", "kimi-code": ".kimi-code"}
SECONDS = 300
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?[+-]\d\d:\d\d")


@dataclass(frozen=True)
class Sandbox:
    home: Path
    registries: Path
    # The wall time of each run so far, in milliseconds.
    times: list[float] = field(default_factory=list)

    def run(self, command: list[str], folder: str = "", url: str | None = None) -> str:
        """The standard output of a program that sees no file or variable of the user's."""
        variables = dict.fromkeys(["HOME", "TMPDIR"], str(self.home))
        variables |= {"PATH": os.environ["PATH"], "XDG_CONFIG_HOME": str(self.registries), "PYTHONUTF8": "1"}
        if url:
            variables |= dict.fromkeys(["KIMI_CODE_BASE_URL", "KIMI_CODE_OAUTH_HOST"], url)
            variables |= dict.fromkeys(["KIMI_CLI_NO_AUTO_UPDATE", "KIMI_CODE_NO_AUTO_UPDATE"], "1")
            variables |= {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0"}
        started = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.home / folder, env=variables, input=b"", capture_output=True, timeout=SECONDS
        )
        self.times.append((time.perf_counter() - started) * 1000)
        if done.returncode:
            sys.exit(f"{command} ended with {done.returncode}:\n{(done.stdout + done.stderr).decode()}")
        return done.stdout.decode()

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_bytes(text.encode())


def config(case: Case, url: str) -> str:
    return f"""telemetry = false
default_model = "mock"
providers.mock = {{ type = "kimi", base_url = "{url}", api_key = "unused" }}

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 262144
capabilities = {json.dumps(case.capabilities)}
"""


def capture(program: str, case: Case, sandbox: Sandbox) -> list[Json]:
    """The first request of the case's agent, and that of its subagent."""
    command = [program, "-p", "Say done."]
    if case.host == "kimi-cli":
        command.append("--print")
    if case.agent:
        command += ["--agent-file" if case.host == "kimi-cli" else "--agent", case.agent]
    with mock_model(case.subagent) as recording:
        sandbox.write({f"{HOMES[case.host]}/config.toml": config(case, recording.url)})
        sandbox.run(command, case.folder, recording.url)
    return recording.requests[: 2 if case.subagent else 1]


def selections(case: Case) -> list[list[str]]:
    """The arguments of `render` for each request that `capture` returns."""
    spec = [case.agent] if case.agent and case.host == "kimi-cli" else []
    main = spec or (["--agent", case.agent] if case.agent else [])
    if not case.subagent:
        return [main]
    return [main, [*spec, "--agent", case.subagent, "--delegation-position", "sub"]]


def tools_text(request: Json) -> str:
    """As `render --slot tools` lays them out."""
    sections = []
    for tool in (entry["function"] for entry in request["tools"]):
        parameters = json.dumps(tool["parameters"], ensure_ascii=False, separators=(",", ":"))
        sections.append(f"## {tool['name']}\n\n{tool['description']}\n\n{parameters}")
    return "\n\n".join(sections)


def differences(promptls: str, program: str, case: Case, sandbox: Sandbox) -> list[str]:
    sandbox.write({"shop/.git/HEAD": "ref: refs/heads/main\n", **case.files})
    found: list[str] = []
    for selection, request in zip(selections(case), capture(program, case, sandbox), strict=True):
        system = request["messages"][0]["content"]
        command = [promptls, "render", *selection, "--host", case.host, "--output-format", "json"]
        if now := TIME.search(system):
            command += ["--var", f"KIMI_NOW={now[0]}"]
        for slot, sent in [("system", system), ("tools", tools_text(request))]:
            rendered = json.loads(sandbox.run([*command, "--slot", slot], case.folder))["text"]
            lines = [[repr(line) for line in text.split("\n")] for text in (sent, rendered)]
            label = " ".join([slot, *selection])
            found += difflib.unified_diff(lines[0], lines[1], f"sent: {label}", "rendered", n=1, lineterm="")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("promptls", type=os.path.abspath)
    for host in HOMES:
        parser.add_argument(f"--{host}", dest=host, metavar="PROGRAM", type=os.path.abspath)
    arguments = vars(parser.parse_args())
    programs = {host: arguments[host] for host in HOMES if arguments[host]}
    if not programs:
        parser.error("name at least one host's program")

    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        # The sync refuses a Kimi CLI that is not safe to start, before this script would start it.
        for host, program in programs.items():
            sync = [arguments["promptls"], "registry", "sync", "--host", host, "--kimi", program]
            print(Sandbox(root, root / "registries").run([*sync, "--timeout", str(SECONDS)]), end="", flush=True)
        for index, case in enumerate(case for case in CASES if case.host in programs):
            sandbox = Sandbox(root / f"家 {index}", root / "registries")
            found = differences(arguments["promptls"], programs[case.host], case, sandbox)
            print(f"{'DIFFERS' if found else 'same'}: {case.host}: {case.name}", *found, sep="\n", flush=True)
            host_time, *render_times = sandbox.times
            print(f"  host {host_time:.0f} ms, render {max(render_times):.1f} ms", flush=True)
            failures += bool(found)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
