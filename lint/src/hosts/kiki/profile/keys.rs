//! Rules between keys that profiles, leases, `model_profiles` entries and routes share.

use std::sync::Arc;

use promptls_schemas::FileKind;
use promptls_schemas::kiki::profile::MODEL_LISTS;
use promptls_schemas::kiki::vocabulary::{TOOLS, VARIABLES};
use rustc_hash::FxHashSet;

use super::{Entry, Lease};
use crate::hosts::Report;
use crate::hosts::family::tools::{self, Purpose};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::overrides::{Layer, check_branch, template};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Node, Table, Text, placeholders};
use crate::wording::code;
use crate::{Finding, Settings, Span, limits, paths, rules};

pub struct Keys<'a> {
    pub kind: &'static FileKind,
    settings: &'a Settings,
    /// An external executor has models and tools of its own.
    pub is_native: bool,
    pub findings: Vec<Finding>,
    pub references: References,
}

/// The names in a file that only the home can judge.
#[derive(Default)]
pub struct References {
    pub agents: Vec<Text>,
    /// Each `model_alias`, and whether its agent surely runs natively.
    pinned_models: Vec<(Text, bool)>,
    allowed_models: Vec<Text>,
}

impl References {
    pub fn check_models(&self, config: &Config, report: &mut Report) {
        for (name, is_sure) in &self.pinned_models {
            config.check_model_name(name, "this agent fails to start", !is_sure, report);
        }
        self.allowed_models
            .iter()
            .for_each(|name| config.check_model_name(name, "this entry allows nothing", true, report));
    }
}

impl<'a> Keys<'a> {
    pub fn new(kind: &'static FileKind, settings: &'a Settings, is_native: bool, findings: Vec<Finding>) -> Keys<'a> {
        Keys { kind, settings, is_native, findings, references: References::default() }
    }

    pub fn conflict(&mut self, span: Span, fault: &str, advice: &str) {
        self.findings.push(Finding::new(
            &rules::CONFLICTING_KEYS,
            span,
            format!("{fault}, so {}. {advice}", self.kind.refusal),
        ));
    }

    pub fn ineffective(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, span, message));
    }

    /// The keys of a profile or a route.
    pub fn role(&mut self, table: &Table) {
        self.adjustments(table);
        let pin = table.text("model_alias").map(Text::trimmed);
        let allowed = table.comma_list("allowed_models");
        let restricts = !allowed.is_empty() && allowed.iter().all(|name| name.value != "*");
        let is_listed =
            |pin: &Text, list: &[Text]| list.iter().any(|name| name.rsplit('/').next() == pin.rsplit('/').next());
        match (&pin, table.entry("allowed_models")) {
            (None, Some(entry)) if restricts && table.get("model_alias").is_none() => {
                self.ineffective(
                    entry.key.span,
                    "`allowed_models` selects no model, and Kiki warns when there is no `model_alias`. Add one.",
                );
            }
            (Some(pin), _) if pin.value != "inherit" && is_listed(pin, &table.comma_list("deny_models")) => {
                self.ineffective(
                    pin.span,
                    format!("{} is also in `deny_models`, so the agent may not use it. Change one of them.", code(pin)),
                );
            }
            (Some(pin), _) if pin.value != "inherit" && restricts && !is_listed(pin, &allowed) => {
                self.ineffective(
                    pin.span,
                    format!("{} is not in `allowed_models`, so the agent may not use it. Add it there.", code(pin)),
                );
            }
            _ => {}
        }
        if self.is_native {
            self.references.pinned_models.extend(pin.filter(|pin| pin.value != "inherit").map(|pin| (pin, true)));
            self.references
                .allowed_models
                .extend(allowed.into_iter().filter(|_| restricts).take(limits::FINDINGS_SOUGHT));
        }
    }

    /// The keys that a lease takes too.
    fn adjustments(&mut self, table: &Table) {
        self.model_lists(table);
        self.service_tier(table);
        if self.is_native {
            tools::check(&table.comma_list("tools"), Purpose::Allow, &TOOLS, self.settings, &mut self.findings);
        }
        self.denied_tools(table, "disallowedTools");
        let lists = ["allowed_subagents", "preferred_subagents", "deny_subagents"];
        self.references.agents.extend(lists.into_iter().flat_map(|key| table.comma_list(key)));
    }

    pub fn denied_tools(&mut self, table: &Table, key: &str) {
        if self.is_native {
            tools::check(&table.comma_list(key), Purpose::Deny, &TOOLS, self.settings, &mut self.findings);
        }
    }

    pub fn model_lists(&mut self, table: &Table) {
        for key in MODEL_LISTS {
            let items = table.comma_list(key.name);
            match items.iter().find(|item| item.value == "*") {
                Some(star) if matches!(key.name, "deny_models" | "discouraged_models") => {
                    self.conflict(star.span, &format!("`{}` takes no `*`", key.name), "List the models.")
                }
                Some(star) if items.len() > 1 => self.conflict(
                    star.span,
                    &format!("`*` must be the only item of `{}`", key.name),
                    "Remove it or the others.",
                ),
                _ => {}
            }
        }
    }

    fn service_tier(&mut self, table: &Table) {
        if let Some(nested) = table
            .table("request_params")
            .and_then(|params| params.entry("service_tier"))
            .filter(|_| table.get("service_tier").is_some())
        {
            self.ineffective(
                nested.key.span,
                "Kiki drops this, because `service_tier` is also set beside `request_params`. Keep one.",
            );
        }
    }

    pub fn overrides(&mut self, table: &Table) -> Option<Arc<Layer>> {
        Some(Layer::read(
            table.table("prompt_overrides")?,
            Registry::of(self.settings),
            self.kind.refusal,
            &mut self.findings,
        ))
    }

    pub fn entries(&mut self, table: &Table) -> Vec<Entry> {
        let mut entries = Vec::new();
        for table in table.items("model_profiles").iter().filter_map(Node::as_table) {
            self.model_lists(table);
            self.service_tier(table);
            self.delta(table);
            for key in ["main", "independent"] {
                check_branch(
                    table,
                    key,
                    table.damaged || table.get("prompt").is_some(),
                    "`prompt`",
                    self.kind.refusal,
                    &mut self.findings,
                );
                table
                    .table(key)
                    .filter(|branch| branch.entries.len() > 1)
                    .into_iter()
                    .for_each(|branch| self.delta(branch));
            }
            let layer = self.overrides(table);
            entries.extend(table.text("alias").map(|alias| Entry {
                alias: alias.trimmed(),
                table: table.clone(),
                layer,
                model: None,
                applies: true,
            }));
        }
        entries
    }

    pub fn leases(&mut self, table: &Table) -> Vec<Lease> {
        let (mut leases, mut names) = (Vec::new(), FxHashSet::default());
        for table in table.items("allowed_subagents").iter().filter_map(Node::as_table) {
            self.adjustments(table);
            self.delta(table);
            let entries = self.entries(table);
            if let Some(choice) = table
                .entry("model_prompts")
                .filter(|entry| !entry.value.is_null() && !table.damaged && table.get("model_profiles").is_none())
            {
                self.conflict(
                    choice.key.span,
                    "`model_prompts` needs `model_profiles` in the same lease",
                    "Add a list, which may be empty.",
                );
            }
            // The leased profile may run on an external executor.
            let pin = table.text("model_alias").map(Text::trimmed).filter(|pin| pin.value != "inherit");
            let Some(name) = table.text("name").map(Text::trimmed) else { continue };
            self.references
                .pinned_models
                .extend(pin.map(|pin| (pin, promptls_schemas::kiki::profile::BUILT_IN_PROFILES.contains(&&*name))));
            if !names.insert(name.value.clone()) {
                self.conflict(name.span, &format!("There is already a lease for {}", code(&name)), "Merge the two.");
            }
            let source = table.text("source").map(Text::trimmed).filter(|source| !source.is_empty());
            self.findings.extend(source.as_ref().and_then(|source| check_source(source, self.kind.refusal)));
            let replaces_entries = table.get("model_prompts").is_some_and(|choice| choice.is_word("replace"));
            leases.push(Lease { name, source, child: None, entries, replaces_entries });
        }
        leases
    }

    /// `prompt_mode` with `prompt`.
    fn delta(&mut self, table: &Table) {
        let given = |key: &str| table.entry(key).filter(|entry| !entry.value.is_null());
        match (given("prompt_mode"), given("prompt")) {
            (Some(mode), None) if !table.damaged => {
                self.conflict(mode.key.span, "`prompt_mode` needs `prompt`", "Add the text, or remove the mode.")
            }
            (None, Some(prompt)) if !table.damaged => {
                self.conflict(prompt.key.span, "`prompt` needs `prompt_mode`", "Add `prompt_mode: append`.")
            }
            (Some(mode), Some(prompt)) => {
                let (Some(mode), Some(prompt)) = (mode.value.as_text(), prompt.value.as_text()) else { return };
                self.delta_text(mode, prompt);
                let is_variable = |name: &str| {
                    !matches!(name, "base_prompt" | "parent_prompt" | "delegation_context")
                        && VARIABLES.describe(name).is_some()
                };
                self.findings.extend(template::unsubstituted(prompt, "This `prompt`", is_variable));
            }
            _ => {}
        }
    }

    pub fn delta_text(&mut self, mode: &Text, prompt: &Text) {
        let mut parents = parent_placeholders(prompt);
        match (&**mode, parents.next(), parents.next()) {
            ("wrap", None, _) => self.conflict(
                mode.span,
                "`wrap` needs `${parent_prompt}` in the prompt",
                "Put it where the agent's prompt should go.",
            ),
            ("wrap", _, Some(second)) => self.conflict(
                second,
                "`wrap` takes one `${parent_prompt}` or `${base_prompt}`, and this is a second",
                "Remove it.",
            ),
            ("prepend" | "append", Some(first), _) => self.conflict(
                first,
                "This mode adds the parent prompt itself",
                "Remove the placeholder, or use `wrap`.",
            ),
            _ => {}
        }
    }
}

pub fn parent_placeholders(text: &Text) -> impl Iterator<Item = Span> {
    let parents = placeholders::expressions(text)
        .filter(|expression| matches!(expression.name(), Some("base_prompt" | "parent_prompt")));
    parents.map(|expression| text.span_of(expression.range))
}

pub fn check_source(source: &Text, refusal: &str) -> Option<Finding> {
    let is_word =
        |text: &str| !text.is_empty() && text.chars().all(|part| part.is_ascii_alphanumeric() || "_+.-".contains(part));
    let has_scheme =
        source.split_once(':').is_some_and(|(scheme, _)| is_word(scheme) && scheme.starts_with(char::is_alphabetic));
    let has_variable = source
        .split('$')
        .skip(1)
        .any(|rest| rest.starts_with(|next: char| next.is_ascii_alphabetic() || "_{".contains(next)))
        || source.matches('%').count() >= 2;
    let fault = match () {
        _ if source.starts_with(['~', '/', '\\']) || has_scheme => "is not a relative path",
        _ if has_variable => "holds a variable",
        _ if !paths::has_extension(source, "md") => "does not end in `.md`",
        _ => return None,
    };
    let message = format!(
        "{} {fault}, so {refusal}. Write the path of a private profile, from this file's folder.",
        code(source)
    );
    Some(Finding::new(&rules::INVALID_PATH, source.span, message))
}
