"""The language server's cases. `‸` marks the cursor in a piece of a file's text."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench.client import CURSOR, Buffer, Client, Json, session
from bench.inputs import Tree
from bench.measure import Case, Sample, Samples, Subject, require

#: The typed letter. No name in the inputs holds it, so a message that quotes the word is about this keystroke.
TYPO = "j"


@dataclass(frozen=True)
class File:
    """A file of the tree, and a word in it that a typed letter makes wrong."""

    place: str
    path: str
    word: str

    @property
    def mistyped(self) -> str:
        return self.word.replace(CURSOR, TYPO)


CONFIG = File("home", "config.toml", "system.sha‸red")
VARIABLE = File("home", "config.toml", "squ‸ad")
PROFILE = File("home", "agents/unit-0/worker-0.md", "system.cod‸ing")
RECIPE = File("home", "recipes/style-0/recipe.toml", "system.con‸text")
TEMPLATE = File("project", "kimi/system.md", "PROD‸UCT")
SPEC = File("project", "kimi/helper-0.yaml", "Search‸Web")
PROSE = File("home", "agents/unit-0/worker-0.md", "${cw‸d}")
AGENT = File("project", ".kimi-code/agents/helper-0.md", "Gr‸ep")


class Typist:
    """Types the wrong letter into an open file, and deletes it, in turn."""

    def __init__(self, client: Client, buffer: Buffer, file: File) -> None:
        self.client, self.buffer, self.file = client, buffer, file
        self.offset = buffer.find(file.word)
        self.is_wrong = False

    def press(self) -> float:
        self.is_wrong = not self.is_wrong
        deleted, typed = (0, TYPO) if self.is_wrong else (1, "")
        return self.client.edit(self.buffer, self.offset, deleted, typed)

    def press_and_wait(self) -> tuple[Sample, list[Json]]:
        sample, diagnostics = self.client.diagnostics(self.buffer, self.press())
        about_typo = [item for item in diagnostics if self.file.mistyped in item["message"]]
        require(bool(about_typo) == self.is_wrong, "a finding exactly while the word is wrong", diagnostics)
        return sample, about_typo


@contextmanager
def editing(subject: Subject, file: File) -> Iterator[Typist]:
    root = getattr(subject.tree, file.place)
    with session(subject, root) as client:
        typist = Typist(client, client.open(root / file.path), file)
        # Answered only once the file has been analysed.
        client.request(*command("choices", typist.buffer, {}))
        yield typist


def start(file: File) -> Case:
    """From starting the server to the first diagnostics of a file that is opened with a fault."""

    def samples(subject: Subject) -> Samples:
        root = getattr(subject.tree, file.place)
        path = root / file.path
        text = path.read_bytes().decode().replace(file.word.replace(CURSOR, ""), file.mistyped, 1)
        while True:
            with session(subject, root) as client:
                sample, diagnostics = client.diagnostics(client.open(path, text), client.started)
            require(file.mistyped in json.dumps(diagnostics), "the planted fault", diagnostics)
            yield sample

    return samples


def keystroke(file: File) -> Case:
    def samples(subject: Subject) -> Samples:
        with editing(subject, file) as typist:
            while True:
                sample, _ = typist.press_and_wait()
                if typist.is_wrong:
                    yield sample

    return samples


def keystroke_with_dependents(subject: Subject) -> Samples:
    """Breaks the variable that every profile uses, and waits for the diagnostics of one that is open."""
    with editing(subject, VARIABLE) as typist:
        client = typist.client
        profile = client.open(subject.tree.home / PROFILE.path)
        client.request(*command("choices", profile, {}))
        while True:
            sample, diagnostics = client.diagnostics(profile, typist.press())
            has_error = any(item["severity"] == 1 and "squad" in item["message"] for item in diagnostics)
            require(has_error == typist.is_wrong, "an error exactly while the variable is gone", diagnostics)
            if typist.is_wrong:
                yield sample


def keystroke_to_completion(subject: Subject) -> Samples:
    """Asks straight after the edit, as editors do, so the time includes whatever the edit costs."""
    with editing(subject, PROFILE) as typist:
        while True:
            pressed = typist.press()
            sample, answer = typist.client.request(*at("completion", "system.c‸od")(typist.buffer), since=pressed)
            require("system.coding" in json.dumps(answer), "field ids", answer)
            if typist.is_wrong:
                yield sample


def keystroke_to_preview(subject: Subject) -> Samples:
    """From a keystroke in an agent's body to the whole prompt that holds it."""
    with editing(subject, PROSE) as typist:
        while True:
            pressed = typist.press()
            sample, answer = typist.client.request(*command("preview", typist.buffer, {}), since=pressed)
            require((PROSE.mistyped in answer["text"]) == typist.is_wrong, "the text as it is now", answer)
            if typist.is_wrong:
                yield sample


def quick_fix(subject: Subject) -> Samples:
    with editing(subject, CONFIG) as typist:
        while True:
            _, found = typist.press_and_wait()
            params = {"textDocument": typist.buffer.identifier, "range": found[0]["range"]}
            sample, actions = typist.client.request(
                "textDocument/codeAction", params | {"context": {"diagnostics": found}}
            )
            edits = json.dumps([action.get("edit") for action in actions or []])
            require("system.shared" in edits, "an edit to the nearest id", actions)
            typist.press_and_wait()
            yield sample


Request = Callable[[Buffer], tuple[str, Json]]


def asks(file: File, request: Request, did_work: Callable[[Tree, Any], object]) -> Case:
    """A request that is the first since an edit, so that nothing kept from the last one can answer it."""

    def samples(subject: Subject) -> Samples:
        with editing(subject, file) as typist:
            while True:
                typist.press_and_wait()
                typist.press_and_wait()
                sample, answer = typist.client.request(*request(typist.buffer))
                require(answer and did_work(subject.tree, answer), "a full answer", answer)
                yield sample

    return samples


def at(method: str, marked: str, **params: object) -> Request:
    return lambda buffer: whole(method, position=buffer.position(buffer.find(marked)), **params)(buffer)


def whole(method: str, **params: object) -> Request:
    return lambda buffer: (f"textDocument/{method}", {"textDocument": buffer.identifier, **params})


def inlay_hints(buffer: Buffer) -> tuple[str, Json]:
    return whole("inlayHint", range=buffer.whole_range)(buffer)


def command(name: str, buffer: Buffer, argument: Json) -> tuple[str, Json]:
    params = {"command": f"promptls.server.{name}", "arguments": [buffer.identifier | argument]}
    return "workspace/executeCommand", params


def holds(*texts: str) -> Callable[[Tree, Any], bool]:
    return lambda _, answer: all(text in json.dumps(answer, ensure_ascii=False) for text in texts)


def edits(answer: Json) -> int:
    return json.dumps(answer).count('"newText"')


DECLARATION = {"includeDeclaration": True}

CASES: dict[str, Case] = {
    "start to diagnostics, config.toml": start(CONFIG),
    "start to diagnostics, template": start(TEMPLATE),
    "keystroke, config.toml": keystroke(CONFIG),
    "keystroke, config.toml, breaking every profile": keystroke_with_dependents,
    "keystroke, profile": keystroke(PROFILE),
    "keystroke, profile's body": keystroke(PROSE),
    "keystroke to preview": keystroke_to_preview,
    "keystroke, Recipe": keystroke(RECIPE),
    "keystroke, Kimi CLI template": keystroke(TEMPLATE),
    "keystroke, Kimi CLI spec": keystroke(SPEC),
    "keystroke, Kimi Code agent": keystroke(AGENT),
    "keystroke to completion, field id": keystroke_to_completion,
    "completion, model alias": asks(
        PROFILE,
        at("completion", "model_alias: ‸engine"),
        lambda tree, answer: f'"engine-{tree.models - 1}"' in json.dumps(answer),
    ),
    "completion, profile name": asks(
        PROFILE,
        at("completion", "- name: ‸worker"),
        lambda tree, answer: f'"worker-{tree.profiles - 1}"' in json.dumps(answer),
    ),
    "completion, template variable": asks(TEMPLATE, at("completion", "${‸FOCUS"), holds("PRODUCT", "KIMI_NOW")),
    "hover, field": asks(CONFIG, at("hover", "system.lang‸uage"), holds("Engine 0", "shadowed")),
    "hover, template variable": asks(TEMPLATE, at("hover", "FO‸CUS"), holds("FOCUS", ".yaml")),
    "definition, model alias": asks(PROFILE, at("definition", "model_alias: eng‸ine"), holds("config.toml")),
    "references, variable": asks(
        CONFIG, at("references", "squ‸ad", context=DECLARATION), lambda tree, found: len(found) > 2 * tree.profiles
    ),
    "references, field": asks(
        PROFILE, at("references", PROFILE.word, context=DECLARATION), lambda tree, found: len(found) >= tree.profiles
    ),
    "rename, variable": asks(
        CONFIG, at("rename", "squ‸ad", newName="crew"), lambda tree, answer: edits(answer) > 2 * tree.profiles
    ),
    "rename, model alias": asks(
        CONFIG, at("rename", "[models.eng‸ine-0", newName="motor"), lambda _, answer: edits(answer) > 10
    ),
    "rename, template argument": asks(
        TEMPLATE, at("rename", "FO‸CUS", newName="TOPIC"), lambda tree, answer: edits(answer) > tree.specs
    ),
    "code actions": quick_fix,
    "inlay hints, config.toml": asks(CONFIG, inlay_hints, lambda tree, hints: len(hints) >= tree.models),
    "semantic tokens, config.toml": asks(
        CONFIG, whole("semanticTokens/full"), lambda tree, tokens: len(tokens["data"]) >= 5 * tree.models
    ),
    "document links, config.toml": asks(CONFIG, whole("documentLink"), lambda tree, links: len(links) > tree.models),
    "document symbols, config.toml": asks(
        CONFIG, whole("documentSymbol"), lambda tree, symbols: f"engine-{tree.models - 1}" in json.dumps(symbols)
    ),
    "workspace symbols": asks(CONFIG, lambda _: ("workspace/symbol", {"query": "worker-9"}), holds("worker-99")),
    "code lens": asks(PROFILE, whole("codeLens"), holds("tokens")),
    "inspect command": asks(
        PROFILE,
        lambda _: ("workspace/executeCommand", {"command": "promptls.server.inspect", "arguments": [{}]}),
        lambda tree, answer: len(answer["agents"]) >= tree.profiles,
    ),
    "explain command": asks(
        PROFILE, lambda buffer: command("explain", buffer, {"name": "system.coding"}), holds("Worker 0 writes")
    ),
    "preview command": asks(SPEC, lambda buffer: command("preview", buffer, {}), holds("area 0.", "rules of 星图")),
}
