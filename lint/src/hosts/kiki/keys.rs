//! Reads the values of Kiki's tables as Kiki does.

use promptls_schemas::kiki::vocabulary::NATIVE;

use crate::syntax::{Entry, Node, Table, Text};

/// The keys of the positions that can have a branch of their own.
pub const BRANCH_KEYS: [&str; 2] = ["main", "independent"];

/// The entry of `key`, unless its value is null.
pub fn given<'a>(table: &'a Table, key: &str) -> Option<&'a Entry> {
    table.entry(key).filter(|entry| !entry.value.is_null())
}

/// A string without the white space around it, unless nothing else is there.
pub fn trimmed(table: &Table, key: &str) -> Option<Text> {
    table.text(key).map(Text::trimmed).filter(|text| !text.is_empty())
}

/// The tables in the list at `key`.
pub fn tables_in<'a>(table: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    table.items(key).iter().filter_map(Node::as_table)
}

/// The entries of the table at `key`.
pub fn entries_in<'a>(table: &'a Table, key: &str) -> &'a [Entry] {
    table.table(key).map_or(&[], |inner| &inner.entries)
}

/// The value at the end of `path`, whose keys may be written in camelCase.
pub fn at<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Node> {
    let (last, above) = path.split_last()?;
    let mut table = table;
    for key in above {
        table = table.get_in_either_case(key)?.as_table()?;
    }
    table.get_in_either_case(last)
}

pub fn text_at<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Text> {
    at(table, path)?.as_text()
}

pub fn table_at<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Table> {
    at(table, path)?.as_table()
}

/// The strings in the list at the end of `path`.
pub fn texts_at<'a>(table: &'a Table, path: &[&str]) -> impl Iterator<Item = &'a Text> + Clone + use<'a> {
    at(table, path).and_then(Node::as_list).unwrap_or_default().iter().filter_map(Node::as_text)
}

/// `table`, then each of its branches that is a table.
pub fn with_branches(table: &Table) -> impl Iterator<Item = &Table> {
    [Some(table), table.table("main"), table.table("independent")].into_iter().flatten()
}

/// A profile's keys, then each of its leases and the `model_profiles` entries of both.
pub fn with_leases_and_entries(profile: &Table) -> impl Iterator<Item = &Table> {
    let owners = [profile].into_iter().chain(tables_in(profile, "allowed_subagents"));
    owners.flat_map(|owner| [owner].into_iter().chain(tables_in(owner, "model_profiles")))
}

/// The `model_alias` of a profile, lease, route or persona, unless it takes the caller's model.
pub fn pinned_model(table: &Table) -> Option<Text> {
    trimmed(table, "model_alias").filter(|alias| alias.value != "inherit")
}

/// The engine that a profile runs on.
pub fn executor(profile: &Table) -> &str {
    match profile.text("executor").map(|executor| executor.trim()) {
        None | Some("") => NATIVE,
        Some(executor) => executor,
    }
}
