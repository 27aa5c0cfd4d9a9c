//! Entries of `tools` lists, and those among them that match no tool.

use promptls_schemas::family::{DELEGATION_TOOLS, FOREIGN_TOOLS, Tools};
use promptls_schemas::{Syntax, YamlDialect};

use crate::fault::{Cause, Wording};
use crate::hosts::{Candidate, Referent};
use crate::locale::{paragraph, translate};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::Text;
use crate::syntax::edit::{self, Editor, Step};
use crate::wording::{code, full_width_advice};
use crate::{Document, Fault, Fix, Host, Settings, Severity, Span, Workspace, limits, paths, rules, say};

const MCP: &str = "mcp__";

/// What people write between the names of tools.
const SEPARATORS: [char; 5] = [' ', ',', '，', '、', '\u{3000}'];

/// The hosts cut the name of an MCP tool to this length.
const LONGEST_MCP_NAME: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Allow,
    /// A global list of the only tools, in which `*` is not special.
    AllowByName,
    Deny,
}

/// An entry that matches no tool.
#[derive(Clone, Debug)]
pub struct DeadEntry {
    pub entry: Text,
    host: Host,
    purpose: Purpose,
    why: Why,
    /// The list has no other entry.
    is_whole_list: bool,
}

#[derive(Clone, Debug)]
enum Why {
    Star,
    Pattern,
    Arguments,
    SeveralNames,
    McpServerAlone,
    McpCharacters,
    McpTooLong,
    Unknown { meant: Option<Meant> },
}

#[derive(Clone, Debug)]
struct Meant {
    near: Near,
    is_listed: bool,
}

/// A warning for each dead entry.
pub fn warnings(entries: &[Text], purpose: Purpose, tools: &Tools, settings: &Settings) -> Vec<Fault> {
    dead_entries(entries, purpose, tools, settings).into_iter().map(DeadEntry::warning).collect()
}

pub fn dead_entries(entries: &[Text], purpose: Purpose, tools: &Tools, settings: &Settings) -> Vec<DeadEntry> {
    let list = List { entries, purpose, tools, settings };
    let mut dead = Vec::new();
    for entry in entries {
        if dead.len() == limits::FINDINGS_SOUGHT {
            break;
        }
        if let Some(why) = list.why_dead(entry) {
            dead.push(DeadEntry {
                entry: entry.clone(),
                host: tools.host,
                purpose,
                why,
                is_whole_list: entries.len() == 1,
            });
        }
    }
    dead
}

struct List<'a> {
    entries: &'a [Text],
    purpose: Purpose,
    tools: &'a Tools,
    settings: &'a Settings,
}

impl List<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.all().map(|(name, _)| name).chain(self.settings.extra_tools.iter().map(String::as_str))
    }

    fn why_dead(&self, entry: &str) -> Option<Why> {
        if entry.is_empty() || self.names().any(|known| known == entry) || self.tools.legacy.contains(&entry) {
            return None;
        }
        if entry == "*" {
            let may_mean_all = self.entries.len() == 1 || self.tools.star_beside_others;
            return if self.purpose == Purpose::Allow && may_mean_all { None } else { Some(Why::Star) };
        }
        if let Some(rest) = entry.strip_prefix(MCP) {
            return why_dead_mcp(rest);
        }
        let is_open = self.tools.open_prefixes.iter().any(|prefix| entry.starts_with(prefix));
        if is_open && (!has_glob(entry) || entry == "browser__*") {
            return None;
        }
        Some(if entry.contains('(') {
            Why::Arguments
        } else if has_glob(entry) {
            Why::Pattern
        } else if entry.contains(SEPARATORS) {
            Why::SeveralNames
        } else {
            Why::Unknown { meant: self.meant_by(entry) }
        })
    }

    /// The host's tool for a slip or for another program's name, which may come as a Kimi CLI `module:Class`.
    fn meant_by(&self, entry: &str) -> Option<Meant> {
        let name = entry.rsplit(':').next().unwrap_or(entry);
        let counterpart = if DELEGATION_TOOLS.contains(&name) {
            Some(self.tools.delegation)
        } else if let Some((_, ours)) = FOREIGN_TOOLS.iter().find(|(theirs, _)| *theirs == name) {
            Some(*ours)
        } else {
            self.names().find(|known| *known == name)
        };
        let near = match counterpart {
            Some(name) => Near { name: name.to_owned(), is_certain: false },
            None => nearest(name, self.names())?,
        };
        let is_listed = self.entries.iter().take(limits::NAMES_COMPARED).any(|other| *other.value == near.name);
        Some(Meant { near, is_listed })
    }
}

/// `rest` follows the prefix.
fn why_dead_mcp(rest: &str) -> Option<Why> {
    // Inside brackets of any kind, a character may be the pattern's own.
    let literal = rest.split(['[', '{', '(']).next().unwrap_or_default();
    let literal =
        if rest[literal.len()..].starts_with('(') { literal.trim_end_matches(['!', '@', '+']) } else { literal };
    if !has_glob(rest) && !rest.contains("__") {
        Some(Why::McpServerAlone)
    } else if literal.contains(is_replaced_in_mcp_names) {
        Some(Why::McpCharacters)
    } else if !has_glob(rest) && MCP.len() + rest.len() > LONGEST_MCP_NAME {
        Some(Why::McpTooLong)
    } else {
        None
    }
}

fn is_replaced_in_mcp_names(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"_-*?".contains(character)
}

fn has_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', ']', '{', '}'])
}

impl DeadEntry {
    /// Whether its form alone shows that it is dead, whatever tools plugins add.
    pub fn is_malformed(&self) -> bool {
        match self.why {
            Why::Star | Why::Pattern | Why::McpServerAlone => true,
            Why::Arguments => has_glob(&self.entry),
            _ => false,
        }
    }

    pub fn warning(self) -> Fault {
        Fault::new(&rules::UNKNOWN_TOOL, self.entry.span, self).with_severity(Severity::Warning)
    }

    /// Adds what to write instead, with its fix, to a sentence that says what the host does.
    pub fn advise(&self, wording: Wording, workspace: &Workspace) -> Wording {
        let entry = &self.entry;
        match &self.why {
            Why::Star => wording.and(match self.purpose {
                Purpose::Allow => say!("`*` works only as the sole entry."),
                Purpose::AllowByName => say!("`*` is not a pattern here. To allow every tool, leave the list empty."),
                Purpose::Deny => say!("To allow no tool, write `tools: []`."),
            }),
            Why::Pattern => wording.and(say!("Patterns work only after `mcp__`; list each tool.")),
            Why::Arguments => {
                let name = entry.split('(').next().unwrap_or_default().trim();
                let wording =
                    wording.and(say!("An entry cannot limit a tool's arguments; write the tool's name alone."));
                let is_whole = entry.ends_with(')') && !name.is_empty();
                wording.fix(is_whole.then(|| entry.replace_with(name)))
            }
            Why::SeveralNames => wording
                .and(say!("Give each tool its own list item, or write one string with commas."))
                .and(full_width_advice(entry))
                .fix(split(&workspace.document(entry.span.file), entry)),
            Why::McpServerAlone => {
                let pattern = format!("{}__*", sanitised(entry));
                let advice = say!("For all of that server's tools, write {pattern}.", pattern = code(&pattern));
                wording.and(advice).fix(entry.replace_with(&pattern))
            }
            Why::McpCharacters => wording
                .and(say!("In an MCP tool's name, `_` stands for every character but letters, digits and `-`."))
                .fix((!entry.contains(['[', '{', '('])).then(|| entry.replace_with(&sanitised(entry)))),
            Why::McpTooLong => {
                let pattern = format!("{}*", &entry[..entry.floor_char_boundary(LONGEST_MCP_NAME - 12)]);
                let advice =
                    say!("An MCP tool's name is cut to 64 characters; write {pattern}.", pattern = code(&pattern));
                wording.and(advice).fix(entry.replace_with(&pattern))
            }
            Why::Unknown { meant: None } => wording.and(full_width_advice(entry)),
            Why::Unknown { meant: Some(meant) } => {
                let fix = entry.correct_to(&meant.near);
                wording
                    .and(did_you_mean(Some(&meant.near)))
                    .and(full_width_advice(entry))
                    .fix((!meant.is_listed).then_some(fix))
            }
        }
    }
}

/// The fix that makes an entry of each name in `entry`.
fn split(document: &Document, entry: &Text) -> Option<Fix> {
    let names: Vec<&str> = entry.split(SEPARATORS).filter(|name| !name.is_empty()).collect();
    let is_markdown = paths::has_extension(paths::name(&document.path), "md");
    let editor =
        Editor::new(document, if is_markdown { Syntax::Frontmatter(YamlDialect::JsYaml) } else { Syntax::Toml });
    let edits = match editor.path_to(entry.span) {
        Some(path) if matches!(path.last(), Some(Step::Index(_))) => editor.split_item(&path, &names)?,
        _ => entry.replace_with(&names.join(", ")).edits,
    };
    Some(edit::guess(say!("Separate the names"), edits))
}

fn sanitised(entry: &str) -> String {
    entry.split(is_replaced_in_mcp_names).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}

impl Cause for DeadEntry {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (entry, host) = (code(&self.entry), self.host.title());
        let wording = Wording::new(match self.purpose {
            Purpose::AllowByName if self.is_whole_list => {
                say!("{entry} matches no tool of {host}, so this list takes every tool from every agent.", entry, host)
            }
            Purpose::Deny => say!("{entry} matches no tool of {host}, so it denies nothing.", entry, host),
            _ => say!("{entry} matches no tool of {host}, so it grants nothing.", entry, host),
        });
        let wording = self.advise(wording, workspace);
        if !matches!((self.purpose, &self.why), (Purpose::AllowByName, Why::Star)) {
            return wording;
        }
        wording.fix(empty_the_list(&workspace.document(span.file), span))
    }
}

/// `entry` lies in a list of a configuration.
fn empty_the_list(document: &Document, entry: Span) -> Option<Fix> {
    let editor = Editor::new(document, Syntax::Toml);
    let path = editor.path_to(entry)?;
    let (_, list) = path.split_last()?;
    Some(edit::guess(say!("Leave the list empty"), editor.set(list, &serde_json::json!([]))?))
}

pub fn describe(tools: &Tools, name: &str) -> Option<Referent> {
    let (_, description) = tools.all().find(|(known, _)| *known == name)?;
    let origin = say!("A tool of {host}.", host = tools.host.title());
    Some(Referent { description: paragraph([&origin, translate(description)]), ..Referent::default() })
}

pub fn candidates(tools: &Tools, settings: &Settings) -> Vec<Candidate> {
    let extra = settings.extra_tools.iter().map(|name| Candidate::new(name, say!("Listed in promptls.toml.")));
    tools.all().map(|(name, description)| Candidate::new(name, translate(description))).chain(extra).collect()
}
