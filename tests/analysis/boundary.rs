//! What a repository reaches outside itself is judged, and never quoted or changed.

use promptls_lint::{Analysis, Finding};

use crate::support::Tree;

const BROKEN_SPEC: &str = "version: 1\nagent:\n  extend: default\n  HIDDEN_WORD: [\n";

fn spec(keys: &str) -> String {
    format!("version: 1\nagent:\n  {keys}\n")
}

#[track_caller]
fn assert_concealed(findings: &[Finding]) {
    assert!(!findings.is_empty(), "the fault was not reported");
    assert!(!format!("{findings:?}").contains("HIDDEN_WORD"), "{findings:#?}");
}

#[test]
fn a_file_that_a_path_reaches_is_judged_and_not_quoted() {
    let tree = Tree::project(&[("a.yaml", &spec("extend: ../outside/b.yaml"))]);
    tree.write("../outside/b.yaml", spec("extend: default\n  tools: [kimi_cli.tools.shell:HIDDEN_WORD]"));
    let (workspace, analysis) = tree.check();
    assert_concealed(&analysis.findings);
    let outside = workspace.document(analysis.findings[0].span.file);
    assert!(!analysis.boundary.may_quote(&outside) && !analysis.boundary.may_write(&outside.path));
    assert!(analysis.findings.iter().all(|finding| finding.fix.is_none()));
}

#[test]
fn a_file_that_the_user_names_is_inside() {
    let tree = Tree::project(&[]);
    tree.write("../outside/b.yaml", BROKEN_SPEC);
    let workspace = tree.workspace();
    let analysis = Analysis::run(&workspace, &[tree.home.join("outside").join("b.yaml")]);
    let named = workspace.document(analysis.findings[0].span.file);
    assert!(analysis.boundary.may_quote(&named) && analysis.boundary.may_write(&named.path));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_link_out_of_the_repository_stays_outside_even_when_it_is_named() {
    let tree = Tree::project(&[]);
    tree.write("../outside/secret", "---\nname: HIDDEN_WORD x\n---\n");
    tree.symlink(".kimi-code/agents/a.md", "../../../outside/secret");
    for path in ["", ".kimi-code/agents/a.md"] {
        assert_concealed(&tree.analyse(path).1.findings);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_suggestion_does_not_come_from_an_outside_file() {
    let profile = crate::agent("model_alias: HIDDEN_WOR1", "x");
    let tree = Tree::project(&[(".kiki/agents/a.md", &profile)]);
    tree.write("../outside/secret.toml", "[models.HIDDEN_WORD]\nmodel = 'm'\n");
    tree.symlink(".kiki/config.toml", "../../outside/secret.toml");
    assert_concealed(&tree.check().1.findings);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn the_users_own_home_is_quoted_and_fixed_through_its_links() {
    let tree = Tree::new(&[("dotfiles/kiki.toml", "[prompt.overrides.fields]\n\"system.codign\" = \"x\"\n")]);
    tree.symlink(".kiki/config.toml", "../dotfiles/kiki.toml");
    let (workspace, analysis) = tree.analyse(".kiki");
    assert!(analysis.findings[0].message.contains("system.codign"));
    assert!(analysis.boundary.may_write(&workspace.document(analysis.findings[0].span.file).path));
}

#[test]
fn a_check_of_a_project_does_not_change_the_home() {
    let profile = crate::agent("system_prompt_mode: append\nprompt_overrides:\n  files: [o.toml]", "x");
    let tree = Tree::project(&[(".kiki/agents/a.md", &profile)]);
    tree.write("../.kiki/o.toml", "schema_version = 1\n[fields]\n\"system.codign\" = \"x\"\n");
    let (workspace, analysis) = tree.check();
    let in_home = workspace.document(analysis.findings[0].span.file);
    assert!(analysis.boundary.may_quote(&in_home) && !analysis.boundary.may_write(&in_home.path));
}
