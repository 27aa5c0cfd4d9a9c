//! A model's `cognition`: its branches, and the files that it names.

use promptls_schemas::kiki::config::DROPS_MODEL;

use crate::hosts::kiki::loader::Loader;
use crate::hosts::kiki::overrides::check_branch;
use crate::syntax::{Node, Table, Text};
use crate::wording::code;
use crate::{Finding, Position, paths, rules};

const BRANCHES: [&str; 2] = ["main", "independent"];

pub fn select(cognition: &Table, position: Position) -> Option<&Table> {
    match cognition.get(position.id()).filter(|_| position != Position::Sub) {
        Some(Node::Table(branch)) => Some(branch),
        branch => branch.is_none_or(|word| !word.is_word("off")).then_some(cognition),
    }
}

pub fn check(loader: &mut Loader, cognition: &Table) {
    let has_common = cognition.damaged || cognition.entries.iter().any(|entry| !BRANCHES.contains(&&*entry.key));
    check_slots(loader, cognition);
    for key in BRANCHES {
        check_branch(cognition, key, has_common, "cognition", DROPS_MODEL, &mut loader.report.findings);
        let Some(branch) = cognition.table(key) else { continue };
        check_slots(loader, branch);
        if branch.entries.is_empty() && !branch.damaged {
            let message =
                format!("`{key}` is empty, so {DROPS_MODEL}. To give this position nothing, write `{key} = \"off\"`.");
            loader.report.push(Finding::new(&rules::CONFLICTING_KEYS, branch.span, message));
        }
    }
}

fn check_slots(loader: &mut Loader, table: &Table) {
    const MOST_UNITS: usize = 2_097_152;
    let own = ["overlay", "steering", "anchor"].into_iter().filter_map(|key| table.get(key)).map(|slot| (slot, true));
    let sources = table
        .get_in_either_case("steering_sources")
        .and_then(Node::as_table)
        .into_iter()
        .flat_map(|sources| sources.entries.iter());
    let custom = sources.filter_map(|source| {
        let source = source.value.as_table()?;
        Some((source.table("custom")?.get("steering")?, source.get("mode").is_some_and(|mode| mode.is_word("custom"))))
    });
    for (slot, is_used) in own.chain(custom) {
        let inline = slot.as_table().and_then(|inline| inline.text("text"));
        if let Some(text) = inline.filter(|text| text.len() > MOST_UNITS && text.encode_utf16().count() > MOST_UNITS) {
            let message = format!("This text is longer than {MOST_UNITS} characters, so {DROPS_MODEL}. Shorten it.");
            loader.report.push(Finding::new(
                &rules::INVALID_VALUE,
                text.span_of(0..text.ceil_char_boundary(1)),
                message,
            ));
        }
        for path in
            slot.one_or_many().iter().filter_map(Node::as_text).map(Text::trimmed).filter(|path| !path.is_empty())
        {
            let known = loader.report.findings.len();
            check_file(loader, &path);
            // Whether Kiki opens the file of a source that is not in `custom` mode is unconfirmed.
            let missing = loader.report.findings[known..]
                .iter_mut()
                .filter(|finding| !is_used && finding.rule == &rules::MISSING_FILE);
            missing.for_each(|finding| finding.severity = crate::Severity::Warning);
        }
    }
}

fn check_file(loader: &mut Loader, path: &Text) {
    if paths::is_absolute_anywhere(path) {
        let message = format!(
            "{} is absolute, so {DROPS_MODEL}. Write the path from the Kiki home down to the file.",
            code(path)
        );
        return loader.report.push(Finding::new(&rules::INVALID_PATH, path.span, message));
    }
    if let Some(document) = loader.in_home(path, &path.replace('\\', "/"), "agents on this model fail to start", "") {
        loader.claim_text(path, &document);
    }
}
