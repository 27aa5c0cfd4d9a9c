"""Times any language server on one file.

Some servers publish several partial results for one edit. So a first session learns the final diagnostics of the file
with and without a typed letter, and the clock then stops only when exactly those arrive.
"""

from __future__ import annotations

import json
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from bench.client import Buffer, Client, Json, Server, connect
from bench.measure import require

SESSIONS = 3
SAMPLES = 40
QUIET_SECONDS = 1


@dataclass(frozen=True)
class Figures:
    start_ms: float
    keystroke_ms: float
    hover_ms: float
    private_mib: float


def measure(server: Server, root: Path, path: Path, marked: str) -> Figures:
    """Types and hovers at the cursor mark in `marked`. Each figure is the median of the sessions."""
    with connect(server, root) as client:
        buffer = client.open(path)
        offset = buffer.find(marked)
        untouched = final_diagnostics(client, buffer)
        client.edit(buffer, offset, 0, "x")
        mistyped = final_diagnostics(client, buffer)
    require(mistyped != untouched, "the typed letter to change the diagnostics", mistyped)

    starts, keystrokes, hovers, memories = [], [], [], []
    for _ in range(SESSIONS):
        with connect(server, root) as client:
            buffer = client.open(path)
            starts.append(wait_for(client, untouched, client.started))
            time.sleep(QUIET_SECONDS)
            for _ in range(SAMPLES):
                sample, answer = client.request("textDocument/hover", position(buffer, offset))
                require(answer, "a hover", answer)
                hovers.append(sample.seconds)
            for _ in range(SAMPLES // 2):
                keystrokes.append(wait_for(client, mistyped, client.edit(buffer, offset, 0, "x")))
                keystrokes.append(wait_for(client, untouched, client.edit(buffer, offset, 1, "")))
            memories.append(private_mib(client.pid))
    start, keystroke, hover = (statistics.median(seconds) * 1000 for seconds in (starts, keystrokes, hovers))
    return Figures(start, keystroke, hover, statistics.median(memories))


def final_diagnostics(client: Client, buffer: Buffer) -> list[str]:
    published: list[list[str]] = []

    def is_reply(message: Json) -> bool:
        if (diagnostics := diagnostics_in(message)) is not None:
            published.append(diagnostics)
        return "method" not in message

    # A request after a quiet spell brings out all that was sent before its reply. The first lets the server's own
    # questions be answered.
    for _ in range(2):
        time.sleep(QUIET_SECONDS)
        client.receive(client.send({"id": 0, "method": "textDocument/hover", "params": position(buffer, 0)}), is_reply)
    return published[-1] if published else []


def wait_for(client: Client, diagnostics: list[str], since: float) -> float:
    sample, _ = client.receive(since, lambda message: diagnostics_in(message) == diagnostics)
    return sample.seconds


def diagnostics_in(message: Json) -> list[str] | None:
    if message.get("method") != "textDocument/publishDiagnostics":
        return None
    return sorted(json.dumps(item, sort_keys=True) for item in message["params"]["diagnostics"])


def position(buffer: Buffer, offset: int) -> Json:
    return {"textDocument": buffer.identifier, "position": buffer.position(offset)}


def private_mib(pid: int) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) / 1024
