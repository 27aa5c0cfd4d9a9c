use serde_json::json;

use crate::editor::{Editor, list};
use crate::samples::*;

fn definition(mut editor: Editor) -> String {
    let location = editor.ask("definition", json!({}));
    if location.is_null() { "none".to_owned() } else { editor.show(&location) }
}

fn references(mut editor: Editor, with_declaration: bool) -> Vec<String> {
    let locations = editor.ask("references", json!({"context": {"includeDeclaration": with_declaration}}));
    let mut shown: Vec<String> = list(&locations).iter().map(|location| editor.show(location)).collect();
    shown.sort();
    shown
}

fn links(name: &str) -> Vec<String> {
    let mut editor = at(name, "█");
    let links = list(&editor.ask("documentLink", json!({})));
    links
        .iter()
        .map(|link| format!("{} {}", editor.slice(name, &link["range"]), editor.name(&link["target"])))
        .collect()
}

#[test]
fn names_and_paths_lead_to_their_definitions() {
    let cases = [
        (PROFILE, "alias: f█ast", ".kiki/config.toml:12 fast"),
        (PROFILE, "${te█am}", ".kiki/config.toml:4 team"),
        (PROFILE, "${c█wd}", "none"),
        (CONFIG, "prompt/ba█se", ".kiki/prompt/base.toml:1 "),
        (RECIPE, "when = \"c█ite", "recipes/terse/recipe.toml:9 cite"),
        (RECIPE, "\"St█yle", "recipes/terse/system.md:1 "),
        (CHILD_SPEC, "./ag█ent", "work/.kimi/agent.yaml:1 "),
        (TEMPLATE, "${RO█LE}", "work/.kimi/agent.yaml:6 ROLE"),
        (TEMPLATE, "ru█les.md", "work/.kimi/rules.md:1 "),
    ];
    for (name, marked, expected) in cases {
        let found = definition(at(name, marked));
        assert!(found.starts_with(expected), "{marked} led to {found}");
    }
}

#[test]
fn a_shadowed_field_leads_to_the_winner_and_refers_to_every_layer() {
    assert!(definition(at(OVERRIDES, "system.la█nguage")).starts_with(".kiki/config.toml:18 "));
    let layers = [
        ".kiki/agents/reviewer.md:9 system.language",
        ".kiki/config.toml:18 \"system.language\"",
        ".kiki/prompt/base.toml:4 \"system.language\"",
    ];
    assert_eq!(references(at(OVERRIDES, "system.la█nguage"), true), layers);
}

#[test]
fn references_cross_files_and_headers() {
    let uses = [".kiki/agents/reviewer.md:4 fast", ".kiki/config.toml:1 \"fast\"", ".kiki/config.toml:17 fast"];
    assert_eq!(references(at(CONFIG, "[models.f█ast]"), false), uses);
    let all = [".kiki/agents/reviewer.md:11 team", ".kiki/config.toml:10 team", ".kiki/config.toml:4 team"];
    assert_eq!(references(at(PROFILE, "${te█am}"), true), all);
}

#[test]
fn paths_are_links() {
    assert_eq!(links(CONFIG), ["prompt/base.toml .kiki/prompt/base.toml"]);
    assert_eq!(links(RECIPE), ["system.md recipes/terse/system.md"]);
    assert_eq!(links(SPEC), ["./system.md work/.kimi/system.md", "./helper.yaml work/.kimi/helper.yaml"]);
    assert_eq!(links(TEMPLATE), ["rules.md work/.kimi/rules.md"]);
}

#[test]
fn references_and_symbols_reach_every_file_of_a_large_home() {
    let profile = |index| {
        let text = format!("---\ndescription: x\nname: extra-{index}\n---\nFor ${{team}}.\n");
        (format!(".kiki/agents/extra-{index}.md"), text)
    };
    let profiles: Vec<_> = (100..200).map(profile).collect();
    let marked = text(PROFILE).replacen("${team}", "${te█am}", 1);
    let extra: Vec<_> = profiles.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let mut editor = Editor::new(&[FILES, &[(PROFILE, &marked)], &extra].concat());

    let symbols = list(&editor.client.request("workspace/symbol", json!({"query": "extra-1"})));
    let mut names: Vec<_> = symbols.iter().map(|symbol| editor.show(&symbol["location"])).collect();
    names.sort();
    assert_eq!(names, (100..200).map(|n| format!(".kiki/agents/extra-{n}.md:3 extra-{n}")).collect::<Vec<_>>());

    let mut uses = references(editor, false);
    uses.retain(|shown| shown.contains("extra-"));
    assert_eq!(uses, (100..200).map(|n| format!(".kiki/agents/extra-{n}.md:5 team")).collect::<Vec<_>>());
}
