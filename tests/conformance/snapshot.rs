//! Holds every finding of a case, word for word, to the `.snap` file beside it.

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Failed;
use serde_json::Value;

use crate::support::Tree;
use crate::{items, string};

pub fn compare(case_path: &Path, tree: &Tree, diagnostics: &[Value]) -> Result<(), Failed> {
    if diagnostics.is_empty() {
        return expect_none(&case_path.with_extension("snap"));
    }
    let findings: Vec<String> = diagnostics.iter().map(|found| describe(tree, found)).collect();
    let text = tree.portable(&findings.join("\n\n"));
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(case_path.parent().unwrap());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(case_path.file_stem().unwrap().to_str().unwrap(), text));
    Ok(())
}

/// A case with no finding has no snapshot, so one that is there records findings that have vanished.
fn expect_none(snapshot: &Path) -> Result<(), Failed> {
    if !snapshot.exists() {
        return Ok(());
    }
    if env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        return Ok(fs::remove_file(snapshot)?);
    }
    Err(format!("nothing is reported, but the snapshot has:\n{}", fs::read_to_string(snapshot)?).into())
}

fn describe(tree: &Tree, found: &Value) -> String {
    let place = |located: &Value| place(tree, located);
    let hosts: Vec<&str> = items(&found["hosts"]).iter().map(string).collect();
    let mut lines = vec![
        format!("{}[{}] {} ({})", string(&found["severity"]), string(&found["rule"]), place(found), hosts.join(", ")),
        format!("  {}", string(&found["message"])),
    ];
    for label in items(&found["related"]) {
        lines.push(format!("  label {}: {}", place(label), string(&label["message"])));
    }
    let fix = &found["fix"];
    if !fix.is_null() {
        let safety = if fix["safe"] == true { "safe" } else { "unsafe" };
        lines.push(format!("  {safety} fix: {}", string(&fix["title"])));
        for edit in fix["edits"].as_array().into_iter().flatten() {
            lines.push(format!("    {} becomes {}", place(edit), edit["text"]));
        }
        if !fix["creates"].is_null() {
            lines.push(format!("    creates {} with {}", string(&fix["creates"]["file"]), fix["creates"]["text"]));
        }
    }
    lines.join("\n")
}

/// `file:line:column-line:column`. Columns count the tree's own path as `{ROOT}`, since its length varies.
pub fn place(tree: &Tree, located: &Value) -> String {
    let file = string(&located["file"]);
    let text = fs::read_to_string(tree.path(file)).unwrap_or_default();
    let point = |end: &str| {
        let [line, column] = ["line", "column"].map(|key| located[end][key].as_u64().unwrap() as usize);
        let before: String = text.lines().nth(line - 1).unwrap_or_default().chars().take(column - 1).collect();
        format!("{line}:{}", column + tree.portable(&before).chars().count() - before.chars().count())
    };
    format!("{file}:{}-{}", point("start"), point("end"))
}
