//! Real repositories for the tests of `diff` and `check --since`. Mark each with
//! `#[cfg_attr(not(unix), ignore = "needs git")]`.

use crate::support::Tree;

/// A repository whose one commit has these files.
pub fn committed(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::nested("我的 home", "shop", files);
    git(&tree, "init --quiet --initial-branch main");
    commit(&tree);
    tree
}

pub fn commit(tree: &Tree) {
    git(tree, "add --all");
    git(tree, "commit --quiet --allow-empty --message Edit");
}

#[track_caller]
pub fn git(tree: &Tree, arguments: &str) -> String {
    tree.shell(&format!("git -c user.name=Test -c user.email=test@example.com {arguments}")).exits(0).stdout
}

#[track_caller]
pub fn replace(tree: &Tree, path: &str, old: &str, new: &str) {
    let text = tree.read(path);
    assert!(text.contains(old), "no {old:?} in {text}");
    tree.write(path, text.replace(old, new));
}
