//! The `base` of a child space.

use promptls_schemas::kiki::SPACE;

use super::no_home_for_paths;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::space::{NoBase, WhyNoBase};
use crate::hosts::kiki::home::Home;
use crate::locale::translate;
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

pub fn check(_: &Workspace, home: &Home) -> Verdict {
    let mut verdict = Verdict::default();
    let Some(Err(no_base)) = &home.space.base else { return verdict };
    let span = no_base.written.span;
    match no_base.why {
        WhyNoBase::Elsewhere => verdict.skip(span.file, no_home_for_paths()),
        WhyNoBase::NotAFolder => verdict.faults.push(Fault::new(&rules::MISSING_FILE, span, no_base.clone())),
        _ => verdict.faults.push(Fault::new(&rules::INVALID_PATH, span, no_base.clone())),
    }
    verdict
}

impl Cause for NoBase {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let (path, outcome) = (code(&self.written), translate(SPACE.refusal));
        Wording::new(match self.why {
            WhyNoBase::NotAbsolute => say!("{path} is not an absolute path, so {outcome}.", path, outcome),
            WhyNoBase::NotAFolder | WhyNoBase::Elsewhere => {
                say!("{path} is not a folder, so {outcome}.", path, outcome)
            }
            WhyNoBase::ItsOwnHome => say!("{path} is this home itself, so {outcome}.", path, outcome),
            WhyNoBase::AlsoASpace => say!("{path} is a child space too, so {outcome}.", path, outcome),
        })
        .and(say!("Give the full path of a home that has no home.toml."))
    }
}
