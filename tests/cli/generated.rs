//! Keeps `docs/rules.md` and `schemas/json/` current. `UPDATE=1 cargo test --test cli generated` rewrites them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use promptls_lint::rules;

use crate::support::{Tree, files_under, repository};

#[test]
fn the_rule_reference_is_current() {
    let mut page = "# Rules\n\n`promptls rule NAME` prints one of these pages. They come from `lint/rules/`, where their examples run as \
                    tests.\nAfter a change there or to a shape table, `UPDATE=1 cargo test --test cli generated` rewrites this page \
                    and `schemas/json/`.\n\nPaths in the examples start at `~`. A passing example shows only the files that \
                    change.\n\n| Rule | Severity | Finds |\n|---|---|---|\n"
        .to_owned();
    for rule in rules::ALL {
        writeln!(page, "| [{0}](#{0}) | {1} | {2} |", rule.name, rule.severity.id(), rule.summary()).unwrap();
    }
    for rule in rules::ALL {
        write!(page, "\n## {}\n\nSeverity: {}.\n\n{}", rule.name, rule.severity.id(), as_section(rule.page)).unwrap();
    }
    compare([(repository().join("docs/rules.md"), page)].into(), Vec::new());
}

#[test]
fn the_schemas_are_current() {
    let (tree, folder) = (Tree::new(&[]), repository().join("schemas/json"));
    let schema =
        |kind: &str| (folder.join(format!("{kind}.json")), tree.run(&format!("schema {kind}")).exits(0).stdout);
    let wanted: BTreeMap<_, _> = tree.run("schema").exits(0).stdout.lines().map(schema).collect();
    let stale = files_under(&folder).into_iter().filter(|path| !wanted.contains_key(path)).collect();
    compare(wanted, stale);
}

fn compare(mut wanted: BTreeMap<PathBuf, String>, stale: Vec<PathBuf>) {
    if std::env::var_os("UPDATE").is_some() {
        wanted.iter().for_each(|(path, text)| fs::write(path, text).unwrap());
        stale.iter().for_each(|path| fs::remove_file(path).unwrap());
    }
    wanted.retain(|path, text| fs::read_to_string(path).ok().as_ref() != Some(text));
    let outdated: Vec<_> = wanted.keys().chain(stale.iter().filter(|path| path.exists())).collect();
    assert!(outdated.is_empty(), "run `UPDATE=1 cargo test --test cli generated` to update {outdated:#?}");
}

/// A page one heading level down, with each example's path above it, since a renderer hides a fence's info string.
fn as_section(page: &str) -> String {
    let (mut section, mut lines) = (String::new(), page.lines());
    while let Some(line) = lines.next() {
        let fence = &line[..line.len() - line.trim_start_matches('`').len()];
        if fence.len() < 3 {
            writeln!(section, "{}{line}", if line.starts_with("## ") { "#" } else { "" }).unwrap();
            continue;
        }
        let text: String = lines.by_ref().take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect();
        section += &match line.split(' ').collect::<Vec<_>>()[..] {
            [_, path, "removed"] => format!("Without `{path}`.\n"),
            [opening, path, form] => {
                format!("`{path}` ({}):\n\n{opening}\n{text}{fence}\n", form.replace("with-bom", "with a BOM"))
            }
            [opening, path] => format!("`{path}`:\n\n{opening}\n{text}{fence}\n"),
            _ => format!("{line}\n{text}{fence}\n"),
        };
    }
    section
}
