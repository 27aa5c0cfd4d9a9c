//! Whether a YAML file is an agent spec, by what it holds.

use promptls_schemas::kimi_cli::SPEC;

use crate::syntax::{self, Node, Table};
use crate::workspace::Place;
use crate::{Document, Host, Workspace};

const OWN_KEYS: [&str; 2] = ["extend", "system_prompt_args"];
/// Other tools have a key of this name too.
const COMMON_KEY: &str = "system_prompt_path";
const OWN_PACKAGE: &str = "kimi_cli.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Foreign,
    /// It is a spec only in a project that has a `.kimi` folder.
    Possible,
    Certain,
}

/// Whether the text alone shows a spec.
pub fn is_spec(document: &Document) -> bool {
    likeness(document) == Likeness::Certain
}

pub fn may_be_spec(document: &Document) -> bool {
    likeness(document) != Likeness::Foreign
}

/// Whether `file` is a spec, by its text and the project that it lies in.
pub fn is_spec_at(workspace: &Workspace, file: &Place) -> bool {
    if !workspace.sniff(file, may_be_spec) {
        return false;
    }
    is_spec(&workspace.read(file)) || is_in_kimi_project(workspace, file)
}

fn is_in_kimi_project(workspace: &Workspace, file: &Place) -> bool {
    for folder in file.parent().ancestors() {
        if workspace.settings.user_home.as_deref() == Some(folder) {
            return false;
        }
        if workspace.find_folder(&folder.join(Host::KimiCli.folder())).is_some() {
            return true;
        }
        if workspace.find(&folder.join(".git")).is_some() {
            return false;
        }
    }
    false
}

fn likeness(document: &Document) -> Likeness {
    *document.cached(|document| {
        if syntax::is_text(document) && !document.text.contains("agent") {
            return Likeness::Foreign;
        }
        let is_in_place = document.path.iter().any(|folder| folder == Host::KimiCli.folder());
        if !syntax::is_text(document) {
            // A file in UTF-16 is ASCII with a NUL beside each letter.
            return Signs::in_lines(&document.text.replace(['\0', '\u{fffd}'], "")).likeness(is_in_place);
        }
        let text = &document.text[document.bom_len()..];
        let has_mark = || OWN_KEYS.iter().chain(&[COMMON_KEY, OWN_PACKAGE]).any(|mark| text.contains(mark));
        if !is_in_place && !has_mark() {
            return Likeness::Foreign;
        }
        let parsed = syntax::parse(document, SPEC.syntax);
        match Signs::in_tree(&parsed.table()).likeness(is_in_place) {
            Likeness::Foreign | Likeness::Possible if !parsed.errors.is_empty() => {
                Signs::in_lines(text).likeness(is_in_place)
            }
            found => found,
        }
    })
}

#[derive(Default)]
struct Signs {
    has_agent: bool,
    has_version: bool,
    has_own_setting: bool,
    has_common_key: bool,
}

impl Signs {
    fn in_tree(root: &Table) -> Signs {
        let Some(agent) = root.entry("agent") else { return Signs::default() };
        let mut signs = Signs { has_agent: true, has_version: root.entry("version").is_some(), ..Signs::default() };
        let settings = match &agent.value {
            Node::Table(settings) => settings,
            // Settings that lost their indentation stand beside `agent`.
            Node::Null(_) => root,
            _ => return signs,
        };
        let is_own_tool = |item: &Node| item.as_text().is_some_and(|path| path.starts_with(OWN_PACKAGE));
        for entry in settings.entries.iter() {
            signs.has_own_setting |=
                OWN_KEYS.contains(&&*entry.key) || entry.value.one_or_many().iter().any(is_own_tool);
            signs.has_common_key |= &*entry.key == COMMON_KEY;
        }
        signs
    }

    /// For a text that does not parse.
    fn in_lines(text: &str) -> Signs {
        let has_key = |line: &str, key: &str| {
            line.strip_prefix(key).is_some_and(|rest| rest.trim_end().is_empty() || rest.starts_with([':', '：']))
        };
        let mut signs = Signs::default();
        let mut is_under_agent = false;
        for line in text.lines() {
            let setting = line.trim_start();
            let is_own = line.contains(OWN_PACKAGE) || OWN_KEYS.iter().any(|key| has_key(setting, key));
            if is_under_agent {
                signs.has_own_setting |= is_own;
                signs.has_common_key |= has_key(setting, COMMON_KEY);
            }
            if line.starts_with(char::is_alphabetic) {
                is_under_agent = has_key(line, "agent");
                signs.has_agent |= is_under_agent;
                signs.has_version |= has_key(line, "version");
            }
        }
        signs
    }

    fn likeness(self, is_in_place: bool) -> Likeness {
        if !self.has_agent {
            Likeness::Foreign
        } else if is_in_place || self.has_own_setting || self.has_common_key && self.has_version {
            Likeness::Certain
        } else if self.has_common_key {
            Likeness::Possible
        } else {
            Likeness::Foreign
        }
    }
}
