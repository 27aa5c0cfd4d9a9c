//! What each output format holds.

use serde_json::{Value, json};

use crate::support::{Run, Tree};
use crate::{CONFIG, FORMATS, MISSPELT};

/// A value that never wins, in a file with an awkward name, labelled with what beats it in another.
fn with_a_label() -> Tree {
    let config = "[prompt.overrides]\nfiles = [\"提示 a,b.toml\"]\nfields.\"system.coding\" = \"x\"\n";
    Tree::new(&[(CONFIG, config), (".kiki/提示 a,b.toml", "schema_version = 1\nfields.\"system.coding\" = \"y\"\n")])
}

fn print(tree: &Tree, format: &str) -> String {
    tree.run(&format!("check --output-format {format}")).stdout
}

#[test]
fn every_format_names_the_rule_and_is_stable() {
    let names: Vec<_> = (0..100).map(|number| format!("d{}/o{number}.toml", number % 40)).collect();
    let text = "schema_version = 1\nfields = { \"tool.a\" = \"x\", \"tool.b\" = \"x\" }\n";
    let tree = Tree::new(&names.iter().map(|name| (name.as_str(), text)).collect::<Vec<_>>());
    for format in FORMATS {
        let first = print(&tree, format);
        assert!(first.matches("unknown-field").count() >= 200, "{format}");
        assert!(first == print(&tree, format), "{format}");
    }
}

#[test]
fn carets_and_columns_hold_after_chinese_text_and_masks() {
    let tree = Tree::new(&[(CONFIG, "prompt.variables = { token = \"密钥\", a = \"中文\", b = 1 }\n")]);
    let expected = "  ┌─ .kiki/config.toml:1:50\n  │\n\
                    1 │ prompt.variables = { token = \"******\", a = \"中文\", b = 1 }\n  \
                    │                                                        ^\n";
    tree.run("check").prints(expected);
}

#[test]
fn a_long_line_is_cut_around_each_finding() {
    let fields: Vec<_> = (0..1000).map(|number| format!("\"a.x{number:03}\" = \"中文\"")).collect();
    let text = format!("prompt.overrides.fields = {{ {} }}\n", fields.join(", "));
    let tree = Tree::new(&[(CONFIG, &text)]);
    assert!(print(&tree, "full").lines().all(|line| line.len() < 500));
    let column = text[..text.find("\"a.x999").unwrap()].chars().count() + 1;
    assert_eq!(tree.json("check")["diagnostics"][999]["start"], json!({ "line": 1, "column": column }));
}

#[test]
fn json_holds_the_fix_and_the_summary() {
    let report = Tree::new(&[(CONFIG, MISSPELT)]).json("check");
    let edit = json!({
        "file": CONFIG, "start": { "line": 2, "column": 2 }, "end": { "line": 2, "column": 15 }, "text": "system.coding",
    });
    assert_eq!(report["diagnostics"][0]["fix"]["edits"], json!([edit]));
    assert_eq!(report["summary"]["files_by_host"], json!({ "kiki": 1 }));
}

#[test]
fn full_shows_labels_in_other_files() {
    with_a_label().run("check").prints("┌─ .kiki/提示 a,b.toml:2:").prints("┌─ .kiki/config.toml:3:");
}

#[test]
fn sarif_holds_rule_pages_related_places_and_fixes() {
    let log: Value = serde_json::from_str(&print(&with_a_label(), "sarif")).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("## Fails"));
    let uri = |place: &Value| place[0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!(uri(&result["locations"]), ".kiki/%E6%8F%90%E7%A4%BA%20a%2Cb.toml");
    assert_eq!(uri(&result["relatedLocations"]), CONFIG);

    let log: Value = serde_json::from_str(&print(&Tree::new(&[(CONFIG, MISSPELT)]), "sarif")).unwrap();
    let replacement = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "system.coding");
}

#[test]
fn github_gets_one_line_a_finding_with_paths_from_the_checkout() {
    let tree = with_a_label();
    let mut command = tree.command("check --output-format github");
    let run = Run::of(command.current_dir(tree.path(".kiki")).env("GITHUB_WORKSPACE", &tree.root), "");
    assert!(
        run.stdout.starts_with("::warning title=promptls (dead-override),file=.kiki/提示 a%2Cb.toml,line=2,"),
        "{run:?}"
    );
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn gitlab_fingerprints_are_distinct_and_survive_a_move() {
    let text = "[prompt.overrides.fields]\n\"system.shared\" = \"\"\"${a}\n${a}\"\"\"\n\"a.a\" = \"x\"\n";
    let fingerprints = |text: &str| {
        let issues: Vec<Value> = serde_json::from_str(&print(&Tree::new(&[(CONFIG, text)]), "gitlab")).unwrap();
        issues.iter().map(|issue| issue["fingerprint"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(fingerprints(text).len(), 3);
    assert_eq!(fingerprints(&format!("# Moved.\n{text}")), fingerprints(text));
}

#[test]
fn junit_counts_clean_files_as_passes() {
    let report = print(&with_a_label(), "junit");
    assert!(
        report.contains(r#"<testsuites name="promptls" tests="2" skipped="0" failures="1" errors="0">"#),
        "{report}"
    );
}

#[test]
fn fingerprints_are_the_same_in_any_checkout_folder_and_language() {
    let config = "[prompt.overrides]\nfiles = [\"missing.toml\"]\nfields.\"system.codign\" = \"x\"\n";
    let fingerprints = |config: &str, folder: &str, arguments: &str| {
        let tree = Tree::project(&[(CONFIG, config), ("sub/.keep", "")]);
        let print = |format: &str| {
            let mut command = tree.command(&format!("check {arguments} --output-format {format}"));
            Run::of(command.current_dir(tree.path(folder)), "").json()
        };
        let issues = print("gitlab");
        let gitlab: Vec<_> = issues.as_array().unwrap().iter().map(|issue| issue["fingerprint"].clone()).collect();
        let results = print("sarif")["runs"][0]["results"].take();
        let sarif = results.as_array().unwrap().iter().map(|result| &result["partialFingerprints"]["promptls/v1"]);
        assert!(sarif.eq(&gitlab));
        gitlab
    };
    let usual = fingerprints(config, "", "");
    assert!(usual.len() >= 2);
    assert_eq!(fingerprints(config, "sub", ".. --locale zh-CN"), usual);
    assert_eq!(fingerprints(&format!("\n\n{config}").replace('\n', "\r\n"), "", ""), usual);
}

#[test]
fn sarif_doubles_every_brace_of_a_message() {
    let tree = Tree::new(&[(CONFIG, "[prompt.overrides.fields]\n\"system.shared\" = \"${0} ${a}\"\n")]);
    let log: Value = serde_json::from_str(&print(&tree, "sarif")).unwrap();
    let run = &log["runs"][0];
    let mut texts: Vec<_> = run["results"].as_array().unwrap().iter().map(|result| &result["message"]).collect();
    assert!(texts.iter().any(|message| message["text"].as_str().unwrap().contains("${{a}}")));
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        texts.extend(["shortDescription", "fullDescription", "help"].map(|key| &rule[key]));
    }
    for message in texts {
        let text = message["text"].as_str().unwrap();
        assert!(!text.is_empty() && !text.replace("{{", "").replace("}}", "").contains(['{', '}']), "{text}");
    }
}
