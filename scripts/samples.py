"""Seeded generators of specs, templates, flow diagrams and frontmatter, valid and nearly valid."""

from collections.abc import Callable
from functools import partial
from random import Random


def words(text: str) -> list[str]:
    """The items of a list that is written with `¦` between them."""
    return [item.strip(" \n") for item in text.split("¦")]


TEXT_NAMES = words("TEAM ¦ MODE ¦ LIST ¦ EMPTY ¦ 角色 ¦ KIMI_OS ¦ KIMI_SHELL ¦ KIMI_AGENTS_MD ¦ KIMI_NOW")
ARGUMENTS = {"TEAM": "core team", "MODE": "strict", "LIST": "b, a,c", "EMPTY": '""', "角色": "审计 <员>"}
FILTERS = words("""
    upper ¦ lower ¦ trim ¦ title ¦ capitalize ¦ replace("a", "o") ¦ indent(2) ¦ center(12) ¦ e ¦
    tojson ¦ truncate(8) ¦ default("x") ¦ d("x", true) ¦ string ¦ length|string ¦
    wordcount|string ¦ int|string ¦ reverse ¦ list|join("-") ¦ list|unique|sort|join ¦ striptags ¦
    safe ¦ indent(width=3, first=true) ¦ trim("b")
""")
METHODS = words("""
    upper() ¦ strip() ¦ lstrip("b") ¦ replace(" ", "_") ¦ split(",")[0] ¦ removeprefix("co") ¦
    zfill(9) ¦ ljust(9, ".") ¦ partition(" ")[2] ¦ rsplit(",", 1)[-1] ¦ title() ¦
    splitlines()|join("/") ¦ split()|join("+")
""")
LITERALS = [*words(r""""a" ¦ 'it\'s' ¦ "\d\n" ¦ "${x}" ¦ '{#' ¦ "\u4e2d" ¦ "a" "b" ¦ "%}" ¦ '}' """), '""']
VALUES = words("""
    1 + 2 ¦ 7 // 2 ¦ 7 / 2 ¦ -7 % 3 ¦ 2 ** 5 ¦ +1 ¦ 1.50 ¦ 1_000 ¦ 0x1f ¦ true ¦ none ¦ [1, "a"] ¦
    (1, 2) ¦ 1, 2 ¦ {"a": 1}["a"] ¦ {"b": 1, "a": [2]}|tojson ¦ range(3)|list ¦ KIMI_WORK_DIR ¦
    KIMI_WORK_DIR.name ¦ 2.5|round ¦ KIMI_WORK_DIR.parent ¦ KIMI_WORK_DIR / "src" ¦
    LIST.split(",") ¦ LIST.split(",")|map("trim")|sort|first ¦ 1 < 2 < 3
""")
FAULTS = words("""
    U ¦ U.a ¦ U|upper ¦ TEAM.size ¦ TEAM|nosuch ¦ TEAM|split(",") ¦ TEAM is nosuch ¦
    KIMI_WORK_DIR + "x" ¦ KIMI_WORK_DIR|length ¦ KIMI_WORK_DIR.upper() ¦ MODE > 3 ¦ item ¦ local ¦
    debug() ¦ U.a|default("x") ¦ ROLE_ADDITIONAL
""")
PROSE = words(
    """Be brief. ¦ 请用中文。 ¦ {{ x }} ¦ $HOME ¦ $$ ¦ { } ¦ }} ¦ %} ¦ #} ¦ `code` ¦ a{b ¦ 100% ¦ 😀 ¦ "quoted" ¦ \\"""
)
SAMPLES = words("""
    ${X:-d} ¦ ${#x} ¦ ${a[@]} ¦ ${x%.*} ¦ ${!x} ¦ ${a ? b : c} ¦ ${{ a.b }} ¦ ${} ¦ {%d} ¦ ${1} ¦
    ${01} ¦ {#id} ¦ ${a-b} ¦ $${TEAM} ¦ \\${TEAM} ¦ ${TEAM ¦ ${TEAM +} ¦ ${TEAM;} ¦ ${ TEAM　} ¦
    ${TEAM｝ ¦ {% do x() %} ¦ {% endif %} ¦ {% else %} ¦ {% break %} ¦ {% if %} ¦ {% raw %} ¦
    {% print TEAM %} ¦ ${1.} ¦ ${"\\x"} ¦ {% for x in %} ¦ ${TEAM|}
""")
GAPS = ["", " ", "\n", "\n", "\n\n", "\n  ", " \n", "\t", "\r\n"]


class Templates:
    """Random Jinja. `faults` is the chance that a piece is one of those that can fail."""

    def __init__(self, random: Random, faults: float) -> None:
        self.random, self.faults = random, faults

    def text(self, depth: int = 0) -> str:
        pick, inner = self.random.choice, partial(self.text, depth + 1)
        if self.random.random() < self.faults:
            return f"({pick(FAULTS)})"
        if depth > 2 or self.random.random() < 0.45:
            return pick(TEXT_NAMES if self.random.random() < 0.75 else LITERALS)
        forms: list[Callable[[], str]] = [
            lambda: f"({inner()})|{pick(FILTERS)}",
            lambda: f"({inner()}).{pick(METHODS)}",
            lambda: f"{inner()} ~ {inner()}",
            lambda: f"({inner()} if {self.condition(depth + 1)} else {inner()})",
            lambda: f"({inner()} or {inner()})",
            lambda: f'("<%s>" % ({inner()}))',
            lambda: f'"{{}}!".format({inner()})',
            lambda: f"({inner()})[1:4]",
            lambda: f"U|default({inner()})",
        ]
        return pick(forms)()

    def condition(self, depth: int = 0) -> str:
        pick = self.random.choice
        fixed = words("""
    KIMI_OS == "Windows" ¦ KIMI_OS != "Linux" ¦ MODE == "strict" ¦ MODE in ["a", "b"] ¦ EMPTY ¦
    false ¦ KIMI_AGENTS_MD ¦ U is defined ¦ U is not defined ¦ local is defined ¦ TEAM is string ¦
    TEAM|length > 3 ¦ MODE.startswith("s") ¦ "x" not in TEAM ¦ U is defined and U
""")
        if depth > 2 or self.random.random() < 0.7:
            return pick(fixed)
        left, right = self.condition(depth + 1), self.condition(depth + 1)
        return pick([f"not ({left})", f"({left}) and ({right})", f"({left}) or ({right})"])

    def tag(self, inside: str) -> str:
        left, right = (self.random.choice(["", "", "", "", "-", "+"]) for _ in range(2))
        return f"{{%{left} {inside} {right}%}}"

    def body(self, depth: int = 0) -> str:
        pieces = [self.piece(depth) for _ in range(self.random.randint(1, 5 - depth))]
        return "".join(self.random.choice(GAPS) + piece for piece in pieces) + self.random.choice(GAPS)

    def piece(self, depth: int) -> str:
        pick, tag, body = self.random.choice, self.tag, partial(self.body, depth + 1)
        if self.random.random() < self.faults:
            return pick(SAMPLES)
        leaves: list[Callable[[], str]] = [
            lambda: pick(PROSE),
            lambda: "${" + self.text() + "}",
            lambda: "${" + pick(["", "-", " "]) + " " + pick(TEXT_NAMES) + pick(["", " -", " "]) + "}",
            lambda: "${ " + pick(VALUES) + " }",
            lambda: "{#" + pick(["", "-", "+"]) + " ${U} " + pick(["", "-", "+"]) + "#}",
            lambda: pick(["{% raw %}", "{%- raw -%}"]) + pick(GAPS) + "${X:-d}" + pick(GAPS) + tag("endraw"),
            lambda: tag(f"set local = {self.text()}"),
        ]
        items = words("""LIST.split(",") ¦ [] ¦ range(2) ¦ "a", "b" ¦ [1, 2, 3] if item > 1 ¦ {"k": 1}""")
        blocks: list[Callable[[], str]] = [
            lambda: tag(f"if {self.condition()}") + body() + tag("endif"),
            lambda: (
                tag(f"if {self.condition()}")
                + body()
                + tag(f"elif {self.condition()}")
                + body()
                + tag("else")
                + body()
                + tag("endif")
            ),
            lambda: (
                tag(f"for item in {pick(items)}")
                + "${loop.index}${item}"
                + body()
                + pick(["", tag("else") + body()])
                + tag("endfor")
            ),
            lambda: (
                tag("macro m(a, b=TEAM)")
                + "${a}${b}"
                + body()
                + tag("endmacro")
                + pick(["", "${m(1)}", "${m(b=2, a=3)}"])
            ),
            lambda: tag("macro c()") + "[${caller()}]" + tag("endmacro") + tag("call c()") + body() + tag("endcall"),
            lambda: tag("set local") + body() + tag("endset") + "${local}",
            lambda: tag("filter upper") + body() + tag("endfilter"),
            lambda: tag("with item = MODE") + body() + tag("endwith"),
        ]
        loads = words("""
    include "part.md" ¦ include "./sub/deep.md" ¦ include "gone.md" ignore missing ¦
    include ["gone.md", "part.md"] ¦ include "pa" ~ "rt.md" ¦ include "part.md" without context
""")
        if depth == 0:
            blocks += [
                lambda: tag(pick(loads)),
                lambda: (
                    tag('import "lib.md" as lib' + pick(["", " with context"]))
                    + pick(["${lib.own()}", "${lib.team()}"])
                ),
                lambda: tag('from "lib.md" import own as o') + "${o()}",
            ]
        return pick(leaves if depth > 2 or self.random.random() < 0.55 else blocks)()


def template_case(random: Random) -> dict[str, str]:
    jinja = Templates(random, random.choice([0, 0, 0.02, 0.08]))
    arguments = "".join(f"    {name}: {value}\n" for name, value in ARGUMENTS.items())
    head = "agent:\n  name: a\n  tools: []\n  system_prompt_path: system.md\n  system_prompt_args:\n"
    top = jinja.body()
    if random.random() < 0.06:
        top = '{% extends "base.md" %}' + jinja.body(3) + "{% block b %}${super()}" + jinja.body(2) + "{% endblock %}"
    return {
        "agent.yaml": head + arguments,
        "system.md": random.choice([""] * 9 + ["\ufeff"]) + top,
        "part.md": jinja.body(2),
        "sub/deep.md": '{% include "part.md" %}\n' + jinja.body(3),
        "lib.md": "{% macro own() %}x{% endmacro %}{% macro team() %}${TEAM}{% endmacro %}",
        "base.md": "A\n{% block b %}\n" + jinja.body(3) + "{% endblock b %}\nZ\n",
    }


SCALARS = words("""
    yes ¦ Off ¦ ~ ¦ 012 ¦ 089 ¦ 1e3 ¦ 1.0e+3 ¦ 12:30 ¦ 0:30 ¦ 2026-01-02 ¦ 2026-13-02 ¦ 2026-1-2 ¦
    [] ¦ {} ¦ [a] ¦ "" ¦ = ¦ << ¦ a: b ¦ a #b ¦ "C:\\Users" ¦ 'it''s' ¦ !!str 3 ¦ !x y ¦ *a ¦
    &a x ¦ @x ¦ `x` ¦ %x ¦ - x ¦ -x ¦ ?x ¦ ? x ¦ :x ¦ x: ¦ 中文：是 ¦ “引号” ¦ "a" b ¦ [a] [b] ¦ {a} ¦
    {{a}} ¦ [a, b: c] ¦ a, b ¦ "\\q" ¦ "\\u4e2d\\/" ¦ a\tb ¦ "a\tb" ¦ <x> ¦ | ¦ >- ¦ > x ¦ .5 ¦
    0b2 ¦ 1_ ¦ http://a/b#c ¦ [a,,b] ¦ [a, ] ¦ [a:b] ¦ {a:b} ¦ [a?b] ¦ [*] ¦ "open ¦ 'open ¦
    [open ¦ ]x ¦ ,x ¦ a"b ¦ "a"#b ¦ \u00a0x ¦ -
""")
MULTILINE = [
    "|\n{0}  a\n\n{0}   b",
    ">-\n{0}  a\n{0}  b",
    "a\n{0}  b",
    '"a\n{0}b"',
    "[a,\n{0}b]",
    "[\n{0}\ta,\n\tb\n{0}]",
    "|2+\n{0}   a\n",
    "|\n{0}  a\n{0} b",
]
MULTILINE += [
    "a\n{0}  b: c",
    "|\n{0}  \ta",
    "\n{0}  text",
    "'a\n\n{0}  b'",
    "| # c\n{0}  a\n{0}  # b",
    "[\n{0}  a,\n{0}]",
    "|\n{0}\n{0}  a",
]
TOOLS = words("shell:Shell ¦ file:ReadFile ¦ file.read:ReadFile ¦ agent:Agent ¦ think:Think ¦ web:FetchURL ¦ test:Plus")
BAD_TOOLS = words("bash:Bash ¦ file:Read ¦ shell ¦ plan:EnterPlanMode ¦ multiagent:Task")


def scalar(random: Random, indent: str) -> str:
    return random.choice(MULTILINE).format(indent) if random.random() < 0.2 else random.choice(SCALARS)


def damage(random: Random, text: str) -> str:
    """`text` with one slip of the hand."""
    at = random.randrange(len(text))
    slip = random.choice(
        [*" \t\n:-#\"'[]{},&*!|>?%\\：　", "", "", "\n  ", "\r\n", "\n\t\n", "\n...\n", "\ufeff", "\x7f"]
    )
    return text[:at] + slip + text[at + (slip == "") :]


def spec(random: Random, extend: str | None, subagent: bool = False) -> str:
    faults = random.choice([0, 0, 0.05, 0.15])

    def either(good: str, indent: str = "  ") -> str:
        return scalar(random, indent) if random.random() < faults else good

    def tools() -> str:
        pool = TOOLS + BAD_TOOLS if random.random() < faults * 3 else TOOLS
        paths = [f"kimi_cli.tools.{tool}" for tool in random.sample(pool, random.randint(1, 3))]
        return random.choice([f"[{', '.join(paths)}]", "".join(f'\n    - "{path}"' for path in paths), "", "[]", "{}"])

    arguments = "".join(f"\n    {name}: {either('text', '    ')}" for name in ["A", "B"] if random.random() < 0.85)
    keys = {
        "extend": (extend is not None, either(extend or "")),
        "name": (0.95, either("scout")),
        "system_prompt_path": (0.9, either(random.choice(["./system.md", "system.md", "sub/../system.md"]))),
        "system_prompt_args": (0.9, arguments or "{}"),
        "model": (0.1, either("null")),
        "when_to_use": (0.3, scalar(random, "  ")),
        "tools": (0.9, either(tools())),
        "allowed_tools": (0.2, either(tools())),
        "exclude_tools": (0.3, either(tools())),
        "subagents": (
            subagent,
            either(f"\n    s:\n      path: {either('sub.yaml')}\n      description: {either('Helps')}"),
        ),
        "temperature": (0.1, scalar(random, "  ")),
    }
    lines = [f"  {key}: {value}\n" for key, (chance, value) in keys.items() if random.random() < chance]
    text = random.choice(["", "---\n", "\ufeff", "# note\n"]) + f"version: {either('1', '')}\nagent:\n" + "".join(lines)
    text = damage(random, text) if random.random() < faults * 3 else text
    return text.replace("\n", "\r\n") if random.random() < 0.1 else text


def spec_case(random: Random) -> dict[str, str]:
    extend, has_subagent = random.choice([None, "default", "./base.yaml"]), random.random() < 0.3
    files = {"agent.yaml": spec(random, extend, has_subagent), "system.md": "${A}|${B|default('-')}", "sub/keep": ""}
    if extend == "./base.yaml":
        files["base.yaml"] = spec(random, random.choice([None, None, "default", "default", "default", "base.yaml"]))
    if has_subagent:
        files["sub.yaml"] = spec(random, random.choice([None, "default"]))
    return files


def frontmatter(random: Random) -> str:
    """A YAML block that has a name and a description, before the slips."""
    lines = ["name: sample", "description: " + (scalar(random, "") if random.random() < 0.4 else "Does things.")]
    for key in random.sample(["license", "argument-hint", "notes", "on", "版本", '"q"'], random.randint(0, 2)):
        forms = [f" {scalar(random, '')}", f"\n  - {scalar(random, '  ')}\n  - b", f"\n  k: {scalar(random, '  ')}"]
        lines.append(f"{key}:" + random.choice([*forms, "\n- a\n- b: c\n  d: e", " {a: 1, b: [x, y]} # c"]))
    text = "\n".join(lines)
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        text = damage(random, text)
    return text


MERMAID = words("""
    A --> B ¦ B --> C{Ok?} ¦ C -->|yes| Z ¦ C -- no --> B ¦ B[Work] --> Z ¦ B["a > b"] ¦ B --- Z ¦
    B ==> Z ¦ B -.-> Z ¦ A --> B --> Z ¦ A-->B ¦ B[Other] ¦ B:::hot --> Z ¦ style B fill:#f00 ¦
    subgraph one ¦ end ¦ %% note ¦ Y[end] ¦ C -->|yes| B ¦ C --> Z ¦ 步骤 --> Z ¦ B(Round) --> Z ¦
    B[] --> Z ¦ B[""] ¦ A & B --> Z ¦ B --> Z;
""")
D2 = words("""
    BEGIN -> b ¦ b -> END ¦ b -> c -> END: done ¦ b: Work ¦ b: "Other" ¦ c -> b: no ¦
    c -> END: yes ¦ b.shape: diamond ¦ b: it's ¦ b: {shape: oval} ¦
    b: Work {\n  style.fill: red\n} ¦ c: |md\n  # Title\n  it's "so"\n| ¦ # note ¦
    direction: down ¦ two words ¦ b <- c ¦ b -> END: ¦ } ¦ x: end ¦ b: Work # note ¦ b: "a" b ¦
    b -> \\\n  END
""")


def skill_case(random: Random) -> dict[str, str]:
    if random.random() < 0.5:
        return {".kimi/skills/sample/SKILL.md": f"---\n{frontmatter(random)}\n---\n\n# Title\n"}
    is_d2 = random.random() < 0.5
    start = (
        ["BEGIN -> b", "b -> END: go"]
        if is_d2
        else ["flowchart TD", "A([BEGIN])", "Z([END])", "A -->|a| B", "B -->|b| Z"]
    )
    lines = [line for line in start if random.random() < 0.93] + random.sample(
        D2 if is_d2 else MERMAID, random.randint(0, 3)
    )
    diagram = "\n".join(lines) + "\n"
    diagram = damage(random, diagram) if random.random() < 0.3 else diagram
    return {
        ".kimi/skills/sample/SKILL.md": f"---\ntype: flow\n---\n```{'d2' if is_d2 else 'mermaid'}\n{diagram}\n```\n"
    }
