//! Each fix removes its finding, and changes nothing else.

use promptls_lint::Severity;

use super::{SPEC, with_template};
use crate::NONE;
use crate::support::Tree;

/// `file` after all of its findings' fixes, which must leave the project clean.
fn fixed(project: &Tree, file: &str) -> String {
    let (_, analysis) = project.analyse("");
    let fixes = analysis.findings.iter().map(|finding| finding.fix.as_ref().expect("each finding has a fix"));
    fixes.clone().flat_map(|fix| &fix.creates).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    let mut edits: Vec<_> = fixes.flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| edit.span);
    let text = promptls_lint::fix::apply(&std::fs::read_to_string(project.root.join(file)).unwrap(), &edits);
    project.write(file, &text);
    assert_eq!(project.findings_in(""), [""; 0], "{text}");
    text
}

#[test]
fn an_escaped_sample_reaches_the_model_as_it_was_written() {
    let samples = "```sh\n${HOME} ${PORT:-80} ${#a[@]}\n${{ a.b }} ${1} {% load x %}\n```\n# Title {#id}";
    let project = with_template(samples);
    fixed(&project, "system.md");
    assert_eq!(project.render("agent.yaml").unwrap(), format!("core\n{samples}"));
}

#[test]
fn slips_in_a_template_are_mended() {
    let project = with_template("${team} ${KIMI_WORKDIR | uper} {{ KIMI_OS }} {% include 'rule.md' %}");
    project.write("rules.md", "");
    let expected = "${TEAM}\n${TEAM} ${KIMI_WORK_DIR | upper} ${KIMI_OS} {% include \"rules.md\" %}";
    assert_eq!(fixed(&project, "system.md"), expected);
}

#[test]
fn slips_in_a_spec_are_mended() {
    // Backslashes are no slip on Windows.
    let backslashed = "system_prompt_path: ..\\prompts\\p.md";
    let mended = if cfg!(windows) { backslashed } else { "system_prompt_path: ../prompts/p.md" };
    for (written, meant) in [
        ("tools: [kimi_cli.tools.bash:Bash]", "tools: [kimi_cli.tools.shell:Shell]"),
        ("exclude_tools: ['Shell'] # no", "exclude_tools: ['kimi_cli.tools.shell:Shell'] # no"),
        ("name: 2026", "name: \"2026\""),
        ("system_prompt_path: ./prompts/p.md", "system_prompt_path: ../prompts/p.md"),
        (backslashed, mended),
        ("system_prompt_path: new.md", "system_prompt_path: new.md"),
    ] {
        let spec = |line: &str| format!("agent:\r\n  extend: default\r\n  {line}\r\n");
        let project = Tree::project(&[("agents/a.yaml", &spec(written)), ("prompts/p.md", "")]);
        assert_eq!(fixed(&project, "agents/a.yaml"), spec(meant));
    }
}

#[test]
fn many_unused_arguments_are_one_finding() {
    let spec = format!("{SPEC}    A: x\n    B: x\n    C: x\n");
    assert_eq!(
        Tree::project(&[("agent.yaml", &spec), ("system.md", "${TEAM}")]).findings_in(""),
        ["warning unused-argument: A"]
    );
}

/// Applies the fix called `title` of the one finding in `files`, which must leave none.
#[track_caller]
fn assert_mended(files: &[(&str, &str)], title: &str) {
    let project = Tree::project(files);
    let (workspace, analysis) = project.check();
    let loud: Vec<_> = analysis.findings.iter().filter(|finding| finding.severity > Severity::Hint).collect();
    let [finding] = loud[..] else { panic!("{title}: {:?}", project.findings()) };
    let fix = finding.fix.iter().chain(&finding.alternatives).find(|fix| fix.title == title).expect(title);
    let document = workspace.document(fix.edits[0].span.file);
    let mut edits: Vec<_> = fix.edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let text = promptls_lint::fix::apply(&document.text, &edits);
    project.write(&document.path, &text);
    assert_eq!(project.findings(), NONE, "{text}");
}

#[test]
fn each_remedy_in_a_spec_is_a_fix() {
    let subagents = "subagents: {a: {path: a.yaml, description: d}}";
    for (settings, title) in [
        ("system_prompt_args: {A: x}", "Remove `A`"),
        ("system_prompt_args: {role_additional: x}", "Change to `ROLE_ADDITIONAL`"),
        ("model: fast", "Remove `model`"),
        ("tools: [mcp__x]", "Remove `mcp__x`"),
        ("exclude_tools: [mcp__x]", "Remove `mcp__x`"),
        ("tools: ['kimi_cli.tools.file:Grep']\n  allowed_tools: []", "Remove `tools`"),
        (&format!("tools: []\n  {subagents}"), "Add the `Agent` tool"),
        (
            &format!("exclude_tools: ['kimi_cli.tools.agent:Agent']\n  {subagents}"),
            "Remove `'kimi_cli.tools.agent:Agent'`",
        ),
    ] {
        assert_mended(&[("a.yaml", &format!("agent:\n  extend: default\n  {settings}\n"))], title);
    }
    assert_mended(&[("a.yaml", "version: 1\r\nagent:\r\nextend: default\r\nname: a\r\n")], "Indent the settings");
    assert_mended(
        &[("a.yaml", "agent:\n  extend: b\n"), ("b", "version: 1\nextend: default\n")],
        "Indent the settings",
    );
    assert_mended(&[(".kimi/a.yaml", "agent:\n  name: a\n")], "Add `extend: default`");
    assert_mended(&[(".kimi/a.yaml", "agent:\n  system_prompt_path: s\n"), (".kimi/s", "")], "Add `name` and `tools`");
}

#[test]
fn each_remedy_in_a_template_is_a_fix() {
    for (template, title) in [
        ("${OWNER}", "Add the argument `OWNER`"),
        ("${KIMI_OS and more", "Escape it as text"),
        ("{% if TEAM %}\nx\n", "Write `{% endif %}`"),
        ("{% if TEAM %}x{% endfor %}", "Write `{% endif %}`"),
        ("x{% endif %}", "Remove the tag"),
        ("{% include 'system.md' %}", "Remove the tag"),
    ] {
        assert_mended(&[("agent.yaml", SPEC), ("system.md", &format!("${{TEAM}}\n{template}"))], title);
    }
    let files = [("agent.yaml", SPEC), ("system.md", "${TEAM}\n"), ("AGENTS.md", "Use tabs.")];
    assert_mended(&files, "Add `${KIMI_AGENTS_MD}` to the template");
}

#[test]
fn each_remedy_in_a_skill_is_a_fix() {
    for (skill, title) in [
        ("---\ndescription: d---\n\n**A:** b\n**C:** d\n\n---\n", "Close the frontmatter"),
        ("---\ndescription: d\n\nSort the imports.\n", "Close the frontmatter"),
        ("\n---\ndescription: d\n---\n", "Remove the blank lines"),
        ("---\nname: Tidy Up\n---\n", "Change to `tidy-up`"),
        ("---\nname: a\nmodel: big\n---\n", "Remove `model`"),
    ] {
        assert_mended(&[(".kimi/skills/a/SKILL.md", skill)], title);
    }
}
