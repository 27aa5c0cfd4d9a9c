//! What the terminal and Markdown both say of a diff. Users' text is in code spans.

use std::collections::HashSet;

use promptls_lint::agent::Audience;
use promptls_lint::diff::{Change, SourceLine, Subject};
use promptls_lint::wording::{all_of, code, placeholder};
use promptls_lint::{locale, say, say_count};

use super::Page;
use crate::report::joined;

const MOST_SOURCES: usize = 6;
const MOST_AUDIENCES: usize = 8;

pub fn title(change: &Change) -> String {
    let name = code(&change.name);
    match (change.subject, &change.after) {
        (Subject::Agent, Some(_)) => say!("new agent {name}", name),
        (Subject::Agent, None) if change.reasons.is_empty() => say!("agent {name} is gone", name),
        (Subject::Agent, None) => say!("agent {name} stops loading", name),
        (Subject::Start, _) if change.reasons.is_empty() => say!("starts again"),
        (Subject::Start, _) => say!("no longer starts"),
        (Subject::Model, Some(_)) => say!("new model {name}", name),
        (Subject::Model, None) => say!("model {name} is gone", name),
        (Subject::Setting, _) => say!("setting {name}", name),
        (Subject::Variable, _) => say!("variable {name}", name = placeholder(&change.name)),
        (Subject::Prompt, _) => say!("prompt, {name}", name),
        (Subject::Order, _) => say!("order of the prompt"),
        (Subject::Slot, _) => say!("slot {name}", name),
        (Subject::Tools, _) => say!("tools"),
        (Subject::Tool, _) => say!("tool text {name}", name),
        (Subject::Skills, _) => say!("skills"),
        (Subject::SkillDescription, _) => say!("description of skill {name}", name),
        (Subject::SkillBody, _) => say!("body of skill {name}", name),
    }
}

/// The texts to compare, unless the title says it all.
pub fn texts(change: &Change) -> Option<(&str, &str)> {
    let (before, after) = (change.before.as_deref().unwrap_or_default(), change.after.as_deref().unwrap_or_default());
    match change.subject {
        Subject::Start | Subject::Model => None,
        Subject::Agent if after.is_empty() => None,
        _ => Some((before, after)),
    }
}

/// With its sign, or nothing where the size stays.
pub fn tokens(change: &Change) -> Option<String> {
    if change.tokens == 0 { None } else { Some(format!("≈{:+}", change.tokens)) }
}

/// One label for each product of contexts.
pub fn audiences(change: &Change) -> Vec<String> {
    let shown = change.audience.iter().take(MOST_AUDIENCES);
    let mut labels: Vec<String> = shown.map(|product| audience(product, change)).collect();
    if change.audience.len() > MOST_AUDIENCES {
        labels.push(say!("{count} more, which the JSON format lists", count = change.audience.len() - MOST_AUDIENCES));
    }
    labels
}

fn audience(product: &Audience, change: &Change) -> String {
    let everyone = &change.everyone;
    let mut labels = vec![match Selection::of(&product.agents, &everyone.agents) {
        _ if product.agents.len() == 1 => say!("agent {agent}", agent = code(&product.agents[0])),
        Selection::All => say!("every agent"),
        Selection::AllBut(agents) => say!("every agent but {agents}", agents),
        Selection::Only(agents) => say!("agents {agents}", agents),
    }];
    if !product.models.is_empty() {
        labels.push(match Selection::of(&product.models, &everyone.models) {
            _ if change.subject == Subject::Agent => say!("on every model"),
            Selection::All => say!("on every model"),
            Selection::AllBut(models) => say!("on every model but {models}", models),
            Selection::Only(models) => say!("on {models}", models),
        });
    } else if !everyone.models.is_empty() {
        labels.push(say!("when no model is named"));
    }
    if product.positions.len() < everyone.positions.len() {
        labels.push(say!("as {positions}", positions = all_of(product.positions.iter().map(|position| position.id()))));
    }
    if !product.callers.is_empty() {
        labels.push(say!("called by {callers}", callers = all_of(&product.callers)));
    }
    joined(labels)
}

/// The shortest way to name some of a list.
enum Selection {
    All,
    AllBut(String),
    Only(String),
}

impl Selection {
    fn of(chosen: &[String], all: &[String]) -> Selection {
        if chosen.len() * 2 <= all.len() || chosen.len() == 1 {
            return Selection::Only(all_of(chosen));
        }
        let members: HashSet<&String> = chosen.iter().collect();
        let others: Vec<&String> = all.iter().filter(|name| !members.contains(name)).collect();
        match others.len() {
            // Hidden names are all alike, so they cannot be told apart by name.
            count if count + chosen.len() != all.len() => Selection::Only(all_of(chosen)),
            0 => Selection::All,
            _ => Selection::AllBut(all_of(others)),
        }
    }
}

/// The edited lines, each as `show` writes a file and line.
pub fn sources(change: &Change, show: impl Fn(&SourceLine) -> String) -> Option<String> {
    let mut places = Vec::new();
    for source in change.sources.iter().take(MOST_SOURCES) {
        let place = show(source);
        places.push(if source.is_removed { say!("{place} (removed)", place) } else { place });
    }
    if change.sources.len() > MOST_SOURCES {
        places.push(say!("{count} more", count = change.sources.len() - MOST_SOURCES));
    }
    if places.is_empty() { None } else { Some(joined(places)) }
}

/// What the whole diff comes to.
pub fn summary(page: &Page) -> String {
    let before = code(page.before);
    let after = page.after.map_or_else(|| say!("the working tree"), code);
    if !page.diff.changes.is_empty() {
        return say_count!(
            page.diff.changes.len(),
            "{count} change from {before} to {after}.",
            "{count} changes from {before} to {after}.",
            before,
            after
        );
    }
    if page.diff.hosts.is_empty() {
        return say!("Found no agent of any host in {before} or {after}, so nothing was compared.", before, after);
    }
    let verdict = say!("No changes from {before} to {after}: nothing differs for any agent.", before, after);
    let edits = match page.diff.edited_files.len() {
        0 => String::new(),
        edited => say_count!(
            edited,
            "The edit to {count} file changes nothing that an agent gets.",
            "The edits to {count} files change nothing that an agent gets."
        ),
    };
    locale::paragraph([verdict, edits])
}
