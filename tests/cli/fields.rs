//! `list`, `show`, `validate` and `explain`, in the line formats of `kiki prompt-fields`.

use crate::support::Tree;
use crate::{CONFIG, MISSPELT};

fn home() -> Tree {
    let config = "[prompt.overrides]\nfiles = [\"prompts/a.toml\"]\n[models.fast]\nmodel = \"k2\"\n[models.slow]\nmodel = \"k3\"\n\
                  [models.fast.prompt_overrides.fields]\n\"system.language\" = \"用中文回答。\"\n";
    let overrides = "schema_version = 1\n[fields]\n\"system.language\" = \"Reply in German.\"\n";
    Tree::new(&[(CONFIG, config), (".kiki/prompts/a.toml", overrides)])
}

#[test]
fn list_prints_a_table_and_a_count() {
    let list = home().run("list").exits(0).stdout;
    assert!(
        list.starts_with(
            "ID\tOWNER\tCONSUMERS\tOVERRIDE\ndelegation.independent.notice\tdelegation\tdelegation\tyes\n"
        )
    );
    assert!(list.ends_with("\ttool:Write\tyes\n\n79 prompt fields.\n"));
}

#[test]
fn show_describes_a_field() {
    let expected = "ID: system.reply_style\nOwner: systemPrompt\nConsumers: system\nOverridable: yes\nAllow empty: no\n\
                    Allowed variables: reply_style_guide\nRequired placeholders: reply_style_guide\n\
                    Default value:\n⟦built-in default⟧\n";
    assert_eq!(home().run("show system.reply_style").exits(0).stdout, expected);
    home().run("show system.codign").exits(1).says("Prompt field inspection failed: ").says("`system.coding`");
}

#[test]
fn explain_prints_the_chain_from_the_lowest_layer() {
    let expected = "ID: system.language\nStatus: effective\nProfile: agent\nModel: fast\nExecutor: native\n\
                    Delegation position: sub\nSource chain:\n  shadowed\tdefault\n  \
                    shadowed\tglobal:file[0] prompts/a.toml:3\n  effective\tmodel:inline\nEffective value:\n用中文回答。\n";
    assert_eq!(home().run("explain system.language --model fast --delegation-position sub").exits(0).stdout, expected);
    home().run("explain delegation.sub.notice").prints("Model: (none)\n").prints("Effective value: (none)\n");
}

#[test]
fn explain_lists_every_override_or_every_winner() {
    assert_eq!(home().json("explain")["explanations"][0]["value"], "Reply in German.");
    let winners = home().json("explain system.language --all-contexts");
    assert_eq!(winners["explanations"].as_array().unwrap().len(), 2);
}

#[test]
fn unknown_names_exit_with_1() {
    for arguments in ["explain system.codign", "explain system.coding --agent nobody", "validate --model nothing"] {
        assert_eq!(home().run(arguments).exits(1).says("Prompt field inspection failed: ").stdout, "");
    }
}

#[test]
fn validate_prints_an_overview_or_every_error() {
    let tree = home();
    let report = tree.run("validate").exits(0).stdout;
    let labels: Vec<_> = report.lines().map(|line| line.split(':').next().unwrap()).collect();
    let valid = "OK prompt field configuration is valid.";
    assert_eq!(labels, [valid, "Config", "Fields", "Models", "Profiles", "SYSTEM.md", "External override files"]);
    tree.write("other.toml", MISSPELT);
    assert_eq!(tree.run("validate other.toml").exits(1).says("failed: other.toml:2:1: ").stdout, "");
}
