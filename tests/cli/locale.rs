//! What the language changes, and what it never does.

use crate::support::{Run, Tree};
use crate::{CONFIG, MISSPELT};

#[test]
fn the_flag_wins_over_the_system() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let language = |arguments: &str| {
        let mut command = tree.command(&format!("{arguments} --output-format sarif"));
        Run::of(command.env("LANG", "zh_CN.UTF-8"), "").json()["runs"][0]["language"].take()
    };
    assert_eq!(language("check --locale en"), "en-US");
    assert_eq!(language("--locale=zh-CN check"), "zh-CN");
    if cfg!(unix) {
        assert_eq!(language("check"), "zh-CN");
    }
    tree.run("check --locale fr").exits(2).says("zh-CN");
}

#[test]
fn help_names_every_flag_in_both_languages() {
    for command in ["", "check", "registry sync"] {
        let flags = |locale: &str| {
            let help = Tree::new(&[]).run(&format!("{command} --locale {locale} --help")).exits(0).stdout;
            let starts = help.lines().filter_map(|line| line.split_whitespace().next());
            starts.filter(|word| word.starts_with('-')).map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(flags("zh-CN"), flags("en"));
    }
}

#[test]
fn prompts_and_the_lines_of_kiki_are_never_translated() {
    let tree = Tree::new(&[(CONFIG, "[prompt.overrides.fields]\n\"system.coding\" = \"Test first.\"\n")]);
    for arguments in ["list", "show system.coding", "explain system.coding", "validate", "render"] {
        let print = |locale: &str| tree.run(&format!("{arguments} --locale {locale}")).exits(0).stdout;
        assert_eq!(print("zh-CN"), print("en"));
    }
}
