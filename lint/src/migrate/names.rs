//! The names of the new agents, which Kimi Code wants in kebab-case.

use super::Conversion;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::syntax::Entry;
use crate::wording::code;
use crate::{paths, say};

impl Conversion<'_> {
    pub(super) fn subagent_name(&mut self, entry: &Entry, agent: MergedSpec) -> String {
        let name = self.take_name(&[&entry.key, agent.label(), stem(agent)], "subagent");
        if name != *entry.key {
            let message = say!(
                "The subagent {old} is now called {new}. Change any prompt that names it.",
                old = code(&entry.key),
                new = code(&name)
            );
            self.lose(entry.key.span, message);
        }
        name
    }

    pub(super) fn main_name(&mut self, agent: MergedSpec) -> String {
        let written = agent.text("name").filter(|name| !name.is_empty());
        // A file called `agent.yaml` is named by its folder.
        let by_place = if stem(agent) == "agent" { paths::name(agent.file().place.parent()) } else { stem(agent) };
        let name = self.take_name(&[written.map_or("", |name| name), by_place], "main");
        if let Some(written) = written
            && written.value != name
        {
            self.lose(
                written.span,
                say!("The agent {old} is now called {new}.", old = code(written), new = code(&name)),
            );
        }
        name
    }

    /// The first choice that has a kebab-case form, numbered if that is taken.
    fn take_name(&mut self, choices: &[&str], fallback: &str) -> String {
        let wanted = choices.iter().map(|choice| kebab_case(choice)).find(|name| !name.is_empty());
        let wanted = wanted.unwrap_or(fallback.to_owned());
        let number = self.wanted_names.entry(wanted.clone()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { wanted.clone() } else { format!("{wanted}-{number}") };
            if self.taken_names.insert(name.clone()) {
                return name;
            }
        }
    }
}

fn stem(agent: MergedSpec<'_>) -> &str {
    paths::stem(agent.file().place.name())
}

fn kebab_case(name: &str) -> String {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let words = spaced.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
