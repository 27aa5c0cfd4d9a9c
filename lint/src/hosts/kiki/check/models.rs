//! Names of models: those that no model answers to, and those that subagents are denied.

use std::cell::OnceCell;
use std::sync::Arc;

use arcstr::Substr;
use rustc_hash::FxHashMap;

use super::{no_home, routes};
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::{FAILS_AGENT, Outcome};
use crate::hosts::kiki::keys::{pinned_model, table_at, text_at, texts_at};
use crate::hosts::kiki::profile::{ModelEntry, Profile, ProfileLayer};
use crate::locale::translate;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::Text;
use crate::wording::{all_of, code};
use crate::{Fault, Severity, Span, Workspace, limits, phrase, rules, say};

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let config = &home.config;
    let mut checker = Checker { config, known: OnceCell::new(), denied: denied(config), verdict: Verdict::default() };
    checker.configuration();
    for (profile, own) in &excerpt.profiles {
        checker.profile(profile, own);
        for lease in profile.own_leases() {
            // A child that cannot be found may run on an external executor, which has models of its own.
            let child = home.profiles.child(profile, lease);
            let is_native = child.is_none_or(Profile::is_native);
            if let Some(pin) = pinned_model(&lease.table) {
                if is_native {
                    checker.name(&pin, FAILS_AGENT, if child.is_some() { Severity::Error } else { Severity::Warning });
                }
                checker.subagent_pin(&pin);
            }
            checker.entries(&lease.entries, is_native);
        }
    }
    for route in routes::judged(home) {
        let Some(pin) = pinned_model(&route.table) else { continue };
        let base = home.profiles.find(&route.profile, route.standing.project);
        if base.is_none_or(Profile::is_native) {
            checker.name(&pin, FAILS_AGENT, Severity::Error);
        }
        if base.is_some_and(|base| !base.is_main()) {
            checker.subagent_pin(&pin);
        }
    }
    for persona in home.personas.all.iter().filter(|persona| persona.is_read()) {
        let profile = persona.table.text("profile").and_then(|name| home.profiles.find(name.trim(), None));
        if let Some(pin) = pinned_model(&persona.table)
            && profile.is_none_or(Profile::is_native)
        {
            checker.name(&pin, phrase!("sessions with this persona fail to start"), Severity::Error);
        }
    }
    checker.verdict
}

/// The models' names, which only a fault needs.
struct Known {
    names: KnownNames,
    keys: Arc<[Substr]>,
}

impl Known {
    fn of(config: &Config) -> Known {
        let keys = config.models.all.iter().map(|model| model.key.value.clone()).collect();
        Known { names: config.models.names().collect(), keys }
    }
}

/// The entries of `[subagent] deny_models`, by the key of their model, or as written if they have none.
fn denied(config: &Config) -> FxHashMap<&str, Span> {
    texts_at(&config.table, &["subagent", "deny_models"]).map(|name| (identity(config, name), name.span)).collect()
}

fn identity<'a>(config: &'a Config, name: &'a str) -> &'a str {
    config.models.index_of(name).map_or(name, |model| &config.models.all[model].key)
}

struct Checker<'a> {
    config: &'a Config,
    known: OnceCell<Known>,
    denied: FxHashMap<&'a str, Span>,
    verdict: Verdict,
}

impl Checker<'_> {
    fn configuration(&mut self) {
        let config = self.config;
        if let Some(name) = config.default_model() {
            self.name(name, phrase!("agents that name no model fail to start"), Severity::Error);
        }
        if let Some(name) = config.subagent_default_model() {
            self.name(&name.trimmed(), phrase!("subagents that name no model fail to start"), Severity::Error);
            self.subagent_pin(&name.trimmed());
        }
        for name in texts_at(&config.table, &["subagent", "deny_models"]) {
            self.slip(name, phrase!("this entry denies nothing"));
        }
        if let Some(weights) = table_at(&config.table, &["subagent", "auto_model", "weights"]) {
            for weight in weights.entries.iter() {
                self.slip(&weight.key, phrase!("this entry never applies"));
            }
        }
        if let Some(name) = text_at(&config.table, &["session_title", "model"]) {
            self.slip(name, phrase!("Kiki cannot use it"));
        }
    }

    fn profile(&mut self, profile: &Profile, own: &ProfileLayer) {
        let is_native = profile.is_native();
        if let Some(pin) = pinned_model(&own.table) {
            if is_native {
                self.name(&pin, FAILS_AGENT, Severity::Error);
            }
            if !profile.is_main() {
                self.subagent_pin(&pin);
            }
        }
        self.entries(&own.entries, is_native);
        if !is_native {
            return;
        }
        let allowed = own.table.comma_list("allowed_models");
        if allowed.iter().all(|name| name.value != "*") {
            for name in allowed.iter().take(limits::FINDINGS_SOUGHT) {
                self.name(name, phrase!("this entry allows nothing"), Severity::Warning);
            }
        }
        for name in own.table.comma_list("deny_models").iter().take(limits::FINDINGS_SOUGHT) {
            self.slip(name, phrase!("this entry denies nothing"));
        }
    }

    fn entries(&mut self, entries: &[ModelEntry], is_native: bool) {
        // Kiki takes these from every entry for a model.
        const HARD_LISTS: [&str; 4] = ["alias", "allowed_models", "deny_models", "allowed_efforts"];
        for entry in entries {
            if let Some(earlier) = entry.earlier
                && entry.table.entries.iter().any(|entry| !HARD_LISTS.contains(&&*entry.key))
            {
                let model = if is_native { identity(self.config, &entry.alias) } else { &entry.alias };
                let cause = ModelFault::SecondEntry { model: model.to_owned(), earlier };
                self.verdict.faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, entry.alias.span, cause));
            } else if is_native {
                self.name(&entry.alias, phrase!("this entry never applies"), Severity::Warning);
            }
        }
    }

    fn known(&self) -> &Known {
        self.known.get_or_init(|| Known::of(self.config))
    }

    fn is_known(&self, name: &str) -> bool {
        name.is_empty() || self.config.models.resolve(name).is_some() || self.config.may_have_lost(name)
    }

    fn name(&mut self, name: &Text, outcome: Outcome, severity: Severity) {
        if self.is_known(name) {
            return;
        }
        if !self.config.is_complete {
            return self.verdict.skip(name.span.file, no_home());
        }
        let known = self.known();
        let cause = ModelFault::Unknown {
            name: name.clone(),
            near: known.names.nearest(name),
            keys: known.keys.clone(),
            outcome,
        };
        self.verdict.faults.push(Fault::new(&rules::UNKNOWN_MODEL, name.span, cause).with_severity(severity));
    }

    /// For a name that may also be a vendor's id: only a slip for a model is a fault, and another version is no slip.
    fn slip(&mut self, name: &Text, outcome: Outcome) {
        let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
        if self.config.is_complete
            && !self.is_known(name)
            && self.known().names.nearest(name).is_some_and(|near| digits(&near.name) == digits(name))
        {
            self.name(name, outcome, Severity::Warning);
        }
    }

    /// `pin` is the model of an agent that runs as a subagent.
    fn subagent_pin(&mut self, pin: &Text) {
        if !self.denied.is_empty()
            && let Some(&denial) = self.denied.get(identity(self.config, pin))
        {
            let cause = ModelFault::Denied { name: pin.clone(), denial };
            self.verdict.faults.push(Fault::new(&rules::DENIED_MODEL, pin.span, cause));
        }
    }
}

#[derive(Debug)]
enum ModelFault {
    Unknown { name: Text, near: Option<Near>, keys: Arc<[Substr]>, outcome: Outcome },
    Denied { name: Text, denial: Span },
    SecondEntry { model: String, earlier: Span },
}

impl Cause for ModelFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        match self {
            ModelFault::Unknown { name, near, keys, outcome } => {
                let advice = match did_you_mean(near.as_ref()) {
                    Some(question) => question,
                    None if keys.is_empty() => say!("Add it under `[models]` in config.toml."),
                    None => say!("The models are {models}.", models = all_of(keys.iter())),
                };
                let outcome = translate(outcome);
                Wording::new(say!("No model in config.toml answers to {name}, so {outcome}.", name = code(name), outcome))
                    .and(advice)
                    .fix(near.as_ref().map(|near| name.replace_with(&near.name)))
            }
            ModelFault::Denied { name, denial } => Wording::new(say!(
                "`[subagent] deny_models` denies {name}, so a subagent cannot start on it. Name another model, or take it off that list.",
                name = code(name)
            ))
            .label(*denial, say!("denied here")),
            ModelFault::SecondEntry { model, earlier } => Wording::new(say!(
                "An earlier entry is for the model {model} too, and Kiki takes prompts and settings only from the first. Merge them.",
                model = code(model)
            ))
            .label(*earlier, say!("this entry applies")),
        }
    }
}
