"""As much of an editor as the cases need: it opens files, types in them, and asks the server."""

from __future__ import annotations

import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bench.measure import Sample, Subject, require

Json = dict[str, Any]

SESSION_SECONDS = 120
INCREMENTAL_SYNC = 2
CURSOR = "‸"
CAPABILITIES: Json = {
    "workspace": {"configuration": True, "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
    "experimental": {"promptls": True},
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


@dataclass(frozen=True)
class Server:
    command: list[str]
    environment: dict[str, str]
    #: The replies to `workspace/configuration`, by section. A server that has some is not used before it has asked.
    settings: Json = field(default_factory=dict)
    takes_folder: bool = True


def session(subject: Subject, root: Path) -> AbstractContextManager[Client]:
    return connect(Server([str(subject.program), "server"], subject.environment), root)


@contextmanager
def connect(server: Server, root: Path) -> Iterator[Client]:
    pipe = subprocess.PIPE
    started = time.perf_counter()
    with subprocess.Popen(
        server.command, cwd=root, env=server.environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        # Ending the server unblocks a read that would otherwise wait for ever.
        watchdog = threading.Timer(SESSION_SECONDS, process.kill)
        watchdog.start()
        try:
            client = Client(process, started, server.settings)
            folders = [{"uri": root.as_uri(), "name": root.name}] if server.takes_folder else None
            params = {"processId": None, "capabilities": CAPABILITIES, "workspaceFolders": folders}
            sync = client.request("initialize", params)[1]["capabilities"]["textDocumentSync"]
            client.takes_ranges = (sync.get("change") if isinstance(sync, dict) else sync) == INCREMENTAL_SYNC
            client.send({"method": "initialized", "params": {}})
            if server.settings:
                client.receive(started, lambda message: message.get("method") == "workspace/configuration")
            yield client
        finally:
            watchdog.cancel()
            process.kill()


class Client:
    """Reads on the calling thread, and stops the clock when a message's last byte is in, before decoding it."""

    def __init__(self, process: subprocess.Popen[bytes], started: float, settings: Json) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.started, self.settings, self.pid = started, settings, process.pid
        self.requests = 0
        self.takes_ranges = True

    def open(self, path: Path, text: str | None = None) -> Buffer:
        buffer = Buffer(path, text or path.read_bytes().decode())
        item = buffer.identifier | {"languageId": path.suffix[1:], "version": buffer.version, "text": buffer.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
        return buffer

    def edit(self, buffer: Buffer, offset: int, deleted: int, typed: str) -> float:
        """Returns the moment at which the edit was sent."""
        place = {"start": buffer.position(offset), "end": buffer.position(offset + deleted)}
        buffer.text = buffer.text[:offset] + typed + buffer.text[offset + deleted :]
        change = {"range": place, "text": typed} if self.takes_ranges else {"text": buffer.text}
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
                self.send({"id": message["id"], "result": self.answer(message)})
            if is_wanted(message):
                return sample, message

    def answer(self, request: Json) -> list[Any] | None:
        if request["method"] != "workspace/configuration":
            return None
        return [self.settings.get(item.get("section")) for item in request["params"]["items"]]
