//! Which files are taken for Kiki's.

use crate::NONE;
use crate::support::{Tree, write};

const SYSTEM: &str = "---\nsystem_prompt_mode: append\nprompt_overrides:\n  fields:\n    system.langauge: x\n---\nx\n";

#[test]
fn a_home_by_its_system_file() {
    for folder in ["dotfiles/kiki", ".kiki"] {
        let tree = Tree::project(&[(&format!("{folder}/SYSTEM.md"), SYSTEM)]);
        assert_eq!(tree.findings(), ["error unknown-field: system.langauge"], "{folder}");
        assert_eq!(tree.findings_in(&format!("{folder}/SYSTEM.md")).len(), 1, "{folder}");
    }
    let broken = SYSTEM.replace("append", "[append");
    assert!(Tree::project(&[("kiki/SYSTEM.md", &broken)]).findings()[0].starts_with("error syntax-error"));
    assert_eq!(Tree::project(&[("docs/SYSTEM.md", "---\ntitle: System\n---\nmodel_alias: x\n")]).findings(), NONE);
}

#[test]
fn a_home_whose_config_is_utf16() {
    let tree = Tree::project(&[]);
    let write = |text: &str| {
        tree.write(
            "kiki/config.toml",
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        );
    };
    write("[prompt.variables]\r\nteam = \"中\"\r\n");
    assert!(tree.findings()[0].starts_with("error not-utf8"));
    write("[build]\r\njobs = 2\r\n");
    assert_eq!(tree.findings(), NONE);
}

#[test]
fn a_recipe_only_by_a_recipes_key() {
    let header = "id = \"starter\"\nname = \"Starter\"\nversion = \"1.0.0\"\n[prompts]\n";
    let with = |key: &str| Tree::project(&[("template.toml", &format!("{header}{key}"))]).findings();
    assert_eq!(with("project_name = \"What is it called?\""), NONE);
    assert_eq!(with("system = { text = \"x\" }").len(), 1);
}

#[test]
fn a_persona_in_a_project_beside_a_real_home() {
    let tree = Tree::project(&[(".kiki/personas/clerk/persona.md", "---\ntitle: Clerk\n---\nx\n")]);
    assert_eq!(tree.findings(), ["error missing-key: ---"]);
    write(&tree.home.join(".kiki/config.toml"), "");
    assert_eq!(tree.findings(), ["warning never-loaded: ---"]);
}

#[test]
fn a_persona_without_a_folder() {
    let files = [(".kiki/personas/clerk.md", "---\ntitle: Clerk\n---\nx\n"), (".kiki/personas/README.md", "Notes.\n")];
    assert_eq!(Tree::new(&files).findings_in(".kiki"), ["warning never-loaded: ---"]);
}
