//! `explain` beyond what the conformance suite asks.

use promptls_lint::explain::Status;

use crate::support::Tree;

#[test]
fn a_name_is_explained_across_scopes() {
    let agent = |keys: &str| format!("---\ndescription: d\n{keys}---\nBody.\n");
    let tree = Tree::new(&[
        (".kimi-code/agents/coder.md", &agent("override: true\n")),
        ("p/.git/HEAD", ""),
        ("p/.kimi-code/agents/coder.md", &agent("")),
    ]);
    let (workspace, analysis) = tree.check();
    let question = promptls_lint::explain::Question { name: Some("coder".to_owned()), ..Default::default() };
    let chain = analysis.model(promptls_lint::Host::KimiCode).explain(&workspace, &question).unwrap().remove(0).chain;
    let links: Vec<_> = chain.iter().map(|link| (link.surface, link.status)).collect();
    assert_eq!(links, [("built-in", Status::Shadowed), ("user", Status::Effective), ("project", Status::Inactive)]);
}
