//! Files as people save them, and which of them are ours.

use super::{SPEC, with_template};
use crate::NONE;
use crate::support::Tree;

#[test]
fn every_fault_of_a_template_is_found_however_it_was_saved() {
    let template = "中文😀 ${TEAM}\n${PORT:-80} ${a}\n{% if TEAM %}\n${b | upper}\n{% endif %}\n";
    let expected = ["error template-syntax: ${PORT:-80}", "error unknown-variable: ${a}", "error unknown-variable: b"];
    let forms: [fn(&str) -> String; 3] =
        [|text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}"), |text| text.trim_end().to_owned()];
    for save in forms {
        assert_eq!(
            Tree::project(&[("agent.yaml", &save(SPEC)), ("system.md", &save(template))]).findings_in(""),
            expected
        );
    }
}

#[test]
fn full_width_punctuation_is_one_finding() {
    assert_eq!(with_template("${TEAM｝好").findings_in(""), ["error template-syntax: ${TEAM"]);
    assert_eq!(with_template("＄{KIMI_OS}").findings_in(""), ["warning literal-placeholder: ＄{KIMI_OS}"]);
    let spec = "agent:\n  extend: default\n  name：审计\n";
    assert_eq!(Tree::project(&[("agent.yaml", spec)]).findings_in(""), ["error syntax-error: ："]);
}

#[test]
fn a_file_that_is_not_utf8_gets_one_finding() {
    let project = with_template("");
    project.write("system.md", b"${TEAM} \xd6\xd0");
    assert_eq!(project.findings_in(""), ["error not-utf8: \u{fffd}"]);
    project
        .write("agent.yaml", format!("\u{feff}{SPEC}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.findings_in(""), ["error not-utf8: \u{fffd}"]);
}

#[test]
fn a_file_named_alone_is_judged_with_the_specs_that_use_it() {
    let project = Tree::project(&[
        ("agents/base.yaml", "agent:\n  system_prompt_path: ../prompts/system.j2\n"),
        ("agents/a/one.yaml", "agent: {extend: ../base.yaml, name: a, tools: [], system_prompt_args: {X: x}}"),
        ("agents/b/two.yaml", "agent: {extend: ../base.yaml, name: b, tools: []}"),
        ("prompts/system.j2", "{% include 'parts/x.md' %}"),
        ("prompts/parts/x.md", "${X}"),
    ]);
    assert_eq!(project.findings_in("prompts/parts/x.md"), ["error unknown-variable: ${X}"]);
    assert_eq!(project.findings_in("agents/base.yaml"), ["error unknown-variable: ${X}"]);
    assert_eq!(project.findings_in("agents/a/one.yaml"), NONE);
}

#[test]
fn the_search_for_specs_stays_out_of_the_home() {
    let project = Tree::project(&[
        ("../notes.md", "${U}"),
        ("agent.yaml", "agent: {extend: default, system_prompt_path: ../notes.md}"),
    ]);
    let workspace = project.workspace();
    let analysis = promptls_lint::Analysis::run(&workspace, &[project.root.with_file_name("notes.md")]);
    assert!(analysis.checked.is_empty());
}

#[test]
fn where_only_kimi_code_is_used_a_spec_is_only_called_unread() {
    let project = with_template("${U}");
    project.write(".kimi-code/skills/.keep", "");
    assert_eq!(project.findings_in(""), ["warning never-loaded: agent:"]);
}

#[test]
fn a_name_is_an_error_only_where_some_run_reaches_it() {
    for (template, expected) in [
        ("{% if TEAM == 'x' %}${U}{% endif %}", None),
        ("${KIMI_NOW.strip() or U}", None),
        ("{% if KIMI_AGENTS_MD %}{% set a = 1 %}{% endif %}{% if KIMI_AGENTS_MD %}${a}{% endif %}", None),
        ("{% set l = [] %}{% set _ = l.append(1) %}{% for x in l %}${x}{% endfor %}", None),
        ("{% if KIMI_AGENTS_MD %}{% set a = 1 %}{% endif %}${a}", Some("error unknown-variable: ${a}")),
        ("{% if lipsum() %}${U}{% endif %}", Some("warning unknown-variable: ${U}")),
        ("${KIMI_WORK_DIR + '/x'}", Some("error wrong-type: KIMI_WORK_DIR + '/x'")),
    ] {
        assert_eq!(with_template(template).findings_in(""), expected.as_slice(), "{template}");
    }
}

#[test]
fn render_follows_jinja_where_minijinja_differs() {
    let template =
        "{% raw %}\r\n${x}{% endraw %} ${'<%s>' % TEAM} ${'\\d'} ${'x'|int} ${ {'b': '中', 'a': 1}|tojson } ${1, 2}";
    let expected = "core\n\n${x} <core> \\d 0 {\"a\": 1, \"b\": \"\\u4e2d\"} (1, 2)";
    assert_eq!(with_template(template).render("agent.yaml").unwrap(), expected);
}

#[test]
fn render_works_out_the_session() {
    let project = with_template("${KIMI_WORK_DIR.name}\n${KIMI_WORK_DIR_LS}\n${KIMI_AGENTS_MD}\n${KIMI_SKILLS}");
    project.write("AGENTS.md", "\r\nUse tabs.\r\n");
    project.write(".kimi/skills/ship.md", "# Ships");
    let [instructions, skill] =
        ["AGENTS.md", ".kimi/skills/ship.md"].map(|path| project.path(path).display().to_string());
    let expected = format!(
        "core\nshop\n├── .git/\n│   └── HEAD\n├── .kimi/\n│   └── skills/\n├── AGENTS.md\n├── agent.yaml\n└── system.md\n\
         <!-- From: {instructions} -->\nUse tabs.\n\
         ### Project\n- ship\n  - Path: {skill}\n  - Description: # Ships\n\n"
    );
    assert_eq!(project.render("agent.yaml").unwrap().split("### Built-in").next().unwrap(), expected);
}

#[test]
fn a_misspelt_required_key_is_one_error() {
    for (spec, expected) in [
        ("agent:\n  extend: default\n  subagents:\n    a: {pth: agent.yaml, description: x}", "pth"),
        ("agent:\n  extends: default\n  system_prompt_args: {}", "extends"),
        ("agent:\n  extend: base.yaml", "agnt"),
    ] {
        let project = Tree::project(&[("agent.yaml", spec), ("base.yaml", "agnt:\n  name: a")]);
        assert_eq!(project.findings_in(""), [format!("error missing-key: {expected}")]);
    }
}

#[test]
fn what_an_included_file_sets_stays_in_it() {
    let project = with_template("{% include 'part.md' %}${TEAM}");
    project.write("part.md", "{% set TEAM = 'web' %}${TEAM} ");
    assert_eq!(project.render("agent.yaml").unwrap(), "core\nweb core");
}

#[test]
fn a_file_that_is_loaded_without_context_sees_no_variable() {
    for (template, expected) in [
        ("{% include 'part.md' %}", "core 1 core"),
        ("{% include 'part.md' without context %}", "- - -"),
        ("{% include ['gone.md', 'part.md'] without context %}", "- - -"),
        ("{% import 'macros.md' as macros %}${macros.team()}", "-"),
        ("{% from 'macros.md' import team %}${team()}", "-"),
        ("{% from 'macros.md' import team with context %}${team()}", "core"),
    ] {
        let project = with_template(&format!("{{% set LOCAL = 1 %}}{template}"));
        project.write("part.md", "${TEAM|default('-')} ${LOCAL|default('-')} {% include 'inner.md' %}");
        project.write("inner.md", "${TEAM|default('-')}");
        project.write("macros.md", "{% macro team() %}${TEAM|default('-')}{% endmacro %}");
        assert_eq!(project.render("agent.yaml").unwrap(), format!("core\n{expected}"), "{template}");
    }
    let failure = with_template("{% include KIMI_NOW without context %}").render("agent.yaml").unwrap_err();
    assert!(failure.contains("'⟦KIMI_NOW⟧'"), "{failure}");
}

#[test]
fn what_a_block_sets_stays_in_it() {
    for (opening, closing) in [
        ("filter trim", "endfilter"),
        ("set text", "endset"),
        ("autoescape false", "endautoescape"),
        ("for item in [] %}{% else", "endfor"),
        ("block part", "endblock"),
    ] {
        let template = format!("{{% {opening} %}}{{% set TEAM = 'web' %}}{{% {closing} %}}${{TEAM}}");
        assert_eq!(with_template(&template).render("agent.yaml").unwrap(), "core\ncore", "{opening}");
    }
}

#[test]
fn a_slip_in_the_path_of_a_subagent_that_extends_its_parent_is_an_error() {
    let found = |path: &str| {
        let parent =
            format!("agent:\n  extend: default\n  subagents:\n    a:\n      path: {path}\n      description: x");
        Tree::project(&[("agent.yaml", &parent), ("helper.yaml", "agent:\n  extend: agent.yaml\n  subagents:")])
            .findings_in("")
    };
    for path in ["helper.yml", "helpr.yaml", "agents/helper.yaml", "helper"] {
        assert_eq!(found(path), [format!("error missing-file: {path}")]);
    }
    assert_eq!(found("retired.yaml"), ["warning missing-file: retired.yaml"]);
}

#[test]
fn a_prompt_path_alone_makes_a_spec_only_beside_a_version_or_a_kimi_folder() {
    let text = "agent:\n  name: a\n  tools: []\n  system_prompt_path: gone.md\n";
    let expected = ["error missing-file: gone.md"];
    assert_eq!(Tree::project(&[("deploy/a.yaml", text), ("../.kimi/x", "")]).findings(), NONE);
    assert_eq!(Tree::project(&[("deploy/a.yaml", text), (".kimi/x", "")]).findings(), expected);
    assert_eq!(Tree::project(&[("deploy/a.yaml", &format!("version: 1\n{text}"))]).findings(), expected);
    assert_eq!(Tree::project(&[("a.yaml", "agent:\n  a: [\nother:\n  extend: x\n")]).findings(), NONE);
}

#[test]
fn a_spec_that_lost_its_indentation_is_an_error() {
    let project = Tree::project(&[("a.yaml", "version: 1\nagent:\nextend: default\nname: a\n")]);
    assert_eq!(project.findings_in("a.yaml"), ["error wrong-type: agent"]);
}
