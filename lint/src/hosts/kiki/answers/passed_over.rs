//! Values that are written for a subject and are not in its chain, with the reason for each.

use promptls_schemas::Syntax;
use rustc_hash::FxHashSet;

use crate::explain::PassedOver;
use crate::hosts::kiki::resolve::{Binding, Caller, Chain, Origin, Rule, Subject};
use crate::syntax::{self, Table};
use crate::wording::code;
use crate::{Position, Span, say};

pub fn values(binding: Binding, subject: Subject) -> Vec<PassedOver> {
    let seen = binding.chain(subject).offers.iter().map(|offer| offer.key).collect();
    let mut search = Search { binding, subject, seen, found: Vec::new() };
    search.dormant_steering();
    search.other_positions();
    search.leases();
    search.rival_profiles();
    search.replaced_configuration();
    search.unlisted_files();
    search.found
}

struct Search<'a> {
    binding: Binding<'a>,
    subject: Subject,
    seen: FxHashSet<Span>,
    found: Vec<PassedOver>,
}

impl Search<'_> {
    fn add(&mut self, span: Span, reason: impl Fn() -> String) {
        if self.seen.insert(span) {
            self.found.push(PassedOver { span, reason: reason() });
        }
    }

    fn add_chain(&mut self, chain: &Chain, reason: impl Fn() -> String) {
        for offer in &chain.offers {
            self.add(offer.key, &reason);
        }
    }

    fn dormant_steering(&mut self) {
        if let Subject::Named(named) = self.subject
            && let Rule::SourceSlot(source) = named.rule
        {
            let chain = self.binding.custom_steering(named.name, source);
            self.add_chain(&chain, || say!("Kiki uses `custom.steering` only where the winning mode is `custom`."));
        }
    }

    fn other_positions(&mut self) {
        let here = code(self.binding.position.id());
        for position in [Position::Sub, Position::Main, Position::Independent] {
            self.add_chain(&self.binding.at(position).chain(self.subject), || {
                say!(
                    "It is written for position {there}, and position {here} does not use that part.",
                    there = code(position.id()),
                    here = &here
                )
            });
        }
    }

    fn leases(&mut self) {
        let binding = self.binding;
        if binding.lease().is_some() {
            let chain = Binding { caller: None, ..binding }.chain(self.subject);
            self.add_chain(&chain, || say!("The caller's lease puts its own `model_profiles` in place of this one."));
        }
        let project = binding.project();
        for caller in binding.home.profiles.all().iter().filter(|caller| caller.standing.is_seen_from(project)) {
            for lease in &caller.leases {
                let child = binding.of_profile(caller).known_child(lease);
                if child.is_none_or(|child| !std::ptr::eq(child.profile, binding.profile)) {
                    continue;
                }
                let leased = Binding { caller: Some(Caller { profile: caller, lease: Some(lease) }), ..binding }
                    .at(Position::Sub);
                let subject = self.subject;
                let models =
                    [binding.model_name].into_iter().chain(lease.entries.iter().map(|entry| Some(&*entry.alias)));
                for offer in models.flat_map(|model| leased.on_model(model).chain(subject).offers) {
                    let name = code(&caller.name);
                    match offer.origin {
                        Origin::Lease(_) => self.add(offer.key, || {
                            say!("This lease applies only when {name} starts the agent.", name = &name)
                        }),
                        Origin::LeaseModel(_) => self.add(offer.key, || {
                            say!(
                                "This lease applies only when {name} starts the agent on the entry's model.",
                                name = &name
                            )
                        }),
                        _ => {}
                    }
                }
            }
        }
    }

    fn rival_profiles(&mut self) {
        let binding = self.binding;
        for rival in binding.home.profiles.roster.rivals(&binding.profile.name, binding.project()) {
            let chain = binding.of_profile(rival).on_model(binding.model_name).at(binding.position).chain(self.subject);
            let is_own = |key: Span| {
                rival.span().is_some_and(|name| name.file == key.file) && !std::ptr::eq(rival, binding.profile)
            };
            for offer in chain.offers.iter().filter(|offer| is_own(offer.key)) {
                self.add(offer.key, || {
                    say!(
                        "Another file gives the profile {name}, and takes nothing of this from here.",
                        name = code(&rival.name)
                    )
                });
            }
        }
    }

    /// The configuration files are merged before any chain is built.
    fn replaced_configuration(&mut self) {
        let binding = self.binding;
        let Some((_, lower_files)) = binding.home.config.files.split_last() else { return };
        let merged = &binding.home.config.table;
        for &file in lower_files {
            let own = syntax::parse(&binding.workspace.document(file), Syntax::Toml).table();
            let model = binding.saved_model().map(|model| &*model.key).unwrap_or_default();
            for path in [&["prompt", "overrides"][..], &["model_overrides"], &["models", model]] {
                let below = |root: &Table| path.iter().try_fold(root, |table, key| table.table(key)).cloned();
                if let Some(own) = below(&own) {
                    self.replaced_in(&own, below(merged).as_ref());
                }
            }
        }
    }

    fn replaced_in(&mut self, own: &Table, merged: Option<&Table>) {
        let registry = self.binding.registry;
        for entry in own.entries.iter() {
            let winner = merged.and_then(|merged| merged.entry(&entry.key));
            let subject = registry.index_of(&entry.key).map(Subject::Field).or_else(|| Subject::of_key(&entry.key));
            if subject == Some(self.subject) && winner.is_none_or(|winner| winner.key.span != entry.key.span) {
                self.add(entry.key.span, || {
                    say!("A later configuration file replaces this value before Kiki looks at the layers.")
                });
            } else if let Some(inner) = entry.value.as_table() {
                self.replaced_in(inner, winner.and_then(|winner| winner.value.as_table()));
            }
        }
    }

    fn unlisted_files(&mut self) {
        let Subject::Field(field) = self.subject else { return };
        let values = self.binding.home.unlisted.iter().flat_map(|file| &file.values);
        for value in values.filter(|value| value.field == field) {
            self.add(value.key, || say!("No `files` list names this file, so Kiki never reads it."));
        }
    }
}
