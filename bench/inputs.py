"""Generated files of all three hosts. The same scale always gives the same files."""

from __future__ import annotations

import random
import subprocess
from functools import cached_property
from pathlib import Path

SENTENCES = [
    "Read the surrounding code before you change it.",
    "先给结论，再给依据，不要重复问题。",
    "Prefer a small, reversible step to a clever one.",
    "遇到不确定的接口，先查文档，再写测试。",
    "Quote the command you ran and what it printed.",
    "Keep public names stable; say so when one must change. 🔧",
    "When two sources disagree, name both and pick the newer.",
]
TOOL_FIELDS = ["bash", "edit", "fetch-url", "glob", "grep", "read", "skill", "task-list", "web-search", "write"]


class Tree:
    """The inputs at one scale. Each folder is written when it is first asked for."""

    def __init__(self, root: Path, scale: int) -> None:
        self.root = root
        self.user = root / "用户 home"
        self.profiles = 100 * scale
        self.models = 20 * scale
        self.recipes = 10 * scale
        self.skills = 50 * scale
        self.specs = 20 * scale
        self.findings = 1_000 * scale
        self.foreign_files = 5_000 * scale

    @cached_property
    def home(self) -> Path:
        """A valid Kiki home. Every profile depends on `config.toml`, for its model and for `${squad}`."""
        return self.write_home(self.user / ".kiki")

    @cached_property
    def changed_home(self) -> Path:
        """A repository with a committed home, in which one shared field and one profile have since changed."""
        folder = self.root / "changed"
        home = self.write_home(folder / "kiki")
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "--allow-empty", "--message=Start"]):
            subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
        write(home / "config.toml", self.config().replace("Be exact.", "Be exact and brief."))
        write(home / "agents/unit-0/worker-0.md", self.profile(0) + "Work in ${cdw}.\n")
        return folder

    def write_home(self, home: Path) -> Path:
        write(home / "config.toml", self.config())
        write(home / "prompts/house.toml", override_file("house"))
        for index in range(self.models):
            write(home / f"prompts/engine-{index}.toml", override_file(f"engine {index}"))
        write(home / "recipes/base/recipe.toml", recipe_header("base") + '[prompts]\nsteering = { text = "Stay." }\n')
        for index in range(self.recipes):
            write(home / f"recipes/style-{index}/recipe.toml", recipe(index))
            write(home / f"recipes/style-{index}/system.md", f"# Style {index}\n\n{sections(index, 'Rules', 'Notes')}")
        for index in range(self.profiles):
            write(home / f"agents/unit-{index // 25}/worker-{index}.md", self.profile(index))
        for index in range(self.skills):
            write(home / f"skills/task-{index}/SKILL.md", skill(index))
        return home

    @cached_property
    def project(self) -> Path:
        """A valid repository with Kimi CLI specs and templates, and Kimi Code agents and skills."""
        project = repository(self.user / "project")
        write(project / "kimi/base.yaml", BASE_SPEC)
        write(project / "kimi/system.md", SHARED_TEMPLATE + sections(0, "Method", "Reporting"))
        write(project / "kimi/rules.md", "Follow the rules of ${PRODUCT}.\n\n" + sections(1, "Rules"))
        for index in range(self.specs):
            write(project / f"kimi/helper-{index}.yaml", spec(index))
            write(project / f".kimi/skills/task-{index}/SKILL.md", skill(index))
            write(project / f".kimi-code/skills/task-{index}/SKILL.md", skill(index))
            write(project / f".kimi-code/agents/helper-{index}.md", kimi_code_agent(index))
            if index % 2:
                write(project / f"kimi/helper-{index}.md", SHARED_TEMPLATE + sections(index, "Speciality"))
        return project

    @cached_property
    def faulty(self) -> Path:
        return self.write_faulty("faulty")

    def write_faulty(self, name: str) -> Path:
        """Override files that hold `findings` unquoted field ids in all, each with a safe fix."""
        folder = repository(self.root / name)
        fields = "".join(f'tool.{tool}.guidance = "{SENTENCES[at % 7]}"\n' for at, tool in enumerate(TOOL_FIELDS))
        for index in range(self.findings // len(TOOL_FIELDS)):
            header = f'schema_version = 1\n\n[fields]\n"system.coding" = "Variant {index}."\n'
            write(folder / f"set-{index // 50}/fields-{index}.toml", header + fields)
        return folder

    @cached_property
    def foreign(self) -> Path:
        """Another project's repository, with TOML, YAML and Markdown of its own, and one faulty file of ours."""
        folder = repository(self.root / "foreign")
        write(folder / ".gitignore", "build/\n*.log\n")
        for index in range(self.foreign_files // 10):
            package = folder / f"packages/group-{index // 40}/package-{index}"
            write(package / "README.md", sections(index, "Install", "Use"))
            write(package / "config.toml", f'[package]\nname = "package-{index}"\nversion = "1.0.0"\n')
            write(package / "deploy.yaml", f"kind: Deployment\nmetadata:\n  name: package-{index}\nspec: {{}}\n")
            for number in range(7):
                write(package / f"src/module_{number}.py", f"VALUE = {number}\n")
        write(folder / ".kimi-code/agents/lone.md", "---\nname: Lone Wolf\ndescription: Works alone\n---\nWork.\n")
        return folder

    def config(self) -> str:
        models = "".join(
            f'\n[models.engine-{index}]\nprovider = "local"\nmodel = "weights-{index}"\nmax_context_size = 131072\n'
            + (f'recipe = "./recipes/style-{index // 2}"\nrecipe_options = {{ terse = true }}\n' * (index % 2 == 0))
            + f'\n[models.engine-{index}.prompt_overrides]\nfiles = ["prompts/engine-{index}.toml"]\n'
            f'\n[models.engine-{index}.prompt_overrides.fields]\n"system.language" = "Engine {index}, ${{squad}}."\n'
            for index in range(self.models)
        )
        return CONFIG_HEAD + models

    def profile(self, index: int) -> str:
        model, other = index % self.models, (index + 1) % self.models
        own_recipe = f"recipe: ../../recipes/style-{index % self.recipes}\n" * (index % 5 == 0)
        lease = LEASE.format(child=(index + 1) % self.profiles, model=other) * (index % 4 == 0)
        return f"""---
name: worker-{index}
description: 负责第 {index} 个模块的工作
model_alias: engine-{model}
system_prompt_mode: append
tools: [Read, Grep, Glob, Bash, AgentRun]
{own_recipe}prompt_overrides:
  fields:
    system.coding: Worker {index} writes for ${{squad}}.
model_profiles:
  - alias: engine-{other}
    prompt_overrides:
      fields:
        system.language: Worker {index} on another engine.
{lease}---
You are worker {index} of ${{squad}}, in ${{cwd}}.

{sections(index, "Duties", "Limits", "Hand-over")}"""


CONFIG_HEAD = """default_model = "engine-0"

[providers.local]
type = "openai"

[prompt.variables]
squad = "平台组"

[prompt.overrides]
files = ["prompts/house.toml"]

[prompt.overrides.fields]
"system.language" = "Answer ${squad} in their own language."
"system.shared" = "Be exact."
"""

LEASE = """allowed_subagents:
  - name: worker-{child}
    model_profiles:
      - alias: engine-{model}
        prompt_overrides:
          fields:
            system.coding: Leased worker {child} only reads.
"""

BASE_SPEC = """version: 1
agent:
  extend: default
  name: base
  system_prompt_path: ./system.md
  system_prompt_args:
    PRODUCT: 星图
    FOCUS: everything
"""

SHARED_TEMPLATE = """You work on ${PRODUCT}, with a focus on ${FOCUS}.
{% if KIMI_OS == "Windows" %}
Use PowerShell.
{% endif %}
{% include "rules.md" %}

${KIMI_AGENTS_MD}
${KIMI_SKILLS}

"""


def override_file(owner: str) -> str:
    tools = random.Random(owner).sample(TOOL_FIELDS, 4)
    fields = "".join(f'"tool.{tool}.guidance" = """\n{prose(owner + tool, 2)}"""\n' for tool in tools)
    return f'schema_version = 1\n\n[fields]\n"system.research" = "Research as {owner} does, for ${{squad}}."\n{fields}'


def recipe_header(name: str) -> str:
    return f'schema_version = 1\nid = "{name}"\nname = "Recipe {name}"\nversion = "1.2.0"\n\n'


def recipe(index: int) -> str:
    return f"""{recipe_header(f"style-{index}")}[extends]
source = "../base"

[prompts]
system = [{{ file = "system.md" }}, {{ text = "Explain each step.", unless = "terse" }}]

[prompts.fields]
"system.context" = "Keep the context of style {index} small."

[options.terse]
name = "Terse"
default = false

[[options.terse.patch]]
slot = "common.system"
section = "Rules"
action = "append"
content = {{ text = "One line per answer." }}
"""


def skill(index: int) -> str:
    frontmatter = f"---\nname: task-{index}\ndescription: Use for chores of kind {index}\n---\n"
    return frontmatter + "Apply this to $ARGUMENTS.\n\n" + sections(index, "Steps", "Checks")


def spec(index: int) -> str:
    """Odd specs have a template of their own, and every fifth has a subagent."""
    template = f"  system_prompt_path: ./helper-{index}.md\n" * (index % 2)
    subagent = f"  subagents:\n    next:\n      path: ./helper-{index + 1}.yaml\n      description: The next helper\n"
    return f"""version: 1
agent:
  extend: ./base.yaml
  name: helper-{index}
{template}  system_prompt_args:
    FOCUS: area {index}
  exclude_tools:
    - "kimi_cli.tools.web:SearchWeb"
{subagent * (index % 5 == 0)}"""


def kimi_code_agent(index: int) -> str:
    frontmatter = f"---\nname: helper-{index}\ndescription: Helps in area {index}\ntools: Read, Grep, Bash\n---\n"
    return frontmatter + f"${{base_prompt}}\n\nHelper {index} works in ${{cwd}}.\n\n" + sections(index, "Duties")


def sections(seed: int, *titles: str) -> str:
    return "\n".join(f"## {title}\n\n{prose(f'{seed}{title}', 8)}" for title in titles)


def prose(seed: str, lines: int) -> str:
    return "".join(f"- {sentence}\n" for sentence in random.Random(seed).choices(SENTENCES, k=lines))


def repository(folder: Path) -> Path:
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    return folder


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
