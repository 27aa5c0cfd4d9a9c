"""Files that promptls and its peers can all check. Each input holds a planted fault."""

from __future__ import annotations

import json
from pathlib import Path

from bench.client import Json
from bench.inputs import SENTENCES, TOOL_FIELDS, repository, write

FAULT = "system.codign"
FOREIGN_EXTENSIONS = ["c", "go", "html", "json", "md", "py", "rs", "toml", "ts", "yaml"]


def config(models: int) -> str:
    """A Kiki config of nine lines a model."""
    text = f'default_model = "m0"\n\n[prompt.overrides.fields]\n"system.language" = "用中文回答。"\n"{FAULT}" = "x"\n'
    for index in range(models):
        text += f"""
[models.m{index}]
provider = "moonshot"
model = "k2-{index}"
max_context_size = 262144

[models.m{index}.prompt_overrides.fields]
"system.research" = "{SENTENCES[index % 5]} {index}"
"tool.{TOOL_FIELDS[index % 10]}.guidance" = "{SENTENCES[index % 3]}"
"""
    return text


def write_override_files(root: Path, count: int) -> None:
    ids = [f"tool.{tool}.{part}" for tool in TOOL_FIELDS for part in ("description", "guidance")]
    for index in range(count):
        written = [*ids, FAULT] if index == count - 1 else ids
        fields = "".join(f'"{field}" = "{SENTENCES[index % 5]} {index}"\n' for field in written)
        write(root / f"d{index % 100}/o{index}.toml", f"schema_version = 1\n\n[fields]\n{fields}")


def write_home(root: Path, files: int) -> None:
    """A Kiki home of profiles and as many skills, with one model for every 20 files."""
    models = max(1, files // 20)
    write(root / ".kiki/config.toml", config(models))
    body = "".join(f"- Step {step}: {SENTENCES[step % 5]}\n" for step in range(16))
    for index in range(files // 2):
        profile = f"""---
name: role-{index}
description: Reviews area {index}
model_alias: m{index % models}
system_prompt_mode: append
prompt_overrides:
  fields:
    system.coding: {SENTENCES[0]}
---
Work in ${{cwd}}.

{body}"""
        write(root / f".kiki/agents/team{index % 50}/role-{index}.md", profile)
        skill = f"---\nname: skill-{index}\ndescription: Use when checking area {index}\n---\n# Area {index}\n\n{body}"
        write(root / f".kiki/skills/skill-{index}/SKILL.md", skill)


def write_foreign_repository(root: Path, files: int) -> None:
    write(repository(root) / ".kiki/config.toml", config(3))
    for index in range(files):
        path = root / f"p{index % 50}/m{index % 1000}/f{index}.{FOREIGN_EXTENSIONS[index % 10]}"
        write(path, f"# part {index}\n" * 40)


def write_schema(root: Path, field_ids: list[str]) -> None:
    """Gives tombi and taplo the nearest thing to promptls's checks: a schema that knows the field ids."""

    def table(keys: Json) -> Json:
        return {"type": "object", "properties": keys, "additionalProperties": False}

    text, number = {"type": "string", "description": "Text"}, {"type": "integer"}
    fields = table(dict.fromkeys(field_ids, text))
    block = table({"fields": fields})
    model = table({"provider": text, "model": text, "max_context_size": number, "prompt_overrides": block})
    models = {"type": "object", "additionalProperties": model}
    prompt = table({"overrides": block})
    keys = {"default_model": text, "prompt": prompt, "models": models, "schema_version": number, "fields": fields}
    schema = root / "schema.json"
    write(schema, json.dumps({"$schema": "http://json-schema.org/draft-07/schema#"} | table(keys)))
    write(
        root / "tombi.toml", f"[schema.catalog]\npaths = []\n[[schemas]]\npath = '{schema}'\ninclude = ['**/*.toml']\n"
    )
    everything = "include = ['/**/*.toml']\n"
    write(root / "taplo.toml", f"{everything}[[rule]]\n{everything}schema.path = '{schema.as_uri()}'\n")
