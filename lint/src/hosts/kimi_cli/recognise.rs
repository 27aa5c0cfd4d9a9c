//! Whether a YAML file is an agent spec, by what it holds.

use promptls_schemas::kimi_cli::SPEC;

use crate::syntax::{self, Node, Table};
use crate::{Document, Host};

const OWN_KEYS: [&str; 3] = ["extend", "system_prompt_path", "system_prompt_args"];
const OWN_PACKAGE: &str = "kimi_cli.";

/// Whether the document has a top-level `agent` with something that only Kimi CLI reads. Under `.kimi`, `agent` is
/// enough. A syntax error does not lose it.
pub fn is_spec(document: &Document) -> bool {
    struct IsSpec(bool);
    document.memo(|| IsSpec(recognise(document))).0
}

fn recognise(document: &Document) -> bool {
    let is_in_place = document.path.iter().any(|folder| folder == Host::KimiCli.folder());
    // A file in UTF-16 is ASCII with a NUL beside each letter.
    let narrowed = (!syntax::is_text(document)).then(|| document.text.replace(['\0', '\u{fffd}'], ""));
    let text = narrowed.as_deref().unwrap_or(&document.text[document.bom_len()..]);
    let has_mark = || OWN_KEYS.iter().chain(&[OWN_PACKAGE]).any(|mark| text.contains(mark));
    if !text.contains("agent") || !(is_in_place || has_mark()) {
        return false;
    }
    let parsed = syntax::parse(document, SPEC.syntax);
    let agent = parsed.root.as_table().and_then(|root| root.entry("agent"));
    let is_broken = narrowed.is_some() || !parsed.errors.is_empty();
    agent.is_some_and(|agent| is_in_place || agent.value.as_table().is_some_and(has_own_setting))
        || is_broken && lines_show_a_spec(text, is_in_place)
}

fn has_own_setting(agent: &Table) -> bool {
    let is_own_tool = |item: &Node| item.as_text().is_some_and(|path| path.starts_with(OWN_PACKAGE));
    agent
        .entries
        .iter()
        .any(|entry| OWN_KEYS.contains(&&*entry.key) || entry.value.one_or_many().iter().any(is_own_tool))
}

fn lines_show_a_spec(text: &str, is_in_place: bool) -> bool {
    let has_key = |line: &str, key: &str| {
        line.strip_prefix(key).is_some_and(|rest| rest.trim_end().is_empty() || rest.starts_with([':', '：']))
    };
    let is_own = |line: &str| line.contains(OWN_PACKAGE) || OWN_KEYS.iter().any(|key| has_key(line.trim_start(), key));
    let mut lines = text.lines().skip_while(|line| !has_key(line, "agent"));
    lines.next().is_some() && (is_in_place || lines.any(is_own))
}
