//! Which subjects one owner, such as a model or a profile, gives values for.

use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::hosts::kiki::resolve::{Rule, Subject};
use crate::syntax::Table;
use crate::{Position, Span};

pub struct Owned<'a> {
    pub subjects: Vec<Subject>,
    /// Some of them are only for the position `main` or `independent`.
    pub has_branches: bool,
    /// Whether the value with this key needs trying.
    is_wanted: &'a dyn Fn(Span) -> bool,
}

impl Owned<'_> {
    pub fn new(is_wanted: &dyn Fn(Span) -> bool) -> Owned<'_> {
        Owned { subjects: Vec::new(), has_branches: false, is_wanted }
    }

    fn add(&mut self, subject: Subject, key: Span) {
        // A model's sizes are facts that Kiki requires, and lists of tools combine.
        let can_be_dead = !matches!(subject.rule(), Some(Rule::Size | Rule::Tools));
        if can_be_dead && !self.subjects.contains(&subject) && (self.is_wanted)(key) {
            self.subjects.push(subject);
        }
    }

    pub fn add_fields(&mut self, overrides: &Layer) {
        self.has_branches |= overrides.parts().count() > 1;
        for (_, value) in overrides.parts().flat_map(|part| part.sources()) {
            self.add(Subject::Field(value.field), value.key);
        }
    }

    pub fn add_settings(&mut self, table: &Table) {
        const HOLDERS: &[&str] = &[
            "parameters",
            "request_params",
            "requestParams",
            "overrides",
            "usage",
            "cognition",
            "main",
            "independent",
        ];
        for entry in table.entries.iter() {
            match entry.value.as_table() {
                Some(inner) if HOLDERS.contains(&&*entry.key) => {
                    self.has_branches |= Position::from_id(&entry.key).is_some();
                    self.add_settings(inner);
                }
                Some(sources) if entry.key.value == "steering_sources" => {
                    for source in sources.entries.iter() {
                        self.add_named(&format!("steering_sources.{}", &*source.key), source.key.span);
                    }
                }
                _ => {
                    if let Some(subject) = Subject::of_key(&entry.key) {
                        self.add(subject, entry.key.span);
                    }
                }
            }
        }
    }

    pub fn add_recipe(&mut self, recipe: &BoundRecipe) {
        let declaration = &recipe.package.declaration;
        self.add_fields(&recipe.package.layer);
        if let Some(model) = &declaration.model {
            self.add_settings(model);
        }
        for (_, content) in declaration.contents() {
            for (name, slot) in &content.slots {
                self.add_named(name, slot.key);
            }
            for (name, entry) in &content.cadence {
                self.add_named(name, entry.key.span);
            }
        }
        self.has_branches = true;
    }

    fn add_named(&mut self, name: &str, key: Span) {
        if let Some(subject) = Subject::named(name) {
            self.add(subject, key);
        }
    }
}
