//! The agent's own text: its profile's body, and what a route, a lease and entries for the model put around it.

use std::cell::LazyCell;

use promptls_schemas::kiki::PROFILE;

use super::binding::Binding;
use super::built_in::marker;
use super::origin::Origin;
use super::variables::Filler;
use crate::agent::Prompt;
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::syntax::{self, Node, Table, Text, js_trim, placeholders};
use crate::{Document, FileId, Position, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    Replace,
    Prepend,
    Append,
    Inherit,
}

impl Mode {
    pub fn of(profile: &Profile) -> Mode {
        match profile.frontmatter().and_then(|keys| keys.text("system_prompt_mode")).map(|mode| js_trim(mode)) {
            Some("prepend") => Mode::Prepend,
            Some("append") => Mode::Append,
            Some("inherit") => Mode::Inherit,
            _ => Mode::Replace,
        }
    }

    pub const fn id(self) -> &'static str {
        match self {
            Mode::Replace => "replace",
            Mode::Prepend => "prepend",
            Mode::Append => "append",
            Mode::Inherit => "inherit",
        }
    }
}

/// Which of the variables that stand for a prompt a body holds.
#[derive(Clone, Copy)]
struct Embeds {
    base: bool,
    built_in: bool,
}

fn is_base(name: &str) -> bool {
    matches!(name, "base_prompt" | "parent_prompt")
}

/// The body of a Markdown file as Kiki takes it: trimmed, and with LF line ends.
pub fn body_of(document: &Document) -> &Text {
    document.cached(|document| syntax::parse(document, PROFILE.syntax).body.with_line_feeds())
}

fn embeds(document: &Document) -> Embeds {
    *document.cached(|document| {
        let body = &syntax::parse(document, PROFILE.syntax).body;
        let names = || placeholders::expressions(body).filter_map(|expression| expression.name());
        Embeds { base: names().any(is_base), built_in: names().any(|name| name == "builtin_prompt") }
    })
}

/// Where a profile's text comes from.
pub struct Lineage<'a> {
    /// The profile itself, or the one whose body it inherits, with its file. None is a built-in profile.
    pub author: Option<(&'a Profile, FileId)>,
    /// The SYSTEM.md that the body builds on. None is the built-in prompt.
    base: Option<&'a Profile>,
}

impl<'a> Binding<'a> {
    pub(super) fn lineage(self, profile: &'a Profile) -> Lineage<'a> {
        let mut lineage = Lineage { author: None, base: self.home.profiles.system() };
        let mut next = Some(profile);
        while let Some(profile) = next {
            // SYSTEM.md, and whatever it inherits, builds on the built-in prompt.
            if profile.is_system() {
                lineage.base = None;
            }
            if Mode::of(profile) != Mode::Inherit {
                lineage.author = profile.span().map(|name| (profile, name.file));
                break;
            }
            next = self.home.profiles.base_of(profile);
        }
        lineage
    }

    /// The profile whose body leaves the built-in sections out of this agent's prompt, if one does.
    pub fn body_without_sections(self) -> Option<Span> {
        let mut lineage = self.lineage(self.profile);
        loop {
            if let Some((author, file)) = lineage.author {
                let has_base_joined = Mode::of(author) != Mode::Replace;
                // The fault in a refused file may be a misspelt mode.
                if author.is_refused() || (has_base_joined && lineage.base.is_none()) {
                    return None;
                }
                let embeds = embeds(&self.workspace.document(file));
                if embeds.built_in {
                    return None;
                }
                if !has_base_joined && !embeds.base {
                    return author.span();
                }
            }
            lineage = self.lineage(lineage.base?);
        }
    }
}

impl<'a> Filler<'a> {
    /// The body with the route's text, the lease's and those of the matching entries around it.
    pub(super) fn role_text(&self) -> Prompt {
        let binding = self.binding;
        if binding.engine.is_some() {
            return Prompt::default();
        }
        let mut text = self.profile_text(binding.profile);
        if let Some(route) = binding.route {
            let body = body_of(&binding.workspace.document(route.file)).clone();
            let template = Prompt::written(body, Origin::Route(route).layer()).in_part("route");
            text = add_delta(text, &route.table, &template, |name| self.variable(name));
        }
        if let Some(lease) = binding.lease_tuning() {
            text = add_prompt_key(text, lease.table, lease.origin, "lease");
        }
        for entry in binding.profile_entries() {
            text = add_entry(text, entry, Origin::ProfileModel(entry), binding.position, "model_profiles");
        }
        if let (Some(caller), Some(entry)) = (binding.caller, binding.lease_entry()) {
            text =
                add_entry(text, entry, Origin::LeaseModel(caller.profile), binding.position, "lease's model_profiles");
        }
        text
    }

    fn profile_text(&self, profile: &'a Profile) -> Prompt {
        let binding = self.binding;
        let Lineage { author, base: system } = binding.lineage(profile);
        let built_in = LazyCell::new(|| self.built_in_prompt());
        let base =
            LazyCell::new(|| system.map_or_else(|| Prompt::clone(&built_in), |system| self.profile_text(system)));

        let Some((author, file)) = author else {
            let role = marker(&format!("role of the built-in profile {}", profile.name)).in_part("body");
            let parts = if profile.name == "agent" { [base.clone(), role] } else { [role, base.clone()] };
            return Prompt::join(parts, "\n\n");
        };
        let body = body_of(&binding.workspace.document(file)).clone();
        let part = if author.is_system() { "SYSTEM.md" } else { "body" };
        let template = Prompt::written(body, Origin::of_profile(author.is_system()).layer()).in_part(part);
        let body = template.fill(|name| match name {
            "builtin_prompt" => self.given_variable(name).or_else(|| Some(built_in.clone())),
            _ if is_base(name) => self.given_variable(name).or_else(|| Some(base.clone())),
            _ => self.variable(name),
        });
        let base = || self.given_variable("base_prompt").unwrap_or_else(|| base.clone());
        match Mode::of(author) {
            Mode::Prepend => Prompt::join([body, base()], "\n\n"),
            Mode::Append => Prompt::join([base(), body], "\n\n"),
            Mode::Replace | Mode::Inherit => body,
        }
    }
}

/// An entry's `main` or `independent` table is used instead of its own prompt.
fn add_entry(text: Prompt, entry: &ModelEntry, origin: Origin, position: Position, part: &'static str) -> Prompt {
    let branch = if position == Position::Sub { None } else { entry.table.get(position.id()) };
    match branch {
        Some(Node::Table(branch)) => add_prompt_key(text, branch, origin, part),
        Some(word) if word.is_word("off") => text,
        _ => add_prompt_key(text, &entry.table, origin, part),
    }
}

/// The `prompt` of a lease or an entry is no template.
fn add_prompt_key(text: Prompt, keys: &Table, origin: Origin, part: &'static str) -> Prompt {
    let Some(prompt) = keys.text("prompt") else { return text };
    add_delta(text, keys, &Prompt::written(prompt.trimmed(), origin.layer()).in_part(part), |_| None)
}

/// Puts `delta` before, after or around `text`, as the `prompt_mode` in `keys` says.
fn add_delta(text: Prompt, keys: &Table, delta: &Prompt, variable: impl Fn(&str) -> Option<Prompt>) -> Prompt {
    match keys.text("prompt_mode").map(|mode| js_trim(mode)) {
        Some("prepend") => Prompt::join([delta.fill(variable), text], "\n\n"),
        Some("append") => Prompt::join([text, delta.fill(variable)], "\n\n"),
        Some("wrap") => delta.fill(|name| if is_base(name) { Some(text.clone()) } else { variable(name) }),
        _ => text,
    }
}
