"""Compares promptls with Kimi CLI on generated specs, templates and skills: the verdict, and the rendered text.

    pip install kimi-cli==1.51.0    # Python 3.12 or later
    python scripts/kimi_cli_differential.py target/release/promptls

The host is imported as a library, with an empty home. No model is configured and no connection is made.
"""

import asyncio
import dataclasses
import os
import re
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

import corpus
import samples

NOW = "2026-01-02T03:04:05.678901+00:00"
SYSTEMS = ["Linux", "macOS", "Windows"]
SESSION_TEMPLATE = "${KIMI_WORK_DIR}\n${KIMI_WORK_DIR_LS}\n${KIMI_AGENTS_MD}\n${KIMI_SHELL} ${KIMI_OS}\n${KIMI_SKILLS}"


class Host:
    """Kimi CLI's own loaders. They are imported late, once the home is set."""

    async def runtime(self, folder: Path) -> Any:  # noqa: ANN401
        from kaos.path import KaosPath
        from kimi_cli.auth.oauth import OAuthManager
        from kimi_cli.config import get_default_config
        from kimi_cli.session import Session
        from kimi_cli.soul.agent import Runtime

        config = get_default_config()
        session = await Session.create(KaosPath(str(folder)))
        runtime = await Runtime.create(config, OAuthManager(config), None, session, False)
        runtime.builtin_args = dataclasses.replace(runtime.builtin_args, KIMI_NOW=NOW)
        return runtime

    async def prompt(self, spec: Path, runtime: Any, launch: bool = True) -> str:  # noqa: ANN401
        """Loads the agent and each subagent. A template must also render on other systems and with an AGENTS.md."""
        from kimi_cli.agentspec import load_agent_spec
        from kimi_cli.soul.agent import _load_system_prompt, load_agent

        runtime.labor_market = type(runtime.labor_market)()
        agent, resolved = await load_agent(spec, runtime, mcp_configs=[]), load_agent_spec(spec)
        if not resolved.system_prompt_path.is_relative_to(spec.parent):
            prompt = ""
        else:
            prompt = str(agent.system_prompt)
            for system, notes in ((system, notes) for system in SYSTEMS for notes in ("", "Notes")):
                values = dataclasses.replace(runtime.builtin_args, KIMI_OS=system, KIMI_AGENTS_MD=notes)
                _load_system_prompt(resolved.system_prompt_path, resolved.system_prompt_args, values)
        for name, subagent in resolved.subagents.items():
            if launch and subagent.path.is_relative_to(spec.parent):
                await self.prompt(subagent.path, runtime.copy_for_subagent(agent_id="x", subagent_type=name), False)
        return prompt


class Run:
    def __init__(self, binary: Path, root: Path, random: Random) -> None:
        self.binary, self.root, self.random = binary, root, random
        self.home, self.empty = root / "home", corpus.write(root / "empty", {})
        self.home.mkdir()
        os.environ.update(HOME=str(self.home), KIMI_SHARE_DIR=str(root / "share"))
        self.host, self.tally = Host(), corpus.Tally()

    def promptls(self, folder: Path, *words: str) -> dict[str, Any]:
        return corpus.promptls(self.binary, folder, self.home, *words, "--host", "kimi-cli")

    def first_error(self, folder: Path, path: str) -> str | None:
        found = corpus.errors(self.promptls(folder, "check", path))
        return f"{found[0]['file']}:{found[0]['start']['line']}: {found[0]['message']}" if found else None

    def compare_text(self, kind: str, case: Path, work_dir: Path, expected: str) -> None:
        text = self.promptls(work_dir, "render", str(case / "agent.yaml"), "--var", f"KIMI_NOW={NOW}").get("text")
        # promptls does not ship the descriptions of the built-in skills.
        ours, theirs = (re.sub("### Built-in.*", "", side or "", flags=re.S) for side in (text, expected))
        if text is None:
            self.tally.add(kind, "not rendered", case.name)
        elif ours == theirs:
            self.tally.add(kind, "same text")
        else:
            at = max(0, len(os.path.commonprefix([ours, theirs])) - 15)
            self.tally.add(kind, "other text", f"{case.name}: {ours[at : at + 50]!r}, not {theirs[at : at + 50]!r}")

    async def agents(self, kind: str, cases: list[dict[str, str]]) -> None:
        runtime = await self.host.runtime(self.empty)
        for index, files in enumerate(cases):
            case = corpus.write(self.root / f"{kind}-{index}", files)
            try:
                prompt, refusal = await self.host.prompt(case / "agent.yaml", runtime), None
            except Exception as error:
                prompt, refusal = "", repr(error)[-200:]
            self.tally.verdict(kind, case.name, refusal, self.first_error(case, "agent.yaml"))
            if prompt:
                self.compare_text(kind, case, self.empty, prompt)

    async def skills(self, count: int) -> None:
        from kaos.path import KaosPath
        from kimi_cli.skill import discover_skills

        for index in range(count):
            files = samples.skill_case(self.random)
            case, is_flow = corpus.write(self.root / f"skill-{index}", files), "type: flow" in "".join(files.values())
            found = await discover_skills(KaosPath(str(case / ".kimi/skills")), scope="project")
            refusal = None if found and (found[0].type == "flow") == is_flow else repr(*files.values())
            error = self.first_error(case, ".")
            self.tally.verdict("flow" if is_flow else "skill", case.name, refusal, error and f"{error} {files}")

    async def sessions(self, count: int) -> None:
        """The built-in variables, in projects with random folders, skills and AGENTS.md files."""
        pick = self.random.choice
        for index in range(count):
            files = {"agent.yaml": "agent: {name: a, tools: [], system_prompt_path: s.md}", "s.md": SESSION_TEMPLATE}
            for number in range(self.random.randint(0, 80)):
                files[f"{pick(['', 'app/', 'app/Src/', 'app/文档/', 'app/.hid/'])}{pick('aZ_中')}{number}"] = ""
            for name in self.random.sample(["AGENTS.md", "agents.md", ".kimi/AGENTS.md", "app/AGENTS.md"], 2):
                files[name] = pick(["", " \n", "\r\nUse tabs.\r\n\r\nAlways.\r\n", "注意 " * pick([3000, 6000])])
            for root in self.random.sample([".kimi", ".claude", ".codex", ".agents"], 3):
                name, body = pick(["b", "A", "c"]), pick(["\n# Title\n", "---\n" + "长" * 300, ""])
                header = pick(["", "---\ndescription: |\n  Two\n  lines\n---\n", f"---\nname: {name.upper()}x\n---\n"])
                files[f"{root}/skills/{name}{pick(['/SKILL.md', '.md'])}"] = header + body
            case = corpus.write(self.root / f"session-{index}", files | {"app/main": ""})
            work_dir = case / pick(["", "app"])
            prompt = await self.host.prompt(case / "agent.yaml", await self.host.runtime(work_dir))
            self.compare_text("session", case, work_dir, prompt)


async def main() -> int:
    options = corpus.arguments(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(options.binary, (options.keep or Path(scratch)).resolve(), Random(options.seed))
        await run.agents("spec", [samples.spec_case(run.random) for _ in range(options.cases)])
        await run.agents("template", [samples.template_case(run.random) for _ in range(options.cases)])
        await run.skills(options.cases)
        await run.sessions(options.cases // 20)
        return run.tally.finish()


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
