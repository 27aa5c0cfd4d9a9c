//! The faults of `config.toml`, but for those of its hooks and skill switches.

use promptls_schemas::kimi_code::{CONFIG, TOOLS};

use super::hooks;
use crate::hosts::family::extra_folders;
use crate::hosts::family::tools::{self, Purpose};
use crate::hosts::kimi_code::home::Home;
use crate::syntax::{self, Node, Text};
use crate::{Fault, Workspace, shape};

pub fn check(workspace: &Workspace, home: &Home) -> Vec<Fault> {
    let Some(file) = home.config.file else { return Vec::new() };
    let document = workspace.document(file);
    let table = syntax::parse(&document, CONFIG.syntax).table();
    let mut faults = shape::verdict(&document, &CONFIG).faults.clone();
    for (key, purpose) in [("enabled", Purpose::AllowByName), ("disabled", Purpose::Deny)] {
        let entries = table.table("tools").map(|filter| filter.items(key)).unwrap_or_default();
        let names: Vec<Text> = entries.iter().filter_map(Node::as_text).cloned().collect();
        faults.extend(tools::warnings(&names, purpose, &TOOLS, &workspace.settings));
    }
    faults.extend(extra_folders::check(workspace, &home.layout, &home.config.extra_agent_dirs));
    faults.extend(extra_folders::check(workspace, &home.layout, &home.config.extra_skill_dirs));
    faults.extend(hooks::check(table.items("hooks")));
    faults
}
