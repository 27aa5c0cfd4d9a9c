"""The projects on which `compare_hosts.py` runs the real hosts. Paths start from the user's home."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    name: str
    host: str
    files: dict[str, str]
    folder: str = "shop"
    # A spec for Kimi CLI, and a name for Kimi Code.
    agent: str | None = None
    subagent: str | None = None
    capabilities: list[str] = field(default_factory=list)


def skill(name: str, description: str) -> str:
    return f"---\nname: {name}\ndescription: {description}\n---\nFollow these steps.\n"


# What both hosts read: instructions on three levels, skills in three scopes, and more entries than a listing shows.
SHARED = {
    "shop/AGENTS.md": "\ufeff# Shop\r\n\r\nIndent with tabs. 先写测试。\r\n",
    "shop/api/agents.md": "\nVersion every route. `${HOME}` stays as it is.\n",
    "shop/api/v2/AGENTS.md": "Not sent from above.\n",
    "shop/.agents/skills/tidy/SKILL.md": skill("tidy", "Tidies imports."),
    "shop/.agents/skills/long/SKILL.md": skill("Long", "|\n  Two lines.\n  " + "整理 words " * 40),
    ".agents/skills/diary/SKILL.md": skill("diary", "Keeps a diary."),
    **{f"shop/docs/page {number}.md": "" for number in range(12)},
    **{f"shop/{name}": "" for name in ["_x", "B", "a-b", "a_b", "é", "中", ".env"]},
    **{f"shop/notes-{number}.txt": "" for number in range(25)},
}

KIMI_CLI = {
    **SHARED,
    "shop/.kimi/AGENTS.md": "Ask before deleting.\n",
    "shop/.kimi/skills/notes.md": "\n# Keeps notes " + "and more " * 40 + "\n",
    "shop/.claude/skills/tidy/SKILL.md": skill("tidy", "Another tool's variant."),
    "shop/agents/base.yaml": """\
version: 1
agent:
  extend: default
  system_prompt_args:
    TEAM: core
    ROLE_ADDITIONAL: |
      You maintain the shop.
      Be brief.
""",
    "shop/agents/lead.yaml": """\
version: 1
agent:
  extend: base.yaml
  name: lead
  system_prompt_path: prompts/lead.md
  system_prompt_args: {TEAM: "支付 team"}
  exclude_tools: ["kimi_cli.tools.shell:Shell"]
  subagents:
    checker: {path: checker.yaml, description: Checks a change.}
""",
    "shop/agents/checker.yaml": """\
version: 1
agent:
  extend: base.yaml
  when_to_use: |
    After   a change,
    before a commit.
  allowed_tools: ["kimi_cli.tools.file.grep_local:Grep", "kimi_cli.tools.think:Think"]
""",
    "shop/agents/prompts/lead.md": (
        "\r\nYou lead the ${TEAM | upper} in ${KIMI_WORK_DIR.name}, on ${KIMI_OS} with ${KIMI_SHELL}.\r\n"
        "{# Not sent. #}\r\n{% include 'rules.md' %}\r\n${KIMI_WORK_DIR_LS}\r\n${KIMI_SKILLS}\r\n"
    ),
    "shop/agents/prompts/rules.md": (
        "{% for rule in ['Test', 'Review'] %}\n  ${loop.index}. ${rule}\n{% endfor %}\n"
        "{% raw %}${PORT:-80}{% endraw %}\n{% if KIMI_AGENTS_MD %}\n${KIMI_AGENTS_MD}\n{% endif %}\n"
    ),
}

KIMI_CODE = {
    **SHARED,
    ".kimi-code/AGENTS.md": "Answer briefly.\n",
    "shop/.kimi-code/AGENTS.md": "Ask before deleting.\n",
    "shop/.kimi-code/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships.\nwhenToUse: Fridays.\n---\nShip.\n",
    "shop/.kimi-code/agents/lead.md": "---\ndescription: Leads.\n---\nYou lead in ${cwd}.\n\n${base_prompt}\n",
    "shop/.kimi-code/agents/checker.md": (
        "---\r\ndescription: Checks a change.\r\ntools: [Read, Grep]\r\n---\r\n检查。\r\n${agents_md}\r\n${skills}\r\n"
    ),
}

OVER_BUDGET = {"shop/AGENTS.md": "先写测试，再写代码。\n" * 1200, "shop/api/AGENTS.md": "Version every route.\n" * 200}
OWN_SYSTEM = {**KIMI_CODE, ".kimi-code/SYSTEM.md": "House rules for ${os}.\n\n${base_prompt}"}

CASES = [
    Case("default agent, and explore", "kimi-cli", KIMI_CLI, subagent="explore", capabilities=["image_in"]),
    Case("instructions over the budget", "kimi-cli", OVER_BUDGET, folder="shop/api"),
    Case("own template, and own subagent", "kimi-cli", KIMI_CLI, agent="agents/lead.yaml", subagent="checker"),
    Case("default agent, and explore", "kimi-code", KIMI_CODE, subagent="explore"),
    Case("SYSTEM.md, from a subfolder", "kimi-code", OWN_SYSTEM, folder="shop/api"),
    Case("own agent, and own subagent", "kimi-code", KIMI_CODE, agent="lead", subagent="checker"),
]
