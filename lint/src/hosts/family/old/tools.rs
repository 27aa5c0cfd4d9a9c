//! Entries of `tools` lists. The hosts load a file whatever these say, so a dead entry is a warning.

use promptls_schemas::family::{DELEGATION_TOOLS, FOREIGN_TOOLS, Tools};

use crate::hosts::family::tools::Purpose;
use crate::syntax::Text;
use crate::wording::{Near, code, full_width_note, nearest, suggestion};
use crate::{Finding, Settings, limits, rules};

pub fn check(entries: &[Text], purpose: Purpose, tools: &Tools, settings: &Settings, findings: &mut Vec<Finding>) {
    let names = || tools.all().map(|(name, _)| name).chain(settings.extra_tools.iter().map(String::as_str));
    let is_known = |name: &str| names().any(|known| known == name) || tools.legacy.contains(&name);
    let has_glob = |name: &str| name.contains(['*', '?', '[', ']', '{', '}']);
    let means_all = purpose == Purpose::Allow && (entries.len() == 1 || tools.star_beside_others);

    for entry in entries.iter().filter(|entry| !entry.is_empty() && !is_known(entry)).take(limits::FINDINGS_SOUGHT) {
        let mut near = None;
        let advice = match (&**entry, entry.strip_prefix("mcp__")) {
            ("*", _) if means_all => continue,
            (_, Some(rest)) if !has_glob(rest) && rest.contains("__") && rest.contains(['.', '/']) => {
                " In an MCP tool's name, `_` stands for every character but letters, digits and `-`.".to_owned()
            }
            (_, Some(rest)) if has_glob(rest) || rest.contains("__") => continue,
            _ if tools.open_prefixes.iter().any(|prefix| entry.starts_with(prefix))
                && (!has_glob(entry) || entry.value == "browser__*") =>
            {
                continue;
            }
            ("*", _) if purpose == Purpose::Allow => " `*` works only as the sole entry.".to_owned(),
            ("*", _) => " To allow no tool, write `tools: []`.".to_owned(),
            (_, Some(_)) => format!(" For all of that server's tools, write {}.", code(format!("{}__*", &**entry))),
            _ if entry.contains('(') => {
                " An entry cannot limit a tool's arguments; write the tool's name alone.".to_owned()
            }
            _ if has_glob(entry) => " Patterns work only after `mcp__`; list each tool.".to_owned(),
            _ if entry.contains([' ', ',']) => {
                " Give each tool its own list item, or write one string with commas.".to_owned()
            }
            _ => {
                near = counterpart(entry, tools, names());
                suggestion(near, "") + &full_width_note(entry)
            }
        };
        let outcome = if purpose == Purpose::Allow { "it grants nothing" } else { "it denies nothing" };
        let message = format!("{} matches no tool of {}, so {outcome}.{advice}", code(entry), tools.host.title());
        let is_listed = |near: &Near| entries.iter().take(256).any(|other| other.value == near.name);
        let fix = entry.correct(near.filter(|near| !is_listed(near)));
        findings.push(Finding::new(&rules::UNKNOWN_TOOL, entry.span, message).warning_if(true).fix(fix));
    }
}

/// The host's tool for a slip or for another program's name, which may come as a Kimi CLI `module:Class`.
fn counterpart<'a>(entry: &str, tools: &Tools, names: impl Iterator<Item = &'a str> + Clone) -> Option<Near<'a>> {
    let name = entry.rsplit(':').next().unwrap_or(entry);
    let renamed = FOREIGN_TOOLS.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| *ours);
    let same = renamed
        .or(DELEGATION_TOOLS.contains(&name).then_some(tools.delegation))
        .or_else(|| names.clone().find(|known| *known == name));
    same.map(|name| Near { name, certain: false }).or_else(|| nearest(name, names))
}
