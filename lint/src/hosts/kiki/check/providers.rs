//! A model's provider that is a slip for one that exists. Any other may be defined where promptls does not look.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::text_at;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::Text;
use crate::wording::code;
use crate::{Fault, Span, Workspace, limits, rules, say};

pub fn check(_: &Workspace, home: &Home) -> Verdict {
    let config = &home.config;
    let mut verdict = Verdict::default();
    let declared: FxHashSet<&str> = config.providers().map(|name| &**name).collect();
    if declared.is_empty() || !config.is_complete {
        return verdict;
    }
    let known = LazyCell::new(|| declared.iter().copied().collect::<KnownNames>());
    let of_models = config
        .models
        .all
        .iter()
        .filter_map(|model| text_at(&model.table, &["provider_id"]).or(model.table.text("provider")));
    for name in text_at(&config.table, &["default_provider"]).into_iter().chain(of_models) {
        if !declared.contains(&**name)
            && !config.may_have_lost(name)
            && verdict.faults.len() < limits::FINDINGS_SOUGHT
            && let Some(near) = known.nearest(name)
        {
            verdict.faults.push(Fault::new(&rules::UNKNOWN_PROVIDER, name.span, Misspelt { name: name.clone(), near }));
        }
    }
    verdict
}

#[derive(Debug)]
struct Misspelt {
    name: Text,
    near: Near,
}

impl Cause for Misspelt {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(say!(
            "No provider that promptls read is named {name}, and agents fail to start on a model whose provider Kiki lacks.",
            name = code(&self.name)
        ))
        .and(did_you_mean(Some(&self.near)))
        .fix(self.name.replace_with(&self.near.name))
    }
}
