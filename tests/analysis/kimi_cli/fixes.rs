//! Each fix removes its finding, and changes nothing else.

use super::{SPEC, with_template};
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
    for (written, meant) in [
        ("tools: [kimi_cli.tools.bash:Bash]", "tools: [kimi_cli.tools.shell:Shell]"),
        ("exclude_tools: ['Shell'] # no", "exclude_tools: ['kimi_cli.tools.shell:Shell'] # no"),
        ("name: 2026", "name: \"2026\""),
        ("system_prompt_path: ./prompts/p.md", "system_prompt_path: ../prompts/p.md"),
        ("system_prompt_path: ..\\prompts\\p.md", "system_prompt_path: ../prompts/p.md"),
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
