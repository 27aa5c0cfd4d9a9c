//! What stops the host in `config.toml`.

use std::sync::Arc;

use promptls_schemas::kimi_cli::config::CONFIG;
use rustc_hash::FxHashSet;

use super::toml_version;
use crate::hosts::kimi_cli::config::Config;
use crate::locale::translate;
use crate::suggest::{KnownNames, did_you_mean};
use crate::syntax::{Entry, Text};
use crate::wording::code;
use crate::{Cause, Document, Fault, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
struct Undefined {
    name: Text,
    /// `models` or `providers`.
    table: &'static str,
    known: Arc<KnownNames>,
}

pub fn check(document: &Document) -> Vec<Fault> {
    document.cached(faults).clone()
}

fn faults(document: &Document) -> Vec<Fault> {
    let config = Config::of(document);
    let mut faults = config.verdict.faults.clone();
    faults.extend(toml_version::check(document));
    if let Some(models) = config.entries("models") {
        let providers = models.iter().filter_map(|model| model.value.as_table()?.text("provider"));
        faults.extend(undefined(config.default_model(), "models", models));
        if let Some(defined) = config.entries("providers") {
            faults.extend(undefined(providers, "providers", defined));
        }
    }
    faults
}

fn undefined<'a>(used: impl IntoIterator<Item = &'a Text>, table: &'static str, defined: &[Entry]) -> Vec<Fault> {
    let names: FxHashSet<&str> = defined.iter().map(|entry| &*entry.key).collect();
    let known = Arc::new(names.iter().copied().collect::<KnownNames>());
    let rule = if table == "models" { &rules::UNKNOWN_MODEL } else { &rules::UNKNOWN_PROVIDER };
    let fault = |name: &Text| {
        Fault::new(rule, name.span, Undefined { name: name.clone(), table, known: known.clone() })
            .with_severity(Severity::Error)
    };
    used.into_iter().filter(|name| !names.contains(name.value.as_str())).map(fault).collect()
}

impl Cause for Undefined {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let near = self.known.nearest(&self.name);
        let header = code(format!("[{}.{}]", self.table, crate::syntax::spelling::key(&self.name, CONFIG.syntax)));
        Wording::new(say!(
            "{name} is not defined under {table}, so {outcome}.",
            name = code(&self.name),
            table = code(self.table),
            outcome = translate(CONFIG.refusal)
        ))
        .and(did_you_mean(near.as_ref()).unwrap_or_else(|| say!("Add {header}, or name one that is there.", header)))
        .fix(near.map(|near| self.name.correct_to(&near)))
    }
}
