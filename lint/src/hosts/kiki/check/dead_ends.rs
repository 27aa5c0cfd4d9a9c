//! Well-formed paths that give Kiki no file.

use std::path::Path;

use promptls_schemas::kiki::{OVERRIDE_FILE, RECIPE};

use super::leases::UNAVAILABLE;
use super::no_home;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::Outcome;
use crate::hosts::kiki::lookup::{DeadEnd, Purpose, Why};
use crate::hosts::kiki::overrides::Layer;
use crate::locale::translate;
use crate::suggest::near_file;
use crate::syntax::spelling::double_quoted;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Fault, Fix, Span, Workspace, paths, phrase, rules, say};

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let listed = excerpt.layers().flat_map(Layer::listed).filter_map(|listed| listed.dead_end.as_deref());
    let cognition = home.config.models.cognition_files.values().filter_map(|file| Some(&**file.as_ref().err()?));
    let in_packages = excerpt.packages.iter().flat_map(|package| &package.own_files.dead_ends);
    let leases = excerpt.profiles.iter().flat_map(|(profile, _)| profile.own_leases());
    let sources = leases.filter_map(|lease| lease.dead_end.as_deref());

    let mut verdict = Verdict::default();
    for dead_end in listed.chain(cognition).chain(in_packages).chain(sources) {
        let span = dead_end.written.span;
        let rule = match dead_end.why {
            Why::NoHome => {
                verdict.skip(span.file, no_home());
                continue;
            }
            Why::Missing { .. } => &rules::MISSING_FILE,
            Why::TooLarge { .. } => &rules::LIMIT_EXCEEDED,
            Why::Outside | Why::OutsideThroughLink | Why::NotAFile => &rules::INVALID_PATH,
        };
        // Whether a space falls back to its base for a path that it inherited is unconfirmed.
        let is_inherited = home.folders.inherited_config == Some(span.file);
        let is_unopened = dead_end.purpose == Purpose::DormantCognition && !matches!(dead_end.why, Why::Outside);
        verdict.faults.push(Fault::new(rule, span, dead_end.clone()).warning_if(is_inherited || is_unopened));
    }
    verdict
}

impl Cause for DeadEnd {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let (path, outcome, limit) = (code(&self.written), translate(self.outcome()), self.limit());
        match &self.why {
            Why::Missing { path, start, limit } => self.word_missing(workspace, path, start, limit),
            Why::Outside | Why::NoHome => Wording::new(say!(
                "{path} leads out of {limit}, so {outcome}. Move the file inside.",
                path,
                limit,
                outcome
            )),
            Why::OutsideThroughLink => Wording::new(say!(
                "{path} leads out of {limit} through a link, so {outcome}. Put the file itself inside.",
                path,
                limit,
                outcome
            )),
            Why::NotAFile => {
                Wording::new(say!("{path} is not a regular file, so {outcome}. Name each file.", path, outcome))
            }
            Why::TooLarge { size, most } => Wording::new(say!(
                "{path} has {size} bytes and Kiki takes at most {most}, so {outcome}. Split it.",
                path,
                size,
                most,
                outcome
            )),
        }
    }
}

impl DeadEnd {
    fn outcome(&self) -> Outcome {
        match (self.purpose, &self.why) {
            (Purpose::OverrideFile, Why::TooLarge { .. }) => OVERRIDE_FILE.refusal,
            (Purpose::OverrideFile, _) => phrase!("agents that get this block fail to start"),
            (Purpose::Cognition, _) | (Purpose::DormantCognition, Why::Outside) => {
                phrase!("agents on this model fail to start")
            }
            (Purpose::DormantCognition, _) => phrase!("agents on this model would fail to start in mode `custom`"),
            (Purpose::PackageFile, _) => RECIPE.refusal,
            (Purpose::LeaseSource, _) => UNAVAILABLE,
        }
    }

    /// The folder that the path must stay in.
    fn limit(&self) -> String {
        match self.purpose {
            Purpose::OverrideFile | Purpose::Cognition | Purpose::DormantCognition => say!("the Kiki home"),
            Purpose::PackageFile => say!("the package"),
            Purpose::LeaseSource => say!("the agents folder"),
        }
    }

    /// The text of a new file.
    fn skeleton(&self) -> String {
        match self.purpose {
            Purpose::OverrideFile => "schema_version = 1\n\n[fields]\n".to_owned(),
            Purpose::LeaseSource => {
                let (description, body) = (say!("What this subagent is for"), say!("Its prompt."));
                format!("---\ndescription: {description}\nprivate: true\n---\n{body}\n")
            }
            Purpose::Cognition | Purpose::DormantCognition | Purpose::PackageFile => String::new(),
        }
    }

    fn word_missing(&self, workspace: &Workspace, path: &Path, start: &Path, limit: &Place) -> Wording {
        let written = &self.written;
        let folder = code(workspace.settings.show(start));
        let place =
            if *start == *limit.path { say!("{limit} ({folder})", limit = self.limit(), folder) } else { folder };
        let wording = Wording::new(say!(
            "There is no {path} in {place}, so {outcome}.",
            path = code(written),
            place,
            outcome = translate(self.outcome())
        ));
        let is_wanted = |place: &Place| place.is_file() && paths::is_within(&place.real, &limit.real);
        if let Some(near) = near_file(workspace, start, written, path, is_wanted) {
            return wording.and(near.advice()).fix(written.replace_with(&near.written));
        }
        if written.contains(char::is_control) {
            let source = workspace.document(written.span.file).slice(written.content_span()).replace("\\\\", "\\");
            let fix =
                Fix::guess(say!("Write `/` for each backslash"), written.content_span(), source.replace('\\', "/"));
            return wording.and(say!("A backslash inside double quotes made a control character; write `/`.")).fix(fix);
        }
        if written.contains(['*', '?']) || written.starts_with(['~', '$']) {
            let advice = say!("Wildcards, `~` and variables are not expanded; write the plain path from that folder.");
            return wording.and(advice).fix(self.without_tilde(workspace, limit));
        }
        let is_prose =
            (written.contains(' ') || !written.is_ascii()) && !written.contains('/') && !written.ends_with(".md");
        if is_prose && matches!(self.purpose, Purpose::Cognition | Purpose::DormantCognition) {
            let advice = say!("A plain string here is a path; for the text itself, write `{{ text = \"...\" }}`.");
            return wording.and(advice).fix(self.as_inline_text(workspace));
        }
        let create = Fix::create(say!("Create {path}", path = code(written)), path.to_owned(), self.skeleton());
        wording.and(say!("Create it, or correct the path.")).fix(create)
    }

    /// The fix for a path that starts with `~` and does lead to a file inside `limit`.
    fn without_tilde(&self, workspace: &Workspace, limit: &Place) -> Option<Fix> {
        let file = workspace.find(&workspace.settings.expand(&limit.path, &self.written)?)?;
        let relative = paths::with_slashes(file.real.strip_prefix(&limit.real).ok()?);
        (file.is_file() && self.purpose != Purpose::LeaseSource).then(|| self.written.replace_with(&relative))
    }

    fn as_inline_text(&self, workspace: &Workspace) -> Option<Fix> {
        let span = self.written.span;
        // An item of a list can only be a path.
        workspace.document(span.file).text[..span.start()].trim_end().strip_suffix('=')?;
        Some(Fix::guess(say!("Write it as text"), span, format!("{{ text = {} }}", double_quoted(&self.written))))
    }
}
