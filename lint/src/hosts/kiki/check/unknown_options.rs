//! The wording for an option that no Recipe declares, which gates and choices share.

use arcstr::Substr;
use rustc_hash::FxHashSet;

use crate::fault::{Cause, Wording};
use crate::hosts::kiki::form::Outcome;
use crate::hosts::kiki::recipe::Declaration;
use crate::locale::translate;
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::Text;
use crate::wording::{all_of, code};
use crate::{Span, Workspace, limits, say};

/// A choice or a gate whose option is not declared.
#[derive(Debug)]
pub struct UnknownOption {
    pub id: Text,
    /// As many as are shown or compared.
    declared: Vec<Substr>,
    outcome: Outcome,
}

impl UnknownOption {
    pub fn new(id: &Text, declarations: &[&Declaration], outcome: Outcome) -> UnknownOption {
        let mut seen = FxHashSet::default();
        let ids = declarations.iter().flat_map(|declaration| &declaration.options).map(|option| &option.id.value);
        let declared = ids.take(limits::NAMES_COMPARED).filter(|id| seen.insert(*id)).cloned().collect();
        UnknownOption { id: id.clone(), declared, outcome }
    }
}

impl Cause for UnknownOption {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let near = nearest(&self.id, &self.declared);
        let advice = match did_you_mean(near.as_ref()) {
            Some(question) => question,
            None if self.declared.is_empty() => say!("It has no options."),
            None => say!("Its options are {options}.", options = all_of(&self.declared)),
        };
        Wording::new(say!(
            "The Recipe declares no option {id}, so {outcome}.",
            id = code(&self.id),
            outcome = translate(self.outcome)
        ))
        .and(advice)
        .fix(near.map(|near| self.id.replace_with(&near.name)))
    }
}
