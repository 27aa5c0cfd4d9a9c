"""A stand-in for the model on loopback, which records the chat requests that a Kimi host sends."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Recording:
    url: str = ""
    requests: list[Json] = field(default_factory=list)


def answer(launch: str | None) -> bytes:
    """One streamed answer, which calls the `Agent` tool if there is a subagent to launch."""
    choice: Json = {"index": 0, "delta": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
    if launch:
        arguments = json.dumps({"subagent_type": launch, "description": "Compare", "prompt": "Say done."})
        call = {"index": 0, "id": "launch", "type": "function", "function": {"name": "Agent", "arguments": arguments}}
        choice["delta"]["tool_calls"] = [call]
        choice["finish_reason"] = "tool_calls"
    return f"data: {json.dumps({'id': 'answer', 'choices': [choice]})}\n\ndata: [DONE]\n\n".encode()


@contextmanager
def mock_model(subagent: str | None) -> Iterator[Recording]:
    """Serves until the block ends. The first answer launches `subagent`, if one is given."""
    recording = Recording()

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path != "/v1/chat/completions":
                self.send_error(404)
                return
            is_first = not recording.requests
            recording.requests.append(json.loads(body))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(answer(subagent if is_first else None))

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        recording.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield recording
        finally:
            server.shutdown()
