//! Verdicts that the conformance suites leave out, each with its exact span.

use crate::support::Tree;
use crate::{NONE, agent};

#[test]
fn other_tools_files_draw_nothing() {
    let tree = Tree::new(&[
        ("site/config.toml", "[prompt]\ncolor = \"red\"\n[tools]\nx = ["),
        ("conda/recipe.toml", "name = \"x\"\nversion = \"1\""),
        ("db/schema.toml", "schema_version = 1\n[fields]\n\"user.name\" = \"text\""),
        ("p/.agents/agents/x.md", "No frontmatter."),
    ]);
    assert!(tree.check().1.checked.is_empty());
    assert_eq!(tree.findings(), NONE);
}

#[test]
fn a_fault_in_a_shared_folder_is_reported_once_or_by_host() {
    let tree = Tree::new(&[
        ("p/.kiki/local.toml", ""),
        ("p/.kimi-code/x", ""),
        ("p/.agents/agents/a.md", "---\nname: a\n---\nBody."),
        ("p/.agents/agents/b.md", &agent("color: red", "Body.")),
    ]);
    let hosts: Vec<_> = tree.check().1.findings.iter().map(|found| (found.rule.name, found.hosts.len())).collect();
    assert_eq!(hosts, [("missing-key", 2), ("unknown-key", 1)]);
}

#[test]
fn code_samples_in_a_body_are_left_alone() {
    let body = |text: &str| Tree::new(&[(".kimi-code/agents/x.md", &agent("", text))]).findings();
    assert_eq!(
        body("`${cmd}` ${HOME} ${SHELL} ${{ github.ref }}\n```sh\n${OS} ${now} {{ cwd }} {% if x %}\n```"),
        NONE
    );
    assert_eq!(
        body("```\n${cwd_listng}\n```\n{{ cwd }}"),
        ["warning literal-placeholder: ${cwd_listng}", "warning literal-placeholder: {{ cwd }}"]
    );
}

#[test]
fn generated_skills_draw_one_warning_per_cause() {
    let tree = Tree::new(&[("p/.git/HEAD", "")]);
    for (root, name) in [".kimi-code", ".agents"].into_iter().flat_map(|root| ["a", "b", "c"].map(|name| (root, name)))
    {
        tree.write(
            format!("p/{root}/skills/{name}/SKILL.md"),
            agent(&format!("name: {name}\nallowed-tools: Bash"), "Body."),
        );
    }
    assert_eq!(tree.findings(), ["warning ignored-key: allowed-tools"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_linked_file_is_judged_where_it_really_lies() {
    let tree = Tree::new(&[
        ("dotfiles/x.md", "---\n---\nBody."),
        ("dotfiles/s/SKILL.md", "---\nname: s\n---\n"),
        (".kiki/agents/.keep", ""),
        (".kiki/skills/.keep", ""),
    ]);
    for (real, link) in [("dotfiles/x.md", ".kiki/agents/x.md"), ("dotfiles/s", ".kiki/skills/s")] {
        tree.symlink(link, tree.path(real));
        let findings = promptls_lint::Analysis::run(&tree.workspace(), &[tree.root.join(real)]).findings;
        assert_eq!(findings.iter().map(|finding| finding.rule.name).collect::<Vec<_>>(), ["missing-key"], "{real}");
    }
}
