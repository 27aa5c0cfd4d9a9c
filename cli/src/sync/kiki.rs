//! Kiki's fields, as `kiki prompt-fields` prints them.

use std::sync::atomic::{AtomicBool, Ordering};

use miette::Result;
use promptls_lint::hosts::kiki::registry::file::Shown;
use promptls_lint::workspace::parallel_map;

use super::{Program, Scratch};

/// Kiki's version and its fields. Each start of Kiki writes into its home, so it gets a temporary one.
pub fn read(program: &Program) -> Result<(String, Vec<Shown>)> {
    let scratch = Scratch::new()?;
    let version = program.version(&scratch)?;
    let ids = program.ask(&scratch, &["prompt-fields", "list"], parse_list)?;
    let has_failed = AtomicBool::new(false);
    let show = |id: &String| {
        if has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let parse = |answer: &str| parse_show(answer).filter(|field| field.id == *id);
        let field = program.ask(&scratch, &["prompt-fields", "show", id], parse);
        has_failed.fetch_or(field.is_err(), Ordering::Relaxed);
        Some(field)
    };
    Ok((version, parallel_map(&ids, show).into_iter().flatten().collect::<Result<_>>()?))
}

/// The ids. The count on the last line shows that none was cut off.
fn parse_list(answer: &str) -> Option<Vec<String>> {
    let (rows, total) = answer.strip_prefix("ID\tOWNER\tCONSUMERS\tOVERRIDE\n")?.split_once("\n\n")?;
    let id = |row: &str| {
        let [id, _, _, "yes" | "no"] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:/".contains(&byte));
        (is_plain && id.starts_with(char::is_alphanumeric)).then(|| id.to_owned())
    };
    let ids: Vec<String> = rows.lines().map(id).collect::<Option<_>>()?;
    (total.trim_end() == format!("{} prompt fields.", ids.len())).then_some(ids)
}

fn parse_show(answer: &str) -> Option<Shown> {
    let (head, default) = answer.split_once("\nDefault ")?;
    let value = |label: &str| head.lines().find_map(|line| Some(line.strip_prefix(label)?.strip_prefix(':')?.trim()));
    let names = |label| {
        let names = value(label)?.split(", ").filter(|name| !matches!(*name, "" | "(none)"));
        Some(names.map(str::to_owned).collect())
    };
    let yes_or_no = |label| [("yes", true), ("no", false)].into_iter().find(|(word, _)| value(label) == Some(word));
    let default = match default.strip_prefix("value:\n") {
        Some(text) => Some(text.strip_suffix('\n').unwrap_or(text).to_owned()),
        None if default.starts_with("resource:") => None,
        None => return None,
    };
    Some(Shown {
        id: value("ID")?.to_owned(),
        owner: value("Owner")?.to_owned(),
        consumers: names("Consumers")?,
        overridable: yes_or_no("Overridable")?.1,
        allow_empty: yes_or_no("Allow empty")?.1,
        variables: names("Allowed variables")?,
        required: names("Required placeholders")?,
        default,
    })
}
