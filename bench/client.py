"""As much of an editor as the cases need: it opens files, types in them, and asks the server."""

from __future__ import annotations

import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bench.measure import Sample, Subject, require

Json = dict[str, Any]

SESSION_SECONDS = 120
CURSOR = "‸"
CAPABILITIES: Json = {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source.fixAll"]}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
}


@dataclass
class Buffer:
    """An open file."""

    path: Path
    text: str
    version: int = 1

    @property
    def identifier(self) -> Json:
        return {"uri": self.path.as_uri()}

    @property
    def whole_range(self) -> Json:
        return {"start": self.position(0), "end": self.position(len(self.text))}

    def find(self, marked: str) -> int:
        """The offset of the cursor mark in the first occurrence of the text around it."""
        return self.text.index(marked.replace(CURSOR, "")) + marked.index(CURSOR)

    def position(self, offset: int) -> Json:
        line = self.text[:offset].rpartition("\n")[2]
        return {"line": self.text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


@contextmanager
def session(subject: Subject, root: Path) -> Iterator[Client]:
    command, pipe = [str(subject.program), "server"], subprocess.PIPE
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=root, env=subject.environment, stdin=pipe, stdout=pipe) as process:
        # Ending the server unblocks a read that would otherwise wait for ever.
        watchdog = threading.Timer(SESSION_SECONDS, process.kill)
        watchdog.start()
        try:
            client = Client(process, started)
            folders = [{"uri": root.as_uri(), "name": root.name}]
            client.request("initialize", {"processId": None, "capabilities": CAPABILITIES, "workspaceFolders": folders})
            client.send({"method": "initialized", "params": {}})
            yield client
        finally:
            watchdog.cancel()
            process.kill()


class Client:
    """Reads on the calling thread, and stops the clock when a message's last byte is in, before decoding it."""

    def __init__(self, process: subprocess.Popen[bytes], started: float) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.started = started
        self.requests = 0

    def open(self, path: Path, text: str | None = None) -> Buffer:
        buffer = Buffer(path, text or path.read_bytes().decode())
        item = buffer.identifier | {"languageId": "plaintext", "version": buffer.version, "text": buffer.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
        return buffer

    def edit(self, buffer: Buffer, offset: int, deleted: int, typed: str) -> float:
        """Returns the moment at which the edit was sent."""
        change = {"range": {"start": buffer.position(offset), "end": buffer.position(offset + deleted)}, "text": typed}
        buffer.text = buffer.text[:offset] + typed + buffer.text[offset + deleted :]
        buffer.version += 1
        params = {"textDocument": buffer.identifier | {"version": buffer.version}, "contentChanges": [change]}
        return self.send({"method": "textDocument/didChange", "params": params})

    def request(self, method: str, params: Json, since: float | None = None) -> tuple[Sample, Any]:
        self.requests += 1
        sent = self.send({"id": self.requests, "method": method, "params": params})
        sample, response = self.receive(since or sent, lambda message: "method" not in message)
        require("result" in response, f"an answer to {method}", response)
        return sample, response["result"]

    def diagnostics(self, buffer: Buffer, since: float) -> tuple[Sample, list[Json]]:
        """Waits for the next diagnostics of the buffer's present text."""

        def is_current(message: Json) -> bool:
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            params = message["params"]
            is_same_file = unquote(params["uri"]) == unquote(buffer.path.as_uri())
            return is_same_file and params.get("version") == buffer.version

        sample, message = self.receive(since, is_current)
        return sample, message["params"]["diagnostics"]

    def send(self, message: Json) -> float:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        sent = time.perf_counter()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()
        return sent

    def receive(self, since: float, is_wanted: Callable[[Json], bool]) -> tuple[Sample, Json]:
        while True:
            length = 0
            while header := self.output.readline().strip():
                if header.lower().startswith(b"content-length:"):
                    length = int(header.partition(b":")[2])
            require(length, "a message", "none: the server ended, or took too long")
            body = self.output.read(length)
            sample = Sample(time.perf_counter() - since, length)
            message = json.loads(body)
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
            elif is_wanted(message):
                return sample, message
