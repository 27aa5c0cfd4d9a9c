//! Keeps the rule references and `schemas/json/` current. `UPDATE=1 cargo test --test cli generated` rewrites them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use promptls_lint::locale::Locale;
use promptls_lint::rules;

use crate::support::{Tree, files_under, repository};

/// The words around the rules' own pages, in one language.
struct Frame {
    file: &'static str,
    language: Locale,
    introduction: &'static str,
    severity: &'static str,
    removed: &'static str,
}

const ENGLISH: Frame = Frame {
    file: "docs/rules.md",
    language: Locale::English,
    introduction: "# Rules

[简体中文](rules.zh-CN.md)

`promptls rule NAME` prints one of these pages. They come from `lint/rules/`, where their examples run as tests.

Paths in the examples start at `~`. A passing example shows only the files that change.

| Rule | Severity | Finds |",
    severity: "Severity: {}.",
    removed: "Without `{}`.",
};

const CHINESE: Frame = Frame {
    file: "docs/rules.zh-CN.md",
    language: Locale::SimplifiedChinese,
    introduction: "# 规则

[English](rules.md)

`promptls rule NAME` 会打印其中一条规则的说明。本页由模型翻译。

示例里的路径从 `~` 算起。正确示例只列出有变化的文件。

| 规则 | 级别 | 检查内容 |",
    severity: "级别：{}。",
    removed: "删除 `{}`。",
};

#[test]
fn the_rule_references_are_current() {
    let pages = [ENGLISH, CHINESE].map(|frame| (repository().join(frame.file), rule_reference(&frame)));
    compare(pages.into(), Vec::new());
}

fn rule_reference(frame: &Frame) -> String {
    let mut reference = format!("{}\n|---|---|---|\n", frame.introduction);
    for rule in rules::ALL {
        let page = rule.page_in(frame.language);
        let summary = page.lines().next().unwrap();
        writeln!(reference, "| [{0}](#{0}) | {1} | {summary} |", rule.name, rule.severity.id()).unwrap();
    }
    for rule in rules::ALL {
        let severity = frame.severity.replace("{}", rule.severity.id());
        let section = as_section(&rule.page_in(frame.language), frame);
        write!(reference, "\n## {}\n\n{severity}\n\n{section}", rule.name).unwrap();
    }
    reference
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
fn as_section(page: &str, frame: &Frame) -> String {
    let (mut section, mut lines) = (String::new(), page.lines());
    while let Some(line) = lines.next() {
        let fence = &line[..line.len() - line.trim_start_matches('`').len()];
        if fence.len() < 3 {
            writeln!(section, "{}{line}", if line.starts_with("## ") { "#" } else { "" }).unwrap();
            continue;
        }
        let text: String = lines.by_ref().take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect();
        section += &match line.split(' ').collect::<Vec<_>>()[..] {
            [_, path, "removed"] => frame.removed.replace("{}", path) + "\n",
            [opening, path, form] => {
                format!("`{path}` ({}):\n\n{opening}\n{text}{fence}\n", form.replace("with-bom", "BOM"))
            }
            [opening, path] => format!("`{path}`:\n\n{opening}\n{text}{fence}\n"),
            _ => format!("{line}\n{text}{fence}\n"),
        };
    }
    section
}
